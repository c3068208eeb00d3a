//! Which of a man's moves suit a plan. Each preference narrows a whole set of targets at once.
//!
//! The scores were tuned for the least work on positions from games. They decide only how soon a mate is
//! found.

use super::plan::{Aim, Plan, Route};
use super::steps::region;
use crate::chess::position::attacks;
use crate::chess::position::movegen::PieceMoves;
use crate::chess::{Bitboard, Color, Piece, Position, Role};

/// The best targets of one man, and what a move to any of them is worth.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub targets: Bitboard,
    pub score: i32,
}

impl Choice {
    #[inline(always)]
    fn seek(self, squares: Bitboard, bonus: i32) -> Self {
        let is_met = (self.targets & squares).is_any();
        let targets = self.targets & !(!squares).only_if(is_met);
        Self { targets, score: self.score + bonus * i32::from(is_met) }
    }

    #[inline(always)]
    fn avoid(self, squares: Bitboard, penalty: i32) -> Self {
        self.seek(!squares, penalty).plus(-penalty)
    }

    #[inline(always)]
    fn plus(self, score: i32) -> Self {
        Self { score: self.score + score, ..self }
    }
}

/// What all the men of the side to move go by.
pub(super) struct Turn<'a> {
    plan: &'a Plan,
    color: Color,
    is_winners: bool,
    /// The other side's men, and those of them that are no pawns.
    men: Bitboard,
    pieces: Bitboard,
    /// The men that have a route.
    busy: Bitboard,
    /// Where the winner's pawns can capture.
    bait: Bitboard,
    /// Where a pawn of the side to move has one of the other side's in its way.
    opposed: Bitboard,
}

impl<'a> Turn<'a> {
    #[inline(always)]
    pub fn new(position: &Position, plan: &'a Plan, winner: Color) -> Self {
        let (pawns, men, color) = (position.board.pawns(), position.theirs(), position.turn);
        let pawn = Piece { color: !color, role: Role::Pawn };
        let is_racing = plan.aim == Aim::Promote && color == winner;
        Self {
            plan,
            color,
            is_winners: color == winner,
            men,
            pieces: men & !pawns,
            busy: plan.routes.iter().map(|route| route.at).collect(),
            bait: attacks::pawns(winner, pawns & position.by_color(winner)),
            opposed: region(pawn, (pawns & men).only_if(is_racing), Bitboard::ALL),
        }
    }

    /// With what the man becomes if it promotes.
    #[inline(always)]
    pub fn weigh(&self, moves: PieceMoves) -> (Choice, Role) {
        let (all, usual) = (
            Choice { targets: moves.targets, score: 0 },
            if self.is_winners { Role::Queen } else { Role::Knight },
        );
        let route = || self.plan.routes.iter().find(|route| route.at == moves.from);
        match self.busy.contains(moves.from).then(route).flatten() {
            Some(route) if route.role != moves.role => {
                (all.avoid(self.men, 0).plus(24), route.role)
            }
            Some(route) => (self.on_route(all, route), usual),
            None if moves.role == Role::Pawn => (self.idle_pawn(all, moves), usual),
            None => (self.idle_piece(all, moves), usual),
        }
    }

    #[inline(always)]
    fn on_route(&self, all: Choice, route: &Route) -> Choice {
        let (nearer, as_near) = route.rings.compare(route.at);
        match (self.plan.aim, self.is_winners) {
            (Aim::Picture, true) if self.plan.clears => {
                all.avoid(self.busy, 100).seek(self.pieces, 60).seek(nearer, 24).avoid(!as_near, 24)
            }
            (Aim::Picture, _) => all.avoid(self.busy, 100).seek(nearer, 24).avoid(!as_near, 24),
            (_, true) => {
                all.seek(self.pieces, 20).seek(nearer, 48).avoid(!as_near, 48).seek(self.men, 14)
            }
            (_, false) => all.avoid(self.men, 16).seek(nearer, 16).avoid(!as_near, 16),
        }
    }

    #[inline(always)]
    fn idle_pawn(&self, all: Choice, moves: PieceMoves) -> Choice {
        let advance = moves.from.rank().abs_diff(self.color.pick(0, 7)) as i32;
        let far = !moves.from.bit().forward(self.color);
        match (self.plan.aim, self.is_winners) {
            (Aim::Picture, _) => all.avoid(self.busy, 100).plus(-12),
            (Aim::Promote, true) => {
                all.avoid(self.opposed, 22).seek(self.men, 16).seek(far, 0).plus(34 + 6 * advance)
            }
            (Aim::Edge, true) => all.seek(self.pieces, 20).seek(Bitboard::BACK_RANKS, 20).plus(16),
            (Aim::Promote, false) => all.seek(self.bait, 16).avoid(self.men, 40).plus(-8),
            (Aim::Edge, false) => all.avoid(self.men | Bitboard::BACK_RANKS, 40).plus(-20),
        }
    }

    #[inline(always)]
    fn idle_piece(&self, all: Choice, moves: PieceMoves) -> Choice {
        let focus = &self.plan.focus;
        let (nearer, as_near) = focus.compare(moves.from);
        match (self.plan.aim, self.is_winners) {
            (Aim::Picture, true) => {
                all.avoid(self.busy, 100).seek(self.pieces, if self.plan.clears { 60 } else { 8 })
            }
            (Aim::Picture, false) => all.avoid(self.men, 100).seek(!as_near, 0),
            (Aim::Promote, true) => all.seek(self.men, 12),
            (Aim::Edge, true) => all
                .avoid(focus.within(1), 16)
                .seek(self.pieces, 20)
                .seek(nearer & !focus.within(1), 8)
                .seek(self.men, 16)
                .seek(focus.within(2), 4)
                .plus(-4),
            (Aim::Promote, false) => all.seek(self.bait, 16).avoid(self.men, 40).plus(-8),
            (Aim::Edge, false) => all.avoid(self.men, 40).seek(!as_near, 2).plus(-8),
        }
    }
}
