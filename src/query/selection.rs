//! The conditions of a batch, in the order in which a worker tests them.

use super::candidate::Candidate;
use super::needs::Given;
use crate::base::error::error;
use crate::chess::answer::array::ColumnType;
use crate::chess::answer::column::Needs;
use crate::chess::endgame::MOST_PIECES;
use crate::chess::{Column, Flag, Flags, Options, PositionFilter, Size};
use crate::condition::{self, Comparison, Expression, Kind, Number, Scalar, Scope};
use crate::{Error, ErrorKind};

/// Each test on a long text reads all of it, and a worker cannot pause within one row.
const MAX_LONG_TEXTS: usize = 32;

#[derive(Debug)]
pub(crate) struct Selection {
    /// No position that lacks this can match, so a replay need not stop there.
    pub position_filter: Option<PositionFilter>,
    /// The cheapest first.
    before_search: Vec<Expression<Column>>,
    after_search: Vec<Expression<Column>>,
    /// Those that the conditions name.
    pub columns: Flags<Column>,
    pub first_match: bool,
    /// About how many times as long as usual a row may take, at least 1.
    pub slowdown: usize,
    /// About how much memory it holds.
    pub weight: usize,
}

impl Selection {
    pub(super) fn new(
        conditions: &[String],
        first_match: bool,
        given: Given,
    ) -> Result<Self, Error> {
        if first_match && !given.questions.plies {
            return Err(error!(Malformed, "first_match needs plies"));
        }
        let conditions = condition::parse(conditions, &given, "the condition");
        let conditions = conditions.map_err(|mistake| Error::new(ErrorKind::Malformed, mistake))?;
        let mut tests: Vec<_> = conditions.into_iter().map(|condition| condition.test).collect();
        tests.sort_by_cached_key(cost);
        let named = || tests.iter().flat_map(Expression::columns);
        if named().filter(|column| is_long(column)).count() > MAX_LONG_TEXTS {
            return Err(error!(
                OverLimit,
                "the conditions name input, comment, solution and whole games over the limit of {MAX_LONG_TEXTS} times"
            ));
        }
        let columns = named().copied().collect();
        let position_filter =
            all_of(&tests).filter(|_| given.questions.options.size == Size::STANDARD);
        let slowdown = 1 + tests.iter().map(cost).sum::<usize>() / 32;
        let weight = 256 * tests.iter().flat_map(Expression::parts).count();
        let (after_search, before_search) =
            tests.into_iter().partition(|test| test.columns().any(follows_search));
        Ok(Self {
            position_filter,
            before_search,
            after_search,
            columns,
            first_match,
            slowdown,
            weight,
        })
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
fn cost(test: &Expression<Column>) -> usize {
    let of_part = |part: &Expression<Column>| match part {
        Expression::Column(column) if is_long(column) => 64,
        Expression::Column(column) if !column.is_derived() => {
            1 + column.declaration().usual_bytes / 8
        }
        _ => 1,
    };
    test.parts().map(of_part).sum()
}

/// What a position must show for the test to hold, if that can be said.
fn filter_of(test: &Expression<Column>) -> Option<PositionFilter> {
    match test {
        Expression::Shows(position_filter, _) => Some(position_filter.clone()),
        Expression::All(tests) => all_of(tests),
        Expression::Any(tests) => any_of(tests.iter().map(filter_of)),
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
    left: &Expression<Column>,
    comparison: Comparison,
    right: &Expression<Column>,
) -> Option<PositionFilter> {
    let (Expression::Column(column), Expression::Constant(constant)) = (left, right) else {
        return None;
    };
    match (column, constant) {
        (Column::Material, Scalar::Text(text)) if comparison == Comparison::Equal => {
            Some(PositionFilter::material(text))
        }
        (Column::PieceCount, Scalar::Number(limit)) => {
            Some(PositionFilter::piece_counts(|count| {
                comparison.holds(Number::whole(count).compare(*limit))
            }))
        }
        _ if column.needs().has_endgame_table() && column.kind() != ColumnType::Words => {
            Some(PositionFilter::piece_counts(|count| count as usize <= MOST_PIECES))
        }
        _ => None,
    }
}

fn all_of(tests: &[Expression<Column>]) -> Option<PositionFilter> {
    let mut parts: Vec<_> = tests.iter().filter_map(filter_of).collect();
    parts.dedup();
    if parts.len() > 1 { Some(PositionFilter::All(parts)) } else { parts.pop() }
}

fn any_of(parts: impl Iterator<Item = Option<PositionFilter>>) -> Option<PositionFilter> {
    parts.collect::<Option<_>>().map(PositionFilter::Any)
}

/// Whether the column is a text that can be as long as a game.
fn is_long(column: &Column) -> bool {
    matches!(column, Column::Input | Column::Comment | Column::Solution)
        || column.needs() == Needs::WholeGame
}

/// Whether a search may change the column's value.
fn follows_search(column: &Column) -> bool {
    use Needs::*;
    column.is_error()
        || !matches!(column.needs(), Nothing | Plies | WholeGame | Grade | AnswerKey | Move)
}

impl Scope for Given<'_> {
    type Column = Column;

    fn names(&self) -> Vec<&str> {
        Column::ALL.iter().copied().map(Column::name).collect()
    }

    fn find(&self, name: &str) -> Option<Result<(Column, Kind), String>> {
        let column = Column::named(name)?;
        Some(self.check_column(column, name).map(|()| (column, column.into())))
    }

    fn ours(&self, name: &str) -> Option<Column> {
        Column::named(name)
    }

    fn our_column(&self, column: &Column) -> Option<Column> {
        Some(*column)
    }

    fn check_filter(&self, name: &str) -> Result<(), String> {
        Given::check_filter(*self, name)
    }

    fn options(&self) -> Options {
        self.questions.options
    }
}
