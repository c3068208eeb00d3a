//! Every input of a run, recognised before any is read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::records::Records;
use super::rows::Consumer;
use super::splitter::Recognised;
use super::stream::{self, Content, Progress};
use super::{folders, format, parquet};
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::plan::Hints;
use crate::dataset::pool::Pool;
use crate::dataset::source::Source;

enum Reader {
    Records(Box<Records>),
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

pub(in crate::dataset) struct Inputs {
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
        for path in folders::expand(paths)? {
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
    pub fn read(self, consumer: &mut impl Consumer, pool: &Pool) -> Result<(), DatasetError> {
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
            consumer.start(Arc::clone(&source), index + 1 == count);
            let bytes = bytes.unwrap_or(0);
            let wants_more = match reader {
                Reader::Records(records) => {
                    records.read(consumer, pool, &|| bytes_before + progress.get())
                }
                Reader::Parquet(reader) => {
                    reader.read(consumer, &|share| bytes_before + (share * bytes as f64) as u64)
                }
            };
            if !wants_more
                .map_err(|why| file_error!("cannot read {} to its end: {why}", source.name))?
            {
                break;
            }
            bytes_before += bytes;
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
    let content = stream::open(path, &progress).map_err(|cause| cause.to_string());
    let recognised = content.and_then(|content| match content {
        Content::Parquet(file) => {
            format::allow_parquet(hints)?;
            Ok(parquet::recognise(file, hints)?.map(|reader| Reader::Parquet(reader.into())))
        }
        Content::Text(stream, mark) => {
            let mut found =
                Records::recognise(stream, |sample| format::recognise(sample, &name, hints))?;
            found.source.mark = mark;
            Ok(found.map(|records| Reader::Records(records.into())))
        }
    });
    let mut recognised = recognised.map_err(|why| file_error!("cannot read {name}: {why}"))?;
    recognised.source.name = name;
    Ok((recognised, progress))
}
