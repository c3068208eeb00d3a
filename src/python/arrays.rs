//! Packs boards as samples, and fills NumPy arrays from those. The package cuts its input short, so that
//! Ctrl-C is seen between calls. `first` is then the index of a call's first row, for an error to name.

use arrow_array::Array;
use numpy::{
    PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::arrow::borrow_texts;
use super::errors::value_error;
use super::position::{Position, action_names};
use crate::base::error::Quoted;
use crate::chess::Options;
use crate::chess::training::{Action, Actions, Encoding, Sample, Samples, Timeline};
use crate::simd::stores::Stores;

/// Stands for a missing move, or a pass.
const NO_ACTION: i16 = -1;

impl<'a, 'py> FromPyObject<'a, 'py> for Encoding {
    type Error = PyErr;

    fn extract(name: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        name.extract::<&str>()?.parse().map_err(value_error)
    }
}

/// The shape and the type of one position's planes, the number of actions, whether the planes have a
/// history, and the number of words in a sample.
#[pyfunction]
pub(super) fn describe_encoding(
    encoding: Encoding,
) -> ([usize; 3], &'static str, usize, bool, usize) {
    let ((shape, dtype), has_history) = (encoding.planes(), encoding.has_history());
    (shape, dtype, encoding.actions().len(), has_history, Samples::width(has_history))
}

/// The samples of boards and games, with no history.
#[pyfunction]
pub(super) fn pack_texts<'py>(
    boards: &Bound<'py, PyAny>,
    first: usize,
    chess960: bool,
) -> PyResult<Bound<'py, PyArray1<u64>>> {
    let (texts, options) = (borrow_texts(boards)?, Options { chess960, ..Options::default() });
    let words = boards.py().detach(|| {
        let mut words = Vec::with_capacity(texts.len() * Samples::width(false));
        for (index, text) in (first..).zip(texts.iter().map(Option::unwrap_or_default)) {
            let sample = Sample::read(text, &options);
            sample
                .map_err(|error| value_error(format!("board {index}: {error}")))?
                .pack(&mut words);
        }
        PyResult::Ok(words)
    })?;
    Ok(PyArray1::from_vec(boards.py(), words))
}

/// The samples of positions, each with its history.
#[pyfunction]
pub(super) fn pack_positions(py: Python, positions: Vec<Py<Position>>) -> Bound<PyArray1<u64>> {
    let mut words = Vec::with_capacity(positions.len() * Samples::width(true));
    py.detach(|| {
        for position in &positions {
            Timeline::of_snapshot(&position.get().0).pack(true, &mut words);
        }
    });
    PyArray1::from_vec(py, words)
}

fn samples<'a>(rows: &'a PyReadonlyArray2<u64>) -> PyResult<Samples<'a>> {
    Ok(Samples { words: rows.as_slice()?, have_history: rows.shape()[1] == Samples::width(true) })
}

#[pyfunction]
pub(super) fn fill_planes(
    rows: PyReadonlyArray2<u64>,
    encoding: Encoding,
    mut out: PyReadwriteArray1<u8>,
) -> PyResult<()> {
    let (samples, out) = (samples(&rows)?, out.as_slice_mut()?);
    rows.py().detach(|| encoding.write_planes(samples, out, Stores::for_output(out.len())));
    Ok(())
}

#[pyfunction]
pub(super) fn fill_masks(
    rows: PyReadonlyArray2<u64>,
    encoding: Encoding,
    mut out: PyReadwriteArray1<u8>,
) -> PyResult<()> {
    let (samples, out) = (samples(&rows)?, out.as_slice_mut()?);
    rows.py().detach(|| encoding.write_masks(samples, out, Stores::for_output(out.len()), drop));
    Ok(())
}

/// With no samples, the moves are in UCI, and their actions are those of `ACTIONS`.
#[pyfunction]
pub(super) fn fill_actions(
    moves: &Bound<PyAny>,
    first: usize,
    rows: Option<PyReadonlyArray2<u64>>,
    encoding: Encoding,
    mut out: PyReadwriteArray1<i16>,
) -> PyResult<()> {
    let (names, out) = (borrow_texts(moves)?, out.as_slice_mut()?);
    let samples = rows.as_ref().map(samples).transpose()?;
    moves.py().detach(|| {
        let mut samples = samples.into_iter().flat_map(Samples::positions);
        for (index, (name, number)) in (first..).zip(names.iter().zip(out)) {
            let action =
                read_action(name.unwrap_or_default().trim_ascii(), samples.next(), encoding);
            let action = action.map_err(|why| value_error(format!("move {index}: {why}")))?;
            *number = action.map_or(NO_ACTION, |action| action.index() as i16);
        }
        Ok(())
    })
}

fn read_action(
    name: &[u8],
    sample: Option<Sample>,
    encoding: Encoding,
) -> Result<Option<Action>, String> {
    if matches!(name, b"" | b"0000" | b"--") {
        return Ok(None);
    }
    let text = || String::from_utf8_lossy(name);
    let action = match sample {
        Some(sample) => {
            let mv = sample.position.parse_move(&text()).map_err(|error| error.to_string())?;
            encoding.action(&sample, mv)
        }
        None => Actions::uci().by_name(name).ok_or_else(|| {
            format!(
                "{} is no move in UCI, such as e2e4 or e7e8q; SAN needs `boards`",
                Quoted(&text())
            )
        })?,
    };
    Ok(Some(action))
}

/// The reverse of [`fill_actions`], with each move in UCI.
#[pyfunction]
pub(super) fn name_actions(
    actions: PyReadonlyArray1<i64>,
    first: usize,
    rows: Option<PyReadonlyArray2<u64>>,
    encoding: Encoding,
) -> PyResult<Vec<Option<&'static Py<PyString>>>> {
    let names = action_names(actions.py());
    let mut samples =
        rows.as_ref().map(samples).transpose()?.into_iter().flat_map(Samples::positions);
    let name = |(index, &number): (usize, &i64)| {
        let (place, why) = match samples.next() {
            _ if number == i64::from(NO_ACTION) => return Ok(None),
            Some(sample) => {
                let mv = encoding.legal_move(&sample, number);
                (
                    mv.map(|mv| Encoding::Simple.action(&sample, mv).index()),
                    "is not legal on its board",
                )
            }
            None => (usize::try_from(number).ok(), "is no action"),
        };
        let name = place.and_then(|place| names.get(place));
        name.map(Some).ok_or_else(|| value_error(format!("action {index}: {number} {why}")))
    };
    (first..).zip(actions.as_slice()?).map(name).collect()
}
