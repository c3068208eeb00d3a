//! Compares whole tables between the kernels.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

use super::{Ending, Tablebase};
use crate::Kernel;
use crate::base::search::without_pausing;
use crate::chess::Position;

/// Between them they have every role, both sides' pawns, and two equal pieces.
const ENDINGS: [&str; 3] =
    ["8/8/8/8/1p6/8/P7/K6k w", "k7/8/8/8/8/8/8/1BBK4 b", "k7/8/8/8/8/8/8/1BNK4 w"];

fn digest() -> u64 {
    let (tables, mut hasher) = (Tablebase::default(), DefaultHasher::new());
    for fen in ENDINGS {
        let ending = Ending::of(&fen.parse::<Position>().unwrap().board);
        without_pausing(tables.store.obtain(ending)).unwrap().parts.hash(&mut hasher);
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
