//! The columns of an output. Every writer, and `--help`, is driven by this table. Those that a worker
//! computes are declared in the core, and taken from there.

use std::fmt::Write;
use std::sync::LazyLock;

use super::value::Value;
use crate::chess::answer::array::ColumnType;
pub(super) use crate::chess::answer::column::Needs;
use crate::chess::{Color, Column, Flag, Verdict};

use crate::dataset::plan::Plan;
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::cells::Cell;
use crate::pgn::annotation;
use crate::wire::{Questions, convert, proto};

#[derive(Clone, Copy, Debug)]
pub(super) struct OutputColumn {
    pub name: &'static str,
    pub kind: Type,
    pub needs: Needs,
    pub shown: Shown,
    pub source: Source,
    pub meaning: &'static str,
    /// It is newer than commands that must keep their output. So it comes only by name, and leaves that
    /// name to any column or tag of an input.
    pub is_extra: bool,
}

/// Where a column's value comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    /// The worker's typed column.
    Core(Column),
    /// Only the verdict and the side to move. Like the next, it can be spelled once and then copied.
    Word(fn(Verdict, Color) -> &'static str),
    MoveCount,
    /// What else the worker said of the task. It is empty in an [ordinary](Answer::is_ordinary) row.
    Detail(Getter),
    RowNumber,
    /// Anything else.
    Row(Getter),
}

/// `None` for an empty value. The string is empty, and is there to build a value in.
pub(super) type Getter = for<'a> fn(&'a Answer<'a>, &'a mut String) -> Option<Value<'a>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    /// A number that may not fit a signed 64-bit integer.
    Count,
    Key,
    Flag,
    Text,
    Seconds,
    List,
    MoveIds,
    Attacks,
}

impl OutputColumn {
    fn of_core(column: Column) -> Self {
        let needs = column.declaration().needs;
        let kind = match column.kind() {
            ColumnType::Text => Type::Text,
            ColumnType::Number => Type::Number,
            ColumnType::Key => Type::Key,
            ColumnType::Flag => Type::Flag,
            ColumnType::Words => Type::List,
            ColumnType::MoveIds => Type::MoveIds,
            ColumnType::Attacks => Type::Attacks,
        };
        let shown = match needs {
            Needs::Move | Needs::Grade => Shown::InColumn,
            _ if column.declaration().usual_bytes > 32 => Shown::BelowRow,
            _ => Shown::InNotes,
        };
        Self {
            name: column.name(),
            kind,
            needs,
            shown,
            source: Source::Core(column),
            meaning: column.meaning(),
            is_extra: false,
        }
    }

    /// The string is there to build a value in.
    #[inline(always)]
    pub fn value<'a>(&self, answer: &'a Answer, scratch: &'a mut String) -> Option<Value<'a>> {
        let board = &answer.board;
        match self.source {
            Source::Core(column) => Value::of(board.array(column)?, board.row),
            Source::Word(get) => Some(Value::word(get(board.verdict?, board.side_to_move?))),
            Source::MoveCount => board.verdict.map(|_| Value::Number(board.legal_moves.into())),
            Source::RowNumber => Some(Value::Number(answer.number)),
            Source::Detail(get) | Source::Row(get) => {
                scratch.clear();
                get(answer, scratch)
            }
        }
    }

    /// Whether an output has it where no columns are named.
    pub fn is_usual(&self, asked: Asked, inputs: usize) -> bool {
        match self.needs {
            _ if self.is_extra => false,
            Needs::Nothing if asked.questions.plies => OF_PLIES.contains(&self.name),
            needs => needs.is_usual(asked, inputs),
        }
    }

    /// Sorts the usual columns of `--plies`.
    pub fn place_in_plies(&self) -> (Option<usize>, bool) {
        let place = |name| OF_PLIES.iter().position(|&own| own == name);
        place(self.name).map_or_else(|| (place("error"), false), |place| (Some(place), true))
    }

    pub fn core(&self) -> Option<Column> {
        if let Source::Core(column) = self.source { Some(column) } else { None }
    }
}

/// What decides the columns that an output can have.
#[derive(Clone, Copy)]
pub(crate) struct Asked<'a> {
    pub questions: &'a Questions,
    pub verifies: bool,
    pub grades: bool,
}

impl<'a> Asked<'a> {
    pub(super) fn by(plan: &'a Plan) -> Self {
        let (verifies, grades) = (plan.verify.is_some(), plan.hints.grade_column.is_some());
        Self { questions: &plan.questions, verifies, grades }
    }
}

impl Needs {
    fn is_usual(self, asked: Asked, inputs: usize) -> bool {
        let questions = asked.questions;
        match self {
            Self::ItsName | Self::Comments | Self::Solution | Self::Duals | Self::Helpmate => false,
            Self::AnyMate => questions.mate.is_some_and(|query| query.any_mate),
            Self::Divide => questions.perft_divide,
            Self::SeveralInputs => inputs > 1,
            Self::Fen => questions.fen || questions.plies,
            Self::Explanation => questions.explain,
            Self::AfterMove | Self::MateAfterMove if questions.plies => false,
            _ => self.missing_flags(asked).is_none(),
        }
    }

    pub fn missing_flags(self, asked: Asked) -> Option<&'static str> {
        let Asked { questions, verifies, grades } = asked;
        Some(match self {
            Self::Mate | Self::AnyMate if questions.mate.is_none() && !verifies => "--mate",
            Self::Solution | Self::Duals if questions.mate.is_none() => "--mate",
            Self::Duals if questions.mate?.any_mate => "--mate without --any-mate",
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
    ($(#[doc = $meaning:literal] $name:literal $kind:ident, $needs:ident, $shown:ident, $source:ident $(($get:expr))?;)*) => {
        &[$(OutputColumn {
            name: $name,
            kind: Type::$kind,
            needs: Needs::$needs,
            shown: Shown::$shown,
            source: Source::$source $(($get))?,
            meaning: $meaning,
            is_extra: false,
        }),*]
    };
}

/// An input's own columns come after these, which say where a row is from.
pub(super) static LEADING: &[OutputColumn] = columns! {
    /// The row's number from 1, counting tasks and not lines.
    "row" Number, Nothing, InColumn, RowNumber;
    /// The input that the row is from.
    "file" Text, SeveralInputs, InColumn, Row(|row, _| Some(Value::text(&row.chunk.source.name)));
};

/// In their usual order, which scripts rely on. So a column of the core that is not placed here is extra.
pub(super) static ANSWERS: LazyLock<Vec<OutputColumn>> = LazyLock::new(|| {
    use Column::*;
    let of_position = [Fen, Epd, Checkers, KingEscapes, Pinned, Moves, MovesSan, MoveIds, Attacks];
    let of_move = [PlayedStatus, Played, PlayedSan, PlayedVerdict, PlayedMateIn];
    let others = Column::ALL
        .iter()
        .filter(|column| !of_position.contains(column) && !of_move.contains(column));
    let extra = others.copied().map(OutputColumn::of_core).chain(EXTRA.iter().copied());
    let extra: Vec<_> = extra.map(|column| OutputColumn { is_extra: true, ..column }).collect();
    let (of_position, of_move) =
        (of_position.map(OutputColumn::of_core), of_move.map(OutputColumn::of_core));
    [OF_REPORT, &of_position, OF_MATE_AND_PLY, &of_move, LAST, &extra].concat()
});

static OF_REPORT: &[OutputColumn] = columns! {
    /// Safe, check, checkmate or stalemate, for the side to move.
    "verdict" Text, Nothing, InColumn, Word(|verdict, _| verdict.name());
    /// White or black.
    "side_to_move" Text, Nothing, InColumn, Word(|_, side| side.name());
    /// The number of legal moves.
    "legal_moves" Number, Nothing, InColumn, MoveCount;
    /// The rules for a draw that hold already.
    "draws" List, Nothing, InNotes, Detail(|row, text| {
        words(row.board.detail?.draws().filter_map(convert::draw).map(Flag::name), text)
    });
    /// Why no game could reach the position.
    "oddities" List, Nothing, InNotes, Detail(|row, text| {
        words(row.board.detail?.oddities().filter_map(convert::oddity).map(Flag::name), text)
    });
    /// The board was read as the lone-king puzzle.
    "lone_king" Flag, Nothing, InNotes,
        Detail(|row, _| row.board.detail?.lone_king.then_some(Value::Flag(true)));
};

static OF_MATE_AND_PLY: &[OutputColumn] = columns! {
    /// How the mate search ended: found, proven, none or unknown.
    "mate_status" Text, Mate, InNotes, Detail(|row, _| row.mate()?.status_name().map(Value::word));
    /// The length of the shortest mate.
    "mate_in" Number, Mate, InNotes, Detail(|row, _| number(row.mate()?.shortest()?));
    /// There is a mate in this many moves or fewer.
    "mate_within" Number, AnyMate, InNotes, Detail(|row, _| number(row.mate()?.mate_within?));
    /// There is no mate in this many moves or fewer.
    "none_within" Number, Mate, InNotes, Detail(|row, _| number(row.mate()?.none_within));
    /// The first moves of the mate.
    "keys" List, Mate, InNotes, Detail(|row, text| uci(&row.mate()?.keys, text));
    /// The mate against the longest defence.
    "line" List, Mate, BelowRow, Detail(|row, text| uci(&row.mate()?.line, text));
    /// Every variation of the mate, as PGN.
    "solution" Text, Solution, BelowRow,
        Detail(|row, _| row.mate()?.solution.as_deref().map(Value::text));
    /// The position's place in its game, from 0.
    "ply" Number, Plies, InColumn, Row(|row, _| number(row.ply?));
};

static LAST: &[OutputColumn] = columns! {
    /// The comment after the played move.
    "comment" Text, Comments, BelowRow,
        Row(|row, _| (!row.comment.is_empty()).then_some(Value::text(row.comment)));
    /// That comment's clock, in seconds.
    "clock" Seconds, Comments, InColumn, Row(|row, text| {
        // Where the worker has read the game, only it has seen the time control.
        if let Some(theirs) = row.board.detail.and_then(|detail| detail.annotation.as_ref()) {
            write!(text, "{}", theirs.clock_seconds?).ok()?;
            return Some(Value::Cell(Cell::Json(text)));
        }
        let clock = annotation::Clock::read(row.comment)?;
        let time_control = || row.chunk.tag(row.index, "TimeControl");
        let seconds = clock.whole_seconds(row.chunk.comments(row.index), time_control);
        write!(text, "{seconds}.{}", clock.fraction).ok()?;
        Some(Value::Cell(Cell::Json(text.trim_end_matches('.'))))
    });
    /// That comment's evaluation, as it is written.
    "eval" Text, Comments, InColumn, Row(|row, _| annotation::eval(row.comment).map(Value::text));
    /// The number of move sequences of the given length.
    "perft" Count, Perft, InNotes, Detail(|row, _| row.perft().map(Value::Number));
    /// Each legal move with its part of that number.
    "divide" List, Divide, AsLines, Detail(|row, text| {
        words(row.board.detail?.divide.iter().filter_map(proto::MoveCount::to_word), text)
    });
    /// The N of an N-Queens count.
    "n" Number, Nothing, InNotes, Detail(|row, _| number(row.queens?.n));
    /// Its number of solutions.
    "solutions" Count, Nothing, InNotes,
        Detail(|row, _| row.queens?.solution_count.map(Value::Number));
    /// The claim that was checked.
    "expected" Text, Verify, InNotes, Detail(|row, text| {
        *text = row.verified.as_ref()?.expected();
        Some(Value::text(text))
    });
    /// Whether the row's claims hold.
    "agrees" Flag, Verify, InNotes,
        Detail(|row, _| row.verified.as_ref()?.agrees().map(Value::Flag));
    /// Why the row has no answer, with any file and line.
    "error" Text, Nothing, BelowRow,
        Detail(|row, _| Some(Value::text(row.error.as_ref()?.message())));
    /// The kind of that error.
    "error_code" Text, Nothing, InNotes,
        Detail(|row, _| Some(Value::word(row.error.as_ref()?.kind().name())));
};

static EXTRA: &[OutputColumn] = columns! {
    /// The keys in SAN.
    "keys_san" List, Mate, InNotes, Detail(|row, text| san(&row.mate()?.keys, text));
    /// The line in SAN.
    "line_san" List, Mate, BelowRow, Detail(|row, text| san(&row.mate()?.line, text));
};

/// Each column's name and meaning, for `--help`.
pub(crate) fn describe_columns() -> String {
    let line = |column: &OutputColumn| {
        format!("\n  {:16}{}", column.name, column.meaning.trim().trim_end_matches('.'))
    };
    format!("Columns:{}", LEADING.iter().chain(&*ANSWERS).map(line).collect::<String>())
}

/// The usual columns of `--plies`. Those of any other flags come before `error`.
const OF_PLIES: [&str; 12] = [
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

fn san<'a>(moves: &[proto::Move], text: &'a mut String) -> Option<Value<'a>> {
    words(moves.iter().map(|mv| &mv.san), text)
}

/// The words come from a worker, so only characters that a move or a name can have are passed on.
fn words(words: impl IntoIterator<Item: AsRef<str>>, text: &mut String) -> Option<Value<'_>> {
    let is_allowed = |c: &char| c.is_ascii_alphanumeric() || "_+#=-:".contains(*c);
    for word in words.into_iter().filter(|word| !word.as_ref().is_empty()) {
        text.extend((!text.is_empty()).then_some(' '));
        text.extend(word.as_ref().chars().filter(is_allowed));
    }
    (!text.is_empty()).then_some(Value::Joined(text))
}
