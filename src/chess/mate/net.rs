//! What keeps a king from being mated within two moves in a row, and so which first moves could matter.
//!
//! The attacker's pieces are taken to be transparent to its own lines, and solid to the defender's. So
//! it does not matter which square a move leaves, and every doubt counts for the attacker.

use arrayvec::ArrayVec;

use super::checks::CheckSquares;
use crate::chess::position::attacks;
use crate::chess::position::movegen::{ChecksAndPins, PieceMoves};
use crate::chess::{Bitboard, Color, Position, Role, Square};

/// What surrounds the defender's king, with the attacker to move.
pub(super) struct Net<'a> {
    position: &'a Position,
    attacker: Color,
    king: Square,
    pub zone: Bitboard,
    defenders: Bitboard,
    /// The defenders that are free to move: neither the king, nor any that may be pinned.
    guards: Bitboard,
    /// Where a check could come from, and those of them that no guard can take or block.
    pub checks: CheckSquares,
    unmet: CheckSquares,
    /// Where the guards can step in a check's way.
    blocks: Bitboard,
    cover: Cover,
    /// Whether the attacker is in check, and where a piece can go to answer that.
    pub is_check: bool,
    pub answers: Bitboard,
}

/// What the attacker's pieces cover.
struct Cover {
    once: Bitboard,
    twice: Bitboard,
    /// Those that can reach a square to check from, with what they cover now and those squares.
    checkers: ArrayVec<(Role, Bitboard, Bitboard), 8>,
}

impl Cover {
    /// `None` where too many pieces can check.
    #[inline(always)]
    fn of(position: &Position, king: Square, checks: CheckSquares) -> Option<Self> {
        let (board, attacker) = (&position.board, position.turn);
        let (ours, defenders) = (position.ours(), position.theirs());
        let ahead = (board.pawns() & ours).forward(attacker);
        let (by_pawns, by_king) = (
            ahead.east() | ahead.west(),
            board.king(attacker).map_or(Bitboard::EMPTY, attacks::king),
        );
        let mut cover =
            Self { once: by_pawns | by_king, twice: by_pawns & by_king, checkers: ArrayVec::new() };
        let double_steps =
            (ahead & Bitboard::relative_rank(attacker, 2) & !defenders).forward(attacker);
        let pawn_checks =
            (by_pawns & defenders | (ahead | double_steps) & !defenders) & checks.pawn;
        if pawn_checks.is_any() {
            cover.checkers.push((Role::Pawn, Bitboard::EMPTY, pawn_checks));
        }
        // A loop for each role, so that none branches on the role.
        macro_rules! add {
            ($($role:expr),*) => {$(
                for from in board.role($role) & ours {
                    let reach = attacks::of(position.our($role), from, defenders ^ king.bit());
                    cover.twice |= cover.once & reach;
                    cover.once |= reach;
                    let squares = reach & checks.for_role($role);
                    if squares.is_any() {
                        cover.checkers.try_push(($role, reach, squares)).ok()?;
                    }
                }
            )*};
        }
        add!(Role::Knight, Role::Bishop, Role::Rook, Role::Queen);
        Some(cover)
    }
}

/// `None` where a mate might be other than a plain check by the piece that moves: by a promotion, by
/// castling or by discovery.
#[inline(always)]
fn guards(position: &Position, king: Square) -> Option<Bitboard> {
    let (board, attacker) = (&position.board, position.turn);
    let (ours, defenders) = (position.ours(), position.theirs());
    // Further off, castling is no more than a move of the rook.
    let is_near_home = (king.rank() ^ attacker.pick(0, 7)) < 3;
    let mut is_special = (board.pawns() & ours & Bitboard::relative_rank(attacker, 6)).is_any()
        | is_near_home & (position.castling & ours).is_any();
    let mut guards = defenders ^ king.bit();
    for sniper in board.snipers(king, attacker) {
        let line = attacks::between(king, sniper);
        let shields = line & defenders;
        is_special |= shields.is_empty() & ((line & ours).len() <= 2);
        guards &= !shields.only_if(!shields.is_many());
    }
    (!is_special).then_some(guards)
}

impl<'a> Net<'a> {
    /// `None` where it cannot be told by sets of squares.
    #[inline(always)]
    pub fn around_king(position: &'a Position) -> Option<Self> {
        let (board, attacker) = (&position.board, position.turn);
        let (defenders, occupied, king) =
            (position.theirs(), board.occupied(), board.king(!attacker)?);
        let (guards, masks) = (guards(position, king)?, ChecksAndPins::of(position));
        if masks.checkers.is_many() {
            return None;
        }
        let is_check = masks.checkers.is_any();
        let answers = masks.check_mask | Bitboard::ALL.only_if(!is_check);

        let mut by_pieces = Bitboard::EMPTY;
        (board.role(Role::Knight) & guards).for_each(|from| by_pieces |= attacks::knight(from));
        (board.diagonal_sliders() & guards)
            .for_each(|from| by_pieces |= attacks::bishop(from, occupied));
        (board.straight_sliders() & guards)
            .for_each(|from| by_pieces |= attacks::rook(from, occupied));
        let pawns = board.pawns() & guards;
        let blocks = (by_pieces | pawns.forward(!attacker)) & !defenders;
        let guarded = by_pieces | attacks::pawns(!attacker, pawns);

        let checks = CheckSquares::of(king, attacker, defenders);
        // A guard that is taken blocks nothing.
        let unblocked =
            CheckSquares::of(king, attacker, defenders | blocks).or(checks.within(defenders));
        let (unmet, zone) = (unblocked.within(answers & !guarded), attacks::king(king));
        let cover = Cover::of(position, king, checks.within(answers))?;
        Some(Self {
            position,
            attacker,
            king,
            zone,
            defenders,
            guards,
            checks,
            unmet,
            blocks,
            cover,
            is_check,
            answers,
        })
    }

    /// The king's neighbours that are not covered, once a piece no longer covers `reach`.
    #[inline(always)]
    fn loose_without(&self, reach: Bitboard) -> Bitboard {
        self.zone & !(self.cover.twice | self.cover.once & !reach)
    }

    #[inline(always)]
    fn reach(&self, role: Role, from: Square) -> Bitboard {
        attacks::of(self.position.our(role), from, self.defenders ^ self.king.bit())
    }

    /// The king, and the defenders that may be pinned to it.
    #[inline(always)]
    pub fn tied(&self) -> Bitboard {
        self.defenders & !self.guards
    }

    /// Of a piece's targets, those from which it could go on to mate by itself.
    #[inline(always)]
    pub fn threatening(&self, PieceMoves { role, from, targets }: PieceMoves) -> Bitboard {
        let mut threatening = Bitboard::EMPTY;
        if self.unmet.for_role(role).is_any() & targets.is_any() {
            threatening = self.springboards(role, from);
        }
        for to in targets & self.defenders {
            threatening |= to.bit().only_if(self.may_check_from(role, to));
        }
        targets & threatening
    }

    /// A capture takes a guard away and opens a line, so no reason for a check to fail is sure after it.
    #[inline(always)]
    fn may_check_from(&self, role: Role, square: Square) -> bool {
        let step = square.bit().forward(self.attacker).only_if(role == Role::Pawn);
        ((self.reach(role, square) | step) & self.checks.for_role(role) & self.answers).is_any()
    }

    /// The squares from which this piece reaches a check that is unmet, and covers every flight.
    #[inline(always)]
    fn springboards(&self, role: Role, from: Square) -> Bitboard {
        let is_pawn = role == Role::Pawn;
        let loose = self.loose_without(self.reach(role, from).only_if(!is_pawn));
        let mut mates = self.unmet.for_role(role) & !loose;
        for flight in loose & !self.defenders {
            mates &= CheckSquares::on_empty_board(flight, self.attacker).for_role(role);
        }
        if is_pawn {
            let behind = mates.forward(!self.attacker);
            return behind | behind.east() | behind.west();
        }
        mates.fold(Bitboard::EMPTY, |squares, mate| squares | self.reach(role, mate))
    }

    /// For each role, the squares on which it could turn another piece's check into mate. `None` if a
    /// check has no reason to fail.
    #[inline(always)]
    pub fn helping_squares(&self) -> Option<[Bitboard; 6]> {
        let mut helping = [Bitboard::EMPTY; 6];
        for &(role, reach, squares) in &self.cover.checkers {
            let loose = self.loose_without(reach);
            for to in squares {
                let flights = loose & (!self.defenders | to.bit()) & !self.reach(role, to);
                let mut spoils = [Bitboard::ALL; 6];
                for flight in flights {
                    let covers = CheckSquares::on_empty_board(flight, self.attacker);
                    let covers = [
                        covers.pawn,
                        covers.knight,
                        covers.bishop,
                        covers.rook,
                        covers.queen,
                        attacks::king(flight),
                    ];
                    spoils.iter_mut().zip(covers).for_each(|(spoiled, covers)| *spoiled &= covers);
                }
                let (to_stop, stoppers) = self.stoppers(to);
                if flights.is_empty() && stoppers.is_empty() {
                    return None;
                }
                for guard in stoppers {
                    let (path, behind) = (
                        attacks::between(guard, to_stop) | guard.bit(),
                        attacks::ray(self.king, guard),
                    );
                    let diagonal = path | behind.only_if(self.checks.bishop.contains(guard));
                    let straight = path | behind.only_if(self.checks.rook.contains(guard));
                    let hinders = [path, path, diagonal, straight, diagonal | straight, path];
                    spoils
                        .iter_mut()
                        .zip(hinders)
                        .for_each(|(spoiled, hinders)| *spoiled &= hinders);
                }
                helping.iter_mut().zip(spoils).for_each(|(all, spoiled)| *all |= spoiled);
            }
        }
        Some(helping)
    }

    /// A square on which guards can stop a check from `checker`, and those guards.
    #[inline(always)]
    fn stoppers(&self, checker: Square) -> (Square, Bitboard) {
        let board = &self.position.board;
        let takers = board.all_attackers(checker, board.occupied()) & self.guards;
        match (attacks::between(self.king, checker) & self.blocks).first() {
            Some(block) if takers.is_empty() => {
                let pieces = board.all_attackers(block, board.occupied()) & !board.pawns();
                (
                    block,
                    (pieces | block.bit().forward(self.attacker) & board.pawns())
                        & self.guards
                        & !checker.bit(),
                )
            }
            _ => (checker, takers),
        }
    }
}
