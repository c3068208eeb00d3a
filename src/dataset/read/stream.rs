//! From a path to bytes: folders, compression and text encodings, all told from the content.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::InputFormat;
use crate::dataset::chunk::Encoding;
use crate::dataset::{DatasetError, file_error};

pub(super) type Stream = Box<dyn Read + Send>;

pub(super) enum Content {
    /// UTF-8, or bytes of an unknown encoding, with no byte order mark.
    Text(Stream, Encoding),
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

/// The files that the paths stand for, with `None` for standard input.
pub(super) fn expand(paths: &[PathBuf]) -> Result<Vec<Option<PathBuf>>, DatasetError> {
    let mut files = Vec::new();
    for path in paths {
        if path.as_os_str() == "-" {
            if files.contains(&None) {
                return Err(file_error!("standard input can be read only once"));
            }
            files.push(None);
        } else if path.is_dir() {
            let before = files.len();
            list_folder(path, &mut files)
                .map_err(|cause| file_error!("cannot read {}: {cause}", path.display()))?;
            if files.len() == before {
                return Err(file_error!("the folder {} holds no file", path.display()));
            }
        } else {
            files.push(Some(path.clone()));
        }
    }
    Ok(files)
}

/// Leaves out hidden files and the `_SUCCESS` kind, and puts `part.2` before `part.10`.
fn list_folder(folder: &Path, files: &mut Vec<Option<PathBuf>>) -> io::Result<()> {
    let mut entries = std::fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '_']));
    entries.sort_by_cached_key(|entry| {
        let name = entry.file_name().into_encoded_bytes();
        let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec()))
            .collect::<Vec<_>>()
    });
    for entry in entries {
        if entry.file_type()?.is_dir() {
            list_folder(&entry.path(), files)?;
        } else {
            files.push(Some(entry.path()));
        }
    }
    Ok(())
}

/// `None` for a pipe.
pub(super) fn size(path: Option<&Path>) -> Option<u64> {
    let metadata = match path {
        Some(path) => std::fs::metadata(path),
        None => same_file::Handle::stdin().and_then(|stdin| stdin.as_file().metadata()),
    };
    metadata.ok().filter(std::fs::Metadata::is_file).map(|metadata| metadata.len())
}

pub(super) fn open(
    path: Option<&Path>,
    format: Option<InputFormat>,
    progress: &Progress,
) -> Result<Content, String> {
    let content = unpack(path, progress).map_err(|cause| cause.to_string())?;
    match (&content, format) {
        (Content::Text(..), Some(InputFormat::Parquet)) => {
            Err("it is not Parquet, which starts with PAR1".into())
        }
        (Content::Parquet(_), Some(format)) if format != InputFormat::Parquet => {
            Err("it is Parquet, not text".into())
        }
        _ => Ok(content),
    }
}

fn unpack(path: Option<&Path>, progress: &Progress) -> io::Result<Content> {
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
            _ => return decode(&head, rest),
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

fn decode(head: &[u8], mut stream: Stream) -> io::Result<Content> {
    let (encoding, decoder) = match head {
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, ..] => (Encoding::Utf16Le, encoding_rs::UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127] => (Encoding::Utf16Be, encoding_rs::UTF_16BE),
        [0xef, 0xbb, 0xbf, ..] => {
            stream.read_exact(&mut [0; 3])?;
            return Ok(Content::Text(stream, Encoding::Utf8WithMark));
        }
        _ => return Ok(Content::Text(stream, Encoding::Plain)),
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    let decoded = builder
        .encoding(Some(decoder))
        .strip_bom(true)
        .build_with_buffer(stream, vec![0; 64 << 10])?;
    Ok(Content::Text(Box::new(decoded), encoding))
}
