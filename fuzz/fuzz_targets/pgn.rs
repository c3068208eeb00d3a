//! Any text as PGN: each game that we write from it reads back as the same game.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| queenside::fuzzing::pgn(text));
