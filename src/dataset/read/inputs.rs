//! Every input of a run, recognised before any is read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::stream::{self, Content, Pace, Progress};
use super::input::zip::{self, Member};
use super::input::{folders, partitions};
use super::records::Records;
use super::rows::Consumer;
use super::splitter::Recognised;
use super::{detect, parquet};
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::observer::MAX_NOTES;
use crate::dataset::options::{Hints, InputFormat};
use crate::dataset::pool::Pool;
use crate::dataset::rows::source::Source;

enum Reader {
    Records(Box<Records>),
    Parquet(Box<parquet::Reader>),
}

/// A file, standard input, or a member of either.
#[derive(Clone)]
struct Origin {
    /// `None` for standard input.
    path: Option<PathBuf>,
    member: Option<Member>,
}

struct Input {
    origin: Origin,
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
    /// In a folder, the files that are `left_out` are no inputs.
    pub fn open(
        paths: &[PathBuf],
        left_out: &[PathBuf],
        hints: &Hints,
        warn: &mut dyn FnMut(String),
    ) -> Result<Self, DatasetError> {
        let (mut inputs, mut warned) = (Vec::new(), HashSet::new());
        let files = folders::expand(paths, left_out)?.into_iter().rev();
        let mut waiting: Vec<_> = files.map(|path| Origin { path, member: None }).collect();
        while let Some(origin) = waiting.pop() {
            let (Recognised { mut source, reader, warnings }, progress) =
                match origin.open(hints, None)? {
                    Opened::Rows(found, progress) => (found, progress),
                    Opened::Archive(members) => {
                        let inside = |member| Origin { member: Some(member), ..origin.clone() };
                        waiting.extend(members.into_iter().rev().map(inside));
                        continue;
                    }
                };
            // A folder of like files would say the same for each.
            for warning in warnings {
                if warned.len() < MAX_NOTES && warned.insert(warning.clone()) {
                    warn(format!("{}: {warning}", source.name));
                }
            }
            let (bytes, is_pipe) = match (&origin.member, stream::size(origin.path.as_deref())) {
                (Some(member), _) => (Some(member.bytes), false),
                (None, bytes) => (bytes, origin.path.is_none() || bytes.is_none()),
            };
            let held = is_pipe.then_some((reader, progress));
            let path = origin.path.as_deref().filter(|_| !hints.ignores_partitions);
            source.partitions = path.map_or(Vec::new(), |path| partitions::of_path(path, &source));
            inputs.push(Input { origin, source: Arc::new(source), held, bytes });
        }
        let sources = inputs.iter_mut().map(|input| Arc::make_mut(&mut input.source));
        partitions::find_types(sources.flat_map(|source| &mut source.partitions));
        Ok(Self { inputs, hints: hints.clone() })
    }

    pub fn paths(&self) -> Vec<Option<&Path>> {
        let is_another = |input: &Input, before: &Input| {
            input.origin.member.is_none() || input.origin.path != before.origin.path
        };
        let files = self.inputs.chunk_by(|before, input| !is_another(input, before));
        files.map(|members| members[0].origin.path.as_deref()).collect()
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
        for (index, Input { origin, source, held, bytes }) in self.inputs.into_iter().enumerate() {
            let (reader, progress) = match held {
                Some(held) => held,
                None => match origin.open(&self.hints, Some(pool))? {
                    Opened::Rows(again, progress) if again.source.columns == source.columns => {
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

enum Opened {
    Rows(Recognised<Reader>, Progress),
    Archive(Vec<Member>),
}

impl Origin {
    /// Only one that will be read to its end gets a pool.
    fn open(&self, hints: &Hints, pool: Option<&Pool>) -> Result<Opened, DatasetError> {
        let mut name =
            self.path.as_ref().map_or("standard input".into(), |path| path.display().to_string());
        name.extend(self.member.iter().flat_map(|member| ["/", &member.name]));
        self.recognise(&name, hints, pool).map_err(|why| file_error!("cannot read {name}: {why}"))
    }

    fn recognise(&self, name: &str, hints: &Hints, pool: Option<&Pool>) -> Result<Opened, String> {
        let progress = Progress::default();
        let content = match &self.member {
            Some(member) => stream::unpack(
                Box::new(member.open()),
                None,
                Pace::Quick(pool),
                hints.encoding,
                &progress,
            ),
            None => stream::open(self.path.as_deref(), pool, hints.encoding, &progress),
        };
        let mut found = match content.map_err(|cause| cause.to_string())? {
            Content::Zip(_) if self.member.is_some() => {
                return Err("it is a zip archive inside another; unpack the outer one".into());
            }
            Content::Zip(path) => {
                return zip::members(path).map(Opened::Archive).map_err(|cause| cause.to_string());
            }
            Content::Parquet(file) => {
                if hints.format.is_some_and(|format| format != InputFormat::Parquet) {
                    return Err("it is Parquet, not text".into());
                }
                parquet::recognise(file, hints)?.map(|reader| Reader::Parquet(reader.into()))
            }
            Content::Text(stream, encoded) => {
                let mut found =
                    Records::recognise(stream, |sample| detect::recognise(sample, name, hints))?;
                found.source.encoded = encoded;
                found.map(|records| Reader::Records(records.into()))
            }
        };
        found.source.name = name.into();
        found.warnings.extend(detect::idle_flags(&found.source, hints));
        Ok(Opened::Rows(found, progress))
    }
}
