//! Reads a file with every thread of a pool. Copying it out of the system's cache is a tenth of all the
//! work on a file of games, and more than one thread can do for many.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use crate::dataset::pool::Pool;

/// Less is not worth waking a thread for.
const LEAST_SHARE: usize = 256 << 10;

pub(super) struct SharedRead {
    file: File,
    offset: u64,
    pool: Pool,
}

impl SharedRead {
    pub fn new(file: File, pool: Pool) -> Self {
        Self { file, offset: 0, pool }
    }
}

impl Read for SharedRead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let share = buffer.len().div_ceil(self.pool.threads()).max(LEAST_SHARE);
        let parts = buffer.chunks_mut(share).zip((self.offset..).step_by(share));
        let mut parts: Vec<_> = parts.map(|(part, offset)| (part, offset, Ok(0))).collect();
        self.pool
            .for_each(&mut parts, |(part, offset, read)| *read = self.file.read_at(part, *offset));
        let mut count = 0;
        for (_, _, read) in parts {
            // A later failure comes again in the next read.
            let length = if count == 0 { read? } else { read.unwrap_or(0) };
            count += length;
            if length < share {
                break;
            }
        }
        self.offset += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn the_shares_join_up() {
        let pool = Pool::start(3.try_into().unwrap()).unwrap();
        for length in [0, 1, LEAST_SHARE, 3 * LEAST_SHARE, 7 * LEAST_SHARE + 5] {
            let (mut file, mut bytes) = (tempfile::tempfile().unwrap(), vec![0; length]);
            fastrand::Rng::with_seed(1).fill(&mut bytes);
            file.write_all(&bytes).unwrap();
            let (mut stream, mut all) = (SharedRead::new(file, pool.clone()), Vec::new());
            let mut buffer = vec![0; 3 * LEAST_SHARE + 2];
            while let count @ 1.. = stream.read(&mut buffer).unwrap() {
                all.extend_from_slice(&buffer[..count]);
            }
            assert!(all == bytes, "{length}");
        }
    }
}
