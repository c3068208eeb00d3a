//! Any request: what the slicing codec accepts, prost reads the same way.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| queenside::fuzzing::request(bytes));
