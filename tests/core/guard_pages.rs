//! The kernels read nothing outside a board's text: here that would be a segmentation fault.

#![cfg(unix)]
#![allow(unsafe_code, reason = "mapping pages")]

use rustix::mm::{MapFlags, MprotectFlags, ProtFlags, mmap_anonymous, mprotect};

use crate::{judge, options};

/// One page between two that cannot be read. It is never freed.
fn guarded_page() -> &'static mut [u8] {
    let size = rustix::param::page_size();
    // SAFETY: the mapping is new and ours alone, and the slice covers only the page that is opened.
    unsafe {
        let pages =
            mmap_anonymous(std::ptr::null_mut(), 3 * size, ProtFlags::empty(), MapFlags::PRIVATE);
        let middle = pages.unwrap().byte_add(size);
        mprotect(middle, size, MprotectFlags::READ | MprotectFlags::WRITE).unwrap();
        std::slice::from_raw_parts_mut(middle.cast(), size)
    }
}

#[test]
fn every_prefix_of_a_fen_is_read_within_its_bounds() {
    let (page, options) = (guarded_page(), options(|_| ()));
    for fen in [
        "k7/8/8/8/8/8/8/K7 w - - 0 1",
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/Pp2P3/2N2Q1p/1PPBBPPP/R3K2R b KQkq a3 100 1000",
        "r1b1k1n1/1p1p1p1p/p1p1p1p1/1n1q1b1r/R1B1Q1N1/1P1P1P1P/P1P1P1P1/1N1K1B1R w - - 0 1 ;D1 20; c0 \"long\";",
    ] {
        for text in (0..=fen.len()).map(|length| &fen.as_bytes()[..length]) {
            for start in [0, page.len() - text.len()] {
                let copy = &mut page[start..start + text.len()];
                copy.copy_from_slice(text);
                assert_eq!(judge(copy, &options), judge(text, &options));
            }
        }
    }
}
