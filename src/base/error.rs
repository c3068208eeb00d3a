//! Why a task has no answer.

use std::fmt;
use std::time::Duration;

use super::spelling::named_enum;

/// Why a board or an N-Queens problem has no answer. The message names the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

named_enum! {
    /// The kinds of [`Error`].
    #[non_exhaustive]
    pub ErrorKind, "a kind of error" {
        /// The input cannot be read.
        Malformed = "malformed",
        /// The board can be read, but has no verdict.
        IllegalPosition = "illegal_position",
        /// A move is illegal or ambiguous.
        IllegalMove = "illegal_move",
        /// A size, depth or N is over a limit.
        OverLimit = "over_limit",
        /// The time limit passed first.
        TimedOut = "timed_out",
        /// The question is not one that this version answers.
        Unsupported = "unsupported",
        /// A fault in queenside itself.
        Internal = "internal",
    }
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    pub(crate) fn timed_out(limit: Duration, progress: f64) -> Self {
        let percent = (progress * 100.0).floor();
        Self::new(ErrorKind::TimedOut, format!("timed out after {limit:?}, about {percent}% done"))
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// The cause and the place, such as "rank 6 has 7 squares, expected 8".
    pub fn message(&self) -> &str {
        &self.0.1
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// Builds an [`Error`] from the name of its kind and a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)*))
    };
}
pub(crate) use error;

/// Shows a user's text in a message: quoted, escaped and short.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(32) {
            Some((cut, _)) => write!(f, "{:?}...", &self.0[..cut]),
            None => write!(f, "{:?}", self.0),
        }
    }
}

/// The value that has this name, in any letter case. `what` is the kind of value, for the error.
pub(crate) fn find_by_name<T: Copy>(
    text: &str,
    what: &str,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, Error> {
    all.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(text)).ok_or_else(|| {
        let names: Vec<_> = all.iter().copied().map(name).collect();
        error!(Malformed, "{} is not {what}; expected {}", Quoted(text), names.join(", "))
    })
}
