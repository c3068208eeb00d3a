//! Why a request got no answer.

use std::fmt;

use crate::Error;

/// Why a request got no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientError {
    /// An address or a credential cannot be used.
    Invalid(String),
    /// No worker can be reached, or will have us.
    Unavailable(String),
    /// A worker refused a whole batch for what it asks, such as a mate that is too deep.
    Refused(Error),
    /// An N-Queens problem has no answer. A board's error is in its [`Answer`](super::Answer).
    Task(Error),
}

impl fmt::Display for ClientError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(message) | Self::Unavailable(message) => f.write_str(message),
            Self::Refused(error) | Self::Task(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for ClientError {}
