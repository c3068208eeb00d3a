//! Whole tables, and the memory in which they are built.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Budget, Ending, Lent, Tablebase};
use crate::Kernel;
use crate::base::search::{Fiber, without_pausing};
use crate::chess::Position;

/// Between them they have every role, both sides' pawns, and two equal pieces.
const ENDINGS: [&str; 3] =
    ["8/8/8/8/1p6/8/P7/K6k w", "k7/8/8/8/8/8/8/1BBK4 b", "k7/8/8/8/8/8/8/1BNK4 w"];

fn ending(fen: &str) -> Ending {
    Ending::of(&fen.parse::<Position>().unwrap().board)
}

fn digest() -> u64 {
    let (tables, mut hasher) = (Tablebase::default(), DefaultHasher::new());
    for fen in ENDINGS {
        without_pausing(tables.store.obtain(ending(fen))).unwrap().parts.hash(&mut hasher);
    }
    hasher.finish()
}

/// A process has one kernel, so this test runs itself again with each.
#[test]
fn every_kernel_builds_the_same_tables() {
    const EXPECTED: &str = "QUEENSIDE_TEST_DIGEST";
    let digest = digest().to_string();
    if let Ok(expected) = std::env::var(EXPECTED) {
        return assert_eq!(digest, expected);
    }
    for kernel in Kernel::available().filter(|&kernel| kernel != Kernel::default()) {
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.arg("every_kernel_builds_the_same_tables");
        let output = again.env("QUEENSIDE_KERNEL", kernel.name()).env(EXPECTED, &digest).output();
        let report = String::from_utf8(output.unwrap().stdout).unwrap();
        assert!(report.contains("1 passed"), "{kernel}: {report}");
    }
}

#[test]
fn a_table_that_its_waiter_has_not_taken_yet_counts_against_the_next_build() {
    const LENT: usize = 100 << 20;
    let [rook, queen] = ["k7/8/8/8/8/8/8/1R1K4 w", "k7/8/8/8/8/8/8/2QK4 w"].map(ending);
    let room = Tablebase::default().store.peak(queen);
    let lent = Box::new(|| Lent { all: LENT, due_back: 0 });
    let budget = Budget { bytes: LENT + room, source: String::new(), lent };
    let store = Tablebase::new(3, budget).store;
    let [mut late, mut eager] = [rook, queen].map(|ending| {
        let store = store.clone();
        Fiber::new(async move { _ = store.obtain(ending).await.unwrap() })
    });
    assert!(!late.step());
    while !eager.step() {
        assert!(store.bytes() <= room);
    }
    while !late.step() {}
}

#[test]
fn a_table_is_claimed_until_its_waiter_has_taken_it() {
    let (store, rook) = (Tablebase::default().store, ending("k7/8/8/8/8/8/8/1R1K4 w"));
    let waiting = store.clone();
    let mut waiter = Fiber::new(async move { _ = waiting.obtain(rook).await.unwrap() });
    while store.get(rook).is_none() {
        assert!(!waiter.step());
    }
    assert!(store.claimed() >= 2 * 10 * 64 * 64);
    assert!(waiter.step());
    assert_eq!(store.claimed(), 0);
}

#[test]
fn a_table_that_is_dropped_is_freed_though_a_build_was_reading_it() {
    const BYTES: usize = 100 << 20;
    static LENT: AtomicUsize = AtomicUsize::new(0);
    let lent = Box::new(|| Lent { all: LENT.load(Ordering::Relaxed), due_back: 0 });
    let store = Tablebase::new(3, Budget { bytes: BYTES, source: String::new(), lent }).store;
    let (waiting, pawn) = (store.clone(), ending("k7/8/8/8/8/8/P7/3K4 w"));
    let promoted = *pawn.promotions().first().unwrap();
    let table = Arc::downgrade(&without_pausing(store.obtain(promoted)).unwrap());
    let mut waiter = Fiber::new(async move { _ = waiting.obtain(pawn).await.unwrap() });
    while table.strong_count() == 1 {
        assert!(!waiter.step());
    }
    drop(waiter);
    while store.bytes() > 0 {
        // Asking for its progress makes the build the one that was used last.
        store.progress(pawn);
        LENT.store(BYTES - store.bytes() + 1, Ordering::Relaxed);
        store.make_way();
        assert_eq!(store.get(promoted).is_some(), table.strong_count() > 0);
    }
}
