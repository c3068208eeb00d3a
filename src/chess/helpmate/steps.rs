//! Where men can go in any number of moves, for whole sets of squares at once.

use crate::chess::position::attacks;
use crate::chess::{Bitboard, Color, Piece, Role};

/// The squares that are one step from any of these. A slider's step is one square long: it can stop
/// wherever it can pass, so its long moves take it nowhere new. A pawn's steps are its captures.
#[inline]
pub(super) fn step(Piece { color, role }: Piece, from: Bitboard) -> Bitboard {
    let sideways = |set: Bitboard| set.east() | set.west();
    let along = |set: Bitboard| set.forward(Color::White) | set.forward(Color::Black);
    match role {
        Role::Pawn => attacks::pawns(color, from),
        Role::Knight => {
            let two_along = Bitboard(from.0 << 16 | from.0 >> 16);
            sideways(two_along) | along(from.east().east() | from.west().west())
        }
        Role::Bishop => along(sideways(from)),
        Role::Rook => along(from) | sideways(from),
        Role::Queen | Role::King => along(from | sideways(from)) | sideways(from),
    }
}

/// These squares, and all that `next` leads to through open ones.
#[inline]
pub(super) fn flood(
    from: Bitboard,
    open: Bitboard,
    next: impl Fn(Bitboard) -> Bitboard,
) -> Bitboard {
    let mut region = from;
    loop {
        let grown = region | next(region) & open;
        if grown == region {
            return region;
        }
        region = grown;
    }
}

/// Where a man can go with no capture, if only the `open` squares may be entered.
#[inline]
pub(super) fn region(piece: Piece, from: Bitboard, open: Bitboard) -> Bitboard {
    match piece.role {
        Role::Pawn => flood(from, open, |set| set.forward(piece.color)),
        _ => flood(from, open, |set| step(piece, set)),
    }
}

/// The rank that a pawn promotes on.
#[inline]
pub(super) fn last_rank(color: Color) -> Bitboard {
    Bitboard::relative_rank(color, 7)
}
