//! Some columns for consecutive rows.

use super::array::{Array, Values};
use super::column::Column;
use super::facts::Facts;
use super::outcomes::write_wdl;
use super::value::Value;
use crate::chess::{Flag, Flags, Score};

/// The values of some [`Column`]s for consecutive boards, each column in one block of memory.
#[derive(Clone, Debug)]
pub struct Columns {
    rows: usize,
    arrays: Vec<(Column, Array)>,
    /// For each column, its place in `arrays`, or one past their end.
    places: [u16; Column::ALL.len()],
}

impl Columns {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// `None` if the column was not asked for, or if there is no such row, or the row has no value.
    #[inline]
    pub fn get(&self, column: Column, row: usize) -> Option<Value<'_>> {
        self.array(column).filter(|_| row < self.rows)?.get(row)
    }

    /// Empty, with room for this many rows.
    pub(crate) fn with_capacity(columns: Flags<Column>, rows: usize) -> Self {
        let array = |column: Column| {
            Array::with_capacity(column.kind(), rows, column.declaration().usual_bytes)
        };
        Self::of_arrays(0, columns.iter().map(|column| (column, array(column))).collect())
    }

    /// Each array has this many rows.
    pub(crate) fn of_arrays(rows: usize, arrays: Vec<(Column, Array)>) -> Self {
        let mut places = [u16::MAX; Column::ALL.len()];
        (0..).zip(&arrays).for_each(|(place, (column, _))| places[*column as usize] = place);
        Self { rows, arrays, places }
    }

    #[inline(always)]
    pub(crate) fn array(&self, column: Column) -> Option<&Array> {
        self.arrays.get(usize::from(self.places[column as usize])).map(|(_, array)| array)
    }

    pub(crate) fn arrays(&self) -> &[(Column, Array)] {
        &self.arrays
    }

    pub(crate) fn take_arrays(&mut self) -> Vec<(Column, Array)> {
        std::mem::take(&mut self.arrays)
    }

    #[inline]
    pub(crate) fn push(&mut self, facts: &Facts) {
        for (column, array) in &mut self.arrays {
            let is_valid = column.fill(facts, &mut array.values);
            array.set_validity(self.rows, is_valid);
        }
        self.rows += 1;
    }

    /// Adds a row where the only column is one of text, and its value is at hand.
    #[inline]
    pub(crate) fn push_text(&mut self, text: &[u8]) {
        let [(_, array @ Array { values: Values::Text(_), .. })] = &mut self.arrays[..] else {
            unreachable!("there is one column of text");
        };
        array.set_validity(self.rows, true);
        if let Values::Text(out) = &mut array.values {
            out.push(|out| out.extend_from_slice(text));
        }
        self.rows += 1;
    }

    /// Adds rows where the only columns are `wdl` and `dtm`.
    pub(crate) fn extend_scores(&mut self, scores: &[Option<Score>]) {
        for (_, array) in &mut self.arrays {
            for (row, &score) in (self.rows..).zip(scores) {
                let is_valid = match &mut array.values {
                    Values::Text(out) => out.push(|out| write_wdl(score.map(Score::wdl), out)),
                    Values::Number(out) => {
                        let plies = score.and_then(Score::dtm);
                        out.push(plies.unwrap_or(0).into());
                        plies.is_some()
                    }
                    _ => unreachable!("wdl is a text, and dtm a number"),
                };
                array.set_validity(row, is_valid);
            }
        }
        self.rows += scores.len();
    }

    /// Adds the row of a board that has no position. Only `plies_played` can have a value there.
    pub(crate) fn push_failed(&mut self, plies_played: Option<u32>) {
        for (column, array) in &mut self.arrays {
            match (column, &mut array.values, plies_played) {
                (Column::PliesPlayed, Values::Number(out), Some(plies)) => {
                    out.push(plies.into());
                    array.set_validity(self.rows, true);
                }
                _ => array.push_nulls(1),
            }
        }
        self.rows += 1;
    }
}
