//! Reads parameters from text, as flags, Python's `scan` and query strings give them.

use std::ffi::{OsStr, OsString};
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use super::needs::Spelling;
use crate::base::error::Quoted;
use crate::chess::{Color, Keys, Size};
use crate::text::human::parse_time;

/// A struct that [`parameters!`](super::parameters) declares.
pub(crate) trait Parameters: Default + 'static {
    const TABLE: &[Parameter<Self>];

    /// `given` hands over the values of a key, unless that parameter is not given.
    fn from_text(
        spelling: Spelling,
        mut given: impl FnMut(&str) -> Option<Vec<OsString>>,
    ) -> Result<Self, String> {
        let mut all = Self::default();
        for Parameter { key, takes, read, .. } in Self::TABLE {
            let Some(texts) = given(key) else { continue };
            let texts: Vec<&OsStr> = match takes {
                Takes::List(_) => texts
                    .iter()
                    .flat_map(|text| text.to_str().unwrap_or("?").split(','))
                    .map(|item| item.trim().as_ref())
                    .collect(),
                _ => texts.iter().map(OsString::as_os_str).collect(),
            };
            read(&mut all, &texts).map_err(|why| format!("{}: {why}", spelling.of(key)))?;
        }
        Ok(all)
    }
}

/// One line of a table, for a field of `T`.
pub(crate) struct Parameter<T> {
    pub key: &'static str,
    pub meaning: &'static str,
    pub takes: Takes,
    /// It is empty where the values are no fixed set.
    pub choices: fn() -> Vec<String>,
    pub read: fn(&mut T, &[&OsStr]) -> Result<(), String>,
}

/// How many values a parameter takes, with the name that they have in the help.
#[derive(Clone, Copy)]
pub(crate) enum Takes {
    Nothing,
    One(&'static str),
    Optional(&'static str),
    Many(&'static str),
    /// Many, which may also have commas between them.
    List(&'static str),
}

/// The type of a parameter.
pub(crate) trait FromTexts: Sized {
    fn from_texts(texts: &[&OsStr]) -> Result<Self, String>;
}

/// Implements [`FromTexts`] for types that have one value. A parameter that is given no value has an empty one.
macro_rules! from_one_text {
    ($($type:ty = |$text:ident| $read:expr;)*) => {$(
        impl $crate::query::FromTexts for $type {
            fn from_texts(texts: &[&std::ffi::OsStr]) -> Result<Self, String> {
                let $text: &str = match texts {
                    [] => "",
                    [text] => text.to_str().ok_or("the value is not UTF-8")?,
                    _ => return Err("it takes one value".into()),
                };
                $read.map_err(|why| why.to_string())
            }
        }
    )*};
}

pub(crate) use from_one_text;

fn number<T: std::str::FromStr>(text: &str, range: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("{} is not a whole number from {range}", Quoted(text)))
}

from_one_text! {
    bool = |text| match &*text.to_ascii_lowercase() {
        "" | "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(format!("{} is neither true nor false", Quoted(text))),
    };
    String = |text| text.parse::<Self>();
    u32 = |text| number(text, "0");
    u64 = |text| number(text, "0");
    NonZeroU16 = |text| number(text, "1 to 65535");
    NonZeroUsize = |text| number(text, "1");
    Duration = |text| parse_time(text);
    Size = |text| text.parse::<Self>();
    Keys = |text| text.parse::<Self>();
    Color = |text| match text { "w" | "W" => "white", "b" | "B" => "black", name => name }.parse::<Self>();
}

impl FromTexts for PathBuf {
    fn from_texts(texts: &[&OsStr]) -> Result<Self, String> {
        if let [path] = texts { Ok(path.into()) } else { Err("it takes one file".into()) }
    }
}

impl<T: FromTexts> FromTexts for Option<T> {
    fn from_texts(texts: &[&OsStr]) -> Result<Self, String> {
        T::from_texts(texts).map(Some)
    }
}

impl<T: FromTexts> FromTexts for Vec<T> {
    fn from_texts(texts: &[&OsStr]) -> Result<Self, String> {
        texts.chunks(1).map(T::from_texts).collect()
    }
}
