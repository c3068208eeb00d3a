//! The tasks of an input without their rows, for the commands that write no table.

use std::num::NonZeroUsize;
use std::path::Path;

use super::inputs::Inputs;
use super::rows::{Consumer, RowSubject, Rows};
use crate::Error;
use crate::chess::notation::with_moves;
use crate::dataset::error::DatasetError;
use crate::dataset::options::Hints;
use crate::dataset::pool::Pool;
use crate::queens::read_n;

/// A board with its moves, and the rules that its row names.
#[derive(Clone, Debug)]
pub(crate) struct BoardText {
    pub text: Vec<u8>,
    pub chess960: bool,
}

#[derive(Debug)]
enum Entry {
    Board(BoardText),
    N(String),
    Failed(Error),
}

impl Rows for Vec<(Entry, u64)> {
    fn finish(&mut self, subject: RowSubject, line: u64, _record: &[u8]) {
        let task = match subject {
            RowSubject::Board { text, moves, chess960, .. } => {
                Entry::Board(BoardText { text: with_moves(text, moves).into(), chess960 })
            }
            RowSubject::N(text) => Entry::N(text.into()),
            RowSubject::Failed(error) => Entry::Failed(error),
        };
        self.push((task, line));
    }
}

/// Hands each task and its line to a function, until that returns false.
struct Visitor<F>(F);

impl<F: FnMut(Entry, u64) -> bool> Consumer for Visitor<F> {
    type Rows = Vec<(Entry, u64)>;

    fn new_rows(&self) -> Self::Rows {
        Vec::new()
    }

    fn accept(&mut self, pieces: Vec<(Self::Rows, u64)>, _bytes_read: u64) -> bool {
        pieces.into_iter().all(|(tasks, first_line)| {
            tasks.into_iter().all(|(task, line)| self.0(task, first_line + line))
        })
    }
}

fn visit(path: &Path, visit: impl FnMut(Entry, u64) -> bool) -> Result<(), DatasetError> {
    let inputs = Inputs::open(&[path.to_owned()], &[], &Hints::default(), &mut drop)?;
    inputs.read(&mut Visitor(visit), &Pool::start(NonZeroUsize::MIN)?)
}

/// The first `limit` boards of a file in any format, as text.
pub(crate) fn read_boards(path: &Path, limit: usize) -> Result<Vec<BoardText>, DatasetError> {
    let mut boards = Vec::new();
    visit(path, |task, _| {
        if let Entry::Board(text) = task {
            boards.push(text);
        }
        boards.len() < limit
    })?;
    Ok(boards)
}

/// The board of a file that holds just one, or why its row has none. `None` for any other file.
pub(crate) fn read_only_board(
    path: &Path,
) -> Result<Option<Result<BoardText, Error>>, DatasetError> {
    let mut rows = Vec::new();
    visit(path, |task, _| {
        rows.push(task);
        rows.len() < 2
    })?;
    Ok(match rows.pop().filter(|_| rows.is_empty()) {
        Some(Entry::Board(board)) => Some(Ok(board)),
        Some(Entry::Failed(error)) => Some(Err(error)),
        _ => None,
    })
}

/// Hands over each N of standard input with its line, until `each` returns false.
pub(crate) fn read_numbers(
    each: &mut dyn FnMut(Result<u32, Error>, u64) -> bool,
) -> Result<(), DatasetError> {
    visit(Path::new("-"), |task, line| match task {
        Entry::N(text) => each(read_n(&text), line),
        Entry::Failed(error) => each(Err(error), line),
        Entry::Board(BoardText { text, .. }) => {
            let text = String::from_utf8_lossy(&text);
            // Several on a line are several tasks; any other text is one error.
            match text.split_whitespace().map(read_n).collect::<Result<Vec<_>, _>>() {
                Ok(sides) => sides.into_iter().all(|n| each(Ok(n), line)),
                Err(_) => each(read_n(&text), line),
            }
        }
    })
}

/// Each row of a text in any format, read in pieces of about this size, and how the reading ended.
#[cfg(feature = "_fuzzing")]
pub(crate) fn describe_rows(
    text: super::input::stream::Stream,
    piece_bytes: usize,
) -> (Vec<String>, Result<bool, String>) {
    static POOL: std::sync::LazyLock<Pool> = std::sync::LazyLock::new(|| {
        Pool::start(NonZeroUsize::MIN.saturating_add(2)).expect("three threads")
    });
    let mut rows = Vec::new();
    let mut visitor = Visitor(|task: Entry, line: u64| {
        rows.push(format!("{line}: {task:?}"));
        true
    });
    let hints = Hints::default();
    let found = super::records::Records::recognise(text, |sample| {
        super::detect::recognise(sample, "", &hints)
    });
    let outcome = found.and_then(|mut found| {
        found.reader.piece_bytes = piece_bytes;
        found.reader.read(&mut visitor, &POOL, &|| 0)
    });
    (rows, outcome)
}
