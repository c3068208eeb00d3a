//! The games behind `queenside.gym.VectorEnv`.

use std::num::NonZeroUsize;

use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use super::errors::value_error;
use super::position::Position;
use crate::base::search::every_core;
use crate::chess::training::{self, Encoding, End, Observations};

type Out<'py> = PyReadwriteArray1<'py, u8>;

#[pyclass(module = "queenside._native")]
pub(super) struct SelfPlay(training::SelfPlay);

#[pymethods]
impl SelfPlay {
    #[new]
    fn new(
        games: usize,
        encoding: Encoding,
        max_plies: u32,
        threads: Option<NonZeroUsize>,
    ) -> Self {
        Self(training::SelfPlay::new(
            games,
            encoding,
            max_plies,
            threads.unwrap_or_else(every_core),
        ))
    }

    /// The name for each number in [`ends`](Self::ends). The first is for a game that goes on.
    #[staticmethod]
    fn end_names() -> Vec<Option<&'static str>> {
        [None].into_iter().chain(End::ALL.map(|end| Some(end.name()))).collect()
    }

    /// Each start is a game's index, and its position unless that is the usual one.
    fn reset(
        &mut self,
        starts: Vec<(usize, Option<Py<Position>>)>,
        mut planes: Out,
        mut masks: Out,
    ) -> PyResult<()> {
        let py = planes.py();
        let starts: Vec<_> = starts
            .iter()
            .map(|(game, start)| (*game, start.as_ref().map(|start| &start.get().0)))
            .collect();
        let out = Observations { planes: planes.as_slice_mut()?, masks: masks.as_slice_mut()? };
        py.detach(|| self.0.reset(&starts, out)).map_err(value_error)
    }

    fn step(
        &mut self,
        actions: PyReadonlyArray1<i64>,
        mut planes: Out,
        mut masks: Out,
    ) -> PyResult<()> {
        let (py, actions) = (actions.py(), actions.as_slice()?);
        let out = Observations { planes: planes.as_slice_mut()?, masks: masks.as_slice_mut()? };
        py.detach(|| self.0.step(actions, out)).map_err(value_error)
    }

    fn ends<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u8>> {
        PyArray1::from_iter(py, self.0.ends().map(|end| end.map_or(0, |end| 1 + end as u8)))
    }

    fn positions(&self) -> Vec<Position> {
        self.0.positions().map(Position).collect()
    }
}
