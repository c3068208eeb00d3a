//! The errors that every notation shares.

use crate::Error;
use crate::base::error::error;
use crate::chess::Size;

pub(super) fn unexpected_text(text: &str) -> Error {
    let text = crate::base::error::Quoted(text);
    error!(
        Malformed,
        "unexpected {text} after the board; to play moves, write the word moves before them"
    )
}

/// A worker does not know how its caller spells a parameter, so the advice has both ways.
pub(super) fn wrong_size(files: usize, ranks: usize, expected: Size) -> Error {
    let (size, most) = (format!("{files}x{ranks}"), Size::MAX_SIDE);
    let advice = match files.max(ranks) {
        _ if files.min(ranks) == 0 => "it has no squares".into(),
        side if side > most => format!("no side may be over {most}"),
        _ => format!("ask for that with --size {size}, or with the key size set to {size}"),
    };
    error!(Malformed, "the board is {size}, expected {expected}; {advice}")
}

/// Checks the widths of a board's rows, top first, and names the size or the row that is wrong.
pub(super) fn check_shape(widths: &[usize], size: Size) -> Result<(), Error> {
    let (files, ranks) = (size.files(), size.ranks());
    let first = widths.first().copied().unwrap_or(0);
    if widths.iter().all(|&width| width == first) && (first, widths.len()) != (files, ranks) {
        Err(wrong_size(first, widths.len(), size))
    } else if widths.len() != ranks {
        Err(error!(Malformed, "the board has {} ranks, expected {ranks}", widths.len()))
    } else if let Some(row) = widths.iter().position(|&width| width != files) {
        Err(error!(Malformed, "rank {} has {} squares, expected {files}", ranks - row, widths[row]))
    } else {
        Ok(())
    }
}

pub(super) fn unexpected_symbol(symbol: char, row: usize, size: Size, expected: &str) -> Error {
    match size.ranks().checked_sub(row).filter(|&rank| rank > 0) {
        Some(rank) => error!(Malformed, "rank {rank} holds {symbol:?}, expected {expected}"),
        None => error!(Malformed, "row {} holds {symbol:?}, expected {expected}", row + 1),
    }
}
