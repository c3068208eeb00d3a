//! The answers to consecutive boards, or to consecutive positions of a game, checked and indexed.

use std::sync::Arc;

use tonic::Status;

use crate::chess::answer::array::Array;
use crate::chess::{Color, Column, Columns, Value, Verdict};
use crate::wire::{Expected, convert, proto};

#[derive(Debug)]
pub(crate) struct Run {
    pub first_index: usize,
    /// The index after its last board, be that one left out or not.
    pub end: usize,
    /// Of each row's board, where any is left out.
    indexes: Vec<u32>,
    slots: Vec<Slot>,
    details: Vec<proto::BoardDetail>,
    /// `None` if none was asked for.
    columns: Option<Arc<Columns>>,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    verdict: Option<Verdict>,
    side_to_move: Option<Color>,
    legal_moves: u32,
    /// An index into `details`, or [`NO_DETAIL`].
    detail: u32,
}

/// It is past the end of any run's details.
const NO_DETAIL: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BoardAnswer<'a> {
    /// `None` where the detail holds an error instead.
    pub verdict: Option<Verdict>,
    pub side_to_move: Option<Color>,
    pub legal_moves: u32,
    pub detail: Option<&'a proto::BoardDetail>,
    pub columns: Option<&'a Arc<Columns>>,
    /// In those.
    pub row: usize,
}

impl<'a> BoardAnswer<'a> {
    #[inline(always)]
    pub fn array(&self, column: Column) -> Option<&'a Array> {
        self.columns?.array(column)
    }

    #[inline(always)]
    pub fn value(&self, column: Column) -> Option<Value<'a>> {
        self.array(column)?.get(self.row)
    }

    #[inline(always)]
    pub fn has(&self, column: Column) -> bool {
        self.array(column).is_some_and(|array| array.has(self.row))
    }

    /// Of a column of text. It holds only characters that a FEN or a move may have.
    #[inline(always)]
    pub fn text(&self, column: Column) -> Option<&'a [u8]> {
        self.array(column)?.text(self.row)
    }

    /// The worker found that it does not meet the conditions.
    #[inline(always)]
    pub fn is_left_out(&self) -> bool {
        self.verdict.is_none() && self.detail.is_none()
    }

    pub fn has_columns(&self) -> bool {
        self.columns.is_some()
    }
}

/// A run's answers from one row on, until one has a detail.
#[derive(Clone, Copy)]
pub(crate) struct OrdinaryAnswers<'a> {
    run: &'a Run,
    first_row: usize,
}

impl<'a> OrdinaryAnswers<'a> {
    pub(crate) fn new(run: &'a Run, first_row: usize) -> Self {
        Self { run, first_row }
    }

    /// How many there are.
    pub fn count(self) -> usize {
        self.run.slots[self.first_row..].iter().take_while(|slot| slot.detail == NO_DETAIL).count()
    }

    /// At most [`count`](Self::count).
    #[inline(always)]
    pub fn first(self, rows: usize) -> impl Iterator<Item = BoardAnswer<'a>> {
        let (slots, columns) =
            (&self.run.slots[self.first_row..][..rows], self.run.columns.as_ref());
        slots.iter().zip(self.first_row..).map(move |(slot, row)| {
            let Slot { verdict, side_to_move, legal_moves, .. } = *slot;
            BoardAnswer { verdict, side_to_move, legal_moves, detail: None, columns, row }
        })
    }
}

pub(crate) fn broken(what: &str) -> Status {
    Status::data_loss(format!("the worker broke the contract: {what}"))
}

impl Run {
    pub fn read(results: proto::BoardResults, expected: &Expected) -> Result<Self, Status> {
        let proto::BoardResults {
            first_index,
            verdicts,
            sides_to_move,
            legal_move_counts,
            details,
            columns: _,
            mut typed_columns,
            left_out,
            indexes,
        } = results;
        let (first_index, count) = (first_index as usize, verdicts.len());
        if sides_to_move.len() != count || legal_move_counts.len() != count {
            return Err(broken("columns of unequal length"));
        }
        let slots = (0..count).map(|index| Slot {
            verdict: verdicts[index].try_into().ok().and_then(convert::verdict),
            side_to_move: sides_to_move[index].try_into().ok().and_then(convert::color),
            legal_moves: legal_move_counts[index],
            detail: NO_DETAIL,
        });
        let mut run =
            Self::new(first_index, (left_out as usize, indexes), slots.collect(), details)?;
        if count == 0 {
            return Ok(run);
        }
        let array = |column: Column| {
            let (kind, own) = (column.kind(), proto::Column::from(column));
            let typed = typed_columns.iter_mut().find(|typed| typed.column() == own)?;
            Some((column, Array::read(kind, count, std::mem::take(&mut typed.buffers))?))
        };
        let arrays: Option<Vec<_>> = expected.columns.iter().map(array).collect();
        let arrays = arrays.ok_or_else(|| broken("a missing or faulty column"))?;
        run.columns = (!arrays.is_empty()).then(|| Columns::of_arrays(count, arrays).into());
        Ok(run)
    }

    /// Takes over the buffers of a worker in this process.
    #[cfg(feature = "server")]
    pub fn take(mut run: crate::wire::BoardRun) -> Result<Self, Status> {
        let gaps = (run.left_out, run.take_indexes());
        let reports = run.verdicts.into_iter().zip(run.sides).zip(run.move_counts);
        let slots = reports.map(|((verdict, side_to_move), legal_moves)| Slot {
            verdict,
            side_to_move,
            legal_moves,
            detail: NO_DETAIL,
        });
        let columns = (!run.columns.arrays().is_empty()).then(|| run.columns.into());
        Ok(Self { columns, ..Self::new(run.first_index, gaps, slots.collect(), run.details)? })
    }

    /// Each board that has a detail is told where that is.
    fn new(
        first_index: usize,
        (left_out, indexes): (usize, Vec<u32>),
        slots: Vec<Slot>,
        details: Vec<proto::BoardDetail>,
    ) -> Result<Self, Status> {
        let mut errors = slots.iter().filter(|slot| slot.verdict.is_none()).count();
        let end = first_index + slots.len() + left_out;
        if indexes.len() != if left_out > 0 { slots.len() } else { 0 }
            || !indexes.is_sorted_by(|a, b| a < b)
            || !indexes.iter().all(|&index| (first_index..end).contains(&(index as usize)))
        {
            return Err(broken("indexes that do not fit their rows"));
        }
        let mut run = Self { first_index, end, indexes, slots, details: Vec::new(), columns: None };
        for (place, detail) in (0..).zip(&details) {
            let slot = run.row_of(detail.index as usize).map(|row| &mut run.slots[row]);
            let slot = slot
                .filter(|slot| slot.detail == NO_DETAIL)
                .ok_or_else(|| broken("a detail for no board"))?;
            errors -= usize::from(slot.verdict.is_none() && detail.error.is_some());
            slot.detail = place;
        }
        if errors > 0 {
            return Err(broken("a board with neither a verdict nor an error"));
        }
        Ok(Self { details, ..run })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline(always)]
    pub fn has_gaps(&self) -> bool {
        self.first_index + self.len() < self.end
    }

    /// The first row for this board or a later one, with the index of its own.
    #[inline(always)]
    pub fn row_from(&self, index: usize) -> Option<(usize, usize)> {
        if self.has_gaps() {
            let row = self.indexes.partition_point(|&own| (own as usize) < index);
            return Some((row, *self.indexes.get(row)? as usize));
        }
        let row = index.saturating_sub(self.first_index);
        (row < self.len()).then_some((row, self.first_index + row))
    }

    /// `None` for a board that is left out, or is in another run.
    #[inline(always)]
    pub fn row_of(&self, index: usize) -> Option<usize> {
        self.row_from(index).filter(|&(_, own)| own == index).map(|(row, _)| row)
    }

    /// Each with the index of its board or ply.
    #[inline(always)]
    pub fn answers(&self) -> impl Iterator<Item = (usize, BoardAnswer<'_>)> {
        let index = |row| self.indexes.get(row).map_or(self.first_index + row, |&own| own as usize);
        (0..self.len()).map(move |row| (index(row), self.get(row)))
    }

    /// `row` counts from the start of the run.
    #[inline(always)]
    pub fn get(&self, row: usize) -> BoardAnswer<'_> {
        let Slot { verdict, side_to_move, legal_moves, detail } = self.slots[row];
        let detail = self.details.get(detail as usize);
        BoardAnswer {
            verdict,
            side_to_move,
            legal_moves,
            detail,
            columns: self.columns.as_ref(),
            row,
        }
    }
}
