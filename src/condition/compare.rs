//! How two values compare. Text has no type of its own, so it is read as the kind of value that it meets.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use super::moment::{Form, Moment, is_ambiguous_date};
use super::number::{Number, has_separators};
use super::scalar::{Known, Scalar, Text};
use crate::base::error::{Quoted, error};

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

    pub(super) fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }

    /// The comparison that says the same with its sides swapped.
    fn swapped(self) -> Self {
        match self {
            Self::Equal | Self::Unequal => self,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }

    #[inline]
    pub(super) fn test(self, left: &Scalar, right: &Scalar) -> Known<bool> {
        match (left, right) {
            (Scalar::Number(left), Scalar::Number(right)) => {
                Ok(Some(self.holds(left.compare(*right))))
            }
            _ => match (left.as_text(), right.as_text()) {
                (Some(left), Some(right)) if self.is_equality() => self.equate_texts(left, right),
                (Some(left), Some(right)) => self.order_texts(left, right),
                (Some(left), None) => self.test_text(left, right),
                (None, Some(right)) => self.swapped().test_text(right, left),
                (None, None) => Ok(self.of_numbers(left.number()?, right.number()?)),
            },
        }
    }

    fn of_numbers(self, left: Option<Number>, right: Option<Number>) -> Option<bool> {
        Some(self.holds(left?.compare(right?)))
    }

    /// Compares a text with a value that has a type.
    fn test_text(self, text: Text, other: &Scalar) -> Known<bool> {
        let order = match (other, other.number()?) {
            (_, None) => None,
            (Scalar::Truth(truth), _) => text.truth()?.map(|read| read.cmp(truth)),
            (Scalar::Key(key), _) if text.key().is_some() => text.key().map(|read| read.cmp(key)),
            (_, Some(number)) => match Number::read(text.text) {
                Some(read) => Some(read.compare(number)),
                None => return self.test_other_text(text, number),
            },
        };
        Ok(order.map(|order| self.holds(order)))
    }

    /// Compares a text that is no number with a number.
    fn test_other_text(self, text: Text, number: Number) -> Known<bool> {
        let is_dated = |moment: &Moment| moment.form != Form::TimeOfDay;
        let Some(date) = Moment::read(text.text).filter(is_dated) else {
            // A typed column may mix numbers and marks, and `rating <> '?'` must keep the numbers.
            let is_unequal = text.column.is_none() && self.is_equality();
            return if is_unequal { Ok(self.of_unequal()) } else { text.number().map(|_| None) };
        };
        match number.as_whole().and_then(|year| Moment::read(&year.to_string())) {
            Some(year) if year.form == Form::Period => Ok(self.over(date.orders_to_period(year))),
            Some(day) => Ok(self.over(date.orders(day))),
            None => Err(text.fault(
                "is a date, and meets a number that is no year; write 2025, or '2025-05-01' in quotes",
            )),
        }
    }

    /// Texts that differ may still be one number or one moment. A quoted number stays text, so that
    /// `Round = '1.1'` is not round `1.10`.
    fn equate_texts(self, left: Text, right: Text) -> Known<bool> {
        let are_cells = left.column.is_some() && right.column.is_some();
        let may_be_typed =
            |operand: Text| matches!(operand.text.as_bytes(), [b'0'..=b'9' | b'-' | b'?', ..]);
        if are_cells && (left.text == "?" || right.text == "?") {
            return Ok(None);
        } else if left.text == right.text && !are_cells {
            return Ok(Some(self.holds(Ordering::Equal)));
        } else if !may_be_typed(left) || !may_be_typed(right) {
            return Ok(Some(self.holds(left.text.cmp(right.text))));
        }
        let is_date = |operand: Text| {
            Moment::read(operand.text).is_some_and(|moment| moment.form != Form::Period)
                && Number::read(operand.text).is_none()
        };
        let is_mask = |operand: Text| operand.column.is_none() && operand.text.contains('?');
        let may_be_moment = |operand: Text| {
            !is_mask(operand)
                && (Moment::read(operand.text).is_some() || is_ambiguous_date(operand.text))
        };
        if (is_date(left) || is_date(right)) && may_be_moment(left) && may_be_moment(right) {
            return self.order_moments(left, right);
        }
        // A leading zero or an exponent makes it an identifier, such as `007` or `12e45`.
        let amount = |operand: Text| {
            let is_name = matches!(operand.text.as_bytes(), [b'0', b'0'..=b'9', ..]);
            Number::read(operand.text).filter(|operand| are_cells && !is_name && operand.is_exact())
        };
        let as_text = || Some(self.holds(left.text.cmp(right.text)));
        Ok(self.of_numbers(amount(left), amount(right)).or_else(as_text))
    }

    fn order_texts(self, left: Text, right: Text) -> Known<bool> {
        let numbers = [left, right].map(|operand| Number::read(operand.text));
        if let [Some(left), Some(right)] = numbers {
            return Ok(Some(self.holds(left.compare(right))));
        }
        let moments = [left, right].map(|operand| Moment::read(operand.text));
        let is_date = |side: usize| {
            numbers[side].is_none()
                && moments[side].is_some_and(|moment| moment.form != Form::Period)
        };
        let any = |test: fn(&str) -> bool| test(left.text) || test(right.text);
        if is_date(0) || is_date(1) || moments.iter().all(Option::is_some) || any(is_ambiguous_date)
        {
            self.order_moments(left, right)
        } else if let Some(operand) =
            [left, right].into_iter().find(|operand| has_separators(operand.text))
        {
            Err(operand.no_number())
        } else {
            let are_cells = left.column.is_some() && right.column.is_some();
            let is_unknown = numbers.iter().any(Option::is_some)
                || are_cells && any(|text| matches!(text, "" | "-" | "?"));
            Ok((!is_unknown).then(|| self.holds(left.text.cmp(right.text))))
        }
    }

    fn order_moments(self, left: Text, right: Text) -> Known<bool> {
        let Some((first, second)) = left.moment()?.zip(right.moment()?) else { return Ok(None) };
        let is_period =
            |text: Text, moment: Moment| text.column.is_none() && moment.form == Form::Period;
        if !first.is_like(second) {
            let (left, right) = (Quoted(left.text), Quoted(right.text));
            Err(error!(Malformed, "{left} cannot be compared with {right}: only one has a date"))
        } else if is_period(right, second) {
            Ok(self.over(first.orders_to_period(second)))
        } else if is_period(left, first) {
            Ok(self.swapped().over(second.orders_to_period(first)))
        } else {
            Ok(self.over(first.orders(second)))
        }
    }

    /// Unknown, unless all the possible orders agree.
    fn over(self, orders: RangeInclusive<Ordering>) -> Option<bool> {
        let all = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        let mut truths = all.filter(|order| orders.contains(order)).map(|order| self.holds(order));
        truths.next().filter(|&first| truths.all(|other| other == first))
    }

    fn of_unequal(self) -> Option<bool> {
        Some(self == Self::Unequal)
    }
}
