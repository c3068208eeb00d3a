//! Any file, PGN included: its rows depend on neither how much each read brings, nor its pieces.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| queenside::fuzzing::file(bytes));
