//! Our columns, each declared once. Every writer is driven by this table. One that has the name of a
//! column of the wire is asked for by that.

use std::fmt::Write;

use super::value::Value;
use crate::chess::Column::*;
use crate::chess::Flag;
use crate::dataset::plan::Plan;
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::comment;
use crate::wire::{convert, proto};

#[derive(Debug)]
pub(super) struct OutputColumn {
    pub name: &'static str,
    pub kind: Type,
    pub needs: Needs,
    pub shown: Shown,
    /// `None` for an empty value. The string is empty, and is there to build a value in.
    pub get: Getter,
}

impl OutputColumn {
    /// The column of the wire whose text it is.
    pub fn wire(&self) -> Option<crate::chess::Column> {
        self.name.parse().ok()
    }

    /// Whether, in an [ordinary](Answer::is_ordinary) row, it follows from the verdict, the side to
    /// move and the number of moves.
    pub fn follows_from_verdict(&self) -> bool {
        LEADING.iter().all(|leading| leading.name != self.name)
            && self.wire().is_none()
            && !matches!(self.needs, Needs::Plies | Needs::Comments)
    }
}

type Getter = for<'a> fn(&'a Answer<'a>, &'a mut String) -> Option<Value<'a>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Number,
    /// A number that may not fit a signed 64-bit integer.
    Count,
    Flag,
    Text,
    Seconds,
    List,
    MoveIds,
    Attacks,
}

/// What brings a column into the output. `--columns` may name any that its flags allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Needs {
    Nothing,
    ItsName,
    SeveralInputs,
    Fen,
    Explanation,
    Mate,
    /// `--any-mate` brings it, and any search has it.
    AnyMate,
    Solution,
    Perft,
    Divide,
    Verify,
    Plies,
    Comments,
    Grade,
    /// A game's next move, or a graded one.
    Move,
    AfterMove,
    MateAfterMove,
}

impl Needs {
    /// Whether the output has it where no columns are named.
    pub fn is_usual(self, plan: &Plan, inputs: usize) -> bool {
        let questions = &plan.questions;
        match self {
            Self::ItsName | Self::Comments | Self::Solution => false,
            Self::AnyMate => questions.mate.is_some_and(|query| query.any_mate),
            Self::Divide => questions.perft_divide,
            Self::SeveralInputs => inputs > 1,
            Self::Fen => questions.fen || questions.plies,
            Self::Explanation => questions.explain,
            Self::AfterMove | Self::MateAfterMove if questions.plies => false,
            _ => self.missing_flags(plan).is_none(),
        }
    }

    pub fn missing_flags(self, plan: &Plan) -> Option<&'static str> {
        let (questions, verifies, grades) =
            (&plan.questions, plan.verify.is_some(), plan.hints.grade_column.is_some());
        Some(match self {
            Self::Mate | Self::AnyMate if questions.mate.is_none() && !verifies => "--mate",
            Self::Solution if questions.mate.is_none() => "--mate",
            Self::Perft if questions.perft_depth.is_none() && !verifies => "--perft",
            Self::Divide if questions.perft_depth.is_none() => "--perft",
            Self::Verify if !verifies => "--verify",
            Self::Plies | Self::Comments if !questions.plies => "--plies",
            Self::Grade if !grades => "--grade",
            Self::Move | Self::AfterMove | Self::MateAfterMove if !questions.plies && !grades => {
                "--plies or --grade"
            }
            Self::MateAfterMove if questions.mate.is_none() => "--mate",
            _ => return None,
        })
    }
}

/// Where the table for people shows a column. All but the first kind are empty in a row that has
/// only a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shown {
    InColumn,
    InNotes,
    BelowRow,
    /// Each `name:value` of a list has a line below the row.
    AsLines,
}

macro_rules! columns {
    ($($name:literal $kind:ident, $needs:ident, $shown:ident, $get:expr;)*) => {
        &[$(OutputColumn {
            name: $name,
            kind: Type::$kind,
            needs: Needs::$needs,
            shown: Shown::$shown,
            get: $get,
        }),*]
    };
}

/// An input's own columns come after these, which say where a row is from.
pub(super) static LEADING: &[OutputColumn] = columns! {
    "row" Number, Nothing, InColumn, |row, _| Some(Value::Number(row.number));
    "file" Text, SeveralInputs, InColumn, |row, _| Some(Value::text(&row.chunk.source.name));
};

pub(super) static ANSWERS: &[OutputColumn] = columns! {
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

    "fen" Text, Fen, BelowRow, |row, _| row.board.text(Fen).map(Value::Word);
    "epd" Text, ItsName, BelowRow, |row, _| row.board.text(Epd).map(Value::Word);

    "checkers" List, Explanation, InNotes, |row, _| row.board.text(Checkers).map(Value::Words);
    "king_escapes" List, Explanation, InNotes,
        |row, _| row.board.text(KingEscapes).map(Value::Words);
    "pinned" List, Explanation, InNotes, |row, _| row.board.text(Pinned).map(Value::Words);
    "moves" List, Explanation, BelowRow, |row, _| row.board.text(Moves).map(Value::Words);
    "moves_san" List, Explanation, BelowRow, |row, _| row.board.text(MovesSan).map(Value::Words);
    "move_ids" MoveIds, ItsName, BelowRow, |row, _| row.board.text(MoveIds).map(Value::Numbers);
    "attacks" Attacks, Explanation, BelowRow, |row, _| row.board.text(Attacks).map(Value::Attacks);

    "mate_status" Text, Mate, InNotes, |row, _| row.mate()?.status_name().map(Value::Word);
    "mate_in" Number, Mate, InNotes, |row, _| number(row.mate()?.shortest()?);
    "mate_within" Number, AnyMate, InNotes, |row, _| number(row.mate()?.proven_length()?);
    "none_within" Number, Mate, InNotes, |row, _| number(row.mate()?.none_within);
    "keys" List, Mate, InNotes, |row, text| uci(&row.mate()?.keys, text);
    "line" List, Mate, BelowRow, |row, text| uci(&row.mate()?.line, text);
    "solution" Text, Solution, BelowRow, |row, _| row.mate()?.solution.as_deref().map(Value::text);

    "ply" Number, Plies, InColumn, |row, _| number(row.ply?);
    "played_status" Text, Grade, InColumn, |row, _| row.board.text(PlayedStatus).map(Value::Word);
    "played" Text, Move, InColumn, |row, _| row.board.text(Played).map(Value::Word);
    "played_san" Text, Move, InColumn, |row, _| row.board.text(PlayedSan).map(Value::Word);
    "played_verdict" Text, AfterMove, InNotes,
        |row, _| row.board.text(PlayedVerdict).map(Value::Word);
    "played_mate_in" Number, MateAfterMove, InNotes,
        |row, _| number(row.board.text(PlayedMateIn)?.parse().ok()?);
    "comment" Text, Comments, BelowRow,
        |row, _| (!row.comment.is_empty()).then_some(Value::text(row.comment));
    "clock" Seconds, Comments, InColumn, |row, text| {
        let clock = comment::Clock::read(row.comment)?;
        let seconds = clock.whole_seconds(row.chunk.comments(row.index), || row.chunk.tag(row.index, "TimeControl"));
        write!(text, "{seconds}.{}", clock.fraction).ok()?;
        Some(Value::Cell(Cell::Json(text.trim_end_matches('.'))))
    };
    "eval" Text, Comments, InColumn, |row, _| comment::eval(row.comment).map(Value::text);

    "perft" Count, Perft, InNotes, |row, _| row.perft().map(Value::Number);
    "divide" List, Divide, AsLines, |row, text| {
        let parts = row.board.detail?.divide.iter();
        words(parts.filter_map(|part| Some(format!("{}:{}", part.r#move.as_ref()?.uci, part.nodes))), text)
    };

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

/// The usual columns of `--plies`. Those of any other flags come before `error`.
pub(super) const OF_PLIES: [&str; 12] = [
    "row",
    "file",
    "ply",
    "fen",
    "played",
    "played_san",
    "verdict",
    "side_to_move",
    "legal_moves",
    "draws",
    "error",
    "error_code",
];

fn number<'a>(number: u32) -> Option<Value<'a>> {
    Some(Value::Number(number.into()))
}

fn uci<'a>(moves: &[proto::Move], text: &'a mut String) -> Option<Value<'a>> {
    words(moves.iter().map(|mv| &mv.uci), text)
}

/// The words come from a worker, so only characters that a move or a name can have are passed on.
fn words(words: impl IntoIterator<Item: AsRef<str>>, text: &mut String) -> Option<Value<'_>> {
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || "_+#=-:".contains(*c);
    for word in words.into_iter().filter(|word| !word.as_ref().is_empty()) {
        text.extend((!text.is_empty()).then_some(' '));
        text.extend(word.as_ref().chars().filter(is_plain));
    }
    (!text.is_empty()).then_some(Value::Words(text))
}
