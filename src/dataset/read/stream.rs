//! From a path to bytes. Compression is told from the content.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::read_ahead::ReadAhead;
use crate::dataset::decode::ByteOrderMark;

pub(super) type Stream = Box<dyn Read + Send>;

pub(super) enum Content {
    /// UTF-8 or Latin-1, and the mark that was taken off its start.
    Text(Stream, Option<ByteOrderMark>),
    Parquet(File),
}

/// How many bytes of the file itself were read.
#[derive(Clone, Default)]
pub(super) struct Progress(Arc<AtomicU64>);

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
pub(super) fn size(path: Option<&Path>) -> Option<u64> {
    let metadata = match path {
        Some(path) => std::fs::metadata(path),
        None => same_file::Handle::stdin().and_then(|stdin| stdin.as_file().metadata()),
    };
    metadata.ok().filter(std::fs::Metadata::is_file).map(|metadata| metadata.len())
}

pub(super) fn open(path: Option<&Path>, progress: &Progress) -> io::Result<Content> {
    let raw: Stream = match path {
        Some(path) => Box::new(File::open(path)?),
        None => Box::new(io::stdin()),
    };
    let mut stream: Stream = Box::new(Counted(raw, progress.clone()));
    for layer in 0..4 {
        let head = read_head(&mut stream)?;
        let rest: Stream = Box::new(Cursor::new(head.clone()).chain(stream));
        let unreadable = |kind: &str| Err(io::Error::other(format!("it is {kind}")));
        stream = match head[..] {
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(rest)),
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                Box::new(zstd::Decoder::new(rest)?)
            }
            [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(bzip2::read::MultiBzDecoder::new(rest)),
            [b'P', b'A', b'R', b'1'] => {
                let seekable = path.filter(|&path| layer == 0 && size(Some(path)).is_some());
                return seekable.map_or_else(|| spool(rest), File::open).map(Content::Parquet);
            }
            [b'P', b'K', 3, 4] => {
                return unreadable("a zip archive or a workbook; unpack it, or save it as CSV");
            }
            [0xd0, 0xcf, 0x11, 0xe0] => return unreadable("a workbook; save it as CSV"),
            [0xfd, b'7', b'z', b'X'] | [b'7', b'z', 0xbc, 0xaf] => {
                return unreadable("an xz or 7z archive; unpack it into a pipe");
            }
            [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => {
                return unreadable("UTF-32; save it as UTF-8");
            }
            [0, 1..=127, 0, 1..=127] | [1..=127, 0, 1..=127, 0] => {
                return unreadable("full of NUL bytes; UTF-16 is read only with a byte order mark");
            }
            _ => return Ok(text(&head, rest, layer > 0 || size(path).is_none())),
        };
    }
    Err(io::Error::other("it is compressed more than three times"))
}

/// The first four bytes, or fewer where a line ends first: a person may be typing.
fn read_head(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    while head.len() < 4 && !head.ends_with(b"\n") && stream.take(1).read_to_end(&mut head)? > 0 {}
    Ok(head)
}

/// Parquet is read from its end, so a pipe of it goes to a temporary file first.
fn spool(mut stream: Stream) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut stream, &mut file)?;
    file.rewind()?;
    Ok(file)
}

/// A stream that is costly to read gets a thread.
fn text(head: &[u8], stream: Stream, is_costly: bool) -> Content {
    let mark = ByteOrderMark::starting(head);
    let mut stream = match mark {
        Some(mark) => Box::new(mark.decode(stream)),
        None => stream,
    };
    if is_costly || mark.is_some() {
        stream = Box::new(ReadAhead::spawn(move |pump| pump(&mut stream)));
    }
    Content::Text(stream, mark)
}
