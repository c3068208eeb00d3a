//! The tasks of an input without their rows, for the commands that write no table.

use std::path::Path;

use super::{Hints, Inputs, Rows, Subject};
use crate::Error;
use crate::dataset::DatasetError;
use crate::queens::read_n;

/// Hands each task and its line to a function, until that returns false.
struct Visitor<F> {
    visit: F,
    wants_more: bool,
}

impl<F: FnMut(Subject, u64) -> bool> Rows for Visitor<F> {
    fn finish(&mut self, subject: Subject, line: u64, _record: &[u8]) {
        self.wants_more = self.wants_more && (self.visit)(subject, line);
    }

    fn flush(&mut self, _bytes_read: u64) -> bool {
        self.wants_more
    }
}

fn visit(path: &Path, visit: impl FnMut(Subject, u64) -> bool) -> Result<(), DatasetError> {
    let inputs = Inputs::open(&[path.to_owned()], &Hints::default(), &mut drop)?;
    inputs.read(&mut Visitor { visit, wants_more: true })
}

/// The first `limit` boards of a file in any format, as text.
pub(crate) fn read_boards(path: &Path, limit: usize) -> Result<Vec<Vec<u8>>, DatasetError> {
    let mut boards = Vec::new();
    visit(path, |subject, _| {
        if let Subject::Board { text, .. } = subject {
            boards.push(text.to_vec());
        }
        boards.len() < limit
    })?;
    Ok(boards)
}

/// Hands over each N of standard input with its line, until `each` returns false.
pub(crate) fn read_numbers(
    each: &mut dyn FnMut(Result<u32, Error>, u64) -> bool,
) -> Result<(), DatasetError> {
    visit(Path::new("-"), |subject, line| match subject {
        Subject::N(text) => each(read_n(text), line),
        Subject::Failed(error) => each(Err(error), line),
        Subject::Board { text, .. } => {
            let text = String::from_utf8_lossy(text);
            // Several on a line are several tasks; any other text is one error.
            match text.split_whitespace().map(read_n).collect::<Result<Vec<_>, _>>() {
                Ok(sides) => sides.into_iter().all(|n| each(Ok(n), line)),
                Err(_) => each(read_n(&text), line),
            }
        }
    })
}

/// Each row of a text in any format, and how the reading ended.
#[cfg(feature = "_fuzzing")]
pub(crate) fn describe_rows(text: super::stream::Stream) -> (Vec<String>, Result<(), String>) {
    let mut rows = Vec::new();
    let visit = |subject: Subject, line: u64| {
        rows.push(format!("{line}: {subject:?}"));
        true
    };
    let outcome = super::Records::recognise(text, &Hints::default())
        .and_then(|found| found.reader.read(&mut Visitor { visit, wants_more: true }, &|| 0));
    (rows, outcome)
}
