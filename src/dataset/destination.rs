//! Where an output goes, and in which format.

use std::fs::{File, TryLockError};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::error::{DatasetError, file_error};
use crate::base::spelling::named_enum;
use crate::store::state_file::with_suffix;

named_enum! {
    pub(crate) OutputFormat, "a format" {
        Table = "table",
        Jsonl = "jsonl",
        Csv = "csv",
        Tsv = "tsv",
        Parquet = "parquet",
        Original = "original",
        Json = "json",
        Fen = "fen",
        Epd = "epd",
        Pgn = "pgn",
    }
}

impl OutputFormat {
    pub fn has_columns(self) -> bool {
        !matches!(self, Self::Original | Self::Fen | Self::Epd | Self::Pgn)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Compression {
    None,
    Gzip,
    Zstd,
}

#[derive(Debug)]
pub(crate) struct Destination {
    /// `None` for standard output.
    pub path: Option<PathBuf>,
    pub format: OutputFormat,
    pub(super) compression: Compression,
    /// PGN gets the comments and the NAGs of each main line.
    pub has_comments: bool,
    /// What a name such as `out.fen` or `out.pgn` asks for, unless the inputs are that already.
    converted: Option<OutputFormat>,
    /// What its name ends in, unless `--format` decides.
    extension: Option<String>,
    /// The number of names for its partial file that other files have taken.
    taken_names: u32,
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
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        let converted = match extension.filter(|_| asked.is_none()) {
            Some("fen") => Some(OutputFormat::Fen),
            Some("epd") => Some(OutputFormat::Epd),
            Some("pgn") => Some(OutputFormat::Pgn),
            _ => None,
        };
        let named = extension.and_then(format_of);
        let on_terminal = path.is_none() && io::stdout().is_terminal();
        let format = asked.or(named).or(fallback).unwrap_or(if on_terminal {
            OutputFormat::Table
        } else {
            OutputFormat::Jsonl
        });
        if format == OutputFormat::Parquet && on_terminal {
            return Err(file_error!("Parquet is not for a terminal; name a file with -o"));
        }
        let extension =
            extension.filter(|end| asked.is_none() && !end.contains(['/', '\\'])).map(Into::into);
        Ok(Self {
            path,
            format,
            compression,
            has_comments: false,
            converted,
            extension,
            taken_names: 0,
        })
    }

    /// For rows that are handed on as Arrow batches, which have the types of Parquet's.
    #[cfg(feature = "python")]
    pub fn in_memory() -> Self {
        let (format, compression) = (OutputFormat::Parquet, Compression::None);
        Self {
            path: None,
            format,
            compression,
            has_comments: false,
            converted: None,
            extension: None,
            taken_names: 0,
        }
    }

    /// Settles the format, now that the inputs are known.
    pub(super) fn settle_format(&mut self, inputs_list_boards: bool, inputs_are_pgn: bool) {
        let is_needless = if self.may_be_pgn() { inputs_are_pgn } else { inputs_list_boards };
        self.converted = self.converted.filter(|_| !is_needless);
        self.format = self.converted.unwrap_or(self.format);
    }

    pub(super) fn may_be_pgn(&self) -> bool {
        self.converted.unwrap_or(self.format) == OutputFormat::Pgn
    }

    /// Makes `out.pgn` get the original records, whatever they are.
    pub(super) fn convert_no_games(&mut self) {
        self.converted.take_if(|format| *format == OutputFormat::Pgn);
    }

    pub(super) fn is_json_by_name(&self) -> bool {
        self.format == OutputFormat::Json && self.extension.as_deref() == Some("json")
    }

    pub(super) fn take_json_for_lines(&mut self) {
        if self.is_json_by_name() {
            self.format = OutputFormat::Jsonl;
        }
    }

    /// A warning, where the file will not hold what its name promises.
    pub(super) fn misnomer(&self) -> Option<String> {
        let extension = self.extension.as_deref().filter(|end| format_of(end).is_none())?;
        let (name, format) = (self.name(), self.format);
        let used = if format == OutputFormat::Jsonl { "JSON Lines" } else { format.name() };
        Some(format!("{name} gets {used}, since we write no .{extension} files; --format chooses"))
    }

    pub(super) fn name(&self) -> String {
        self.path.as_ref().map_or("standard output".into(), |path| path.display().to_string())
    }

    /// Where a file is written until it is complete: `NAME.partial`, or else `NAME.2.partial` and so on.
    pub(super) fn partial_path(&self) -> Option<PathBuf> {
        let path = self.regular_file()?;
        let suffix = match self.taken_names {
            0 => ".partial".into(),
            taken => format!(".{}.partial", taken + 1),
        };
        Some(with_suffix(&if path.is_symlink() { resolve(path) } else { path.to_owned() }, &suffix))
    }

    /// Finds a name for the partial file that destroys nothing, and returns the usual one if that is
    /// taken. A file that another run is writing keeps its name, so that this run is refused.
    pub(super) fn avoid_other_files(&mut self) -> Option<PathBuf> {
        let is_being_written = |path: &Path| {
            path.is_file()
                && File::open(path)
                    .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
        };
        let is_taken = |path: &PathBuf| path.symlink_metadata().is_ok() && !is_being_written(path);
        let usual = self.partial_path().filter(is_taken);
        while self.partial_path().as_ref().is_some_and(is_taken) {
            self.taken_names += 1;
        }
        usual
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

fn format_of(extension: &str) -> Option<OutputFormat> {
    Some(match extension {
        "csv" => OutputFormat::Csv,
        "tsv" => OutputFormat::Tsv,
        "jsonl" | "ndjson" => OutputFormat::Jsonl,
        "json" => OutputFormat::Json,
        "parquet" | "pq" => OutputFormat::Parquet,
        "pgn" | "epd" | "fen" => OutputFormat::Original,
        _ => return None,
    })
}

/// Follows links, so that renaming replaces the file and not a link to it.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let in_folder = || Some(folder.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

pub(super) fn journal_path(path: &Path) -> PathBuf {
    with_suffix(path, ".resume")
}
