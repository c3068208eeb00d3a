//! A parsed expression, and its value in a row. Tests follow SQL's logic, in which `None` is unknown.

use std::num::NonZeroU64;

use super::bucket::bucket;
use super::compare::Comparison;
use super::like::is_like;
use super::number::{Number, Operator};
use super::scalar::{Known, Scalar};
use crate::Error;
use crate::chess::{Position, PositionFilter};

/// `C` is what a [`Scope`](super::Scope) makes of a column's name.
#[derive(Clone, Debug)]
pub(crate) enum Expression<C> {
    Constant(Scalar<'static>),
    Column(C),
    /// `is_position` or `has_pieces`, with the column `epd`, for a row that has its position only as that.
    Shows(PositionFilter, C),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// `is true`, `is false`, or with `None` `is null`.
    Is(Box<Self>, Option<bool>),
    Compare(Comparison, Box<[Self; 2]>),
    Between(Box<[Self; 3]>),
    In(Box<Self>, Vec<Self>),
    Like(Box<[Self; 2]>),
    Arithmetic(Operator, Box<[Self; 2]>),
    Abs(Box<Self>),
    Len(Box<Self>),
    Bucket(Box<Self>, NonZeroU64),
    Contains(Box<[Self; 2]>),
}

pub(crate) trait TestedRow<C> {
    fn value<'a>(&'a self, column: &'a C) -> Scalar<'a>;
    fn position(&self, epd: &C) -> Option<Position>;
}

impl<C> Expression<C> {
    /// For rows with no cells of an input, since only those can be unreadable.
    #[inline]
    pub fn holds(&self, row: &impl TestedRow<C>) -> bool {
        matches!(self.truth(row), Ok(Some(true)))
    }

    pub fn truth(&self, row: &impl TestedRow<C>) -> Known<bool> {
        Ok(match self {
            Self::Shows(position_filter, epd) => {
                row.position(epd).map(|position| position_filter.passes(&position))
            }
            Self::Not(test) => test.truth(row)?.map(|truth| !truth),
            Self::All(tests) => all(tests.iter().map(|test| test.truth(row)))?,
            Self::Any(tests) => settle(tests.iter().map(|test| test.truth(row)), true)?,
            Self::Is(operand, None) => Some(operand.value(row)?.is_null()),
            Self::Is(test, truth) => Some(test.truth(row)? == *truth),
            Self::Compare(comparison, operands) => {
                let [left, right] = &**operands;
                comparison.test(&left.value(row)?, &right.value(row)?)?
            }
            Self::Between(operands) => {
                let [value, low, high] = &**operands;
                let (value, low, high) = (value.value(row)?, low.value(row)?, high.value(row)?);
                let sides = [(&low, &value), (&value, &high)].into_iter();
                all(sides.map(|(lower, higher)| Comparison::AtMost.test(lower, higher)))?
            }
            Self::In(operand, choices) => {
                let value = operand.value(row)?;
                let is_it = |choice: &Self| Comparison::Equal.test(&value, &choice.value(row)?);
                settle(choices.iter().map(is_it), true)?
            }
            Self::Like(operands) => {
                let [text, pattern] = &**operands;
                let texts = text.value(row)?.into_text().zip(pattern.value(row)?.into_text());
                texts.map(|(text, pattern)| is_like(&text, &pattern)).transpose()?
            }
            Self::Contains(operands) => contains(operands[0].value(row)?, operands[1].value(row)?),
            Self::Constant(_)
            | Self::Column(_)
            | Self::Arithmetic(..)
            | Self::Abs(_)
            | Self::Len(_)
            | Self::Bucket(..) => self.value(row)?.truth()?,
        })
    }

    #[inline]
    fn value<'a>(&'a self, row: &'a impl TestedRow<C>) -> Result<Scalar<'a>, Error> {
        Ok(match self {
            Self::Constant(Scalar::Text(text)) => Scalar::text(&**text),
            Self::Constant(constant) => constant.clone(),
            Self::Column(column) => row.value(column),
            _ => self.compute(row)?.unwrap_or_default(),
        })
    }

    fn compute(&self, row: &impl TestedRow<C>) -> Known<Scalar<'static>> {
        Ok(match self {
            Self::Arithmetic(operator, operands) => {
                let [left, right] = &**operands;
                let numbers = left.value(row)?.number()?.zip(right.value(row)?.number()?);
                numbers.and_then(|(left, right)| left.apply(*operator, right)).map(Scalar::Number)
            }
            Self::Abs(operand) => {
                operand.value(row)?.number()?.and_then(Number::abs).map(Scalar::Number)
            }
            Self::Len(operand) => {
                len(operand.value(row)?).map(|length| Scalar::whole(length as u64))
            }
            Self::Bucket(operand, buckets) => {
                bucket(operand.value(row)?, *buckets).map(Scalar::whole)
            }
            test => test.truth(row)?.map(Scalar::Truth),
        })
    }

    fn operands(&self) -> impl Iterator<Item = &Self> {
        let (one, many): (Option<&Self>, &[Self]) = match self {
            Self::Constant(_) | Self::Column(_) | Self::Shows(..) => (None, &[]),
            Self::Not(one)
            | Self::Is(one, _)
            | Self::Abs(one)
            | Self::Len(one)
            | Self::Bucket(one, _) => (Some(one), &[]),
            Self::All(many) | Self::Any(many) => (None, many),
            Self::In(one, many) => (Some(one), many),
            Self::Between(three) => (None, &**three),
            Self::Compare(_, two)
            | Self::Like(two)
            | Self::Arithmetic(_, two)
            | Self::Contains(two) => (None, &**two),
        };
        one.into_iter().chain(many)
    }

    pub(super) fn height(&self) -> usize {
        1 + self.operands().map(Self::height).max().unwrap_or(0)
    }

    /// It and all the expressions inside it.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|next| open.extend(next.operands())))
    }

    pub fn columns(&self) -> impl Iterator<Item = &C> {
        self.parts().filter_map(|part| match part {
            Self::Column(column) | Self::Shows(_, column) => Some(column),
            _ => None,
        })
    }
}

/// `and`.
pub(crate) fn all(truths: impl Iterator<Item = Known<bool>>) -> Known<bool> {
    settle(truths, false)
}

/// `or` where one true test is `decisive`, and `and` where one false test is. An unreadable cell is an
/// error only where no test decides.
#[inline]
fn settle(truths: impl Iterator<Item = Known<bool>>, decisive: bool) -> Known<bool> {
    let mut outcome = Ok(Some(!decisive));
    for truth in truths {
        match truth {
            Ok(Some(truth)) if truth == decisive => return Ok(Some(decisive)),
            Ok(None) | Err(_) if outcome.is_ok() => outcome = truth,
            _ => {}
        }
    }
    outcome
}

fn len(value: Scalar) -> Option<usize> {
    Some(match value {
        Scalar::List(items) => items.len(),
        Scalar::Words(words) => words.split_terminator(' ').count(),
        other => other.into_text()?.chars().count(),
    })
}

fn contains(whole: Scalar, part: Scalar) -> Option<bool> {
    let is_it = |item: &Scalar| matches!(Comparison::Equal.test(item, &part), Ok(Some(true)));
    Some(match whole {
        _ if matches!(part, Scalar::Null) => return None,
        Scalar::List(items) => items.iter().any(is_it),
        Scalar::Words(words) => words.split_terminator(' ').any(|word| is_it(&Scalar::text(word))),
        text => text.into_text()?.contains(&*part.into_text()?),
    })
}
