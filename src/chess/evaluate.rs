//! Verdicts from text: the kernel for ordinary FENs, and the careful reader for the rest.

use super::kernel::Verdicts;
use super::{Game, Options, Report, Size};
use crate::Error;

/// Judges one board, in any notation. For many boards, [`evaluate_all`] is faster.
pub fn evaluate(board: impl AsRef<[u8]>, options: &Options) -> Result<Report, Error> {
    let mut verdicts = Verdicts::<8>::new();
    if options.size == Size::STANDARD {
        verdicts.judge(&[board.as_ref()], options.kernel);
    }
    verdicts.report(0).map_or_else(|| carefully(board.as_ref(), options), Ok)
}

/// Judges each board, in order, several at a time on the calling thread.
pub fn evaluate_all<T: AsRef<[u8]>>(
    boards: &[T],
    options: &Options,
) -> impl ExactSizeIterator<Item = Result<Report, Error>> {
    const BLOCK: usize = 64;
    let mut verdicts = Verdicts::<BLOCK>::new();
    boards.iter().enumerate().map(move |(index, board)| {
        if index % BLOCK == 0 && options.size == Size::STANDARD {
            verdicts.judge(&boards[index..boards.len().min(index + BLOCK)], options.kernel);
        }
        verdicts.report(index % BLOCK).map_or_else(|| carefully(board.as_ref(), options), Ok)
    })
}

#[cold]
fn carefully(board: &[u8], options: &Options) -> Result<Report, Error> {
    Game::read(board, options).map(|game| game.report())
}
