//! One position as the conditions of a batch see it, before it has a row.

use crate::Error;
use crate::chess::answer::array::Array;
use crate::chess::answer::column::Fill;
use crate::chess::answer::facts::Facts;
use crate::chess::answer::run::RowBasics;
use crate::chess::notation::write;
use crate::chess::{Column, Position, Report};
use crate::condition::{Scalar, TestedRow};

#[derive(Default)]
pub(crate) struct Candidate<'a> {
    /// The number of its board, from 1.
    pub row: u64,
    pub input: &'a [u8],
    /// `None` for a board that could not be read.
    pub judged: Option<(&'a Facts<'a>, &'a Report)>,
    /// Set where such a board is a game with a bad move.
    pub plies_played: Option<u32>,
    pub error: Option<&'a Error>,
}

impl TestedRow<Column> for Candidate<'_> {
    #[inline]
    fn value(&self, &column: &Column) -> Scalar<'_> {
        let value = match self.judged {
            _ if column == Column::Input => Some(Scalar::text(String::from_utf8_lossy(self.input))),
            _ if column.is_derived() => column.derive(&self.basics()).map(Scalar::from),
            Some((facts, _)) => compute(column, facts),
            None => self.plies_played.filter(|_| column == Column::PliesPlayed).map(Scalar::whole),
        };
        value.unwrap_or_else(|| Scalar::empty(column.kind(), self.judged.is_some()))
    }

    #[inline]
    fn position(&self, _: &Column) -> Option<Position> {
        self.judged?.0.game.standard_position().copied()
    }
}

impl Candidate<'_> {
    #[inline]
    fn basics(&self) -> RowBasics<'_> {
        let ply = self.judged.map(|(facts, _)| facts.game.plies_played());
        RowBasics {
            row: self.row,
            ply,
            report: self.judged.map(|(_, report)| *report),
            error: self.error,
        }
    }
}

fn compute<'a>(column: Column, facts: &Facts<'a>) -> Option<Scalar<'a>> {
    match column.declaration().fill {
        Fill::Number(get) => get(facts).map(Scalar::whole),
        Fill::Other(_, get) => get(facts).map(Scalar::from),
        Fill::Text(fill) => Some(write::to_string(|out| fill(facts, out)))
            .filter(|text| !text.is_empty())
            .map(Scalar::text),
        _ => {
            let mut array =
                Array::with_capacity(column.kind(), 1, column.declaration().usual_bytes);
            let has_value = column.fill(facts, &mut array.values);
            array.set_validity(0, has_value);
            Some(Scalar::from(array.get(0)?).into_owned())
        }
    }
}
