//! The answers to one batch, gathered from its responses. It checks that each task is answered once.

use std::ops::Range;
use std::sync::Arc;

use tonic::Status;

use crate::chess::{BoardAnswer, Column, Flags, GamePart, Run};
use crate::wire::{Answers, Batch, broken, proto, read_run};

/// What the answer to a batch must hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Expected {
    pub boards: usize,
    queens: usize,
    rows_before: u64,
    columns: Flags<Column>,
    pub plies: bool,
    /// The batch has conditions, so boards may be left out.
    selects: bool,
}

impl Expected {
    pub fn of(batch: &Batch) -> Self {
        let (boards, queens, questions) =
            (batch.board_count(), batch.queens_count(), &batch.work.questions);
        let (rows_before, selects) = (batch.rows_before, batch.work.selects());
        Self {
            boards,
            queens,
            rows_before,
            columns: questions.columns.computed(),
            plies: questions.plies,
            selects,
        }
    }
}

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

    /// Takes in a response from the network. True once the batch is complete.
    pub fn absorb(&mut self, response: proto::EvaluateResponse) -> Result<bool, Status> {
        let of_boards = response.boards.into_iter().map(|results| (results, None));
        let of_games =
            response.games.into_iter().map(|proto::GameResults { index, plies, complete }| {
                (
                    plies.unwrap_or_default(),
                    Some(GamePart { index: index as usize, is_last: complete }),
                )
            });
        let runs = of_boards.chain(of_games).map(|(results, game)| {
            let mut run = read_run(results, self.expected.columns)?;
            (run.game, run.rows_before) = (game, self.expected.rows_before);
            Ok(run)
        });
        let runs = runs.collect::<Result<_, Status>>()?;
        self.add(Answers { runs, queens: response.queens }, response.batch_complete)
    }

    /// The same for answers that never left this process.
    pub fn add(&mut self, answers: Answers, is_last: bool) -> Result<bool, Status> {
        for run in answers.runs {
            if run.left_out > 0 && !self.expected.selects {
                return Err(broken("a board left out with no condition"));
            }
            match run.game {
                None => self.add_boards(run)?,
                Some(game) => self.add_plies(game, run)?,
            }
        }
        for result in answers.queens {
            let slot = self.queens.get_mut(result.index as usize).filter(|slot| slot.is_none());
            *slot.ok_or_else(|| broken("a queens result for no open task"))? = Some(result);
            self.unanswered -= 1;
        }
        if is_last && self.unanswered > 0 {
            return Err(broken("a complete batch with a task unanswered"));
        }
        Ok(is_last)
    }

    fn add_boards(&mut self, run: Run) -> Result<(), Status> {
        let slots = self.boards.get_mut(run.tasks());
        let slots = slots.filter(|slots| !self.expected.plies && slots.iter().all(Option::is_none));
        slots
            .ok_or_else(|| broken("verdicts for no open task"))?
            .fill(Some(self.runs.len() as u32));
        self.unanswered -= run.tasks().len();
        self.runs.push(run.into());
        Ok(())
    }

    fn add_plies(&mut self, GamePart { index, is_last }: GamePart, run: Run) -> Result<(), Status> {
        let is_next = |parts: &&mut Vec<Arc<Run>>| {
            let plies = parts.last().map_or(0, |last| last.end());
            self.boards[index].is_none() && run.first_index == plies && run.end() > plies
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

    /// Every run, in the order of the rows.
    pub fn into_runs(mut self) -> Vec<Arc<Run>> {
        self.runs.sort_unstable_by_key(|run| run.first_index);
        self.runs.extend(self.games.into_iter().flatten());
        self.runs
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

    /// The ordinary rows of consecutive boards from this one on, if it is answered.
    pub fn ordinary_boards(&self, index: usize) -> Option<(&Run, Range<usize>)> {
        ordinary_from(self.runs.get(self.boards[index]? as usize)?, index)
    }

    /// The same for a game's positions from this ply on.
    pub fn ordinary_plies(&self, index: usize, ply: usize) -> Option<(&Run, Range<usize>)> {
        ordinary_from(self.parts_from(index, ply).first()?, ply)
    }

    /// The first answer about a game from this ply on, with its own ply.
    #[inline]
    pub fn ply_from(&self, index: usize, ply: usize) -> Option<(usize, BoardAnswer<'_>)> {
        let mut parts = self.parts_from(index, ply).iter();
        parts.find_map(|part| part.row_from(ply).map(|row| (part.index_of(row), part.get(row))))
    }

    #[inline]
    fn parts_from(&self, index: usize, ply: usize) -> &[Arc<Run>] {
        let parts = &self.games[index];
        &parts[parts.partition_point(|part| part.end() <= ply)..]
    }

    /// The task must be answered.
    pub fn queens(&self, index: usize) -> &proto::QueensResult {
        self.queens[index].as_ref().expect("a complete batch answers every task")
    }
}

fn ordinary_from(run: &Run, index: usize) -> Option<(&Run, Range<usize>)> {
    let row = index.checked_sub(run.first_index).filter(|_| run.left_out == 0)?;
    Some((run, run.ordinary_from(row)))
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
        let mut reply = Reply::new(Expected { boards: 3, ..Expected::default() });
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
