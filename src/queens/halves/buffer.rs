//! Buffers that kernels write into a vector at a time. They only grow, so none is cleared twice.

use crate::base::search::pause;

#[inline(always)]
pub(super) fn grow<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
}

/// Grows it to nearly this length. Fresh memory takes a millisecond for each MiB.
pub(super) async fn grow_slowly(buffer: &mut Vec<u64>, length: usize) {
    const STEP: usize = 1 << 17;
    while buffer.len() + STEP < length {
        grow(buffer, buffer.len() + STEP);
        pause().await;
    }
}

/// A bit for each of the first lanes.
#[inline(always)]
pub(super) fn first_lanes(count: usize) -> u32 {
    (1 << count) - 1
}
