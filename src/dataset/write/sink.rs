//! Where encoded bytes go. A file is written as `NAME.partial`, and gets its name only when complete.
//!
//! A partial file can be cut back to any length that [`Sink::settle`] returned, and continued. So
//! compression starts a new frame there, and Parquet is kept as whole small files, joined at the end.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, BufWriter, IsTerminal, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use arrow_schema::SchemaRef;

use super::parquet::Joiner;
use super::{Compression, Destination};
use crate::state_file::with_suffix;

type Bytes = Box<dyn Write + Send>;

pub(super) struct Sink {
    flow: Flow,
    file: Option<PartialFile>,
    is_terminal: bool,
}

enum Flow {
    Bytes(Compressor),
    /// Parquet for a pipe, which is joined as it goes.
    Joined(Box<Joiner<Bytes>>),
}

struct PartialFile {
    file: File,
    partial: PathBuf,
    complete: PathBuf,
    /// Set where the file holds Parquet segments.
    schema: Option<SchemaRef>,
}

/// Follows links, so that renaming replaces the file and not a link to it.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let in_folder = || Some(folder.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

pub(super) fn partial_path(path: &Path) -> PathBuf {
    with_suffix(&if path.is_symlink() { resolve(path) } else { path.to_owned() }, ".partial")
}

impl Sink {
    /// With a `schema`, what is written is Parquet segments. `length` is where to resume.
    pub fn open(
        destination: &Destination,
        schema: Option<SchemaRef>,
        length: Option<u64>,
    ) -> io::Result<Self> {
        if schema.is_some() && destination.compression != Compression::None {
            return Err(io::Error::other(
                "Parquet is compressed inside; leave .gz or .zst off its name",
            ));
        }
        let Some(path) = destination.regular_file() else {
            let is_terminal = destination.path.is_none() && io::stdout().is_terminal();
            let bytes: Bytes = match &destination.path {
                Some(path) => Box::new(OpenOptions::new().append(true).open(path)?),
                None => Box::new(io::stdout()),
            };
            let flow = match schema {
                Some(schema) => Flow::Joined(Joiner::new(bytes, schema)?.into()),
                None => Flow::Bytes(Compressor::new(bytes, destination.compression)),
            };
            return Ok(Self { flow, file: None, is_terminal });
        };
        let partial = partial_path(path);
        let mut file = OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&partial)?;
        if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            return Err(io::Error::other("another run is writing it"));
        } else if length > Some(file.metadata()?.len()) {
            return Err(io::Error::other(format!(
                "{} lost rows; run without --resume to start again",
                partial.display()
            )));
        }
        file.set_len(length.unwrap_or(0))?;
        file.seek(SeekFrom::End(0))?;
        let flow =
            Flow::Bytes(Compressor::new(Box::new(file.try_clone()?), destination.compression));
        Ok(Self {
            flow,
            file: Some(PartialFile { file, partial, complete: resolve(path), schema }),
            is_terminal: false,
        })
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.flow {
            Flow::Bytes(compressor) => compressor.write(bytes),
            Flow::Joined(joiner) => joiner.append_all(bytes),
        }
    }

    pub fn settle(&mut self) -> io::Result<u64> {
        if let Flow::Bytes(compressor) = &mut self.flow {
            compressor.end_frame()?;
        }
        self.file.as_mut().map_or(Ok(0), |partial| {
            partial.file.sync_data().and_then(|()| partial.file.stream_position())
        })
    }

    /// Ends the data, so that any reader of its format can read it.
    pub fn seal(&mut self) -> io::Result<()> {
        match &mut self.flow {
            Flow::Bytes(compressor) => compressor.end_frame()?,
            Flow::Joined(joiner) => joiner.finish()?,
        }
        if let Some(PartialFile { file, partial, schema: Some(schema), .. }) = &mut self.file {
            let joined = with_suffix(partial, ".joined");
            let mut join = || {
                let mut joiner =
                    Joiner::new(BufWriter::new(File::create(&joined)?), schema.clone())?;
                file.rewind()?;
                joiner.append_all(BufReader::new(&*file))?;
                joiner.finish()?;
                // The segments are gone after this, so nothing may resume from them.
                let _ = std::fs::remove_file(partial.with_extension("resume"));
                std::fs::rename(&joined, &*partial)
            };
            join().inspect_err(|_| drop(std::fs::remove_file(&joined)))?;
        }
        Ok(())
    }

    pub fn publish(&mut self) -> io::Result<()> {
        self.seal()?;
        self.file.as_ref().map_or(Ok(()), |file| std::fs::rename(&file.partial, &file.complete))
    }

    /// Returns the partial file, if it is kept.
    pub fn abandon(self, keep: bool) -> Option<PathBuf> {
        let partial = self.file?.partial;
        if !keep {
            let _ = std::fs::remove_file(&partial);
        }
        keep.then_some(partial)
    }
}

/// Compresses into a buffer of its own, so that a frame can end without giving up the output.
struct Compressor {
    output: Bytes,
    compression: Compression,
    frame: Option<Frame>,
}

enum Frame {
    Gzip(Box<flate2::write::GzEncoder<Vec<u8>>>),
    Zstd(zstd::Encoder<'static, Vec<u8>>),
}

impl Compressor {
    fn new(output: Bytes, compression: Compression) -> Self {
        Self { output, compression, frame: None }
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let frame = match (&mut self.frame, self.compression) {
            (_, Compression::None) => {
                return self.output.write_all(bytes).and_then(|()| self.output.flush());
            }
            (Some(frame), _) => frame,
            (none, Compression::Gzip) => none.insert(Frame::Gzip(
                flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3)).into(),
            )),
            (none, Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(Vec::new(), 1)?;
                encoder.include_checksum(true)?;
                none.insert(Frame::Zstd(encoder))
            }
        };
        let packed = match frame {
            Frame::Gzip(encoder) => encoder.write_all(bytes).map(|()| encoder.get_mut()),
            Frame::Zstd(encoder) => encoder.write_all(bytes).map(|()| encoder.get_mut()),
        }?;
        self.output.write_all(packed).map(|()| packed.clear())
    }

    fn end_frame(&mut self) -> io::Result<()> {
        let rest = match self.frame.take() {
            Some(Frame::Gzip(encoder)) => encoder.finish()?,
            Some(Frame::Zstd(encoder)) => encoder.finish()?,
            None => Vec::new(),
        };
        self.output.write_all(&rest).and_then(|()| self.output.flush())
    }
}
