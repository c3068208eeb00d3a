//! The names that a worker knows in a condition, and their values in one of its answers.

use crate::Error;
use crate::chess::answer::array::Array;
use crate::chess::answer::column::{Fill, Needs};
use crate::chess::answer::facts::Facts;
use crate::chess::notation::write;
use crate::chess::{Column, Flag, Position, Report};
use crate::condition::{self, Kind, Number, Scalar};
use crate::wire::proto;

/// What is known of a board, or of one position of a game.
#[derive(Default)]
pub(crate) struct Candidate<'a> {
    /// Of its board, from 1.
    pub row: u64,
    pub input: &'a [u8],
    /// `None` for a board that could not be read.
    pub judged: Option<(&'a Facts<'a>, &'a Report)>,
    /// Where such a board is a game with a bad move.
    pub plies_played: Option<u32>,
    pub mate: Option<&'a proto::MateResult>,
    pub perft: Option<u64>,
    pub divide: &'a [proto::MoveCount],
    pub annotation: Option<&'a proto::Annotation>,
    pub error: Option<&'a Error>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Field {
    Core(Column),
    Other(&'static OtherField),
}

#[derive(Debug)]
pub(super) struct OtherField {
    name: &'static str,
    kind: Kind,
    needs: Needs,
    get: for<'a> fn(&'a Candidate<'a>) -> Option<Scalar<'a>>,
}

macro_rules! fields {
    ($($name:literal $kind:ident, $needs:ident, $get:expr;)*) => {
        &[$(OtherField { name: $name, kind: Kind::$kind, needs: Needs::$needs, get: $get }),*]
    };
}

static OTHERS: &[OtherField] = fields! {
    "row" Number, Nothing, |own| Some(Scalar::whole(own.row));
    "input" Text, Nothing, |own| Some(Scalar::text(String::from_utf8_lossy(own.input)));
    "verdict" Text, Nothing, |own| Some(Scalar::text(own.judged?.1.verdict.name()));
    "side_to_move" Text, Nothing, |own| Some(Scalar::text(own.judged?.1.side_to_move.name()));
    "legal_moves" Number, Nothing, |own| Some(Scalar::whole(own.judged?.1.legal_moves));
    "draws" List, Nothing, |own| Some(Scalar::words(own.judged?.1.draws.iter().map(Flag::name)));
    "oddities" List, Nothing, |own| Some(Scalar::words(own.judged?.1.oddities.iter().map(Flag::name)));
    "lone_king" Test, Nothing, |own| own.judged?.1.lone_king.then_some(Scalar::Truth(true));
    "ply" Number, Plies, |own| Some(Scalar::whole(own.judged?.0.game.plies_played()));
    "mate_status" Text, Mate, |own| own.mate?.status_name().map(Scalar::text);
    "mate_in" Number, Mate, |own| own.mate?.shortest().map(Scalar::whole);
    "mate_within" Number, Mate, |own| own.mate?.mate_within.map(Scalar::whole);
    "none_within" Number, Mate, |own| Some(Scalar::whole(own.mate?.none_within));
    "keys" List, Mate, |own| Some(Scalar::words(own.mate?.keys.iter().map(|mv| &mv.uci)));
    "line" List, Mate, |own| Some(Scalar::words(own.mate?.line.iter().map(|mv| &mv.uci)));
    "keys_san" List, Mate, |own| Some(Scalar::words(own.mate?.keys.iter().map(|mv| &mv.san)));
    "line_san" List, Mate, |own| Some(Scalar::words(own.mate?.line.iter().map(|mv| &mv.san)));
    "solution" Text, Solution, |own| own.mate?.solution.as_deref().map(Scalar::text);
    "comment" Text, Comments, |own| unless_empty(&own.annotation?.comment);
    "clock" Number, Comments, |own| Some(Scalar::Number(Number::Float(own.annotation?.clock_seconds?)));
    "eval" Text, Comments, |own| unless_empty(&own.annotation?.eval);
    "perft" Number, Perft, |own| own.perft.map(Scalar::whole);
    "divide" List, Divide, |own| own.judged.map(|_| Scalar::words(own.divide.iter().filter_map(proto::MoveCount::to_word)));
    "error" TextOrTest, MateIfAsked, |own| Some(Scalar::text(own.error?.message()));
    "error_code" Text, MateIfAsked, |own| Some(Scalar::text(own.error?.kind().name()));
};

fn unless_empty(text: &str) -> Option<Scalar<'_>> {
    (!text.is_empty()).then(|| Scalar::text(text))
}

impl Field {
    pub fn all() -> impl Iterator<Item = Self> {
        Column::ALL.iter().copied().map(Self::Core).chain(OTHERS.iter().map(Self::Other))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Core(column) => column.name(),
            Self::Other(other) => other.name,
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Core(column) => column.kind().into(),
            Self::Other(other) => other.kind,
        }
    }

    pub fn needs(self) -> Needs {
        match self {
            Self::Core(column) => column.declaration().needs,
            Self::Other(other) => other.needs,
        }
    }

    /// Whether it is a text that can be as long as a game.
    pub fn is_long(self) -> bool {
        matches!(self.name(), "input" | "comment" | "solution")
    }

    pub fn core(self) -> Option<Column> {
        if let Self::Core(column) = self { Some(column) } else { None }
    }

    /// Whether a search may change its value.
    pub fn follows_search(self) -> bool {
        use Needs::*;
        let needs = self.needs();
        needs.has_mate_search() || matches!(needs, MateIfAsked | Helpmate | Perft | Divide)
    }
}

impl condition::Row<Field> for Candidate<'_> {
    #[inline]
    fn value(&self, field: &Field) -> Scalar<'_> {
        let value = match (*field, self.judged) {
            (Field::Other(other), _) => (other.get)(self),
            (Field::Core(column), Some((facts, _))) => compute(column, facts),
            (Field::Core(Column::PliesPlayed), None) => self.plies_played.map(Scalar::whole),
            (Field::Core(_), None) => None,
        };
        let is_empty_list = || self.judged.is_some() && field.kind() == Kind::List;
        value.or_else(|| is_empty_list().then_some(Scalar::NO_WORDS)).unwrap_or_default()
    }

    #[inline]
    fn position(&self, _: &Field) -> Option<Position> {
        self.judged?.0.game.standard_position().copied()
    }
}

fn compute(column: Column, facts: &Facts) -> Option<Scalar<'static>> {
    match column.declaration().fill {
        Fill::Number(fill) => fill(facts).map(Scalar::whole),
        Fill::Key(fill) => fill(facts).map(Scalar::Key),
        Fill::Flag(fill) => fill(facts).map(Scalar::Truth),
        Fill::Text(fill) => Some(write::to_string(|out| fill(facts, out)))
            .filter(|text| !text.is_empty())
            .map(Scalar::text),
        Fill::Words(_) | Fill::MoveIds(_) | Fill::Attacks(_) => {
            let mut array =
                Array::with_capacity(column.kind(), 1, column.declaration().usual_bytes);
            let has_value = column.fill(facts, &mut array.values);
            array.set_validity(0, has_value);
            Some(Scalar::from(array.get(0)?).into_owned())
        }
    }
}
