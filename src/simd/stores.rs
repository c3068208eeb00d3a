//! Writes a large output with non-temporal stores.
//!
//! An ordinary store first reads its cache line from memory, and then evicts another line. For an
//! output that cannot stay in the cache, that halves the speed, and throws out the tables in use.

/// An output of this size is unlikely to be in the cache by the time that it is read.
const LARGE: usize = 4 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Stores {
    bypass_cache: bool,
}

impl Stores {
    /// For a whole output of this many bytes.
    pub fn for_output(bytes: usize) -> Self {
        Self { bypass_cache: cfg!(target_arch = "x86_64") && bytes >= LARGE }
    }

    /// Has each row of `out` written in turn. `write` must set every byte, and may get a stand-in for
    /// the row, which is aligned at least as well as the row or a `u128` is.
    #[inline(always)]
    pub fn write_rows(self, out: &mut [u8], row_bytes: usize, mut write: impl FnMut(&mut [u8])) {
        let is_aligned = out.as_ptr().cast::<u128>().is_aligned() && row_bytes.is_multiple_of(16);
        let streams = self.bypass_cache && is_aligned;
        let mut stand_in = vec![0_u128; if streams { row_bytes / 16 } else { 0 }];
        let _fence = Fence;
        for row in out.chunks_exact_mut(row_bytes) {
            write(if streams { bytemuck::cast_slice_mut(&mut stand_in) } else { row });
            #[cfg(target_arch = "x86_64")]
            if streams {
                for (to, &from) in bytemuck::cast_slice_mut(row).iter_mut().zip(&stand_in) {
                    // SAFETY: every x86-64 CPU has SSE2, and `to` is an aligned vector. Nothing else can
                    // reach it until the fence is dropped.
                    unsafe {
                        std::arch::x86_64::_mm_stream_si128(
                            std::ptr::from_mut(to),
                            bytemuck::cast(from),
                        )
                    };
                }
            }
        }
    }
}

/// Orders the non-temporal stores before any later use of their memory, also after a panic.
struct Fence;

impl Drop for Fence {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has SSE.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_arrive_whatever_their_size_and_alignment() {
        for (total, offset, width) in [(0, 0, 48), (LARGE, 0, 48), (LARGE, 3, 48), (LARGE, 0, 20)] {
            let (mut memory, mut count) = ([0_u128; 16], 0);
            let out = &mut bytemuck::cast_slice_mut(&mut memory)[offset..][..240];
            Stores::for_output(total).write_rows(out, width, |row| {
                row.iter_mut().for_each(|byte| (*byte, count) = (count, count + 1));
            });
            assert!(out.iter().copied().eq(0..240), "{total} {offset} {width}");
        }
    }
}
