//! What a load test is to do.

use std::sync::Arc;
use std::time::Duration;

use super::corpus::Corpus;
use crate::client::Remote;

pub(crate) struct Setup {
    /// The first `servers` of them each go to another server.
    pub remotes: Vec<Remote>,
    pub servers: usize,
    pub streams: usize,
    pub corpus: Arc<Corpus>,
    pub queens: Option<u32>,
    pub warmup: Duration,
    pub duration: Duration,
}
