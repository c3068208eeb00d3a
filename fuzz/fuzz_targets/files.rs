//! Any file: its rows depend neither on how it is read nor on how threads share it, and it takes
//! neither time nor memory far beyond its size.

#![no_main]

use std::time::{Duration, Instant};

#[global_allocator]
static MEMORY: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    MEMORY.reset_peak_usage();
    let (before, start) = (MEMORY.current_usage(), Instant::now());
    queenside::fuzzing::file(bytes);
    // Each byte may be a row with an error, and each row is described three times.
    let (time, memory) = (start.elapsed(), MEMORY.peak_usage().saturating_sub(before));
    assert!(
        time < Duration::from_secs(2) + Duration::from_micros(200) * bytes.len() as u32,
        "{time:?}"
    );
    assert!(memory < (32 << 20) + 2048 * bytes.len(), "{memory} bytes");
});
