//! The answers to one batch, gathered from its responses. It checks that each task is answered once.

use tonic::Status;

use crate::chess::{Color, Verdict};
use crate::wire::{convert, proto};

#[derive(Clone, Debug, Default)]
pub(crate) struct Reply {
    boards: Vec<Option<Slot>>,
    details: Vec<proto::BoardDetail>,
    queens: Vec<Option<proto::QueensResult>>,
    unanswered: usize,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    verdict: Option<Verdict>,
    side_to_move: Option<Color>,
    legal_moves: u32,
    /// An index into `details`, or past its end.
    detail: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BoardAnswer<'a> {
    /// `None` where the detail holds an error instead.
    pub verdict: Option<Verdict>,
    pub side_to_move: Option<Color>,
    pub legal_moves: u32,
    pub detail: Option<&'a proto::BoardDetail>,
}

fn broken(what: &str) -> Status {
    Status::data_loss(format!("the worker broke the contract: {what}"))
}

impl Reply {
    pub fn expecting(boards: usize, queens: usize) -> Self {
        Self {
            boards: vec![None; boards],
            details: Vec::new(),
            queens: vec![None; queens],
            unanswered: boards + queens,
        }
    }

    /// True once the batch is complete.
    pub fn absorb(&mut self, response: proto::EvaluateResponse) -> Result<bool, Status> {
        for run in response.boards {
            self.absorb_run(run)?;
        }
        for result in response.queens {
            let slot = self.queens.get_mut(result.index as usize).filter(|slot| slot.is_none());
            *slot.ok_or_else(|| broken("a queens result for no open task"))? = Some(result);
            self.unanswered -= 1;
        }
        if response.batch_complete && self.unanswered > 0 {
            return Err(broken("a complete batch with a task unanswered"));
        }
        Ok(response.batch_complete)
    }

    fn absorb_run(&mut self, run: proto::BoardResults) -> Result<(), Status> {
        let (first, count) = (run.first_index as usize, run.verdicts.len());
        let slots = self
            .boards
            .get_mut(first..first + count)
            .filter(|slots| slots.iter().all(Option::is_none));
        let slots = slots.ok_or_else(|| broken("verdicts for no open task"))?;
        if run.sides_to_move.len() != count || run.legal_move_counts.len() != count {
            return Err(broken("columns of unequal length"));
        }
        let mut errors = 0_usize;
        for (index, slot) in slots.iter_mut().enumerate() {
            let verdict = run.verdicts[index].try_into().ok().and_then(convert::verdict);
            let side_to_move = run.sides_to_move[index].try_into().ok().and_then(convert::color);
            errors += usize::from(verdict.is_none());
            *slot = Some(Slot {
                verdict,
                side_to_move,
                legal_moves: run.legal_move_counts[index],
                detail: u32::MAX,
            });
        }
        for detail in run.details {
            let slot = (detail.index as usize)
                .checked_sub(first)
                .and_then(|at| slots.get_mut(at)?.as_mut());
            let slot = slot
                .filter(|slot| slot.detail == u32::MAX)
                .ok_or_else(|| broken("a detail for no board"))?;
            errors -= usize::from(slot.verdict.is_none() && detail.error.is_some());
            slot.detail = self.details.len() as u32;
            self.details.push(detail);
        }
        self.unanswered -= count;
        if errors > 0 { Err(broken("a board with neither a verdict nor an error")) } else { Ok(()) }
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

    #[inline]
    pub fn board(&self, index: usize) -> BoardAnswer<'_> {
        self.boards[index].map_or_else(BoardAnswer::default, |slot| BoardAnswer {
            verdict: slot.verdict,
            side_to_move: slot.side_to_move,
            legal_moves: slot.legal_moves,
            detail: self.details.get(slot.detail as usize),
        })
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
            details: Vec::new(),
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
