//! Our columns, each declared once. Every writer is driven by this table.

use super::value::Value;
use crate::chess::{Flag, MateStatus};
use crate::dataset::answer::Answer;
use crate::dataset::plan::Plan;
use crate::wire::{convert, proto};

#[derive(Debug)]
pub(super) struct Column {
    pub name: &'static str,
    pub kind: Type,
    pub needs: Needs,
    pub shown: Shown,
    /// `None` for an empty value. The string is empty, and is there to build a value in.
    pub get: Getter,
}

type Getter = for<'a> fn(&'a Answer<'a>, &'a mut String) -> Option<Value<'a>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Number,
    /// A number that may not fit a signed 64-bit integer.
    Count,
    Flag,
    Text,
    List,
    Attacks,
}

/// What brings a column into the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Needs {
    Nothing,
    SeveralInputs,
    Fen,
    Explanation,
    Mate,
    Perft,
    Verify,
}

impl Needs {
    pub fn is_met(self, plan: &Plan, inputs: usize) -> bool {
        let (questions, verifies) = (&plan.questions, plan.verify.is_some());
        match self {
            Self::Nothing => true,
            Self::SeveralInputs => inputs > 1,
            Self::Fen => questions.fen,
            Self::Explanation => questions.explain,
            Self::Mate => questions.mate.is_some() || verifies,
            Self::Perft => questions.perft_depth.is_some() || verifies,
            Self::Verify => verifies,
        }
    }
}

/// Where the table for people shows a column. All but the first kind are empty in a row that has
/// only a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shown {
    InColumn,
    InNotes,
    BelowRow,
}

macro_rules! columns {
    ($($name:literal $kind:ident, $needs:ident, $shown:ident, $get:expr;)*) => {
        &[$(Column {
            name: $name,
            kind: Type::$kind,
            needs: Needs::$needs,
            shown: Shown::$shown,
            get: $get,
        }),*]
    };
}

/// An input's own columns come after these, which say where a row is from.
pub(super) static LEADING: &[Column] = columns! {
    "row" Number, Nothing, InColumn, |row, _| Some(Value::Number(row.number));
    "file" Text, SeveralInputs, InColumn, |row, _| Some(Value::text(&row.chunk.source.name));
};

pub(super) static ANSWERS: &[Column] = columns! {
    "verdict" Text, Nothing, InColumn, |row, _| Some(Value::Word(row.board.verdict?.name()));
    "side_to_move" Text, Nothing, InColumn,
        |row, _| row.board.verdict.and(row.board.side_to_move).map(|side| Value::Word(side.name()));
    "legal_moves" Number, Nothing, InColumn,
        |row, _| row.board.verdict.and(number(row.board.legal_moves));
    "draws" List, Nothing, InNotes,
        |row, text| words(row.board.detail?.draws().filter_map(convert::draw).map(Flag::name), text);
    "oddities" List, Nothing, InNotes, |row, text| {
        words(row.board.detail?.oddities().filter_map(convert::oddity).map(Flag::name), text)
    };
    "lone_king" Flag, Nothing, InNotes,
        |row, _| row.board.detail?.lone_king.then_some(Value::Flag(true));

    "fen" Text, Fen, BelowRow, |row, _| Some(Value::text(row.fen()?));

    "checkers" List, Explanation, InNotes, |row, text| words(&row.explanation()?.checkers, text);
    "king_escapes" List, Explanation, InNotes,
        |row, text| words(&row.explanation()?.king_escapes, text);
    "pinned" List, Explanation, InNotes, |row, text| words(&row.explanation()?.pinned, text);
    "moves" List, Explanation, BelowRow, |row, text| uci(&row.explanation()?.legal_moves, text);
    "moves_san" List, Explanation, BelowRow,
        |row, text| words(row.explanation()?.legal_moves.iter().map(|mv| &mv.san), text);
    "attacks" Attacks, Explanation, BelowRow,
        |row, _| Some(Value::Attacks(&row.explanation()?.pieces));

    "mate_status" Text, Mate, InNotes, |row, _| Some(Value::Word(mate_status(row)?.name()));
    "mate_in" Number, Mate, InNotes,
        |row, _| number(row.mate()?.mate_in).filter(|_| mate_status(row) == Some(MateStatus::Found));
    "none_within" Number, Mate, InNotes, |row, _| number(row.mate()?.none_within);
    "keys" List, Mate, InNotes, |row, text| uci(&row.mate()?.keys, text);
    "line" List, Mate, BelowRow, |row, text| uci(&row.mate()?.line, text);

    "perft" Count, Perft, InNotes, |row, _| row.perft().map(Value::Number);

    "n" Number, Nothing, InNotes, |row, _| number(row.queens?.n);
    "solutions" Count, Nothing, InNotes, |row, _| row.queens?.solution_count.map(Value::Number);

    "expected" Text, Verify, InNotes, |row, text| {
        *text = row.verified.as_ref()?.expected();
        Some(Value::text(text))
    };
    "agrees" Flag, Verify, InNotes, |row, _| row.verified.as_ref()?.agrees().map(Value::Flag);

    "error" Text, Nothing, BelowRow, |row, _| Some(Value::text(row.error.as_ref()?.message()));
    "error_code" Text, Nothing, InNotes,
        |row, _| Some(Value::Word(row.error.as_ref()?.kind().name()));
};

fn number<'a>(number: u32) -> Option<Value<'a>> {
    Some(Value::Number(number.into()))
}

fn mate_status(row: &Answer) -> Option<MateStatus> {
    convert::mate_status(row.mate()?.status())
}

fn uci<'a>(moves: &[proto::Move], text: &'a mut String) -> Option<Value<'a>> {
    words(moves.iter().map(|mv| &mv.uci), text)
}

/// The words come from a worker, so only characters that a move or a name can have are passed on.
fn words(words: impl IntoIterator<Item: AsRef<str>>, text: &mut String) -> Option<Value<'_>> {
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || "_+#=-".contains(*c);
    for word in words.into_iter().filter(|word| !word.as_ref().is_empty()) {
        text.extend((!text.is_empty()).then_some(' '));
        text.extend(word.as_ref().chars().filter(is_plain));
    }
    (!text.is_empty()).then_some(Value::Words(text))
}
