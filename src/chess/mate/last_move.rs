//! Mate in one, which is nearly all of a search's work.
//!
//! A mating move must give check, and must cover every square that the king can flee to now. Few
//! moves pass both tests, and only those are played.

use std::ops::ControlFlow;

use crate::chess::attacks;
use crate::chess::bitboard::{Bitboard, Square};
use crate::chess::movegen::Restraints;
use crate::chess::position::{Move, Position};
use crate::chess::{Color, Role};

/// Whether the side to move can mate at once.
#[inline(always)]
pub(super) fn can_mate(position: &Position) -> bool {
    let Some(king) = position.board.king(!position.turn) else { return false };
    let (board, ours) = (&position.board, position.ours());
    let (pawns, knights) = (board.pawns() & ours, board.role(Role::Knight) & ours);
    let (straight, diagonal) = (board.straight_sliders() & ours, board.diagonal_sliders() & ours);
    // Without the king, since a line of check goes on behind it.
    let occupied = board.occupied() ^ king.bit();

    let mut reach = Reach { pawns: attacks::pawns(position.turn, pawns), ..Reach::default() };
    knights.for_each(|from| reach.knights |= attacks::knight(from));
    diagonal.for_each(|from| reach.diagonal |= attacks::bishop(from, occupied));
    straight.for_each(|from| reach.straight |= attacks::rook(from, occupied));
    let guarded = board.king(position.turn).map_or(Bitboard::EMPTY, attacks::king);
    let covered = reach.pawns | reach.knights | reach.diagonal | reach.straight | guarded;
    let flights = attacks::king(king) & !position.theirs() & !covered;

    let target = Target::new(king, position.turn, flights, occupied);
    let screens = (target.diagonal & reach.diagonal | target.straight & reach.straight) & ours;
    let promoters = pawns & Bitboard::relative_rank(position.turn, 6);
    let ahead = pawns.forward(position.turn);
    let pawn_reach = reach.pawns & occupied | (ahead | ahead.forward(position.turn)) & !occupied;
    let checks = (target.diagonal | target.straight) & (reach.diagonal | reach.straight)
        | target.knight & reach.knights
        | target.pawn & pawn_reach;
    let may_be_special = (screens | promoters | position.castling & ours).is_any() | position.en_passant.is_some();
    if (checks & !ours).is_empty() && !may_be_special {
        return false;
    }

    // A piece that moves away may uncover a flight square too.
    let mut openers = Bitboard::EMPTY;
    for flight in flights {
        openers |= attacks::diagonals(flight) & reach.diagonal | attacks::straights(flight) & reach.straight;
    }
    let rare = screens | promoters;
    let try_moves = |role: Role, from: Square, moves: Bitboard| {
        let mut candidates = moves & target.checks(role);
        for to in candidates {
            let may_mate = (flights & !attacks::on_empty_board(position.our(role), to)).is_empty();
            candidates &= !to.bit().only_if(!may_mate & !openers.contains(from));
        }
        candidates.any(|to| is_mating(position, Move::new(role, from, to)))
    };
    macro_rules! try_all {
        ($($role:expr),*) => {$(
            for from in board.role($role) & ours & !rare {
                let moves = attacks::of(position.our($role), from, occupied) & !ours;
                if try_moves($role, from, moves) {
                    return true;
                }
            }
        )*};
    }
    try_all!(Role::Queen, Role::Rook, Role::Bishop, Role::Knight);
    if (target.pawn & pawn_reach).is_any()
        && (pawns & !rare).any(|from| try_moves(Role::Pawn, from, position.pawn_reach(from)))
    {
        return true;
    }
    may_be_special && can_mate_specially(position, king, rare)
}

/// What each kind of piece attacks. A queen counts as both kinds of slider.
#[derive(Default)]
struct Reach {
    pawns: Bitboard,
    knights: Bitboard,
    diagonal: Bitboard,
    straight: Bitboard,
}

/// The squares that each kind of piece would give check from.
struct Target {
    pawn: Bitboard,
    knight: Bitboard,
    diagonal: Bitboard,
    straight: Bitboard,
}

impl Target {
    #[inline(always)]
    fn new(king: Square, attacker: Color, _flights: Bitboard, occupied: Bitboard) -> Self {
        Self {
            pawn: attacks::pawn(!attacker, king),
            knight: attacks::knight(king),
            diagonal: attacks::bishop(king, occupied),
            straight: attacks::rook(king, occupied),
        }
    }

    #[inline(always)]
    fn checks(&self, role: Role) -> Bitboard {
        match role {
            Role::Pawn => self.pawn,
            Role::Knight => self.knight,
            Role::Bishop => self.diagonal,
            Role::Rook => self.straight,
            Role::Queen => self.diagonal | self.straight,
            Role::King => Bitboard::EMPTY,
        }
    }
}

/// Tries every move of the `rare` pieces, which may promote or uncover a check, and then castling
/// and en passant.
#[inline(never)]
fn can_mate_specially(position: &Position, _king: Square, rare: Bitboard) -> bool {
    let mut mates = false;
    for from in rare {
        let Some(role) = position.board.role_at(from) else { continue };
        position.pseudo_moves(role, from).for_each(|mv| mates = mates || is_mating(position, mv));
    }
    if let Some(king) = position.board.king(position.turn) {
        let mut rooks = position.castlings(king, position.castling);
        mates = mates || rooks.any(|rook| is_mating(position, Move::new(Role::King, king, rook)));
    }
    mates
        || position.en_passant.is_some_and(|to| {
            position.en_passant_capturers(to).any(|from| is_mating(position, Move::new(Role::Pawn, from, to)))
        })
}

/// The move may leave the mover's own king in check, and then does not count.
#[inline(never)]
fn is_mating(position: &Position, mv: Move) -> bool {
    let after = position.play(mv);
    is_mated(&after) && after.board.checkers(position.turn).is_empty()
}

/// Looks first at the king's steps and at captures of the checker, the likeliest ways out.
#[inline(always)]
pub(super) fn is_mated(position: &Position) -> bool {
    let restraints = Restraints::of(position);
    let (Some(king), Some(checker)) = (restraints.king, restraints.checkers.first()) else { return false };
    let (board, occupied) = (&position.board, position.board.occupied());
    let takers = board.attackers(checker, position.turn, occupied) & !restraints.pinned & !king.bit();
    if takers.is_any() && !restraints.checkers.is_many() {
        return false;
    }
    let mut steps = attacks::king(king) & !position.ours();
    !steps.any(|to| board.attackers(to, !position.turn, occupied ^ king.bit()).is_empty())
        && position.visit_moves(&restraints, |_| ControlFlow::Break(())).is_continue()
}
