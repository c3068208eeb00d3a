//! Where encoded bytes go. A file is written as `NAME.partial`, and gets its name only when complete.
//!
//! A partial file can be cut back to the end of any write, and continued. So Parquet is kept as whole
//! small files, which are joined at the end.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, BufWriter, IsTerminal, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;

use arrow_schema::SchemaRef;

use super::parquet::Joiner;
use crate::dataset::destination::{Compression, Destination, journal_path, partial_path, resolve};
use crate::dataset::resume::remove_journal;
use crate::state_file::temporary_beside;

type Pipe = Box<dyn Write + Send>;

pub(super) enum Sink {
    Pipe {
        pipe: Pipe,
        is_terminal: bool,
    },
    /// Parquet for a pipe, which is joined as it goes.
    Joined(Box<Joiner<Pipe>>),
    File(PartialFile),
}

pub(super) struct PartialFile {
    file: Arc<File>,
    partial: PathBuf,
    complete: PathBuf,
    journal: PathBuf,
    /// Set while the file holds Parquet segments.
    schema: Option<SchemaRef>,
}

impl Sink {
    /// With a `schema`, what is written is Parquet segments. `length` is where to go on from.
    pub fn open(
        destination: &Destination,
        schema: Option<SchemaRef>,
        length: u64,
    ) -> io::Result<Self> {
        if schema.is_some() && destination.compression != Compression::None {
            let advice = "Parquet is compressed inside; leave .gz or .zst off its name";
            return Err(io::Error::other(advice));
        }
        let Some(path) = destination.regular_file() else {
            let is_terminal = destination.path.is_none() && io::stdout().is_terminal();
            let pipe: Pipe = match &destination.path {
                Some(path) => Box::new(OpenOptions::new().append(true).open(path)?),
                None => Box::new(io::stdout()),
            };
            return Ok(match schema {
                Some(schema) => Self::Joined(Joiner::new(pipe, schema)?.into()),
                None => Self::Pipe { pipe, is_terminal },
            });
        };
        let partial = partial_path(path);
        let mut options = OpenOptions::new();
        let mut file =
            options.read(true).write(true).create(true).truncate(false).open(&partial)?;
        if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            return Err(io::Error::other("another run is writing it"));
        } else if length > file.metadata()?.len() {
            return Err(io::Error::other(format!(
                "{} lost rows; run without --resume to start again",
                partial.display()
            )));
        }
        file.set_len(length)?;
        file.seek(SeekFrom::End(0))?;
        let (complete, journal) = (resolve(path), journal_path(path));
        Ok(Self::File(PartialFile { file: file.into(), partial, complete, journal, schema }))
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Pipe { is_terminal: true, .. })
    }

    pub fn file(&self) -> Option<Arc<File>> {
        if let Self::File(partial) = self { Some(Arc::clone(&partial.file)) } else { None }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Pipe { pipe, .. } => pipe.write_all(bytes).and_then(|()| pipe.flush()),
            Self::Joined(joiner) => joiner.append_all(bytes),
            Self::File(partial) => partial.file.write_all(bytes),
        }
    }

    pub fn cut_back(&self, length: u64) {
        let _ = self.file().map(|file| file.set_len(length));
    }

    pub fn seal(&mut self) -> io::Result<()> {
        match self {
            Self::Pipe { .. } => Ok(()),
            Self::Joined(joiner) => joiner.finish(),
            Self::File(partial) => match partial.schema.take() {
                Some(schema) => partial.join(schema),
                None => partial.file.sync_all(),
            },
        }
    }

    pub fn publish(&self) -> io::Result<()> {
        let Self::File(file) = self else { return Ok(()) };
        std::fs::rename(&file.partial, &file.complete)
    }

    /// Returns the partial file, if it is kept.
    pub fn abandon(self, keep: bool) -> Option<PathBuf> {
        let Self::File(PartialFile { partial, .. }) = self else { return None };
        if !keep {
            let _ = std::fs::remove_file(&partial);
        }
        keep.then_some(partial)
    }
}

impl PartialFile {
    fn join(&mut self, schema: SchemaRef) -> io::Result<()> {
        let joined = temporary_beside(&self.partial)?;
        let mut joiner = Joiner::new(BufWriter::new(joined.as_file()), schema)?;
        self.file.rewind()?;
        joiner.append_all(BufReader::new(&*self.file))?;
        joiner.finish()?;
        drop(joiner);
        joined.as_file().sync_all()?;
        // The segments are gone after this, so nothing may resume from them.
        remove_journal(&self.journal);
        Ok(joined.persist(&self.partial).map(drop)?)
    }
}
