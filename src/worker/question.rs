//! What each kind of slow task gives to the threads that run it.

use std::sync::Arc;

use crate::Error;
use crate::search::Search;
use crate::wire::Answers;

/// A search, and how to answer from it.
pub(super) trait Question: Search {
    /// The answer, and the word for it in the metrics. An error says why the search is incomplete.
    fn answer(&self, outcome: Result<(), Error>) -> (Answers, &'static str);
}

pub(super) enum Begun {
    Answered((Answers, &'static str)),
    Searching(Arc<dyn Question>),
}
