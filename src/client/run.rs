//! The answers to consecutive boards, or to consecutive positions of a game, checked and indexed.

use tonic::Status;

use crate::chess::{Color, Column, Flag, Verdict};
use crate::wire::{Expected, convert, proto};

#[derive(Debug)]
pub(crate) struct Run {
    pub first_index: usize,
    slots: Vec<Slot>,
    details: Vec<proto::BoardDetail>,
    /// By column. Empty if none was asked for.
    texts: Vec<Lines>,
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

#[derive(Debug, Default)]
struct Lines {
    text: String,
    /// Where each line starts, and then where the last ends.
    starts: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BoardAnswer<'a> {
    /// `None` where the detail holds an error instead.
    pub verdict: Option<Verdict>,
    pub side_to_move: Option<Color>,
    pub legal_moves: u32,
    pub detail: Option<&'a proto::BoardDetail>,
    texts: &'a [Lines],
    row: usize,
}

impl<'a> BoardAnswer<'a> {
    /// `None` if it is empty. It holds only characters that a FEN or a move may have.
    #[inline(always)]
    pub fn text(&self, column: Column) -> Option<&'a str> {
        let Lines { text, starts } = self.texts.get(column as usize)?;
        let &[start, end] = starts.get(self.row..)?.first_chunk()?;
        (start + 1 < end).then(|| &text[start as usize..end as usize - 1])
    }

    pub fn has_texts(&self) -> bool {
        !self.texts.is_empty()
    }
}

/// A run's answers from one row on, until one has a detail.
#[derive(Clone, Copy)]
pub(crate) struct OrdinaryAnswers<'a> {
    run: &'a Run,
    first_row: usize,
}

impl<'a> OrdinaryAnswers<'a> {
    pub(super) fn new(run: &'a Run, first_row: usize) -> Self {
        Self { run, first_row }
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = BoardAnswer<'a>> {
        let (slots, texts) = (&self.run.slots[self.first_row..], &self.run.texts[..]);
        slots.iter().zip(self.first_row..).map_while(move |(slot, row)| {
            let Slot { verdict, side_to_move, legal_moves, detail } = *slot;
            let answer =
                BoardAnswer { verdict, side_to_move, legal_moves, detail: None, texts, row };
            (detail == NO_DETAIL).then_some(answer)
        })
    }
}

pub(super) fn broken(what: &str) -> Status {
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
            mut columns,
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
        let mut slots: Vec<_> = slots.collect();
        let mut errors = slots.iter().filter(|slot| slot.verdict.is_none()).count();
        for (place, detail) in (0..).zip(&details) {
            let slot =
                (detail.index as usize).checked_sub(first_index).and_then(|at| slots.get_mut(at));
            let slot = slot
                .filter(|slot| slot.detail == NO_DETAIL)
                .ok_or_else(|| broken("a detail for no board"))?;
            errors -= usize::from(slot.verdict.is_none() && detail.error.is_some());
            slot.detail = place;
        }
        if errors > 0 {
            return Err(broken("a board with neither a verdict nor an error"));
        }

        let mut run = Self { first_index, slots, details, texts: Vec::new() };
        for column in expected.columns.iter() {
            let text = match columns.iter_mut().find(|text| text.column() == column.into()) {
                Some(text) => std::mem::take(&mut text.lines),
                None if expected.in_details => run.gather(column),
                None => String::new(),
            };
            run.texts.resize_with(Column::ALL.len(), Lines::default);
            run.texts[column as usize] = Lines::index(text, count)
                .ok_or_else(|| broken("a missing or faulty column of text"))?;
        }
        Ok(run)
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// `row` counts from the start of the run.
    #[inline(always)]
    pub fn get(&self, row: usize) -> BoardAnswer<'_> {
        let Slot { verdict, side_to_move, legal_moves, detail } = self.slots[row];
        let detail = self.details.get(detail as usize);
        BoardAnswer { verdict, side_to_move, legal_moves, detail, texts: &self.texts, row }
    }

    /// A column out of the details that a worker with no columns gives instead.
    fn gather(&self, column: Column) -> String {
        let value = |detail: &proto::BoardDetail| {
            let blank = proto::Explanation::default();
            let explanation = detail.explanation.as_ref().unwrap_or(&blank);
            let names = |name: fn(&proto::Move) -> &str| {
                explanation.legal_moves.iter().map(name).collect::<Vec<_>>().join(" ")
            };
            let attacks =
                |piece: &proto::Piece| format!("{}:{};", piece.square, piece.attacks.join(" "));
            match column {
                Column::Moves => names(|mv| &mv.uci),
                Column::MovesSan => names(|mv| &mv.san).trim().into(),
                Column::Checkers => explanation.checkers.join(" "),
                Column::Pinned => explanation.pinned.join(" "),
                Column::KingEscapes => explanation.king_escapes.join(" "),
                Column::Attacks => explanation.pieces.iter().map(attacks).collect(),
                _ => detail.fen.clone(),
            }
        };
        (0..self.len())
            .map(|row| self.get(row).detail.map(value).unwrap_or_default() + "\n")
            .collect()
    }
}

impl Lines {
    /// The text comes from a worker, and is written without escaping, so each byte is checked.
    fn index(text: String, count: usize) -> Option<Self> {
        let is_plain = |byte: u8| {
            let is_in = |first: u8, last: u8| byte.wrapping_sub(first) <= last - first;
            is_in(b'a', b'z')
                | is_in(b'A', b'Z')
                | is_in(b'/', b';')
                | [b' ', b'\n', b'#', b'+', b'-', b'=']
                    .iter()
                    .fold(false, |found, &other| found | (byte == other))
        };
        let mut starts = Vec::with_capacity(count + 1);
        starts.push(0);
        starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end as u32 + 1));
        let is_sound =
            starts.len() == count + 1 && text.bytes().fold(true, |all, byte| all & is_plain(byte));
        is_sound.then_some(Self { text, starts })
    }
}
