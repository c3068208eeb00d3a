//! Writes the planes of one position. Each writer takes the position as its viewer sees it, and the
//! side that is really to move.

use super::sample::History;
use crate::chess::game::past::HISTORY;
use crate::chess::types::bitboard::BITS_AS_BYTES;
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square};

/// Twelve for the pieces, one for the turn, four for castling, and one for en passant.
pub(super) const SIMPLE: usize = 18;
/// Twelve for the pieces and two for repetition, in each position of the history.
const PER_POSITION: usize = 14;
/// The history, and then the turn, the game's length, four for castling, and the halfmove clock.
pub(super) const ALPHAZERO: usize = PER_POSITION * HISTORY + 7;

/// By plane, rank and file, from a1.
pub(super) type Simple = [[[u8; 8]; 8]; SIMPLE];
/// By square and plane. The squares start at a8, and go along each rank.
pub(super) type AlphaZero = [[f32; ALPHAZERO]; 64];

#[inline(always)]
pub(super) fn write_simple(seen: &Position, turn: Color, out: &mut Simple) {
    let all_if = |holds: bool| Bitboard::ALL.only_if(holds);
    let mut planes = [Bitboard::EMPTY; SIMPLE];
    for (side, color) in Color::ALL.into_iter().enumerate() {
        for role in Role::ALL {
            planes[6 * side + role as usize] = seen.by_piece(Piece { color, role });
        }
        [planes[14 + 2 * side], planes[13 + 2 * side]] = castling(seen, color).map(all_if);
    }
    planes[12] = all_if(turn == Color::White);
    planes[17] = seen.en_passant().map_or(Bitboard::EMPTY, Square::bit);

    let ranks = planes.map(|plane| plane.0.to_le_bytes());
    for (squares, &rank) in out.as_flattened_mut().iter_mut().zip(ranks.as_flattened()) {
        *squares = BITS_AS_BYTES[usize::from(rank)];
    }
}

/// Every square first gets the planes that are the same all over the board, and then its pieces.
#[inline(always)]
pub(super) fn write_alphazero(
    seen: &Position,
    turn: Color,
    history: &History,
    out: &mut AlphaZero,
) {
    let mut constants = [0.0; ALPHAZERO];
    let (of_history, of_game) = constants.split_at_mut(PER_POSITION * HISTORY);
    for (planes, is_repeated) in of_history.chunks_exact_mut(PER_POSITION).zip(history.are_repeated)
    {
        planes[12 + usize::from(is_repeated)] = 1.0;
    }
    let [ours, theirs] = Color::ALL.map(|color| castling(seen, color).map(f32::from));
    // pgx's division by 100 is compiled to this product, which differs from the quotient in its last bit.
    let (length, clock) = (history.plies as f32 / 512.0, history.halfmoves as f32 * 0.01);
    of_game.copy_from_slice(&[
        turn.pick(0.0, 1.0),
        length,
        ours[0],
        ours[1],
        theirs[0],
        theirs[1],
        clock,
    ]);
    out.fill(constants);

    let earlier = history.earlier.iter().map(|board| turn.pick(*board, board.mirror()));
    for (age, board) in [seen.board].into_iter().chain(earlier).enumerate() {
        let black = board.side(Color::Black);
        for square in board.occupied() {
            let role = board.role_at(square).unwrap_or(Role::Pawn);
            let plane = 6 * usize::from(black.contains(square)) + role as usize;
            out[square.index() ^ 56][PER_POSITION * age + plane] = 1.0;
        }
    }
}

/// Whether a side has the right to castle queenside, and kingside.
#[inline(always)]
fn castling(position: &Position, color: Color) -> [bool; 2] {
    let king = position.by_piece(Piece { color, role: Role::King });
    let rooks = position.castling_rights() & position.by_color(color);
    let towards_a = Bitboard(king.0.wrapping_sub(1));
    [(rooks & towards_a).is_any(), (rooks & !towards_a).is_any()]
}
