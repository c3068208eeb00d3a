//! The file that lets an interrupted run go on: `OUTPUT.resume`, beside `OUTPUT.partial`.
//!
//! It is saved only after the output it describes is on disk. A resumed run cuts the output back to
//! the saved length, and passes over the rows that it holds.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use prost::Message;
use serde::{Deserialize, Serialize};

use super::destination::{Destination, journal_path, resolve};
use super::error::{DatasetError, file_error};
use super::options::Extract;
use super::plan::Plan;
use super::tally::Tally;
use crate::query::{Questions, Work};
use crate::store::state_file;

const FORMAT: state_file::Format = state_file::Format { name: "queenside-resume", version: 1 };

/// How far a run has come.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Mark {
    pub tally: Tally,
    /// Of the output, and of any rejects.
    pub lengths: Vec<u64>,
    /// The rows that each of those holds. Without it, they follow from the tally.
    #[serde(default)]
    pub rows: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct State {
    options: serde_json::Value,
    inputs: Vec<Fingerprint>,
    mark: Mark,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Fingerprint {
    name: String,
    bytes: u64,
    /// Seconds and nanoseconds from 1970.
    modified: (u64, u32),
    /// Of the first and the last 64 KiB.
    crc32: u32,
}

#[derive(Clone)]
pub(super) struct Journal {
    path: PathBuf,
    options: serde_json::Value,
    inputs: Vec<Fingerprint>,
}

impl Journal {
    /// `None` where the run could not be resumed, which is an error if that is `required`.
    pub fn for_plan(
        plan: &Plan,
        inputs: &[Option<&Path>],
        required: bool,
    ) -> Result<Option<Self>, DatasetError> {
        let output = plan
            .output
            .regular_file()
            .filter(|_| plan.rejects.iter().all(|rejects| rejects.regular_file().is_some()));
        if let Some(path) =
            output.map(journal_path).filter(|path| path.exists() && !is_journal(path))
        {
            let path = path.display();
            return if required {
                Err(file_error!("cannot resume: {path} is no {} file", FORMAT.name))
            } else {
                Ok(None)
            };
        }
        let fingerprints =
            output.and_then(|_| inputs.iter().map(|&path| fingerprint(path?).ok()).collect());
        match (output, fingerprints) {
            (Some(output), Some(inputs)) => {
                Ok(Some(Self { path: journal_path(output), options: options(plan), inputs }))
            }
            _ if required => {
                Err(file_error!("--resume needs -o FILE, and inputs that are files, not pipes"))
            }
            _ => Ok(None),
        }
    }

    /// `None` if there is nothing to resume.
    pub fn load(&self) -> Result<Option<Mark>, DatasetError> {
        let Some(state) = FORMAT.load::<State>(&self.path)? else {
            return Ok(None);
        };
        let refusal =
            |why: String| file_error!("cannot resume: {why}; run without --resume to start again");
        // An option that the saving version did not have counts as not given.
        let mut options = self.options.as_object().into_iter().flatten();
        if let Some((name, _)) = options.find(|&(name, value)| state.options[name] != *value) {
            Err(refusal(format!("the options changed since the interrupted run ({name})")))
        } else if state.inputs.len() != self.inputs.len() {
            Err(refusal("the list of inputs changed".into()))
        } else if let Some((_, now)) =
            state.inputs.iter().zip(&self.inputs).find(|(then, now)| then != now)
        {
            Err(refusal(format!("the input {} changed", now.name)))
        } else {
            Ok(Some(state.mark))
        }
    }

    pub fn save(&self, mark: Mark) -> Result<(), DatasetError> {
        let state = State { options: self.options.clone(), inputs: self.inputs.clone(), mark };
        FORMAT.save(&self.path, &state).map_err(DatasetError::File)
    }

    pub fn remove(&self) {
        remove_journal(&self.path);
    }
}

/// A user's file may have the same name.
fn is_journal(path: &Path) -> bool {
    let mut head = String::new();
    let read = path.is_file()
        && File::open(path).and_then(|file| file.take(40).read_to_string(&mut head)).is_ok();
    read && head.contains(FORMAT.name)
}

pub(super) fn remove_journal(path: &Path) {
    if is_journal(path) {
        let _ = std::fs::remove_file(path);
    }
}

/// The files that an interrupted run with this output has left.
pub(super) fn leftovers(plan: &Plan) -> Vec<PathBuf> {
    let journal = plan.output.regular_file().map(journal_path).filter(|path| is_journal(path));
    let partial = plan.destinations().filter_map(Destination::partial_path);
    journal
        .map_or(Vec::new(), |journal| partial.chain([journal]).map(|path| resolve(&path)).collect())
}

/// The options of the interrupted run with this output, if there was one.
fn saved_options(plan: &Plan) -> Option<serde_json::Value> {
    let journal = plan.output.regular_file().map(journal_path).filter(|path| is_journal(path))?;
    // A damaged journal still shows that the output's partial file is ours.
    Some(
        FORMAT
            .load::<State>(&journal)
            .ok()
            .flatten()
            .map(|state| state.options)
            .unwrap_or_default(),
    )
}

/// An interrupted run goes on in the form that it began in. One of version 0.2 stored no labels of rows or partitions,
/// wrote JSON Lines to a name that ends in `.json`, and any original records to one that ends in `.pgn`.
pub(super) fn keep_form(plan: &mut Plan) {
    let Some(saved) = saved_options(plan) else { return };
    plan.hints.labels_rows &= saved["row-labels"] == true;
    plan.hints.ignores_partitions = saved["partitions"].is_null();
    if saved["json-arrays"].is_null() {
        plan.destinations_mut().for_each(Destination::take_json_for_lines);
    }
    if saved["pgn-comments"].is_null() {
        plan.destinations_mut().for_each(Destination::convert_no_games);
    }
}

/// Keeps a run from writing over a file that has the name of a partial output, but that no journal
/// shows to be one. Returns such a file. The run can then not be resumed, since a journal would claim it.
pub(super) fn avoid_other_files(plan: &mut Plan) -> Option<PathBuf> {
    let saved = saved_options(plan);
    let has_same_rejects =
        saved.as_ref().is_some_and(|saved| saved["rejects"] == options(plan)["rejects"]);
    let output = saved.is_none().then(|| plan.output.avoid_other_files()).flatten();
    let rejects = plan.rejects.as_mut().filter(|_| !has_same_rejects);
    output.or(rejects.and_then(Destination::avoid_other_files))
}

/// The options that change the output, in a form that later versions can still compare.
fn options(plan: &Plan) -> serde_json::Value {
    let (hints, filter) = (&plan.hints, &plan.filter);
    let questions = Questions { no_perft_hash: false, ..plan.questions };
    serde_json::json!({
        "questions": Work { questions, time_limit: plan.time_limit, ..Work::default() }.to_request().encode_to_vec(),
        "input-format": hints.format.map(|format| format.name()),
        "encoding": hints.encoding.map(|encoding| encoding.name()),
        "no-header": hints.no_header,
        "header-line": hints.header_line,
        "delimiter": hints.delimiter,
        "ignore-column": Some(&hints.ignored_columns).filter(|names| !names.is_empty()),
        "board-column": hints.board_column,
        "n-column": hints.n_column,
        "moves-column": hints.moves_column,
        "play": hints.play.map(|play| play.name()),
        "grade": hints.grade_column,
        "answer-key": hints.key_column,
        "extract": hints.extract.as_ref().map(|extract| match extract {
            Extract::BuiltIn => "",
            Extract::Pattern(pattern) => pattern.as_str(),
        }),
        "mate-column": hints.mate_column,
        "table-pieces": plan.table_pieces,
        "columns": plan.columns,
        "verify": plan.verify,
        "only": filter.only,
        "drop": filter.drop,
        "where": Some(&filter.conditions).filter(|conditions| !conditions.is_empty()),
        "partitions": (!hints.ignores_partitions).then_some(true),
        "limit": filter.limit,
        "first-match": filter.first_match.then_some(true),
        "row-labels": hints.labels_rows.then_some(true),
        "json-arrays": plan.destinations().any(Destination::is_json_by_name).then_some(true),
        "pgn-comments": plan.destinations().find(|to| to.may_be_pgn()).map(|to| to.has_comments),
        "format": plan.output.format.name(),
        "rejects": plan.rejects.as_ref().and_then(|rejects| Some(rejects.path.as_ref()?.to_string_lossy())),
    })
}

fn fingerprint(path: &Path) -> io::Result<Fingerprint> {
    const SAMPLE: u64 = 64 << 10;
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let (mut file, mut sample) = (File::open(path)?, Vec::new());
    for start in [0, metadata.len().saturating_sub(SAMPLE)] {
        file.seek(SeekFrom::Start(start))?;
        (&mut file).take(SAMPLE).read_to_end(&mut sample)?;
    }
    let modified = metadata.modified()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
    Ok(Fingerprint {
        name: path.display().to_string(),
        bytes: metadata.len(),
        modified: (modified.as_secs(), modified.subsec_nanos()),
        crc32: state_file::crc32(&sample),
    })
}
