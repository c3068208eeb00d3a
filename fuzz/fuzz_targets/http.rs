//! Any bytes as the body of `POST /v1/evaluate`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| queenside::fuzzing::http_body(bytes));
