//! The value of an expression, and how a text is read as another kind of value.

use std::borrow::Cow;

use super::moment::{Moment, is_ambiguous_date};
use super::number::{Number, has_separators};
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::chess::Value;
use crate::chess::answer::array::ColumnType;
use crate::chess::notation::write;
use crate::text::is_missing;

/// `None` is SQL's null. An error is a cell that cannot be read as the kind of value that it meets.
pub(crate) type Known<T> = Result<Option<T>, Error>;

#[derive(Clone, Debug, Default)]
pub(crate) enum Scalar<'a> {
    #[default]
    Null,
    Truth(bool),
    Number(Number),
    /// A number whose text is 16 hex digits.
    Key(u64),
    Text(Cow<'a, str>),
    /// Text of the input, with the name of its column.
    Cell(Cow<'a, str>, &'a str),
    /// One of our lists, with a space between its words. An empty one has length 0, and `is null`.
    Words(Cow<'a, str>),
    /// A map stands for the list of its keys.
    List(Vec<Self>),
}

impl<'a> Scalar<'a> {
    #[inline]
    pub fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text(text.into())
    }

    #[inline]
    pub fn whole(number: impl Into<i128>) -> Self {
        Self::Number(Number::whole(number))
    }

    /// One of our columns that has no value. In a row that is answered, a list then has length 0.
    pub fn empty(kind: ColumnType, is_answered: bool) -> Self {
        if kind.is_list() && is_answered { Self::Words("".into()) } else { Self::Null }
    }

    pub fn words(words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut joined = String::new();
        words.into_iter().for_each(|word| joined.extend([word.as_ref(), " "]));
        joined.pop();
        Self::Words(joined.into())
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self, Self::Null) || matches!(self, Self::Words(words) if words.is_empty())
    }

    pub fn into_owned(self) -> Scalar<'static> {
        match self {
            Self::Null => Scalar::Null,
            Self::Truth(truth) => Scalar::Truth(truth),
            Self::Number(number) => Scalar::Number(number),
            Self::Key(key) => Scalar::Key(key),
            Self::Text(text) | Self::Cell(text, _) => Scalar::text(text.into_owned()),
            Self::Words(words) => Scalar::Words(words.into_owned().into()),
            Self::List(items) => Scalar::List(items.into_iter().map(Self::into_owned).collect()),
        }
    }

    #[inline]
    pub(super) fn as_text(&self) -> Option<Text<'_>> {
        match self {
            Self::Text(text) => Some(Text { text, column: None }),
            Self::Cell(text, column) => Some(Text { text, column: Some(column) }),
            _ => None,
        }
    }

    pub(super) fn truth(&self) -> Known<bool> {
        match self.as_text() {
            Some(text) => text.truth(),
            None => Ok(self.number()?.map(Number::is_nonzero)),
        }
    }

    #[inline]
    pub(super) fn number(&self) -> Known<Number> {
        match self {
            Self::Number(number) => Ok(Some(*number)),
            Self::Key(key) => Ok(Some(Number::whole(*key))),
            Self::Truth(truth) => Ok(Some(Number::whole(*truth))),
            other => other.as_text().map_or(Ok(None), Text::number),
        }
    }

    /// A column may hold digits as text in one format and as a number in the next.
    pub(super) fn into_text(self) -> Option<Cow<'a, str>> {
        match self {
            Self::Text(text) | Self::Cell(text, _) => Some(text),
            Self::Key(key) => Some(format!("{key:016x}").into()),
            Self::Number(number) => Some(number.as_whole()?.to_string().into()),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub text: &'a str,
    /// `None` for a quoted text, and for a value of ours.
    pub column: Option<&'a str>,
}

impl Text<'_> {
    pub fn truth(self) -> Known<bool> {
        let is_any =
            |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(self.text.trim()));
        match Number::read(self.text) {
            Some(number) => Ok(Some(number.is_nonzero())),
            None if is_any(["true", "t", "yes", "y"]) => Ok(Some(true)),
            None if is_any(["false", "f", "no", "n"]) => Ok(Some(false)),
            None if self.may_be_null() => Ok(None),
            None => Err(self.fault("is neither true nor false")),
        }
    }

    pub fn number(self) -> Known<Number> {
        match Number::read(self.text) {
            None if !self.may_be_null() => Err(self.no_number()),
            number => Ok(number),
        }
    }

    pub fn moment(self) -> Known<Moment> {
        let is_unknown = || self.text.bytes().all(|byte| b"?:.".contains(&byte));
        match Moment::read(self.text) {
            Some(moment) => Ok(Some(moment)),
            None if is_missing(self.text.trim()) || is_unknown() => Ok(None),
            None if is_ambiguous_date(self.text) => Err(self.fault(
                "could start with the day or the month; write the year first, as in 2025-05-01",
            )),
            None => Err(self.fault("is no date or time, such as 2025-05-01 or 09:30")),
        }
    }

    /// A key is written as 16 hex digits.
    pub fn key(self) -> Option<u64> {
        u64::from_str_radix(Some(self.text).filter(|text| text.len() == 16)?, 16).ok()
    }

    /// Whether it counts as null where it cannot be read. Our `eval` is a number only in some rows.
    fn may_be_null(self) -> bool {
        self.column.is_none() || is_missing(self.text.trim())
    }

    pub fn no_number(self) -> Error {
        self.fault(match has_separators(self.text) {
            true => "could be more than one number; write it as in 1500 or 1.5",
            false => "is no number",
        })
    }

    /// `what` is the rest of a sentence about the text.
    #[cold]
    pub fn fault(self, what: &str) -> Error {
        let text = Quoted(self.text);
        match self.column.map(Quoted) {
            Some(column) => error!(Malformed, "the cell {text} of the column {column} {what}"),
            None => error!(Malformed, "the condition's text {text} {what}"),
        }
    }
}

impl<'a> From<Value<'a>> for Scalar<'a> {
    #[inline]
    fn from(value: Value<'a>) -> Self {
        match value {
            Value::Text(text) => Self::text(text),
            Value::Number(number) => Self::whole(number),
            Value::Count(count) => Self::whole(count),
            Value::Seconds(seconds) => Self::Number(Number::Float(seconds.get())),
            Value::Key(key) => Self::Key(key),
            Value::Flag(flag) => Self::Truth(flag),
            Value::Words(words) => {
                Self::Words(write::to_string(|out| words.join(b" ", out)).into())
            }
            Value::MoveIds(numbers) | Value::Nags(numbers) => {
                Self::List(numbers.iter().copied().map(Self::whole).collect())
            }
            Value::Times(times) => Self::List(
                times
                    .iter()
                    .map(|time| time.map_or(Self::Null, |time| Value::Seconds(time).into()))
                    .collect(),
            ),
            Value::Attacks(attacks) => Self::words(attacks.iter().map(|(square, _)| square)),
        }
    }
}
