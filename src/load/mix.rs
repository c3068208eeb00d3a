//! What a load test asks, and how.

use std::time::Duration;

use crate::wire::Questions;

/// What is asked about each board.
#[derive(Clone, Copy)]
pub(crate) struct Mix {
    pub questions: Questions,
    /// Each board comes with a move to grade.
    pub grades: bool,
    pub task_timeout: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    Grpc,
    /// JSON over HTTP/1.1, which has only unary calls.
    Http,
}
