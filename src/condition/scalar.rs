//! The value of an expression, and how values of different kinds meet.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::number::Number;
use crate::chess::Value;
use crate::chess::notation::write;

#[derive(Clone, Debug, Default)]
pub(crate) enum Scalar<'a> {
    #[default]
    Null,
    Truth(bool),
    Number(Number),
    /// A number whose text is 16 hex digits.
    Key(u64),
    Text(Cow<'a, str>),
    /// A list of words, with a space between them.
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

    /// As in our columns, where a list with no word is null.
    pub fn words(words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut joined = String::new();
        words.into_iter().for_each(|word| joined.extend([word.as_ref(), " "]));
        if joined.pop().is_none() { Self::Null } else { Self::Words(joined.into()) }
    }

    pub fn into_owned(self) -> Scalar<'static> {
        match self {
            Self::Null => Scalar::Null,
            Self::Truth(truth) => Scalar::Truth(truth),
            Self::Number(number) => Scalar::Number(number),
            Self::Key(key) => Scalar::Key(key),
            Self::Text(text) => Scalar::text(text.into_owned()),
            Self::Words(words) => Scalar::Words(words.into_owned().into()),
            Self::List(items) => Scalar::List(items.into_iter().map(Self::into_owned).collect()),
        }
    }

    pub(super) fn truth(&self) -> Option<bool> {
        match self {
            Self::Truth(truth) => Some(*truth),
            Self::Text(text) => match text.trim().to_ascii_lowercase().as_str() {
                "true" | "t" | "yes" | "y" | "1" => Some(true),
                "false" | "f" | "no" | "n" | "0" => Some(false),
                _ => None,
            },
            _ => Some(self.number()?.compare(Number::whole(0)).is_ne()),
        }
    }

    #[inline]
    pub(super) fn number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Key(key) => Some(Number::whole(*key)),
            Self::Truth(truth) => Some(Number::whole(*truth)),
            Self::Text(text) => Number::read(text),
            Self::Null | Self::Words(_) | Self::List(_) => None,
        }
    }

    /// A column may hold digits as text in one format and as a number in the next.
    pub(super) fn into_text(self) -> Option<Cow<'a, str>> {
        match self {
            Self::Text(text) => Some(text),
            Self::Key(key) => Some(format!("{key:016x}").into()),
            Self::Number(number) => Some(number.as_whole()?.to_string().into()),
            _ => None,
        }
    }

    pub(super) fn equals(&self, other: &Scalar) -> bool {
        self.compare(other) == Some(Ordering::Equal)
    }

    /// `None` where either is null, or text that cannot be read as the other's kind.
    #[inline]
    pub(super) fn compare(&self, other: &Scalar) -> Option<Ordering> {
        let key = |text: &str| u64::from_str_radix(text, 16).ok().filter(|_| text.len() == 16);
        match (self, other) {
            (Self::Text(a), Scalar::Text(b)) => return Some(a.cmp(b)),
            (Self::Text(_), Scalar::Key(_) | Scalar::Truth(_)) => {
                return other.compare(self).map(Ordering::reverse);
            }
            (Self::Truth(a), Scalar::Text(_)) => return Some(a.cmp(&other.truth()?)),
            (Self::Key(a), Scalar::Text(b)) if key(b).is_some() => return Some(a.cmp(&key(b)?)),
            _ => {}
        }
        Some(self.number()?.compare(other.number()?))
    }
}

impl<'a> From<Value<'a>> for Scalar<'a> {
    #[inline]
    fn from(value: Value<'a>) -> Self {
        match value {
            Value::Text(text) => Self::text(text),
            Value::Number(number) => Self::whole(number),
            Value::Key(key) => Self::Key(key),
            Value::Flag(flag) => Self::Truth(flag),
            Value::Words(words) => {
                Self::Words(write::to_string(|out| words.join(b" ", out)).into())
            }
            Value::MoveIds(ids) => Self::List(ids.iter().copied().map(Self::whole).collect()),
            Value::Attacks(attacks) => Self::words(attacks.iter().map(|(square, _)| square)),
        }
    }
}
