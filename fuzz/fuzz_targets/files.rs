//! Any file, PGN included: its rows do not depend on how much each read brings.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| queenside::fuzzing::file(bytes));
