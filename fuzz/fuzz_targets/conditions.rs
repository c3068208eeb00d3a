//! Any text as a condition of `--where`.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| queenside::fuzzing::condition(text));
