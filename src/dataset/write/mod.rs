//! Answered rows to an output, with one module for each format.

mod csv;
mod jsonl;
mod layout;
mod original;
mod parquet;
mod sink;
mod table;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::answer::Answer;
use super::chunk::{Chunk, Framing};
use super::{DatasetError, Observer, Plan, file_error};
pub(super) use layout::Layout;
use sink::Sink;

crate::spelling::named_enum! {
    OutputFormat { Table = "table", Jsonl = "jsonl", Csv = "csv", Tsv = "tsv", Parquet = "parquet", Original = "original" }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Compression {
    None,
    Gzip,
    Zstd,
}

#[derive(Debug)]
pub(crate) struct Destination {
    /// `None` for standard output.
    pub path: Option<PathBuf>,
    pub format: OutputFormat,
    compression: Compression,
}

impl Destination {
    /// The format is the one asked for, else the one that the name ends in, else `fallback`.
    pub fn new(
        path: Option<PathBuf>,
        asked: Option<OutputFormat>,
        fallback: Option<OutputFormat>,
    ) -> Result<Self, DatasetError> {
        let path = path.filter(|path| path.as_os_str() != "-");
        let name =
            path.as_ref().map_or(String::new(), |path| path.to_string_lossy().to_lowercase());
        let (name, compression) = match name.rsplit_once('.') {
            Some((stem, "gz")) => (stem, Compression::Gzip),
            Some((stem, "zst" | "zstd")) => (stem, Compression::Zstd),
            Some((_, kind @ ("bz2" | "xz" | "zip" | "7z" | "xlsx"))) => {
                return Err(file_error!(
                    "cannot write .{kind} files; .csv, .gz and .zst can be written"
                ));
            }
            _ => (name.as_str(), Compression::None),
        };
        let named = match name.rsplit_once('.').map(|(_, extension)| extension) {
            Some("csv") => Some(OutputFormat::Csv),
            Some("tsv") => Some(OutputFormat::Tsv),
            Some("jsonl" | "ndjson" | "json") => Some(OutputFormat::Jsonl),
            Some("parquet" | "pq") => Some(OutputFormat::Parquet),
            Some("pgn" | "epd" | "fen") => Some(OutputFormat::Original),
            _ => None,
        };
        let on_terminal = path.is_none() && io::stdout().is_terminal();
        let format = asked.or(named).or(fallback).unwrap_or(if on_terminal {
            OutputFormat::Table
        } else {
            OutputFormat::Jsonl
        });
        if format == OutputFormat::Parquet && on_terminal {
            return Err(file_error!("Parquet is not for a terminal; name a file with -o"));
        }
        Ok(Self { path, format, compression })
    }

    /// The path, unless it is a device or a pipe, which is written in place.
    pub(super) fn regular_file(&self) -> Option<&Path> {
        let is_descriptor = |path: &Path| {
            path.starts_with("/dev/fd")
                || path.starts_with("/proc")
                || path.parent() == Some(Path::new("/dev"))
        };
        self.path.as_deref().filter(|path| {
            !is_descriptor(path)
                && std::fs::metadata(path).map_or(true, |metadata| metadata.is_file())
        })
    }
}

/// Refuses a plan that would write over an input, or write two outputs to one file.
pub(super) fn check_destinations(
    plan: &Plan,
    inputs: &[Option<&Path>],
) -> Result<(), DatasetError> {
    use same_file::Handle;
    // Opening a named pipe would wait for its other end.
    let handle = |path: Option<&Path>, standard: fn() -> io::Result<Handle>| match path {
        Some(path) => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
        None => standard()
            .ok()
            .filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file())),
    };
    let mut written = Vec::new();
    for destination in std::iter::once(&plan.output).chain(&plan.rejects) {
        let path = destination.path.as_deref();
        written.extend(handle(path, Handle::stdout));
        written
            .extend(path.and_then(|path| handle(Some(&sink::partial_path(path)), Handle::stdout)));
    }
    if let Some(input) = inputs
        .iter()
        .find(|&&input| handle(input, Handle::stdin).is_some_and(|input| written.contains(&input)))
    {
        let name = input.map_or("standard input".into(), |path| path.display().to_string());
        return Err(file_error!("{name} is both an input and the output, and is left as it is"));
    }
    let resolved = |destination: &Destination| destination.path.as_deref().map(sink::resolve);
    if plan.rejects.as_ref().is_some_and(|rejects| resolved(rejects) == resolved(&plan.output)) {
        return Err(file_error!("--rejects and the output are the same file"));
    }
    Ok(())
}

/// Turns answers into bytes. Where a run is resumed, the output already holds `start` and some rows.
trait Encoder {
    fn start(&mut self, _bytes: &mut Vec<u8>) {}
    fn add(&mut self, answer: &Answer, bytes: &mut Vec<u8>);
    fn end_chunk(&mut self, _chunk: &Chunk, _bytes: &mut Vec<u8>) -> io::Result<()> {
        Ok(())
    }
    /// Writes out every row that it still holds.
    fn settle(&mut self, _bytes: &mut Vec<u8>) -> io::Result<()> {
        Ok(())
    }
    fn end(&mut self, _bytes: &mut Vec<u8>) {}
}

pub(super) struct Output {
    name: String,
    encoder: Box<dyn Encoder>,
    bytes: Vec<u8>,
    sink: Sink,
    damaged: bool,
}

impl Output {
    /// `resumed` is the length of what an interrupted run wrote, and its number of rows.
    pub fn open(
        destination: &Destination,
        layout: &Arc<Layout>,
        resumed: Option<(u64, u64)>,
    ) -> Result<Self, DatasetError> {
        let name = destination
            .path
            .as_ref()
            .map_or("standard output".into(), |path| path.display().to_string());
        let (layout, mut schema) = (Arc::clone(layout), None);
        let mut as_parquet = |layout, with_answers| {
            let encoder = parquet::Parquet::new(layout, with_answers);
            schema = Some(encoder.schema());
            Box::new(encoder)
        };
        let mut encoder: Box<dyn Encoder> = match destination.format {
            OutputFormat::Table => Box::new(table::Table::new(layout, destination.path.is_none())),
            OutputFormat::Jsonl => Box::new(jsonl::Jsonl::new(layout)),
            OutputFormat::Csv => Box::new(csv::Csv::new(layout, b',')),
            OutputFormat::Tsv => Box::new(csv::Csv::new(layout, b'\t')),
            OutputFormat::Parquet => as_parquet(layout, true),
            OutputFormat::Original => match layout.common_source()? {
                source if source.framing == Framing::Parquet => as_parquet(layout, false),
                source => Box::new(original::Original::new(
                    source,
                    resumed.is_some_and(|(_, rows)| rows > 0),
                )),
            },
        };
        let mut bytes = Vec::new();
        if resumed.is_none() {
            encoder.start(&mut bytes);
        }
        let sink = Sink::open(destination, schema, resumed.map(|(length, _)| length));
        let sink = sink.map_err(|cause| file_error!("cannot write {name}: {cause}"))?;
        Ok(Self { name, encoder, bytes, sink, damaged: false })
    }

    #[inline]
    pub fn add(&mut self, answer: &Answer) {
        self.encoder.add(answer, &mut self.bytes);
    }

    pub fn end_chunk(
        &mut self,
        chunk: &Chunk,
        observer: &dyn Observer,
    ) -> Result<(), DatasetError> {
        let mut outcome = self.encoder.end_chunk(chunk, &mut self.bytes);
        if outcome.is_ok() && self.sink.is_terminal() {
            observer.make_room(&mut || outcome = self.flush());
        } else {
            outcome = outcome.and_then(|()| self.flush());
        }
        self.checked(outcome)
    }

    /// Puts every row so far on the disk, and returns the length to resume from.
    pub fn settle(&mut self) -> Result<u64, DatasetError> {
        let outcome = self
            .encoder
            .settle(&mut self.bytes)
            .and_then(|()| self.flush())
            .and_then(|()| self.sink.settle());
        self.checked(outcome)
    }

    pub fn complete(mut self) -> Result<(), DatasetError> {
        let outcome = self.close().and_then(|()| self.sink.publish());
        self.checked(outcome)
    }

    pub fn is_damaged(&self) -> bool {
        self.damaged
    }

    /// Leaves the output unfinished, and returns the file that holds its rows. Unless it is
    /// `for_resuming`, that file is made readable.
    pub fn abandon(mut self, for_resuming: bool, has_rows: bool) -> Option<PathBuf> {
        if !for_resuming && has_rows {
            let _ = self.close().and_then(|()| self.sink.seal());
        }
        self.sink.abandon(has_rows)
    }

    fn close(&mut self) -> io::Result<()> {
        self.encoder.settle(&mut self.bytes)?;
        self.encoder.end(&mut self.bytes);
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        let outcome = self.sink.write(&self.bytes);
        self.bytes.clear();
        outcome
    }

    fn checked<T>(&mut self, outcome: io::Result<T>) -> Result<T, DatasetError> {
        self.damaged |= outcome.is_err();
        outcome.map_err(|cause| match cause.kind() {
            io::ErrorKind::BrokenPipe => DatasetError::ClosedPipe,
            _ => file_error!("cannot write {}: {cause}", self.name),
        })
    }
}
