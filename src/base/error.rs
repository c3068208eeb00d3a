//! Why a task has no answer.

use std::fmt;
use std::time::Duration;

/// Why a board or an N-Queens problem has no answer. The message names the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input cannot be read.
    Malformed,
    /// The board can be read, but has no verdict.
    IllegalPosition,
    /// A move is illegal or ambiguous.
    IllegalMove,
    /// A size, depth or N is over a limit.
    OverLimit,
    /// The time limit passed first.
    TimedOut,
    /// The question is not one that this version answers.
    Unsupported,
    /// A fault in queenside itself.
    Internal,
}

impl ErrorKind {
    pub(crate) const ALL: [Self; 7] = {
        use ErrorKind::*;
        [Malformed, IllegalPosition, IllegalMove, OverLimit, TimedOut, Unsupported, Internal]
    };

    /// The name in `snake_case`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::IllegalPosition => "illegal_position",
            Self::IllegalMove => "illegal_move",
            Self::OverLimit => "over_limit",
            Self::TimedOut => "timed_out",
            Self::Unsupported => "unsupported",
            Self::Internal => "internal",
        }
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
