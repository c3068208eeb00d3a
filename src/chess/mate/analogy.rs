//! The method of analogies: one defence refutes most first moves of a mate in two at a stroke.
//!
//! The attacker passes, and the defence is played. Every check that could follow then fails for some
//! reason: the king has a flight, or a guard takes the checker or steps in its way. A first move changes
//! that only if its piece could go on to mate by itself, or spoils every reason why some other check
//! fails. Both come down to [sets of squares](super::net), and a move to any other is refuted unseen.

use super::net::Net;
use crate::chess::position::attacks;
use crate::chess::position::movegen::PieceMoves;
use crate::chess::{Bitboard, Move, Position, Role, Square};

/// Takes from `open` the attacks that this defence is sure to refute. False where nothing is sure.
#[inline(always)]
pub(super) fn refute(position: &Position, defence: Move, open: &mut [PieceMoves]) -> bool {
    let Some(after) = position.pass().try_after(defence) else { return false };
    let path = attacks::between(defence.from, defence.to) | defence.to.bit();
    let is_double_step = defence.role == Role::Pawn && path.is_many();
    let en_passant_from =
        (defence.to.bit().east() | defence.to.bit().west()).only_if(is_double_step);
    if (en_passant_from & after.board.pawns() & after.ours()).is_any() {
        return false;
    }
    let Some(net) = Net::around_king(&after) else { return false };
    let Some(mut sensitive) = net.helping_squares() else { return false };

    // The defence must stay the same legal move, any check that it gives must stand, and no
    // rule but the plain ones may come into play.
    let for_any = defence.from.bit() | path | net.tied() | net.answers.only_if(net.is_check);
    for (squares, role) in sensitive.iter_mut().zip(Role::ALL) {
        *squares |= for_any | net.checks.for_role(role);
    }
    let last_ranks = Bitboard::relative_rank(position.turn, 6) | Bitboard::BACK_RANKS;
    let en_passant = position.en_passant.map_or(Bitboard::EMPTY, Square::bit);
    sensitive[Role::Pawn as usize] |= last_ranks | en_passant | en_passant_from;
    sensitive[Role::King as usize] |=
        net.zone | position.castling | Bitboard::ALL.only_if(net.is_check);

    for moves in open {
        let is_taken = moves.from == defence.to;
        let kept =
            moves.targets & (sensitive[moves.role as usize] | Bitboard::ALL.only_if(is_taken));
        moves.targets =
            kept | net.threatening(PieceMoves { targets: moves.targets ^ kept, ..*moves });
    }
    true
}
