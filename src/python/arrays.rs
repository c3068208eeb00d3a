//! Fills NumPy arrays for training. The package cuts its input short, so that Ctrl-C is seen between calls.

use arrow_array::LargeBinaryArray;
use numpy::PyReadwriteArray1;
use pyo3::prelude::*;

use super::arrow::borrow_texts;
use super::errors::value_error;
use crate::base::error::Quoted;
use crate::chess::Snapshot;
use crate::chess::notation::Clocks;
use crate::chess::notation::write::CastlingStyle;
use crate::chess::pgn::game::PgnGame;
use crate::chess::training::{ACTIONS, Actions, PLANES, write_planes};
use crate::chess::{self, Options};

/// `first` is the index of the first board, for an error to name.
#[pyfunction]
pub(super) fn fill_planes(
    boards: &Bound<PyAny>,
    first: usize,
    chess960: bool,
    mut out: PyReadwriteArray1<u8>,
) -> PyResult<()> {
    let (texts, out) = (borrow_texts(boards)?, out.as_slice_mut()?);
    boards.py().detach(|| {
        fill::<_, { PLANES * 64 }>(&texts, first, chess960, out, |board, planes| {
            write_planes(board.position(), planes)
        })
    })
}

#[pyfunction]
pub(super) fn fill_masks(
    boards: &Bound<PyAny>,
    first: usize,
    chess960: bool,
    mut out: PyReadwriteArray1<u8>,
) -> PyResult<()> {
    let (texts, out) = (borrow_texts(boards)?, out.as_slice_mut()?);
    boards.py().detach(|| {
        fill::<_, ACTIONS>(&texts, first, chess960, out, |board, mask| {
            Actions::get().mark_legal(board, mask)
        })
    })
}

fn fill<F: Fn(&Snapshot, &mut [u8; ROW]), const ROW: usize>(
    texts: &LargeBinaryArray,
    first: usize,
    chess960: bool,
    out: &mut [u8],
    write: F,
) -> PyResult<()> {
    let options = Options { chess960, ..Options::default() };
    let texts: Vec<_> = texts.iter().map(Option::unwrap_or_default).collect();
    let mut boards = chess::read_all(&texts, &options).enumerate();
    // One long run of zeros is written without reading the memory first, and is then in the cache.
    for rows in out.as_chunks_mut().0.chunks_mut(32) {
        rows.as_flattened_mut().fill(0);
        for (row, (index, board)) in rows.iter_mut().zip(&mut boards) {
            let board = board.or_else(|error| PgnGame::read_instead(texts[index], &options, error));
            let (game, _) = board
                .as_ref()
                .map_err(|error| value_error(format!("board {}: {error}", first + index)))?;
            let (position, style) = (game.standard_position(), CastlingStyle::of(game.is_chess960()));
            write(&Snapshot::of_positions(position.into_iter(), Clocks::START, style), row);
        }
    }
    Ok(())
}

#[pyfunction]
pub(super) fn fill_actions(
    moves: &Bound<PyAny>,
    first: usize,
    mut out: PyReadwriteArray1<i16>,
) -> PyResult<()> {
    let (names, out, actions) = (borrow_texts(moves)?, out.as_slice_mut()?, Actions::get());
    moves.py().detach(|| {
        for (index, (name, number)) in (first..).zip(names.iter().zip(out)) {
            let name = name.unwrap_or_default().trim_ascii();
            *number = match actions.by_name(name) {
                Some(action) => action.index() as i16,
                None if matches!(name, b"" | b"0000") => -1,
                None => {
                    let name = String::from_utf8_lossy(name);
                    return Err(value_error(format!(
                        "move {index}: {} is no move in UCI, such as e2e4 or e7e8q",
                        Quoted(&name)
                    )));
                }
            };
        }
        Ok(())
    })
}
