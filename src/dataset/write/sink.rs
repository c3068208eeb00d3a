//! Where encoded bytes go. A file is written as `NAME.partial`, and gets its name only when complete.
//!
//! A partial file can be cut back to the end of any write, and continued. So Parquet is kept as whole
//! small files, which are joined at the end.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, BufWriter, IsTerminal, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempPath;

use super::parquet::footer::Footer;
use super::parquet::{Joiner, can_continue};
use crate::dataset::destination::{Compression, Destination, journal_path, resolve};
use crate::dataset::resume::remove_journal;
use crate::store::state_file::temporary_beside;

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
    /// `None` once it is sealed: Windows replaces no file that is open.
    file: Option<Arc<File>>,
    partial: PathBuf,
    complete: PathBuf,
    journal: PathBuf,
    /// Where the file holds Parquet segments.
    footer: Option<Arc<Footer>>,
    /// Those as one file, once they are sealed.
    joined: Option<TempPath>,
}

impl Sink {
    /// With a `footer`, what is written is Parquet segments. `length` is where to go on from.
    pub fn open(
        destination: &Destination,
        footer: Option<Arc<Footer>>,
        length: u64,
    ) -> io::Result<Self> {
        if footer.is_some() && destination.compression != Compression::None {
            let advice = "Parquet is compressed inside; leave .gz or .zst off its name";
            return Err(io::Error::other(advice));
        }
        let Some((path, partial)) = destination.regular_file().zip(destination.partial_path())
        else {
            let is_terminal = destination.path.is_none() && io::stdout().is_terminal();
            let pipe: Pipe = match &destination.path {
                Some(path) => Box::new(OpenOptions::new().append(true).open(path)?),
                None => Box::new(io::stdout()),
            };
            return Ok(match footer {
                Some(footer) => Self::Joined(Joiner::new(pipe, &footer)?.into()),
                None => Self::Pipe { pipe, is_terminal },
            });
        };
        let mut options = OpenOptions::new();
        let mut file =
            options.read(true).write(true).create(true).truncate(false).open(&partial)?;
        if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            return Err(io::Error::other("another run is writing it"));
        }
        let start_again = |fault| {
            io::Error::other(format!(
                "{} {fault}; run without --resume to start again",
                partial.display()
            ))
        };
        if length > file.metadata()?.len() {
            return Err(start_again("lost rows"));
        } else if let Some(footer) = footer.as_ref().filter(|_| length > 0)
            && !can_continue(&file, footer)?
        {
            return Err(start_again("is joined already, or has other types of columns"));
        }
        file.set_len(length)?;
        file.seek(SeekFrom::End(0))?;
        let (complete, journal) = (resolve(path), journal_path(path));
        Ok(Self::File(PartialFile {
            file: Some(file.into()),
            partial,
            complete,
            journal,
            footer,
            joined: None,
        }))
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Pipe { is_terminal: true, .. })
    }

    pub fn file(&self) -> Option<Arc<File>> {
        if let Self::File(partial) = self { partial.file.clone() } else { None }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Pipe { pipe, .. } => pipe.write_all(bytes).and_then(|()| pipe.flush()),
            Self::Joined(joiner) => joiner.append_all(bytes),
            Self::File(partial) => {
                partial.file.as_mut().ok_or(io::ErrorKind::NotConnected)?.write_all(bytes)
            }
        }
    }

    pub fn cut_back(&self, length: u64) {
        let _ = self.file().map(|file| file.set_len(length));
    }

    pub fn seal(&mut self) -> io::Result<()> {
        match self {
            Self::Pipe { .. } => Ok(()),
            Self::Joined(joiner) => joiner.finish(),
            Self::File(partial) => partial.seal(),
        }
    }

    pub fn publish(&mut self) -> io::Result<()> {
        let Self::File(file) = self else { return Ok(()) };
        match file.joined.take() {
            Some(joined) => Ok(joined.persist(&file.complete)?),
            None => std::fs::rename(&file.partial, &file.complete),
        }
    }

    /// Removes the segments of a published file.
    pub fn tidy(&self) {
        if let Self::File(PartialFile { partial, footer: Some(_), .. }) = self {
            let _ = std::fs::remove_file(partial);
        }
    }

    /// Returns the partial file if it is kept, and whether any reader of its format can read it.
    pub fn abandon(self, keep: bool) -> Option<(PathBuf, bool)> {
        let Self::File(PartialFile { file, partial, journal, footer, joined, .. }) = self else {
            return None;
        };
        drop(file);
        if !keep {
            let _ = std::fs::remove_file(&partial);
            return None;
        }
        let is_joined = joined.is_some_and(|joined| joined.persist(&partial).is_ok());
        if is_joined {
            // The segments are gone, so nothing may resume from them.
            remove_journal(&journal);
        }
        Some((partial, is_joined || footer.is_none()))
    }
}

impl PartialFile {
    fn seal(&mut self) -> io::Result<()> {
        let Some(mut file) = self.file.take() else { return Ok(()) };
        let Some(footer) = &self.footer else { return file.sync_all() };
        let joined = temporary_beside(&self.partial)?;
        let mut joiner = Joiner::new(BufWriter::new(joined.as_file()), footer)?;
        file.rewind()?;
        joiner.append_all(BufReader::new(file))?;
        joiner.finish()?;
        drop(joiner);
        joined.as_file().sync_all()?;
        self.joined = Some(joined.into_temp_path());
        Ok(())
    }
}
