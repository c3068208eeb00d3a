//! Inflates a zstd file. Its frames do not depend on each other, so where it has many, as Lichess's
//! files and ours do, they are inflated side by side.

use std::io::{self, Cursor, Read};
use std::num::NonZeroUsize;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use ::zstd::Decoder;
use ::zstd::zstd_safe::find_frame_compressed_size;

use super::read_ahead::ReadAhead;
use crate::dataset::pool::Pool;
use crate::dataset::read::limits::MAX_ZSTD_WINDOW_LOG;

/// Small frames go to a thread together, until they are this long.
const GROUP_BYTES: usize = 1 << 20;
/// From a frame that is longer than this, one thread inflates the rest of the file.
const LONGEST_FRAME: usize = 16 << 20;
/// How much a thread may inflate before its turn. It is a frame of `pzstd -19`, which Lichess uses.
const AHEAD_BYTES: usize = 32 << 20;

/// On the thread that reads it.
pub(super) fn inflated(packed: impl Read + Send) -> io::Result<impl Read + Send> {
    let mut decoder = Decoder::new(packed)?;
    decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
    Ok(decoder)
}

/// `None` after the last.
type Group = io::Result<Option<ReadAhead>>;

pub(super) struct SideBySide {
    groups: Receiver<Group>,
    current: Option<ReadAhead>,
    has_ended: bool,
}

impl SideBySide {
    /// It reads far ahead, so the stream must not be a slow one.
    pub fn new(packed: impl Read + Send + 'static, threads: NonZeroUsize) -> io::Result<Self> {
        let pool = Pool::named("inflate", threads).map_err(io::Error::other)?;
        // One more group is being read, and one waits to be sent.
        let (sender, groups) = sync_channel(threads.get().saturating_sub(2));
        let deal = move || _ = sender.send(deal(packed, &pool, &sender).map(|()| None));
        std::thread::Builder::new().name("frames".into()).spawn(deal)?;
        Ok(Self { groups, current: None, has_ended: false })
    }
}

/// Hands each group of frames to the pool, until nobody reads them.
fn deal(
    mut packed: impl Read + Send + 'static,
    pool: &Pool,
    groups: &SyncSender<Group>,
) -> io::Result<()> {
    let start = |group: Box<dyn Read + Send>| {
        let (stream, work) = ReadAhead::new(AHEAD_BYTES, |pump| pump(&mut inflated(group)?));
        pool.spawn(work);
        groups.send(Ok(Some(stream))).is_ok()
    };
    let mut bytes = Vec::new();
    loop {
        let at_end = (&mut packed).take(GROUP_BYTES as u64).read_to_end(&mut bytes)? == 0;
        let length = whole_frames(&bytes);
        if length > 0 {
            let rest = bytes.split_off(length);
            if !start(Box::new(Cursor::new(std::mem::replace(&mut bytes, rest)))) {
                return Ok(());
            }
        } else if at_end || bytes.len() > LONGEST_FRAME {
            // The decoder also has the words for any damage.
            if !bytes.is_empty() {
                start(Box::new(Cursor::new(bytes).chain(packed)));
            }
            return Ok(());
        }
    }
}

/// The length of the whole frames that the bytes start with.
fn whole_frames(bytes: &[u8]) -> usize {
    let mut length = 0;
    while let Ok(frame @ 1..) = find_frame_compressed_size(&bytes[length..]) {
        length += frame;
    }
    length
}

impl Read for SideBySide {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.as_mut().map_or(Ok(0), |group| group.read(buffer))?;
            if count > 0 || buffer.is_empty() || self.has_ended {
                return Ok(count);
            }
            self.current = self.groups.recv().map_err(io::Error::other)??;
            self.has_ended = self.current.is_none();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(mut stream: impl Read) -> (Vec<u8>, Result<(), String>) {
        let mut text = Vec::new();
        let end = stream.read_to_end(&mut text).map(drop).map_err(|cause| cause.to_string());
        (text, end)
    }

    #[test]
    fn threads_give_what_one_decoder_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut frame = |length| {
            let mut noise = vec![0; length];
            random.fill(&mut noise);
            ::zstd::encode_all(&noise[..], 1).unwrap()
        };
        let skippable = b"\x50\x2a\x4d\x18\x04\0\0\0size".to_vec();
        let frames = [0, 10, 3 << 20, 100, 700_000, 700_000, 0, 900_000].map(&mut frame);
        let sound = [skippable.clone(), frames.join(&skippable[..])].concat();
        for (packed, is_sound) in [
            ([&sound[..], &frame(LONGEST_FRAME + 2 * GROUP_BYTES), &sound].concat(), true),
            (sound[..sound.len() - 1000].to_vec(), false),
            ([&sound[..], b"junk", &sound].concat(), false),
            (skippable, true),
            (sound, true),
        ] {
            let threads = NonZeroUsize::new(3).unwrap();
            let side_by_side =
                outcome(SideBySide::new(Cursor::new(packed.clone()), threads).unwrap());
            assert_eq!(side_by_side.1.is_ok(), is_sound);
            assert!(side_by_side == outcome(inflated(&packed[..]).unwrap()));
        }
    }
}
