//! A row with its answer, and the filters on it.

use super::chunk::{Chunk, Place, Task};
use super::plan::{Class, Filter};
use super::verify::{Tested, Verified};
use crate::Error;
use crate::chess::Verdict;
use crate::client::{BoardAnswer, Reply};
use crate::wire::proto;

pub(super) struct Answer<'a> {
    /// From 1, over all the inputs.
    pub number: u64,
    pub chunk: &'a Chunk,
    /// Within the chunk.
    pub index: usize,
    pub board: BoardAnswer<'a>,
    pub queens: Option<&'a proto::QueensResult>,
    /// It starts with the file and the line.
    pub error: Option<Error>,
    pub verified: Option<Box<Verified<'a>>>,
}

impl<'a> Answer<'a> {
    #[inline]
    pub fn new(number: u64, chunk: &'a Chunk, index: usize, replies: &'a [Reply]) -> Self {
        let board_at = |place: Place| replies[place.batch as usize].board(place.index as usize);
        let row = &chunk.rows[index];
        let (mut board, mut queens) = (BoardAnswer::default(), None);
        let error = match &row.task {
            Task::Board(place) => {
                board = board_at(*place);
                board.detail.and_then(|detail| detail.error.as_ref()).map(Error::from)
            }
            Task::Queens(place) => {
                let result = replies[place.batch as usize].queens(place.index as usize);
                queens = Some(result);
                result.error.as_ref().map(Error::from)
            }
            Task::Failed(error) => Some(error.clone()),
        };
        let error = error
            .map(|error| Error::new(error.kind(), format!("{}: {error}", chunk.place_of(index))));

        let checks = chunk.checks(index);
        let verified = (!checks.is_empty()).then(|| {
            let tested = checks.iter().map(|check| Tested {
                claim: &check.claim,
                is_own: check.is_own,
                detail: check.place.and_then(|place| board_at(place).detail),
            });
            Verified::new(&tested.collect::<Vec<_>>()).map(Box::new)
        });
        let verified = verified.flatten();
        Self { number, chunk, index, board, queens, error, verified }
    }

    /// Most rows have only a verdict.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.board.detail.is_none()
            && self.queens.is_none()
            && self.error.is_none()
            && self.verified.is_none()
    }

    pub fn fen(&self) -> Option<&'a str> {
        Some(self.board.detail?.fen.as_str()).filter(|fen| !fen.is_empty())
    }

    pub fn explanation(&self) -> Option<&'a proto::Explanation> {
        self.board.detail?.explanation.as_ref()
    }

    /// The mate search that was asked for, or else the one that checked the row.
    pub fn mate(&self) -> Option<&'a proto::MateResult> {
        self.details().find_map(|detail| detail.mate.as_ref())
    }

    pub fn perft(&self) -> Option<u64> {
        self.details().find_map(|detail| detail.perft_nodes)
    }

    fn details(&self) -> impl Iterator<Item = &'a proto::BoardDetail> {
        self.board
            .detail
            .into_iter()
            .chain(self.verified.as_ref().and_then(|verified| verified.detail))
    }

    #[inline]
    pub fn passes(&self, filter: &Filter) -> bool {
        let is_any = |classes: &[Class]| classes.iter().any(|&class| self.is(class));
        (filter.only.is_empty() || is_any(&filter.only)) && !is_any(&filter.drop)
    }

    fn is(&self, class: Class) -> bool {
        let detail = self.board.detail;
        match class {
            Class::Safe => self.board.verdict == Some(Verdict::Safe),
            Class::Check => self.board.verdict == Some(Verdict::Check),
            Class::Checkmate => self.board.verdict == Some(Verdict::Checkmate),
            Class::Stalemate => self.board.verdict == Some(Verdict::Stalemate),
            Class::Draw => detail.is_some_and(|detail| !detail.draws.is_empty()),
            Class::Odd => detail.is_some_and(|detail| !detail.oddities.is_empty()),
            Class::Error => self.error.is_some(),
        }
    }
}
