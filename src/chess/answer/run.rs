//! The answers to consecutive boards, or to consecutive positions of a game. They have this one form
//! from the thread that finds them to the writer.

use std::ops::Range;

use super::array::{Array, Values};
use super::batch::Columns;
use super::column::{Column, Fill};
use super::findings::Annotation;
use super::value::Value;
use crate::Error;
use crate::chess::{
    Color, Draw, Explanation, Flags, Mate, NamedMove, Oddity, Report, Reports, Verdict,
};

/// An index counts the boards of a batch, or the plies of a game. A row counts only those of them that
/// are in this run and were not left out.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    /// Set where the indexes count plies.
    pub game: Option<GamePart>,
    /// The number of boards before the batch.
    pub rows_before: u64,
    pub first_index: usize,
    /// `None` for a board that could not be read. Its remark holds the error.
    pub verdicts: Vec<Option<Verdict>>,
    pub sides: Vec<Option<Color>>,
    pub move_counts: Vec<u32>,
    /// In the order of their rows.
    pub remarks: Vec<Remark>,
    /// The computed columns. Each board adds its row here before its report.
    pub columns: Columns,
    /// The number of boards that did not meet the conditions, and have no row.
    pub left_out: usize,
    /// The index of each row that comes before a board which is left out, or of every row.
    pub indexes: Vec<u32>,
    remark_bytes: usize,
}

/// Says which game a run's plies are from. A long game has several parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GamePart {
    /// The game's place in its batch.
    pub index: usize,
    pub is_last: bool,
}

/// What few rows have, and so is not stored for every row. A row with none is called ordinary.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remark {
    pub row: usize,
    pub draws: Flags<Draw>,
    pub oddities: Flags<Oddity>,
    pub lone_king: bool,
    pub error: Option<Error>,
    /// The row is here only for its error, and is not known to meet the conditions.
    pub unmatched: bool,
    pub details: Option<Box<Details>>,
}

/// A row's answers as structs, for a caller that takes those and not only columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub fen: Option<String>,
    pub explanation: Option<Explanation>,
    pub mate: Option<Mate>,
    pub perft: Option<u64>,
    pub divide: Vec<(NamedMove, u64)>,
    pub annotation: Option<Annotation>,
}

/// What the derived columns of a row are derived from.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowBasics<'a> {
    pub row: u64,
    pub ply: Option<u32>,
    pub report: Option<Report>,
    pub error: Option<&'a Error>,
}

impl Run {
    /// With room for this many rows.
    pub fn new(first_index: usize, rows: usize, columns: Flags<Column>) -> Self {
        Self {
            game: None,
            rows_before: 0,
            first_index,
            verdicts: Vec::with_capacity(rows),
            sides: Vec::with_capacity(rows),
            move_counts: Vec::with_capacity(rows),
            remarks: Vec::new(),
            columns: Columns::with_capacity(columns.computed(), rows),
            left_out: 0,
            indexes: Vec::new(),
            remark_bytes: 0,
        }
    }

    /// The number of rows.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.verdicts.len()
    }

    /// The index that would come next.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.first_index + self.len() + self.left_out
    }

    /// The boards of the batch that this run completes. For a game that goes on, the range is empty.
    pub fn tasks(&self) -> Range<usize> {
        let of_game = |game: GamePart| game.index..game.index + usize::from(game.is_last);
        self.game.map_or(self.first_index..self.end(), of_game)
    }

    #[inline]
    pub fn leave_out(&mut self, boards: usize) {
        let (first, end) = (self.end() - (self.len() - self.indexes.len()), self.end());
        self.indexes.extend(first as u32..end as u32);
        self.left_out += boards;
    }

    /// Adds a board that has nothing to say beyond its report.
    #[inline(always)]
    pub fn push(&mut self, report: Report) {
        if report.draws.is_empty() & report.oddities.is_empty() & !report.lone_king {
            self.push_verdict(&report);
        } else {
            self.push_remarked(report, Remark::default());
        }
    }

    /// It adds a column at a time, so that each loop is vectorised.
    #[inline]
    pub fn extend(&mut self, reports: Reports) {
        self.verdicts.extend(reports.iter().map(|report| Some(report.verdict)));
        self.sides.extend(reports.iter().map(|report| Some(report.side_to_move)));
        self.move_counts.extend(reports.iter().map(|report| report.legal_moves));
    }

    #[inline(never)]
    pub fn push_remarked(&mut self, report: Report, remark: Remark) {
        let Report { draws, oddities, lone_king, .. } = report;
        self.push_remark(Remark { draws, oddities, lone_king, ..remark });
        self.push_verdict(&report);
    }

    /// Adds a board that has no position, with its row of the columns.
    #[cold]
    pub fn push_failed(&mut self, error: &Error, plies_played: Option<u32>, unmatched: bool) {
        self.push_remark(Remark { error: Some(error.clone()), unmatched, ..Remark::default() });
        self.verdicts.push(None);
        self.sides.push(None);
        self.move_counts.push(0);
        self.columns.push_failed(plies_played);
    }

    fn push_remark(&mut self, remark: Remark) {
        let of_error = remark.error.as_ref().map_or(0, |error| 4 * error.message().len());
        self.remark_bytes += 256 + of_error + remark.details.as_deref().map_or(0, Details::size);
        self.remarks.push(Remark { row: self.len(), ..remark });
    }

    #[inline(always)]
    fn push_verdict(&mut self, report: &Report) {
        self.verdicts.push(Some(report.verdict));
        self.sides.push(Some(report.side_to_move));
        self.move_counts.push(report.legal_moves);
    }

    /// How many boards have this verdict, or with `None` an error.
    pub fn count(&self, verdict: Option<Verdict>) -> usize {
        // Numbers as narrow as a verdict let the widest vectors compare and add.
        let code = |verdict: Option<Verdict>| verdict.map_or(4, |verdict| verdict as u8);
        let count = |some: &[Option<Verdict>]| -> u8 {
            some.iter()
                .fold(0, |sum: u8, &other| sum.wrapping_add((code(other) == code(verdict)).into()))
        };
        self.verdicts.chunks(128).map(count).map(usize::from).sum()
    }

    /// About how much memory it holds.
    pub fn size(&self) -> usize {
        let arrays = self.columns.arrays().iter().map(|(_, array)| 48 + array.bytes());
        32 + 6 * self.len() + 4 * self.indexes.len() + self.remark_bytes + arrays.sum::<usize>()
    }

    #[inline(always)]
    pub fn index_of(&self, row: usize) -> usize {
        self.indexes
            .get(row)
            .map_or(self.first_index + self.left_out + row, |&index| index as usize)
    }

    /// The place in the batch of the board or the game that a row is about.
    #[inline(always)]
    pub fn board_of(&self, row: usize) -> usize {
        self.game.map_or_else(|| self.index_of(row), |game| game.index)
    }

    /// The first row whose index is this one or a later one.
    #[inline(always)]
    pub fn row_from(&self, index: usize) -> Option<usize> {
        let listed = self.indexes.partition_point(|&other| (other as usize) < index);
        let unlisted = index.saturating_sub(self.first_index + self.left_out);
        Some(if listed < self.indexes.len() { listed } else { listed.max(unlisted) })
            .filter(|&row| row < self.len())
    }

    /// `None` for a board that is left out, or is in another run.
    #[inline(always)]
    pub fn row_of(&self, index: usize) -> Option<usize> {
        self.row_from(index).filter(|&row| self.index_of(row) == index)
    }

    /// The first remark on this row or a later one.
    #[inline(always)]
    fn remark_from(&self, row: usize) -> Option<&Remark> {
        self.remarks.get(self.remarks.partition_point(|remark| remark.row < row))
    }

    /// The ordinary rows from this one on, up to the next remark.
    #[inline(always)]
    pub fn ordinary_from(&self, row: usize) -> Range<usize> {
        row..self.remark_from(row).map_or(self.len(), |remark| remark.row)
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> BoardAnswer<'_> {
        let remark = self.remark_from(row).filter(|remark| remark.row == row);
        let (verdict, side_to_move, legal_moves) =
            (self.verdicts[row], self.sides[row], self.move_counts[row]);
        BoardAnswer { verdict, side_to_move, legal_moves, remark, run: Some(self), row }
    }

    /// The same for rows that are known to be ordinary.
    #[inline(always)]
    pub fn ordinary(&self, rows: Range<usize>) -> impl Iterator<Item = BoardAnswer<'_>> {
        let reports = self.verdicts[rows.clone()]
            .iter()
            .zip(&self.sides[rows.clone()])
            .zip(&self.move_counts[rows.clone()]);
        reports.zip(rows).map(|(((&verdict, &side_to_move), &legal_moves), row)| BoardAnswer {
            verdict,
            side_to_move,
            legal_moves,
            remark: None,
            run: Some(self),
            row,
        })
    }

    /// Appends these rows of a column to an array. For `input`, which the caller has, they are null.
    pub fn append_to(&self, array: &mut Array, column: Column, rows: Range<usize>) {
        if let Some(stored) = self.columns.array(column) {
            return array.extend_from(stored, rows);
        }
        let mut row = rows.start;
        while row < rows.end {
            let end = self.ordinary_from(row).end.min(rows.end);
            self.append_ordinary(array, column, row..end);
            if end < rows.end {
                array.push(self.get(end).value(column));
            }
            row = end + 1;
        }
    }

    /// A loop for each kind of column, since a call for each value would cost more than its verdict did.
    fn append_ordinary(&self, array: &mut Array, column: Column, rows: Range<usize>) {
        match (column, column.declaration().fill) {
            (Column::Row, _) => array.extend_numbers(rows.map(|row| self.number_of(row) as i64)),
            (Column::LegalMoves, _) => {
                array.extend_numbers(self.move_counts[rows].iter().map(|&count| count.into()))
            }
            (_, Fill::Word(word)) if rows.len() > 8 => self.append_words(array, word, rows),
            (_, Fill::Word(_) | Fill::Derived(..)) => {
                self.ordinary(rows).for_each(|answer| array.push(answer.value(column)))
            }
            _ => array.push_nulls(rows.len()),
        }
    }

    /// Each word is copied as a block of a fixed size, of which the next word overwrites the rest.
    fn append_words(
        &self,
        array: &mut Array,
        word: fn(Verdict, Color) -> &'static str,
        rows: Range<usize>,
    ) {
        const BLOCK: usize = 16;
        let block = |word: &str| {
            let mut block = [0; BLOCK];
            block[..word.len()].copy_from_slice(word.as_bytes());
            (block, word.len())
        };
        let blocks = Verdict::ALL.map(|verdict| Color::ALL.map(|side| block(word(verdict, side))));
        let longest = blocks.as_flattened().iter().map(|&(_, length)| length).max().unwrap_or(0);
        array.extend_validity(rows.len(), true);
        let Values::Text(strings) = &mut array.values else { unreachable!("a word is text") };
        let (text, mut end) =
            (&mut strings.items, strings.offsets[strings.offsets.len() - 1] as usize);
        text.resize(end + longest * rows.len() + BLOCK, 0);
        let (room, reports) =
            (&mut text[..], self.verdicts[rows.clone()].iter().zip(&self.sides[rows]));
        strings.offsets.extend(reports.map(|(verdict, side)| {
            let (block, length) = &blocks[verdict.map_or(0, |verdict| verdict as usize)]
                [side.map_or(0, |side| side as usize)];
            room[end..][..BLOCK].copy_from_slice(block);
            end += length;
            end as i32
        }));
        text.truncate(end);
    }

    /// The value of the column `row`.
    #[inline(always)]
    pub fn number_of(&self, row: usize) -> u64 {
        self.rows_before.saturating_add(1 + self.board_of(row) as u64)
    }

    /// Its computed columns, and those of the `wanted` ones that are derived.
    pub fn take_columns(&mut self, wanted: Flags<Column>) -> Vec<(Column, Array)> {
        let derive = |column: Column| {
            let mut array = Array::with_capacity(column.kind(), self.len(), 0);
            self.append_to(&mut array, column, 0..self.len());
            (column, array)
        };
        let mut arrays: Vec<_> =
            wanted.iter().filter(|column| column.is_derived()).map(derive).collect();
        arrays.append(&mut self.columns.take_arrays());
        arrays
    }
}

impl Details {
    /// About how much memory they hold. Most of it is short strings, each with its own allocation.
    fn size(&self) -> usize {
        let of_explanation = self.explanation.as_ref().map_or(0, |explanation| {
            let pieces = explanation.pieces.iter().map(|piece| 64 + 16 * piece.attacks.len());
            pieces.sum::<usize>() + 128 * explanation.legal_moves.len()
        });
        let of_mate = self.mate.as_ref().map_or(0, |mate| {
            128 * (mate.keys.len() + mate.line.len() + 2 * mate.variations.len())
                + mate.solution.as_ref().map_or(0, String::len)
        });
        let of_comment =
            self.annotation.as_ref().map_or(0, |annotation| 2 * annotation.comment.len());
        let of_fen = self.fen.as_ref().map_or(0, String::len);
        size_of::<Self>() + of_explanation + of_mate + of_comment + of_fen + 128 * self.divide.len()
    }
}

/// One row of a run. The default stands for a board that has no row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BoardAnswer<'a> {
    /// `None` where the remark holds an error instead.
    pub verdict: Option<Verdict>,
    pub side_to_move: Option<Color>,
    pub legal_moves: u32,
    pub remark: Option<&'a Remark>,
    pub run: Option<&'a Run>,
    pub row: usize,
}

impl<'a> BoardAnswer<'a> {
    #[inline(always)]
    pub fn report(&self) -> Option<Report> {
        let (draws, oddities, lone_king) = self
            .remark
            .map(|remark| (remark.draws, remark.oddities, remark.lone_king))
            .unwrap_or_default();
        let (verdict, side_to_move) = self.verdict.zip(self.side_to_move)?;
        Some(Report {
            verdict,
            side_to_move,
            legal_moves: self.legal_moves,
            draws,
            oddities,
            lone_king,
        })
    }

    #[inline(always)]
    pub fn error(&self) -> Option<&'a Error> {
        self.remark?.error.as_ref()
    }

    pub fn details(&self) -> Option<&'a Details> {
        self.remark?.details.as_deref()
    }

    #[inline(always)]
    pub fn is_unmatched(&self) -> bool {
        self.remark.is_some_and(|remark| remark.unmatched)
    }

    /// The worker found that the board does not meet the conditions.
    #[inline(always)]
    pub fn is_left_out(&self) -> bool {
        self.verdict.is_none() && self.remark.is_none()
    }

    #[inline(always)]
    pub fn has_columns(&self) -> bool {
        self.run.is_some_and(|run| !run.columns.arrays().is_empty())
    }

    #[inline(always)]
    pub fn array(&self, column: Column) -> Option<&'a Array> {
        self.run?.columns.array(column)
    }

    /// Whether a computed column has a value.
    #[inline(always)]
    pub fn has(&self, column: Column) -> bool {
        self.array(column).is_some_and(|array| array.has(self.row))
    }

    #[inline(always)]
    pub fn value(&self, column: Column) -> Option<Value<'a>> {
        match column.declaration().fill {
            Fill::Word(word) => Some(Value::Text(word(self.verdict?, self.side_to_move?))),
            Fill::Remark(..) if self.remark.is_none() => None,
            Fill::Derived(_, get) | Fill::Remark(_, get) => get(&self.basics()),
            _ => self.array(column)?.get(self.row),
        }
    }

    /// The value of a column of verdicts, FENs or moves, which needs no escaping. `None` for other columns.
    #[inline(always)]
    pub fn plain_text(&self, column: Column) -> Option<&'a [u8]> {
        match column.declaration().fill {
            Fill::Word(word) => Some(word(self.verdict?, self.side_to_move?).as_bytes()),
            Fill::Text(_) => self.array(column)?.text(self.row),
            _ => None,
        }
    }

    #[inline]
    fn basics(&self) -> RowBasics<'a> {
        let plies = self.run.filter(|run| run.game.is_some() && self.verdict.is_some());
        RowBasics {
            row: self.run.map_or(0, |run| run.number_of(self.row)),
            ply: plies.map(|run| run.index_of(self.row) as u32),
            report: self.report(),
            error: self.error(),
        }
    }
}
