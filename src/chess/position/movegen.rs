//! Legal moves on the 8 by 8 board, one position at a time. A check mask and pin rays make each move
//! legal as it is generated.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;

use super::{Position, attacks};
use crate::chess::types::moves::castled_squares;
use crate::chess::{Bitboard, Move, Role, Square};
use crate::simd::with_bit_instructions;

/// Room for any board. A piece has at most 27 moves and a square is reached in at most 16 ways,
/// which allows 643 moves; promotions add at most 72.
pub(crate) const MAX_MOVES: usize = 720;

pub(super) const CORNERS: Bitboard = Bitboard(0x8100_0000_0000_0081);

pub(crate) type MoveList = ArrayVec<Move, MAX_MOVES>;

/// The legal moves, piece by piece. A side has at most 63 pieces, and two pawns may each have a second entry
/// for a capture en passant.
pub(crate) type ByPiece = ArrayVec<PieceMoves, 65>;

/// The legal moves of one piece.
#[derive(Clone, Copy)]
pub(crate) struct PieceMoves {
    pub role: Role,
    pub from: Square,
    pub targets: Bitboard,
}

impl PieceMoves {
    /// Whether each target stands for four moves.
    #[inline(always)]
    pub fn promotes(self) -> bool {
        self.role == Role::Pawn && (self.targets & Bitboard::BACK_RANKS).is_any()
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.targets.len() << (2 * u32::from(self.promotes()))
    }

    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(Move)) {
        let promotes = self.promotes();
        for to in self.targets {
            let mv = Move::of(self.role, self.from, to);
            if promotes {
                Role::PROMOTIONS.into_iter().for_each(|becomes| visit(Move { becomes, ..mv }));
            } else {
                visit(mv);
            }
        }
    }
}

/// What the safety of the mover's king asks of its other pieces.
#[derive(Clone, Copy)]
pub(crate) struct ChecksAndPins {
    pub king: Option<Square>,
    pub checkers: Bitboard,
    pub pinned: Bitboard,
    /// Where a piece other than the king may go: anywhere, or else where it ends the check.
    pub check_mask: Bitboard,
}

impl ChecksAndPins {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        let (board, ours) = (&position.board, position.ours());
        let Some(king) = board.king(position.turn) else {
            return Self {
                king: None,
                checkers: Bitboard::EMPTY,
                pinned: Bitboard::EMPTY,
                check_mask: !ours,
            };
        };
        let leapers = attacks::knight(king) & board.role(Role::Knight)
            | attacks::pawn(position.turn, king) & board.pawns();
        let mut checkers = leapers & position.theirs();
        let (mut pinned, mut lines) = (Bitboard::EMPTY, Bitboard::EMPTY);
        for sniper in board.snipers(king, !position.turn) {
            let line = attacks::between(king, sniper);
            let blockers = line & board.occupied();
            checkers |= sniper.bit().only_if(blockers.is_empty());
            lines |= line.only_if(blockers.is_empty());
            pinned |= blockers.only_if(!blockers.is_many());
        }
        let check_mask = if checkers.is_empty() {
            !ours
        } else {
            (checkers | lines).only_if(!checkers.is_many())
        };
        Self { king: Some(king), checkers, pinned: pinned & ours, check_mask }
    }

    /// Where the piece on `from`, which is not the king, may go.
    #[inline(always)]
    pub fn allowed(&self, from: Square) -> Bitboard {
        match self.king {
            Some(king) if self.pinned.contains(from) => self.check_mask & attacks::ray(king, from),
            _ => self.check_mask,
        }
    }
}

impl Position {
    /// Visits each piece that can move, the king last, until the visitor breaks.
    #[inline(always)]
    pub(crate) fn visit_moves(
        &self,
        masks: &ChecksAndPins,
        visit: impl FnMut(PieceMoves) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.visit_moves_with(self.board.pawns() & self.ours(), masks, visit)
    }

    /// Leaves out all pawns but these, except where they capture en passant.
    #[inline(always)]
    pub(crate) fn visit_moves_with(
        &self,
        pawns: Bitboard,
        masks: &ChecksAndPins,
        mut visit: impl FnMut(PieceMoves) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (board, ours, occupied) = (&self.board, self.ours(), self.board.occupied());
        macro_rules! offer {
            ($role:expr, $from:expr, $targets:expr) => {
                let targets = $targets;
                if targets.is_any() {
                    visit(PieceMoves { role: $role, from: $from, targets })?;
                }
            };
        }
        // A loop for each role, so that none branches on the role.
        macro_rules! offer_all {
            ($($role:expr),*) => {$(
                for from in board.role($role) & ours {
                    let reach = attacks::of(self.our($role), from, occupied);
                    offer!($role, from, reach & masks.allowed(from));
                }
            )*};
        }
        offer_all!(Role::Queen, Role::Rook, Role::Bishop, Role::Knight);
        for from in pawns {
            offer!(Role::Pawn, from, self.pawn_reach(from) & masks.allowed(from));
        }
        if let Some(square) = self.en_passant {
            for from in self.en_passant_capturers(square) {
                offer!(Role::Pawn, from, square.bit());
            }
        }
        if let Some(king) = masks.king {
            offer!(Role::King, king, self.king_targets(king));
        }
        ControlFlow::Continue(())
    }

    /// Visits each piece that can move.
    #[inline(always)]
    pub(crate) fn for_each_piece(&self, mut visit: impl FnMut(PieceMoves)) {
        let _ = self.visit_moves(
            &ChecksAndPins::of(self),
            #[inline(always)]
            |moves| {
                visit(moves);
                ControlFlow::Continue(())
            },
        );
    }

    #[inline(always)]
    #[allow(clippy::redundant_closure, reason = "a call through `&mut` may not be inlined")]
    pub(crate) fn for_each_move(&self, mut visit: impl FnMut(Move)) {
        self.for_each_piece(
            #[inline(always)]
            |moves| {
                moves.for_each(
                    #[inline(always)]
                    |mv| visit(mv),
                );
            },
        );
    }

    /// Fills the list in place, since it is too large to return cheaply.
    pub(crate) fn list_by_piece(&self, pieces: &mut ByPiece) {
        with_bit_instructions(
            #[inline(always)]
            || {
                self.for_each_piece(
                    #[inline(always)]
                    |moves| pieces.push(moves),
                )
            },
        );
    }

    pub(crate) fn move_list(&self) -> MoveList {
        let mut list = MoveList::new();
        self.for_each_move(|mv| list.push(mv));
        list
    }

    /// Looks first at the king's steps and at captures of the checker, the likeliest ways out.
    #[inline(always)]
    pub(crate) fn is_mated(&self) -> bool {
        let masks = ChecksAndPins::of(self);
        let (Some(king), Some(checker)) = (masks.king, masks.checkers.first()) else {
            return false;
        };
        let (board, occupied) = (&self.board, self.board.occupied());
        let takers = board.attackers(checker, self.turn, occupied) & !masks.pinned & !king.bit();
        if takers.is_any() && !masks.checkers.is_many() {
            return false;
        }
        let mut steps = attacks::king(king) & !self.ours();
        !steps.any(|to| board.attackers(to, !self.turn, occupied ^ king.bit()).is_empty())
            && self.visit_moves(&masks, |_| ControlFlow::Break(())).is_continue()
    }

    /// The moves of these pawns that go to the targets, without en passant.
    #[inline(always)]
    pub(super) fn count_pawn_moves(&self, pawns: Bitboard, targets: Bitboard) -> u32 {
        let (ahead, empty) = (pawns.forward(self.turn), !self.board.occupied());
        let double_steps =
            (ahead & empty & Bitboard::relative_rank(self.turn, 2)).forward(self.turn);
        let mut count = 0;
        for reached in [
            (ahead | double_steps) & empty,
            ahead.east() & self.theirs(),
            ahead.west() & self.theirs(),
        ] {
            let reached = reached & targets;
            count += reached.len() + 3 * (reached & Bitboard::BACK_RANKS).len();
        }
        count
    }

    /// Counts the pawns that are not pinned as one set, since they are half of the pieces.
    #[inline(always)]
    pub(super) fn count_piece_by_piece(&self) -> u32 {
        let (masks, pawns) = (ChecksAndPins::of(self), self.board.pawns() & self.ours());
        let mut count = self.count_pawn_moves(pawns & !masks.pinned, masks.check_mask);
        let _ = self.visit_moves_with(
            pawns & masks.pinned,
            &masks,
            #[inline(always)]
            |moves| {
                count += moves.len();
                ControlFlow::Continue(())
            },
        );
        count
    }

    /// A piece's moves, without castling and en passant and whatever the king needs.
    #[inline(always)]
    pub(crate) fn pseudo_moves(&self, role: Role, from: Square) -> PieceMoves {
        let targets = match role {
            Role::Pawn => self.pawn_reach(from),
            _ => attacks::of(self.our(role), from, self.board.occupied()) & !self.ours(),
        };
        PieceMoves { role, from, targets }
    }

    /// Plays a move of the same side from another position, if it is legal here too.
    /// Castling and en passant never are.
    #[inline(always)]
    pub(crate) fn try_after(&self, mv: Move) -> Option<Self> {
        let is_there = (self.board.role(mv.role) & self.ours()).contains(mv.from);
        if !is_there || !self.pseudo_moves(mv.role, mv.from).targets.contains(mv.to) {
            return None;
        }
        let after = self.after(mv);
        after.board.checkers(self.turn).is_empty().then_some(after)
    }

    /// A pawn's steps and captures, without en passant and whatever the king needs.
    #[inline(always)]
    pub(crate) fn pawn_reach(&self, from: Square) -> Bitboard {
        let empty = !self.board.occupied();
        let step = from.bit().forward(self.turn) & empty;
        let double_step = (step & Bitboard::relative_rank(self.turn, 2)).forward(self.turn) & empty;
        step | double_step | attacks::pawn(self.turn, from) & self.theirs()
    }

    /// Where a pawn would have to stand to step to an empty square.
    #[inline(always)]
    pub(crate) fn pawn_step_origins(&self, to: Square) -> Bitboard {
        let behind = to.bit().forward(!self.turn);
        let crossed = behind & !self.board.occupied() & Bitboard::relative_rank(self.turn, 2);
        behind | crossed.forward(!self.turn)
    }

    /// The neighbouring squares that the mover's king may step to.
    #[inline(always)]
    pub(crate) fn king_steps(&self, king: Square) -> Bitboard {
        let steps = attacks::king(king) & !self.ours();
        if steps.is_empty() {
            steps
        } else {
            steps & !self.attacked(self.board.occupied() ^ king.bit())
        }
    }

    /// The king's steps and castlings, from one look at what is attacked.
    #[inline(always)]
    fn king_targets(&self, king: Square) -> Bitboard {
        let steps = attacks::king(king) & !self.ours();
        // Only a rook that is in no corner can shield the square that the king lands on.
        if steps.is_empty() || (self.castling & self.ours() & !CORNERS).is_any() {
            return self.king_steps(king) | self.castlings(king, self.castling);
        }
        let attacked = self.attacked(self.board.occupied() ^ king.bit());
        steps & !attacked
            | self.castlings_where(king, self.castling, |path, _| (path & attacked).is_empty())
    }

    /// Every square that the opponent attacks, where only `occupied` blocks its lines.
    #[inline(always)]
    pub(crate) fn attacked(&self, occupied: Bitboard) -> Bitboard {
        let (board, theirs) = (&self.board, self.theirs());
        let mut attacked = attacks::pawns(!self.turn, board.pawns() & theirs);
        (board.kings() & theirs).for_each(|from| attacked |= attacks::king(from));
        (board.role(Role::Knight) & theirs).for_each(|from| attacked |= attacks::knight(from));
        (board.diagonal_sliders() & theirs)
            .for_each(|from| attacked |= attacks::bishop(from, occupied));
        (board.straight_sliders() & theirs)
            .for_each(|from| attacked |= attacks::rook(from, occupied));
        attacked
    }

    /// Those of `rooks`, which have the right, that the mover's king can castle with now.
    #[inline(always)]
    pub(crate) fn castlings(&self, king: Square, rooks: Bitboard) -> Bitboard {
        self.castlings_where(king, rooks, |path, occupied| self.is_calm(path, occupied))
    }

    #[inline(always)]
    pub(super) fn castlings_where(
        &self,
        king: Square,
        rooks: Bitboard,
        is_calm: impl Fn(Bitboard, Bitboard) -> bool,
    ) -> Bitboard {
        let mut legal = Bitboard::EMPTY;
        for rook in rooks & self.ours() {
            let (king_to, rook_to) = castled_squares(king, rook);
            // Without the rook too: in Chess960 it may shield the square that the king lands on.
            let others = self.board.occupied() ^ king.bit() ^ rook.bit();
            let king_path = attacks::between(king, king_to) | king_to.bit();
            let rook_path = attacks::between(rook, rook_to) | rook_to.bit();
            if ((king_path | rook_path) & others).is_empty()
                && is_calm(king_path | king.bit(), others)
            {
                legal |= rook.bit();
            }
        }
        legal
    }

    fn is_calm(&self, squares: Bitboard, occupied: Bitboard) -> bool {
        (self.attacked(occupied) & squares).is_empty()
    }
}
