//! Sends batches to one or more workers, and gets each answered once.

mod fleet;
mod lane;
mod remote;
mod reply;

pub(crate) use fleet::{Fleet, Ticket};
pub(crate) use lane::Pace;
pub(crate) use remote::{Credentials, Remote, describe};
pub(crate) use reply::{BoardAnswer, Reply};

/// Why a batch got no reply.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum ClientError {
    /// No worker can be reached, or will have us.
    #[error("{0}")]
    Unavailable(String),
    /// A worker refused the batch for what it asks.
    #[error("{0}")]
    Refused(crate::Error),
}
