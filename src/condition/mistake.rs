//! What is wrong with an expression, and where.

use std::ops::Range;

use crate::base::error::Quoted;

#[derive(Debug)]
pub(super) struct Mistake {
    pub message: String,
    /// In bytes.
    pub place: Range<usize>,
}

impl Mistake {
    pub fn new(place: &Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), place: place.clone() }
    }

    /// `subject` is such as `--where`.
    pub fn describe(&self, subject: &str, text: &str) -> String {
        let character = 1 + text[..self.place.start].chars().count();
        let place = match &text[self.place.clone()] {
            "" => "its end".into(),
            part => Quoted(part).to_string(),
        };
        format!("{subject}, at character {character} ({place}): {}", self.message)
    }
}
