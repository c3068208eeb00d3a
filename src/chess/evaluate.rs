//! Verdicts from text: the kernel for ordinary FENs, and the careful reader for the rest.

use super::game::Variant;
use super::kernel::Verdicts;
use super::notation::Clocks;
use super::position::Position;
use super::state::GameState;
use super::write::CastlingStyle;
use super::{Game, Options, Report, Size};
use crate::Error;

const BLOCK: usize = 64;

/// Judges one board, in any notation. For many boards, [`evaluate_all`] is faster.
pub fn evaluate(board: impl AsRef<[u8]>, options: &Options) -> Result<Report, Error> {
    let mut verdicts = Verdicts::<8>::new();
    if options.size == Size::STANDARD {
        verdicts.judge(&[board.as_ref()], &mut [], options.kernel);
    }
    verdicts.report(0).map_or_else(|| carefully(board.as_ref(), options), Ok)
}

/// Judges each board, in order, several at a time on the calling thread.
pub fn evaluate_all<T: AsRef<[u8]>>(
    boards: &[T],
    options: &Options,
) -> impl ExactSizeIterator<Item = Result<Report, Error>> {
    let mut verdicts = Verdicts::<BLOCK>::new();
    boards.iter().enumerate().map(move |(index, board)| {
        if index % BLOCK == 0 && options.size == Size::STANDARD {
            verdicts.judge(
                &boards[index..boards.len().min(index + BLOCK)],
                &mut [],
                options.kernel,
            );
        }
        verdicts.report(index % BLOCK).map_or_else(|| carefully(board.as_ref(), options), Ok)
    })
}

/// Like [`evaluate_all`], for a caller that has more to ask of each game.
pub(crate) fn read_all(
    boards: &[&[u8]],
    options: &Options,
) -> impl Iterator<Item = Result<(Game, Report), Error>> {
    let (mut verdicts, mut positions) = (Verdicts::<BLOCK>::new(), [Position::EMPTY; BLOCK]);
    boards.iter().enumerate().map(move |(index, board)| {
        if index % BLOCK == 0 && options.size == Size::STANDARD {
            verdicts.judge(
                &boards[index..boards.len().min(index + BLOCK)],
                &mut positions,
                options.kernel,
            );
        }
        let Some(report) = verdicts.report(index % BLOCK) else {
            return Game::read(board, options).map(|game| (game.clone(), game.report()));
        };
        let state = GameState::ordinary(positions[index % BLOCK], plain_clocks(board));
        Ok((Game(Variant::Standard(state, CastlingStyle::of(options, false))), report))
    })
}

/// Those of a FEN that the kernel has read, which has two short numbers or none.
fn plain_clocks(fen: &[u8]) -> Clocks {
    let mut numbers = fen.rsplit(|&byte| byte == b' ').map_while(|word| {
        word.iter().try_fold(0, |number, &byte| Some(10 * number + char::from(byte).to_digit(10)?))
    });
    let move_number = numbers.next().unwrap_or(1).max(1);
    Clocks { move_number, halfmoves: numbers.next().unwrap_or(0) }
}

#[cold]
fn carefully(board: &[u8], options: &Options) -> Result<Report, Error> {
    Game::read(board, options).map(|game| game.report())
}
