//! Reads a stream on a thread of its own, so that unpacking it overlaps with parsing it.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, sync_channel};

use bytes::{Buf, Bytes};

const BLOCK_BYTES: usize = 128 << 10;
const AHEAD_BYTES: usize = 2 << 20;

pub(crate) struct ReadAhead {
    /// An empty block ends the stream.
    blocks: Receiver<io::Result<Bytes>>,
    current: Option<io::Result<Bytes>>,
}

/// It is given a function to call with a stream, so that it may borrow that stream.
pub(crate) trait Producer: FnOnce(Pump) -> io::Result<()> + Send + 'static {}

impl<F: FnOnce(Pump) -> io::Result<()> + Send + 'static> Producer for F {}

type Pump<'a> = &'a mut dyn FnMut(&mut dyn Read) -> io::Result<()>;

impl ReadAhead {
    /// The thread is not joined: it may be blocked on a terminal that has nothing to say.
    pub fn spawn(producer: impl Producer) -> Self {
        let (stream, work) = Self::new(AHEAD_BYTES, producer);
        std::thread::spawn(work);
        stream
    }

    /// With the work that fills it, which some other thread must do.
    pub fn new(
        ahead_bytes: usize,
        producer: impl Producer,
    ) -> (Self, impl FnOnce() + Send + 'static) {
        let (sender, blocks) = sync_channel(ahead_bytes / BLOCK_BYTES);
        let work = move || {
            let mut block = vec![0; BLOCK_BYTES];
            let outcome = producer(&mut |stream| {
                loop {
                    let count = match stream.read(&mut block) {
                        Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                        count => count?,
                    };
                    if count == 0
                        || sender.send(Ok(Bytes::copy_from_slice(&block[..count]))).is_err()
                    {
                        return Ok(());
                    }
                }
            });
            let _ = sender.send(outcome.map(|()| Bytes::new()));
        };
        (Self { blocks, current: None }, work)
    }
}

/// Waits for one block, and then takes only what is there, so that a slow pipe is not held back.
impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            let next = match self.current.take().or_else(|| self.blocks.try_recv().ok()) {
                Some(next) => next,
                None if filled > 0 => break,
                None => self.blocks.recv().map_err(|_| io::Error::other("unpacking it failed"))?,
            };
            match next {
                Ok(mut block) if !block.is_empty() => {
                    let count = block.len().min(buffer.len() - filled);
                    block.copy_to_slice(&mut buffer[filled..filled + count]);
                    filled += count;
                    self.current = (!block.is_empty()).then_some(Ok(block));
                }
                Err(cause) if filled == 0 => return Err(cause),
                end => {
                    self.current = Some(end);
                    break;
                }
            }
        }
        Ok(filled)
    }
}
