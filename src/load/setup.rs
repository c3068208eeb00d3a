//! What a load test is to do.

use std::sync::Arc;
use std::time::Duration;

use super::corpus::Corpus;
use crate::client::Remote;

pub(crate) struct Setup {
    /// The first `servers` of them each go to another server.
    pub remotes: Vec<Remote>,
    pub servers: usize,
    /// A worker with the portable kernel and no limits, whose answers are the right ones.
    pub judge: Remote,
    /// Or, with no set rate, the unary calls at once.
    pub streams: usize,
    /// Each batch is a call of its own.
    pub is_unary: bool,
    /// How long after it was due an answer is of use.
    pub deadline: Option<Duration>,
    pub corpus: Arc<Corpus>,
    pub queens: Option<u32>,
    pub warmup: Duration,
    pub duration: Duration,
}
