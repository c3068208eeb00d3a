//! The conditions of a batch, in the order in which a worker tests them.

mod fields;

use super::questions::Questions;
use crate::base::error::error;
use crate::chess::answer::column::Needs;
use crate::chess::{Column, Flags, Keys, Options, Size, Sought};
use crate::condition::{self, Comparison, Expression, Kind, Number, Scalar, Scope};
use crate::{Error, ErrorKind};
pub(crate) use fields::Candidate;
use fields::Field;

/// Each test on a long text reads all of it, and a worker cannot pause within one row.
const MAX_LONG_TEXTS: usize = 32;

#[derive(Debug)]
pub(crate) struct Selection {
    /// No position that lacks this can match, so a replay need not stop there.
    pub sought: Option<Sought>,
    /// The cheapest first.
    before_search: Vec<Expression<Field>>,
    after_search: Vec<Expression<Field>>,
    /// Those that the conditions name.
    pub columns: Flags<Column>,
    /// One of those that is always null unless the batch has claimed moves.
    pub of_claims: Option<&'static str>,
    pub first_match: bool,
    /// About how many times as long as usual a row may take, at least 1.
    pub slowdown: usize,
    /// About how much memory it holds.
    pub weight: usize,
}

/// What a batch asks, which decides the names that its conditions may have.
struct Asked<'a> {
    questions: &'a Questions,
    has_annotations: bool,
}

/// Whether a worker knows a column of this name.
pub(crate) fn is_field(name: &str) -> bool {
    Field::all().any(|field| field.name() == name)
}

impl Selection {
    /// `None` where every row is wanted.
    pub(crate) fn new(
        conditions: &[String],
        first_match: bool,
        questions: &Questions,
        has_annotations: bool,
    ) -> Result<Option<Self>, Error> {
        let malformed = |message: String| Error::new(ErrorKind::Malformed, message);
        if first_match && !questions.plies {
            return Err(malformed("first_match needs plies".into()));
        } else if conditions.is_empty() && !first_match {
            return Ok(None);
        }
        let asked = Asked { questions, has_annotations };
        let conditions =
            condition::parse(conditions, &asked, "the condition").map_err(malformed)?;
        let mut tests: Vec<_> = conditions.into_iter().map(|condition| condition.test).collect();
        tests.sort_by_cached_key(cost);
        let named = || tests.iter().flat_map(Expression::columns);
        if named().filter(|field| field.is_long()).count() > MAX_LONG_TEXTS {
            return Err(error!(
                OverLimit,
                "the conditions name input, comment and solution over the limit of {MAX_LONG_TEXTS} times"
            ));
        }
        let columns = named().filter_map(|field| field.core()).collect();
        let needs_claims = |field: &&Field| {
            !questions.plies
                && matches!(
                    field.needs(),
                    Needs::Grade | Needs::Move | Needs::AfterMove | Needs::MateAfterMove
                )
        };
        let of_claims = named().find(needs_claims).map(|field| field.name());
        let sought = all_of(&tests).filter(|_| questions.options.size == Size::STANDARD);
        let slowdown = 1 + tests.iter().map(cost).sum::<usize>() / 32;
        let weight = 256 * tests.iter().flat_map(Expression::parts).count();
        let (after_search, before_search) =
            tests.into_iter().partition(|test| test.columns().any(|field| field.follows_search()));
        Ok(Some(Self {
            sought,
            before_search,
            after_search,
            columns,
            of_claims,
            first_match,
            slowdown,
            weight,
        }))
    }

    /// Whether the tests that need no search hold.
    #[inline]
    pub fn may_match(&self, candidate: &Candidate) -> bool {
        self.before_search.iter().all(|test| test.holds(candidate))
    }

    /// Whether the others do.
    #[inline]
    pub fn matches_after_search(&self, candidate: &Candidate) -> bool {
        self.after_search.iter().all(|test| test.holds(candidate))
    }
}

/// In steps of some ten nanoseconds.
fn cost(test: &Expression<Field>) -> usize {
    let of_part = |part: &Expression<Field>| match part {
        Expression::Column(Field::Core(column)) => 1 + column.declaration().usual_bytes / 8,
        Expression::Column(field) if field.is_long() => 64,
        _ => 1,
    };
    test.parts().map(of_part).sum()
}

/// What a position must show for the test to hold, if that can be said.
fn sought_by(test: &Expression<Field>) -> Option<Sought> {
    match test {
        Expression::Shows(sought, _) => Some(sought.clone()),
        Expression::All(tests) => all_of(tests),
        Expression::Any(tests) => any_of(tests.iter().map(sought_by)),
        Expression::Compare(comparison, operands) => {
            compared(&operands[0], *comparison, &operands[1])
        }
        Expression::In(column, choices) => {
            any_of(choices.iter().map(|choice| compared(column, Comparison::Equal, choice)))
        }
        _ => None,
    }
}

fn compared(
    left: &Expression<Field>,
    comparison: Comparison,
    right: &Expression<Field>,
) -> Option<Sought> {
    let (Expression::Column(Field::Core(column)), Expression::Constant(constant)) = (left, right)
    else {
        return None;
    };
    match (column, constant) {
        (Column::Material, Scalar::Text(text)) if comparison == Comparison::Equal => {
            Some(Sought::material(text))
        }
        (Column::PieceCount, Scalar::Number(limit)) => Some(Sought::piece_counts(|count| {
            comparison.holds(Number::whole(count).compare(*limit))
        })),
        _ => None,
    }
}

fn all_of(tests: &[Expression<Field>]) -> Option<Sought> {
    let mut parts: Vec<_> = tests.iter().filter_map(sought_by).collect();
    if parts.len() > 1 { Some(Sought::All(parts)) } else { parts.pop() }
}

fn any_of(parts: impl Iterator<Item = Option<Sought>>) -> Option<Sought> {
    parts.collect::<Option<_>>().map(Sought::Any)
}

impl Asked<'_> {
    fn lacks(&self, needs: Needs) -> Option<&'static str> {
        let questions = self.questions;
        Some(match needs {
            _ if needs.has_mate_search() && questions.mate.is_none() => "mate",
            Needs::Solution if !questions.want_solution() => "mate.solution",
            Needs::Perft | Needs::Divide if questions.perft_depth.is_none() => "perft",
            Needs::Divide if !questions.perft_divide => "perft_divide",
            Needs::Plies | Needs::Comments if !questions.plies => "plies",
            Needs::Comments if !self.has_annotations => "annotations",
            Needs::Grade if questions.plies => "moves to grade, and no plies",
            _ => return None,
        })
    }
}

impl Scope for Asked<'_> {
    type Column = Field;

    fn names(&self) -> Vec<&str> {
        Field::all().map(Field::name).collect()
    }

    fn find(&self, name: &str) -> Option<Result<(Field, Kind), String>> {
        let field = self.ours(name)?;
        Some(match self.lacks(field.needs()) {
            Some(lacking) => Err(format!("the column {name} needs {lacking}")),
            None => Ok((field, field.kind())),
        })
    }

    fn ours(&self, name: &str) -> Option<Field> {
        Field::all().find(|field| field.name() == name)
    }

    fn our_name(&self, field: &Field) -> Option<&'static str> {
        Some(field.name())
    }

    fn check_filter(&self, name: &str) -> Result<(), String> {
        let lacking = match (name, self.questions.mate) {
            ("mate" | "unique_key" | "unique_line" | "missed_mate", None) => "mate",
            ("unique_key" | "unique_line", Some(query))
                if query.any_mate || query.keys == Keys::One =>
            {
                "a search for all the shortest keys"
            }
            ("missed_mate", Some(query)) if query.defending => "mate without defending",
            ("bad_move", _) if self.questions.plies => "moves to grade, and no plies",
            ("disagrees", _) => "eval --verify",
            _ => return Ok(()),
        };
        Err(format!("the filter {name} needs {lacking}"))
    }

    fn options(&self) -> Options {
        self.questions.options
    }
}
