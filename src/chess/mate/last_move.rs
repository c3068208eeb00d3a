//! Mate in one, which is nearly all of a search's work.
//!
//! A mating move must give check, and must cover every square that the king can flee to now. Both
//! tests are done on whole sets of squares. Few moves pass them, and only those are played.

use super::checks::CheckSquares;
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Move, Position, Role, Square};
use crate::simd::with_bit_instructions;

/// Whether the side to move can mate at once.
pub(in crate::chess) fn can_mate(position: &Position) -> bool {
    with_bit_instructions(
        #[inline(always)]
        || can_mate_inline(position),
    )
}

#[inline(always)]
pub(super) fn can_mate_inline(position: &Position) -> bool {
    let (board, turn, ours) = (&position.board, position.turn, position.ours());
    let Some(king) = board.king(!turn) else { return false };
    // Without the king, since a line of check goes on behind it.
    let occupied = board.occupied() ^ king.bit();

    let pawns = board.pawns() & ours;
    let by_pawns = attacks::pawns(turn, pawns);
    let [mut by_knights, mut diagonally, mut straight] = [Bitboard::EMPTY; 3];
    (board.role(Role::Knight) & ours).for_each(|from| by_knights |= attacks::knight(from));
    (board.diagonal_sliders() & ours)
        .for_each(|from| diagonally |= attacks::bishop(from, occupied));
    (board.straight_sliders() & ours).for_each(|from| straight |= attacks::rook(from, occupied));
    let by_king = board.king(turn).map_or(Bitboard::EMPTY, attacks::king);
    let covered = by_pawns | by_knights | diagonally | straight | by_king;

    let checks = CheckSquares::of(king, turn, occupied);
    // `openers` stand in a slider's way to a flight square, so they need not cover it themselves.
    let (mut covers, mut openers) = (CheckSquares::ALL, Bitboard::EMPTY);
    for flight in attacks::king(king) & !position.theirs() & !covered {
        let lines = CheckSquares::on_empty_board(flight, turn);
        covers = covers.and(lines);
        openers |= lines.bishop & diagonally | lines.rook & straight;
    }
    let mates = checks.and(covers);

    let may_uncover_check = (checks.bishop & diagonally | checks.rook & straight) & ours;
    let promoting = pawns & Bitboard::relative_rank(turn, 6);
    let ahead = pawns.forward(turn);
    let pawn_reach = by_pawns & occupied | (ahead | ahead.forward(turn)) & !occupied;
    macro_rules! try_role {
        ($role:expr, $reach:expr) => {
            let mut pieces = board.role($role) & ours;
            pieces &=
                openers | Bitboard::ALL.only_if((mates.for_role($role) & $reach & !ours).is_any());
            for from in pieces.only_if((checks.for_role($role) & $reach & !ours).is_any()) {
                let wanted =
                    mates.for_role($role) | checks.for_role($role).only_if(openers.contains(from));
                for to in position.pseudo_moves($role, from).targets & wanted {
                    if is_mating_directly(position, Move::of($role, from, to), king) {
                        return true;
                    }
                }
            }
        };
    }
    try_role!(Role::Queen, diagonally | straight);
    try_role!(Role::Rook, straight);
    try_role!(Role::Knight, by_knights);
    try_role!(Role::Bishop, diagonally);
    try_role!(Role::Pawn, pawn_reach);

    // A new queen may check along the line that its pawn has left.
    let lines = CheckSquares::on_empty_board(king, turn).and(covers);
    let promotions = (lines.queen | lines.knight) & pawn_reach & !ours & Bitboard::BACK_RANKS;
    let promoting = promoting & (openers | Bitboard::ALL.only_if(promotions.is_any()));
    let rare = may_uncover_check | promoting | position.castling & ours;
    (rare.is_any() | position.en_passant.is_some()) && can_mate_specially(position, king, promoting)
}

/// The first move that mates at once.
pub(super) fn mating_move(position: &Position) -> Option<Move> {
    let moves = can_mate(position).then(|| position.move_list())?;
    moves.into_iter().find(|&mv| position.after(mv).is_mated())
}

/// For a move that gives check and uncovers none. Most such checks end by a capture of the checker.
#[inline(never)]
fn is_mating_directly(position: &Position, mv: Move, king: Square) -> bool {
    let (board, occupied) = (&position.board, position.board.occupied() ^ mv.from.bit());
    let attackers = board.all_attackers(mv.to, occupied) & occupied;
    let king_takes = attackers.contains(king) && (attackers & position.ours()).is_empty();
    let may_be_pinned = attacks::diagonals(king) | attacks::straights(king) | king.bit();
    if king_takes || (attackers & position.theirs() & !may_be_pinned).is_any() {
        return false;
    }
    // Most of the rest let go of a flight that the piece itself covered.
    let (behind_king, helpers) =
        ((occupied | mv.to.bit()) ^ king.bit(), position.ours() ^ mv.from.bit());
    let covered = attacks::of(position.our(mv.role), mv.to, behind_king) | mv.to.bit();
    for step in attacks::king(king) & !position.theirs() & !covered {
        if (board.all_attackers(step, behind_king) & helpers).is_empty() {
            return false;
        }
    }
    is_mating(position, mv)
}

/// Tries the moves that uncover a check, those of the `promoting` pawns, castling and en passant.
#[inline(never)]
fn can_mate_specially(position: &Position, king: Square, promoting: Bitboard) -> bool {
    let (board, mut shields) = (&position.board, Bitboard::EMPTY);
    for sniper in board.snipers(king, position.turn) {
        let between = attacks::between(king, sniper) & board.occupied();
        shields |= (between & position.ours()).only_if(!between.is_many());
    }
    let mut mates = (shields | promoting)
        .any(|from| mates_by_leaving(position, from, king, shields.contains(from)));
    if let Some(king) = position.board.king(position.turn) {
        let mut rooks = position.castlings(king, position.castling);
        mates = mates || rooks.any(|rook| is_mating(position, Move::of(Role::King, king, rook)));
    }
    mates
        || position.en_passant.is_some_and(|to| {
            position
                .en_passant_capturers(to)
                .any(|from| is_mating(position, Move::of(Role::Pawn, from, to)))
        })
}

/// Whether the piece mates from a square where it covers every flight that the others leave.
fn mates_by_leaving(position: &Position, from: Square, king: Square, uncovers_check: bool) -> bool {
    let Some(role) = position.board.role_at(from) else { return false };
    let moves = position.pseudo_moves(role, from);
    let vacated = Position { board: position.board.without(from.bit()), ..position.pass() };
    let needed = vacated.king_steps(king) | king.bit().only_if(!uncovers_check);
    let occupied = vacated.board.occupied() ^ king.bit();
    // Where a new rook or bishop mates, so does a queen.
    let roles: &[Role] = if moves.promotes() { &[Role::Queen, Role::Knight] } else { &[role] };
    roles.iter().any(|&becomes| {
        { moves.targets }.any(|to| {
            (needed & !attacks::of(position.our(becomes), to, occupied)).is_empty()
                && is_mating(position, Move { becomes, ..Move::of(role, from, to) })
        })
    })
}

/// The move may leave the mover's own king in check, and then does not count.
#[inline(never)]
fn is_mating(position: &Position, mv: Move) -> bool {
    with_bit_instructions(
        #[inline(always)]
        || {
            let after = position.after(mv);
            after.is_mated() && after.board.checkers(position.turn).is_empty()
        },
    )
}
