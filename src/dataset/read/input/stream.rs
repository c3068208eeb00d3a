//! From a path to bytes. Compression is told from the content.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::Encoding;
use tempfile::NamedTempFile;

use super::read_ahead::ReadAhead;
use super::zip::SharedPath;
use super::zstd;
use crate::dataset::encoding::Encoded;
use crate::dataset::pool::Pool;

pub(crate) type Stream = Box<dyn Read + Send>;

pub(crate) enum Content {
    /// It is decoded already.
    Text(Stream, Option<Encoded>),
    Parquet(File),
    Zip(SharedPath),
}

/// How many bytes of the file itself were read.
#[derive(Clone, Default)]
pub(crate) struct Progress(Arc<AtomicU64>);

impl Progress {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

struct Counted(Stream, Progress);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .inspect(|&count| _ = self.1.0.fetch_add(count as u64, Ordering::Relaxed))
    }
}

/// `None` for a pipe.
pub(crate) fn size(path: Option<&Path>) -> Option<u64> {
    let metadata = match path {
        Some(path) => std::fs::metadata(path),
        None => same_file::Handle::stdin().and_then(|stdin| stdin.as_file().metadata()),
    };
    metadata.ok().filter(std::fs::Metadata::is_file).map(|metadata| metadata.len())
}

/// With a pool, a file is read and inflated on several threads.
pub(in crate::dataset) fn open(
    path: Option<&Path>,
    pool: Option<&Pool>,
    encoding: Option<&'static Encoding>,
    progress: &Progress,
) -> io::Result<Content> {
    let is_file = size(path).is_some();
    let (file, pool) = (path.filter(|_| is_file), pool.filter(|_| is_file));
    let raw: Stream = match (path, pool) {
        #[cfg(unix)]
        (Some(path), Some(pool)) => {
            Box::new(super::shared_read::SharedRead::new(File::open(path)?, pool.clone()))
        }
        (Some(path), _) => Box::new(File::open(path)?),
        (None, _) => Box::new(io::stdin()),
    };
    unpack(raw, file, if is_file { Pace::Quick(pool) } else { Pace::Slow }, encoding, progress)
}

/// How a stream's bytes come.
#[derive(Clone, Copy)]
pub(in crate::dataset) enum Pace<'a> {
    /// They are all there, for any pool that will parse them.
    Quick(Option<&'a Pool>),
    /// A read may wait, as for a pipe.
    Slow,
}

impl Pace<'_> {
    /// Inflating is about a third of the work on a file of games. `None` where one thread keeps up.
    fn inflating_threads(self) -> Option<NonZeroUsize> {
        let Self::Quick(Some(pool)) = self else { return None };
        NonZeroUsize::new(pool.threads() / 2).filter(|threads| threads.get() > 1)
    }
}

/// `file` is where the stream is from, if that can be read again.
pub(in crate::dataset) fn unpack(
    raw: Stream,
    file: Option<&Path>,
    pace: Pace,
    encoding: Option<&'static Encoding>,
    progress: &Progress,
) -> io::Result<Content> {
    let mut stream: Stream = Box::new(Counted(raw, progress.clone()));
    let mut is_costly = matches!(pace, Pace::Slow);
    for layer in 0..4 {
        let head = read_head(&mut stream)?;
        let rest: Stream = Box::new(Cursor::new(head.clone()).chain(stream));
        let unreadable = |kind: &str| Err(io::Error::other(format!("it is {kind}")));
        let seekable = file.filter(|_| layer == 0);
        stream = match head[..] {
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(rest)),
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                if let Some(threads) = pace.inflating_threads().filter(|_| layer == 0) {
                    stream = Box::new(zstd::SideBySide::new(rest, threads)?);
                    continue;
                }
                Box::new(zstd::inflated(rest)?)
            }
            [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(bzip2::read::MultiBzDecoder::new(rest)),
            [b'P', b'A', b'R', b'1'] => {
                let spooled = || spool(rest).map(NamedTempFile::into_file);
                return seekable.map_or_else(spooled, File::open).map(Content::Parquet);
            }
            [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6] => {
                return Ok(Content::Zip(match seekable {
                    Some(path) => Arc::new(path.to_owned()),
                    None => Arc::new(spool(rest)?.into_temp_path()),
                }));
            }
            [0xd0, 0xcf, 0x11, 0xe0] => return unreadable("a workbook; save it as CSV"),
            [0xfd, b'7', b'z', b'X'] | [b'7', b'z', 0xbc, 0xaf] => {
                return unreadable("an xz or 7z archive; unpack it into a pipe");
            }
            _ => return Ok(text(rest, Encoded::of(&head, encoding), is_costly)),
        };
        is_costly = true;
    }
    Err(io::Error::other("it is compressed more than three times"))
}

/// The first four bytes, or fewer where a line ends first: a person may be typing.
fn read_head(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    while head.len() < 4 && !head.ends_with(b"\n") && stream.take(1).read_to_end(&mut head)? > 0 {}
    Ok(head)
}

/// Parquet and zip are read from their end, so a pipe of them goes to a temporary file first.
fn spool(mut stream: Stream) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    io::copy(&mut stream, &mut file)?;
    file.rewind()?;
    Ok(file)
}

/// A stream that is costly to read gets a thread.
fn text(stream: Stream, encoded: Option<Encoded>, is_costly: bool) -> Content {
    let mut stream = match encoded {
        Some(encoded) => Box::new(encoded.decode(stream)),
        None => stream,
    };
    if is_costly || encoded.is_some() {
        stream = Box::new(ReadAhead::spawn(move |pump| pump(&mut stream)));
    }
    Content::Text(stream, encoded)
}
