//! Inputs to rows, with one module for each format.

mod chunker;
mod columns;
mod delimited;
mod json;
mod lines;
mod parquet;
mod pgn;
mod records;
mod sniff;
mod stream;
mod tasks;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::chunk::Source;
use super::{DatasetError, file_error};
use crate::chess::Size;
pub(super) use chunker::{Chunker, Recipe};
use chunker::{Rows, Subject};
pub(crate) use parquet::is_decoding;
use records::Records;
use stream::{Content, Progress};
#[cfg(feature = "_fuzzing")]
pub(crate) use tasks::describe_rows;
pub(crate) use tasks::{read_boards, read_numbers};

/// The largest record, such as a line, a PGN game or a JSON object.
const MAX_RECORD_BYTES: usize = 4 << 20;
/// The deepest nesting of JSON values or PGN variations.
const MAX_NESTING: usize = 100;
/// The most columns of a table, or keys of a JSON row.
const MAX_COLUMNS: usize = 4096;

crate::spelling::named_enum! {
    InputFormat { Text = "text", Epd = "epd", Csv = "csv", Tsv = "tsv", Jsonl = "jsonl", Json = "json", Parquet = "parquet", Pgn = "pgn" }
}

crate::spelling::named_enum! {
    Play { First = "first", All = "all" }
}

/// What the user says about the inputs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub format: Option<InputFormat>,
    pub no_header: bool,
    pub board_column: Option<String>,
    pub n_column: Option<String>,
    pub moves_column: Option<String>,
    pub play: Option<Play>,
    /// The rows' own answers are checked, so a puzzle's moves are of use even if they are not played.
    pub verifies: bool,
    /// An output holds one type in each column.
    pub needs_types: bool,
    pub size: Size,
}

impl Hints {
    fn names_a_column(&self) -> bool {
        self.board_column.is_some() || self.n_column.is_some() || self.moves_column.is_some()
    }
}

/// What recognising an input found.
struct Recognised<R> {
    source: Source,
    reader: R,
    warnings: Vec<String>,
}

enum Reader {
    Records(Records),
    Parquet(Box<parquet::Reader>),
}

struct Input {
    /// `None` for standard input.
    path: Option<PathBuf>,
    source: Arc<Source>,
    /// Only a pipe is held open. A file is opened again in its turn, since there may be thousands.
    held: Option<(Reader, Progress)>,
    bytes: Option<u64>,
}

/// Every input, recognised.
pub(super) struct Inputs {
    inputs: Vec<Input>,
    hints: Hints,
}

impl Inputs {
    pub fn open(
        paths: &[PathBuf],
        hints: &Hints,
        warn: &mut dyn FnMut(String),
    ) -> Result<Self, DatasetError> {
        let (mut inputs, mut warned) = (Vec::new(), 0);
        for path in stream::expand(paths)? {
            let bytes = stream::size(path.as_deref());
            let (Recognised { source, reader, warnings }, progress) =
                recognise(path.as_deref(), hints)?;
            // A folder of like files would say the same for each.
            for warning in warnings.into_iter().take(3_usize.saturating_sub(warned)) {
                warn(format!("{}: {warning}", source.name));
                warned += 1;
            }
            let held = (path.is_none() || bytes.is_none()).then_some((reader, progress));
            inputs.push(Input { path, source: Arc::new(source), held, bytes });
        }
        Ok(Self { inputs, hints: hints.clone() })
    }

    pub fn paths(&self) -> Vec<Option<&Path>> {
        self.inputs.iter().map(|input| input.path.as_deref()).collect()
    }

    pub fn sources(&self) -> Vec<Arc<Source>> {
        self.inputs.iter().map(|input| Arc::clone(&input.source)).collect()
    }

    pub fn total_bytes(&self) -> Option<u64> {
        self.inputs.iter().map(|input| input.bytes).sum()
    }

    /// The rows before any damage are delivered.
    pub fn read(self, rows: &mut dyn Rows) -> Result<(), DatasetError> {
        let (mut bytes_before, count) = (0, self.inputs.len());
        for (index, Input { path, source, held, bytes }) in self.inputs.into_iter().enumerate() {
            let (reader, progress) = match held {
                Some(held) => held,
                None => match recognise(path.as_deref(), &self.hints)? {
                    (again, progress) if again.source.columns == source.columns => {
                        (again.reader, progress)
                    }
                    _ => {
                        return Err(file_error!(
                            "{} changed while it waited to be read",
                            source.name
                        ));
                    }
                },
            };
            rows.start(Arc::clone(&source), index + 1 == count);
            let bytes_read = || bytes_before + progress.get();
            let outcome = match reader {
                Reader::Records(records) => records.read(rows, &bytes_read),
                Reader::Parquet(reader) => reader
                    .read(rows, &|share| bytes_before + (share * bytes.unwrap_or(0) as f64) as u64),
            };
            let wanted = rows.flush(bytes_read());
            outcome.map_err(|why| file_error!("cannot read {} to its end: {why}", source.name))?;
            if !wanted {
                break;
            }
            bytes_before += bytes.unwrap_or(0);
        }
        Ok(())
    }
}

fn recognise(
    path: Option<&Path>,
    hints: &Hints,
) -> Result<(Recognised<Reader>, Progress), DatasetError> {
    let name = path.map_or("standard input".into(), |path| path.display().to_string());
    let progress = Progress::default();
    let recognised =
        stream::open(path, hints.format, &progress).and_then(|content| match content {
            Content::Parquet(file) => parquet::recognise(file, hints)
                .map(|found| found.map(|reader| Reader::Parquet(reader.into()))),
            Content::Text(stream, encoding) => {
                Records::recognise(stream, hints).map(|mut found| {
                    found.source.encoding = encoding;
                    found.map(Reader::Records)
                })
            }
        });
    let mut recognised = recognised.map_err(|why| file_error!("cannot read {name}: {why}"))?;
    recognised.source.name = name;
    Ok((recognised, progress))
}

fn check_width(columns: usize) -> Result<(), String> {
    if columns > MAX_COLUMNS {
        Err(format!("it is over the limit of {MAX_COLUMNS} columns"))
    } else {
        Ok(())
    }
}

impl<R> Recognised<R> {
    fn map<T>(self, wrap: impl FnOnce(R) -> T) -> Recognised<T> {
        Recognised { source: self.source, reader: wrap(self.reader), warnings: self.warnings }
    }
}
