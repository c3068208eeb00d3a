//! Any checkpoint: one that is accepted leads to a complete count.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| queenside::fuzzing::checkpoint(bytes));
