//! A parsed expression, and its value in a row. Tests follow SQL's logic, in which `None` is unknown.

use std::cmp::Ordering;

use super::number::Operator;
use super::scalar::Scalar;
use crate::chess::{Position, Sought};

/// `C` is what a [`Scope`](super::Scope) makes of a column's name.
#[derive(Clone, Debug)]
pub(crate) enum Expression<C> {
    Constant(Scalar<'static>),
    Column(C),
    /// `is_position` or `has_pieces`, with the column `epd`, for a row that has its position only as that.
    Shows(Sought, C),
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
    Len(Box<Self>),
    Contains(Box<[Self; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    #[inline]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

pub(crate) trait Row<C> {
    fn value(&self, column: &C) -> Scalar<'_>;
    fn position(&self, epd: &C) -> Option<Position>;
}

impl<C> Expression<C> {
    #[inline]
    pub fn holds(&self, row: &impl Row<C>) -> bool {
        self.truth(row) == Some(true)
    }

    pub fn truth(&self, row: &impl Row<C>) -> Option<bool> {
        match self {
            Self::Shows(sought, epd) => Some(sought.is_in(&row.position(epd)?)),
            Self::Not(test) => Some(!test.truth(row)?),
            Self::All(tests) => all(tests.iter().map(|test| test.truth(row))),
            Self::Any(tests) => settle(tests.iter().map(|test| test.truth(row)), true),
            Self::Is(operand, None) => Some(matches!(operand.value(row), Scalar::Null)),
            Self::Is(test, truth) => Some(test.truth(row) == *truth),
            Self::Compare(comparison, operands) => {
                let [left, right] = &**operands;
                Some(comparison.holds(left.value(row).compare(&right.value(row))?))
            }
            Self::Between(operands) => {
                let [value, low, high] = operands.each_ref().map(|operand| operand.value(row));
                let sides = [low.compare(&value), value.compare(&high)];
                all(sides.into_iter().map(|order| order.map(Ordering::is_le)))
            }
            Self::In(operand, choices) => {
                let value = operand.value(row);
                let is_it = |choice: &Self| value.compare(&choice.value(row)).map(Ordering::is_eq);
                settle(choices.iter().map(is_it), true)
            }
            Self::Like(operands) => {
                let [text, pattern] = operands.each_ref().map(|own| own.value(row).into_text());
                Some(is_like(&text?, &pattern?))
            }
            Self::Contains(operands) => match operands.each_ref().map(|own| own.value(row)) {
                [_, Scalar::Null] => None,
                [Scalar::List(items), value] => Some(items.iter().any(|item| item.equals(&value))),
                [Scalar::Words(words), value] => {
                    Some(words.split(' ').any(|word| Scalar::text(word).equals(&value)))
                }
                [text, part] => Some(text.into_text()?.contains(&*part.into_text()?)),
            },
            Self::Constant(_) | Self::Column(_) | Self::Arithmetic(..) | Self::Len(_) => {
                self.value(row).truth()
            }
        }
    }

    #[inline]
    fn value<'a>(&'a self, row: &'a impl Row<C>) -> Scalar<'a> {
        match self {
            Self::Constant(Scalar::Text(text)) => Scalar::text(&**text),
            Self::Constant(constant) => constant.clone(),
            Self::Column(column) => row.value(column),
            _ => self.compute(row).unwrap_or_default(),
        }
    }

    fn compute(&self, row: &impl Row<C>) -> Option<Scalar<'static>> {
        Some(match self {
            Self::Arithmetic(operator, operands) => {
                let [left, right] = operands.each_ref().map(|own| own.value(row).number());
                Scalar::Number(left?.apply(*operator, right?)?)
            }
            Self::Len(operand) => Scalar::whole(match operand.value(row) {
                Scalar::List(items) => items.len() as u64,
                Scalar::Words(words) => {
                    1 + words.bytes().filter(|&byte| byte == b' ').count() as u64
                }
                other => other.into_text()?.chars().count() as u64,
            }),
            test => Scalar::Truth(test.truth(row)?),
        })
    }

    fn operands(&self) -> impl Iterator<Item = &Self> {
        let (one, many): (Option<&Self>, &[Self]) = match self {
            Self::Constant(_) | Self::Column(_) | Self::Shows(..) => (None, &[]),
            Self::Not(one) | Self::Is(one, _) | Self::Len(one) => (Some(one), &[]),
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
pub(crate) fn all(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    settle(truths, false)
}

/// `or` where one true test is `decisive`, and `and` where one false test is.
#[inline]
fn settle(truths: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let mut outcome = Some(!decisive);
    for truth in truths {
        if truth == Some(decisive) {
            return truth;
        }
        outcome = outcome.and(truth);
    }
    outcome
}

/// `%` is any text, and `_` any one character. Each piece between two `%` takes the first place that
/// fits it, since a later one could only leave less for the rest.
fn is_like(text: &str, pattern: &str) -> bool {
    /// What follows the piece, if the text starts with it.
    fn after<'a>(text: &'a str, piece: &str) -> Option<&'a str> {
        let mut rest = text.chars();
        let fits = |wanted| rest.next().is_some_and(|own| wanted == '_' || own == wanted);
        piece.chars().all(fits).then_some(rest.as_str())
    }
    let Some((start, last)) = pattern.rsplit_once('%') else {
        return after(text, pattern) == Some("");
    };
    let (first, middle) = start.split_once('%').unwrap_or((start, ""));
    let mut rest = after(text, first);
    for piece in middle.split('%').filter(|piece| !piece.is_empty()) {
        rest = rest.and_then(|rest| match piece.contains('_') {
            true => rest.char_indices().find_map(|(at, _)| after(&rest[at..], piece)),
            false => rest.split_once(piece).map(|(_, rest)| rest),
        });
    }
    rest.is_some_and(|rest| {
        let mut end = rest.chars().rev();
        last.chars()
            .rev()
            .all(|wanted| end.next().is_some_and(|own| wanted == '_' || own == wanted))
    })
}
