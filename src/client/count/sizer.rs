//! The size of the next shard.

use std::ops::Range;
use std::time::Duration;

use crate::queens::Problem;

const SHARD_TIME: Duration = Duration::from_secs(2);
/// With no more queens than this to place, a count is sent whole.
pub(super) const QUICK_QUEENS: u32 = 16;

/// Decides how many pieces go into a shard.
pub(super) struct Sizer {
    /// A power of two.
    size: u32,
    all_pieces: u32,
    target: Duration,
    /// How many shards a fleet counts at once. `None` with one worker, whose threads share each shard.
    shards_at_once: Option<u32>,
}

impl Sizer {
    pub fn new(
        problem: &Problem,
        all_pieces: u32,
        shards_at_once: Option<u32>,
        limit: Option<Duration>,
    ) -> Self {
        // Each further queen makes a count about eight times as long. A large empty board takes about as
        // long as another board with one queen fewer.
        let further = problem.missing_queens().saturating_sub(QUICK_QUEENS);
        let doublings = 3 * (further - u32::from(further > 1 && problem.is_plain()));
        Self {
            size: all_pieces.unbounded_shr(doublings).max(1),
            all_pieces,
            target: limit.map_or(SHARD_TIME, |limit| SHARD_TIME.min(limit / 8)),
            shards_at_once,
        }
    }

    /// The shard that starts the gap. In a fleet the last ones are smaller, so that all workers end together.
    pub fn cut(&self, gap: Range<u32>, pieces_left: u32) -> Range<u32> {
        let wanted = match self.shards_at_once.filter(|_| self.size < self.all_pieces) {
            Some(shards_at_once) => {
                (pieces_left / (2 * shards_at_once)).clamp(self.size / 8, self.size).max(1)
            }
            None => self.size,
        };
        let log = wanted.min(gap.end - gap.start).ilog2().min(gap.start.trailing_zeros());
        gap.start..gap.start + (1 << log)
    }

    pub fn took(&mut self, pieces: &Range<u32>, time: Duration) {
        let size = pieces.end - pieces.start;
        if time > 2 * self.target {
            self.size = self.size.min((size / 2).max(1));
        } else if time < self.target / 2 && size == self.size && size < self.all_pieces / 2 {
            self.size *= 2;
        }
    }

    pub fn timed_out(&mut self, pieces: &Range<u32>) {
        self.size = self.size.min(((pieces.end - pieces.start) / 16).max(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_are_aligned_grow_when_quick_and_shrink_when_slow() {
        let mut sizer = Sizer::new(&Problem::new(20).unwrap(), 1 << 16, Some(2), None);
        let cut = |sizer: &Sizer, start| sizer.cut(start..1 << 16, 1 << 16);
        assert_eq!((cut(&sizer, 0), cut(&sizer, 24)), (0..128, 24..32));
        sizer.took(&(0..128), Duration::from_millis(10));
        assert_eq!(cut(&sizer, 0), 0..256);
        sizer.took(&(0..256), Duration::from_secs(9));
        assert_eq!(cut(&sizer, 0), 0..128);
        sizer.timed_out(&(0..128));
        assert_eq!(cut(&sizer, 0), 0..8);
    }

    #[test]
    fn only_a_fleet_gets_smaller_shards_at_the_end() {
        let last_eighth = |shards_at_once| {
            Sizer::new(&Problem::new(18).unwrap(), 512, shards_at_once, None).cut(448..512, 64)
        };
        assert_eq!([None, Some(4)].map(last_eighth), [448..512, 448..456]);
    }
}
