//! The answers to one batch, gathered from its responses. It checks that each task is answered once.

pub(crate) mod run;

use std::sync::Arc;

use tonic::Status;

use crate::wire::{Expected, proto};
use run::{BoardAnswer, OrdinaryAnswers, Run, broken};

#[derive(Clone, Debug, Default)]
pub(crate) struct Reply {
    expected: Expected,
    /// For each board that is answered, its place in `runs`. With plies only its presence counts, since
    /// the answers are then in `games`.
    boards: Vec<Option<u32>>,
    runs: Vec<Arc<Run>>,
    /// For each game, its parts so far.
    games: Vec<Vec<Arc<Run>>>,
    queens: Vec<Option<proto::QueensResult>>,
    unanswered: usize,
}

impl Reply {
    pub fn new(expected: Expected) -> Self {
        let Expected { boards, queens, plies, .. } = expected;
        Self {
            expected,
            boards: vec![None; boards],
            runs: Vec::new(),
            games: vec![Vec::new(); if plies { boards } else { 0 }],
            queens: vec![None; queens],
            unanswered: boards + queens,
        }
    }

    pub fn expecting(boards: usize, queens: usize) -> Self {
        Self::new(Expected { boards, queens, ..Expected::default() })
    }

    /// True once the batch is complete.
    pub fn absorb(&mut self, response: proto::EvaluateResponse) -> Result<bool, Status> {
        for results in response.boards {
            self.add_run(Run::read(results, &self.expected)?)?;
        }
        for proto::GameResults { index, plies, complete } in response.games {
            let run = Run::read(plies.unwrap_or_default(), &self.expected)?;
            self.add_part(index as usize, run, complete)?;
        }
        self.finish(response.queens, response.batch_complete)
    }

    /// The same for a worker in this process.
    #[cfg(feature = "server")]
    pub fn absorb_typed(&mut self, response: crate::wire::Response) -> Result<bool, Status> {
        for run in response.typed.boards {
            self.add_run(Run::take(run)?)?;
        }
        for part in response.typed.games {
            self.add_part(part.index, Run::take(part.plies)?, part.is_last)?;
        }
        self.finish(response.typed.queens, response.complete)
    }

    fn finish(&mut self, queens: Vec<proto::QueensResult>, is_last: bool) -> Result<bool, Status> {
        for result in queens {
            let slot = self.queens.get_mut(result.index as usize).filter(|slot| slot.is_none());
            *slot.ok_or_else(|| broken("a queens result for no open task"))? = Some(result);
            self.unanswered -= 1;
        }
        if is_last && self.unanswered > 0 {
            return Err(broken("a complete batch with a task unanswered"));
        }
        Ok(is_last)
    }

    fn check_gaps(&self, run: &Run) -> Result<(), Status> {
        if run.has_gaps() && !self.expected.selects {
            return Err(broken("a board left out with no condition"));
        }
        Ok(())
    }

    fn add_run(&mut self, run: Run) -> Result<(), Status> {
        self.check_gaps(&run)?;
        let slots = self.boards.get_mut(run.first_index..run.end);
        let slots = slots.filter(|slots| !self.expected.plies && slots.iter().all(Option::is_none));
        slots
            .ok_or_else(|| broken("verdicts for no open task"))?
            .fill(Some(self.runs.len() as u32));
        self.unanswered -= run.end - run.first_index;
        self.runs.push(run.into());
        Ok(())
    }

    fn add_part(&mut self, index: usize, run: Run, is_last: bool) -> Result<(), Status> {
        self.check_gaps(&run)?;
        let is_next = |parts: &&mut Vec<Arc<Run>>| {
            let plies = parts.last().map_or(0, |last| last.end);
            self.boards[index].is_none() && run.first_index == plies && run.end > plies
        };
        let parts = self.games.get_mut(index).filter(is_next);
        let parts = parts.ok_or_else(|| broken("plies that follow no open game's"))?;
        // Most games of a search have no row at all.
        if run.len() > 0 || !is_last {
            parts.push(run.into());
        }
        if is_last {
            self.boards[index] = Some(0);
            self.unanswered -= 1;
        }
        Ok(())
    }

    pub fn has_board(&self, index: usize) -> bool {
        matches!(self.boards.get(index), Some(Some(_)))
    }

    pub fn has_queens(&self, index: usize) -> bool {
        matches!(self.queens.get(index), Some(Some(_)))
    }

    pub fn board_count(&self) -> usize {
        self.boards.len()
    }

    /// It is empty for a board that is left out.
    #[inline(always)]
    pub fn board(&self, index: usize) -> BoardAnswer<'_> {
        let run = self.boards[index].and_then(|run| self.runs.get(run as usize));
        run.and_then(|run| Some(run.get(run.row_of(index)?))).unwrap_or_default()
    }

    /// Some of the answers from this board on, if it is answered.
    pub fn ordinary_answers(&self, index: usize) -> Option<OrdinaryAnswers<'_>> {
        let run = self.runs.get(self.boards[index]? as usize).filter(|run| !run.has_gaps())?;
        Some(OrdinaryAnswers::new(run, index - run.first_index))
    }

    /// The same for a game's positions from this ply on.
    pub fn ordinary_plies(&self, index: usize, ply: usize) -> Option<OrdinaryAnswers<'_>> {
        let parts = &self.games[index];
        let part = parts
            .get(parts.partition_point(|part| part.end <= ply))
            .filter(|part| !part.has_gaps())?;
        Some(OrdinaryAnswers::new(part, ply.checked_sub(part.first_index)?))
    }

    /// The answer about one position of a game, unless it has ended before. None may be left out.
    #[inline]
    pub fn ply(&self, index: usize, ply: usize) -> Option<BoardAnswer<'_>> {
        self.ply_from(index, ply).map(|(_, answer)| answer)
    }

    /// The first answer about a game from this ply on, with its own ply.
    #[inline]
    pub fn ply_from(&self, index: usize, ply: usize) -> Option<(usize, BoardAnswer<'_>)> {
        let parts = &self.games[index];
        let later = &parts[parts.partition_point(|part| part.end <= ply)..];
        later.iter().find_map(|part| part.row_from(ply).map(|(row, ply)| (ply, part.get(row))))
    }

    /// The task must be answered.
    pub fn queens(&self, index: usize) -> &proto::QueensResult {
        self.queens[index].as_ref().expect("a complete batch answers every task")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(first_index: u32, boards: usize) -> proto::BoardResults {
        proto::BoardResults {
            first_index,
            verdicts: vec![proto::Verdict::Safe.into(); boards],
            sides_to_move: vec![proto::Color::White.into(); boards],
            legal_move_counts: (first_index..).take(boards).collect(),
            ..Default::default()
        }
    }

    fn absorb(boards: Vec<proto::BoardResults>) -> Result<Reply, Status> {
        let mut reply = Reply::expecting(3, 0);
        let response =
            proto::EvaluateResponse { boards, batch_complete: true, ..Default::default() };
        reply.absorb(response).map(|_| reply)
    }

    #[test]
    fn answers_find_their_place_in_any_order() {
        let reply = absorb(vec![run(2, 1), run(0, 2)]).unwrap();
        assert_eq!([0, 1, 2].map(|index| reply.board(index).legal_moves), [0, 1, 2]);
    }

    #[test]
    fn a_task_must_be_answered_exactly_once() {
        let no_error = proto::BoardResults { verdicts: vec![5; 3], ..run(0, 3) };
        let short_column = proto::BoardResults { sides_to_move: vec![1], ..run(0, 3) };
        for runs in [
            vec![run(0, 2)],
            vec![run(0, 2), run(1, 2)],
            vec![run(0, 4)],
            vec![no_error],
            vec![short_column],
        ] {
            assert_eq!(absorb(runs).unwrap_err().code(), tonic::Code::DataLoss);
        }
    }
}
