//! What a rollout steers for: a square for each of some men.

use arrayvec::ArrayVec;

use super::dice::Dice;
use super::steps::{last_rank, region, step};
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square};

const EDGES: Bitboard = Bitboard(0xff81_8181_8181_81ff);

/// Squares by their distance from a goal: each set holds those that are at most so many moves away.
pub(super) struct Rings([Bitboard; 12]);

impl Rings {
    fn around(goals: Bitboard, next: impl Fn(Bitboard) -> Bitboard) -> Self {
        let (mut ring, mut all) = (goals, Bitboard::EMPTY);
        Self(std::array::from_fn(
            #[inline(always)]
            |_| {
                all |= ring;
                ring = next(ring) & !all;
                all
            },
        ))
    }

    #[inline(always)]
    pub fn within(&self, distance: usize) -> Bitboard {
        self.0[distance]
    }

    /// The squares that are nearer than this one, and those that are no further.
    #[inline(always)]
    pub fn compare(&self, square: Square) -> (Bitboard, Bitboard) {
        let distance = self.0.iter().filter(|ring| !ring.contains(square)).count();
        let within = |distance: usize| self.0.get(distance).copied();
        (
            within(distance.wrapping_sub(1)).unwrap_or(Bitboard::EMPTY),
            within(distance).unwrap_or(Bitboard::ALL),
        )
    }
}

/// One man's way to its square.
pub(super) struct Route {
    pub at: Square,
    /// What it must be there. A pawn may have to promote first.
    pub role: Role,
    pub rings: Rings,
}

impl Route {
    #[inline]
    fn new(position: &Position, at: Square, piece: Piece, goals: Bitboard) -> Self {
        let open = open_squares(position, piece) | at.bit();
        let rings = match piece.role {
            Role::Pawn => Rings::around(goals, |ring| ring.forward(!piece.color) & open),
            Role::Knight | Role::King => Rings::around(goals, |ring| step(piece, ring) & open),
            _ => Rings::around(goals, |ring| {
                ring.fold(Bitboard::EMPTY, |all, from| all | attacks::of(piece, from, !open)) & open
            }),
        };
        Self { at, role: piece.role, rings }
    }
}

/// Where a man can go while the pawns stay.
fn open_squares(position: &Position, piece: Piece) -> Bitboard {
    let pawns = position.board.pawns();
    let (theirs, enemy) = (pawns & position.by_color(!piece.color), !piece.color);
    !pawns & !attacks::pawns(enemy, theirs).only_if(piece.role == Role::King)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// The winner needs a queen.
    Promote,
    /// The kings meet at an edge, where a queen or a rook mates.
    Edge,
    /// Each man of one mate goes to its square.
    Picture,
}

pub(super) struct Plan {
    pub aim: Aim,
    /// Around where the loser is to be mated.
    pub focus: Rings,
    /// The winner captures what it can, since the loser's spare pieces could answer the check.
    pub clears: bool,
    pub routes: ArrayVec<Route, 12>,
}

impl Plan {
    fn new(aim: Aim, focus: Square, routes: ArrayVec<Route, 12>) -> Self {
        let king = Piece { color: Color::White, role: Role::King };
        Self {
            aim,
            focus: Rings::around(focus.bit(), |ring| step(king, ring)),
            clears: false,
            routes,
        }
    }

    pub fn promote(position: &Position, winner: Color, focus: Square, dice: &mut Dice) -> Self {
        let pawns = position.board.pawns();
        let (own, theirs) = (pawns & position.by_color(winner), pawns & position.by_color(!winner));
        let passed =
            region(Piece { color: winner, role: Role::Pawn }, own, !theirs) & last_rank(winner);
        if passed.is_any() {
            let edge = Self::edge(position, winner, focus, dice);
            return Self { aim: Aim::Promote, ..edge };
        }
        let prey = theirs & !attacks::pawns(!winner, theirs);
        let hunt =
            |king| Route::new(position, king, Piece { color: winner, role: Role::King }, prey);
        Self::new(Aim::Promote, focus, position.king(winner).map(hunt).into_iter().collect())
    }

    pub fn edge(position: &Position, winner: Color, loser: Square, dice: &mut Dice) -> Self {
        let [own, theirs] = [winner, !winner].map(|color| Piece { color, role: Role::King });
        let helper = position.king(winner).unwrap_or(loser);
        let (for_loser, for_helper) = (open_squares(position, theirs), open_squares(position, own));
        let opposite = |edge: Square| {
            let inward = |line: usize| match line {
                0 => 2,
                7 => 5,
                _ => line,
            };
            match edge.rank() {
                0 | 7 => Square::new(edge.file(), inward(edge.rank())),
                _ => Square::new(inward(edge.file()), edge.rank()),
            }
        };
        let cost = |&edge: &Square| {
            loser.king_distance(edge)
                + 4 * i32::from(!for_helper.contains(opposite(edge)))
                + dice.below(4)
        };
        let focus = (EDGES & for_loser).min_by_key(cost).unwrap_or(loser);
        let mut routes = ArrayVec::new();
        routes.push(Route::new(position, loser, theirs, focus.bit()));
        if helper != loser {
            routes.push(Route::new(position, helper, own, opposite(focus).bit()));
        }
        Self::new(Aim::Edge, focus, routes)
    }

    /// `None` if this try at drawing a mate came to none.
    pub fn picture(
        position: &Position,
        winner: Color,
        loser: Square,
        dice: &mut Dice,
    ) -> Option<Self> {
        let king = Piece { color: !winner, role: Role::King };
        let own_pawns = position.board.pawns() & position.by_color(!winner);
        let fixed = attacks::pawns(winner, position.board.pawns() & !own_pawns) | own_pawns;
        let men = position.by_color(winner) & !position.board.kings();
        let shades = [Bitboard::LIGHT, !Bitboard::LIGHT]
            .map(|shade| shade.only_if((men & (shade | !position.by_role(Role::Bishop))).is_any()));
        let squares =
            region(king, loser.bit(), open_squares(position, king)) & (shades[0] | shades[1]);
        let cost = |&square: &Square| {
            4 * (attacks::king(square) & !fixed).len() as i32
                + loser.king_distance(square)
                + dice.below(24)
        };
        let focus = squares.min_by_key(cost)?;

        let mut sketch = Sketch::new(position, winner, focus);
        sketch.place(loser, king, focus);
        sketch.add_checker(dice)?;
        while let Some(flights) = Some(sketch.flights()).filter(|flights| flights.is_any()) {
            sketch.add_helper(flights, dice)?;
        }
        if !sketch.mate.is_mated() || sketch.mate.board.checkers(winner).is_any() {
            return None;
        }
        let route = |(place, &(at, piece, to)): (usize, &(Square, Piece, Square))| {
            let goals = if place == CHECKER { sketch.waiting_squares(piece, to) } else { to.bit() };
            Route::new(position, at, piece, goals)
        };
        let routes = sketch.placed.iter().enumerate().map(route).collect();
        Some(Self { clears: dice.below(3) == 0, ..Self::new(Aim::Picture, focus, routes) })
    }
}

/// The place of the man that gives check, which is drawn next after the king.
const CHECKER: usize = 1;

/// A mate that is being drawn, with the pawns that are not moved for it.
struct Sketch<'a> {
    position: &'a Position,
    winner: Color,
    focus: Square,
    mate: Position,
    /// Each man's start, with what it is in the end, and where.
    placed: ArrayVec<(Square, Piece, Square), 12>,
    unplaced: Bitboard,
}

impl<'a> Sketch<'a> {
    fn new(position: &'a Position, winner: Color, focus: Square) -> Self {
        let board = position.board.without(!position.board.pawns());
        let mate = Position { board, turn: !winner, ..Position::EMPTY };
        Self {
            position,
            winner,
            focus,
            mate,
            placed: ArrayVec::new(),
            unplaced: position.occupied(),
        }
    }

    fn place(&mut self, start: Square, piece: Piece, to: Square) {
        let lifted = start.bit() & self.position.board.pawns();
        self.mate.board = self.mate.board.without(lifted).with(to, piece);
        self.unplaced ^= start.bit();
        self.placed.push((start, piece, to));
    }

    /// The check comes last, so its man waits a move away, where it gives none yet.
    fn waiting_squares(&self, piece: Piece, to: Square) -> Bitboard {
        let occupied = self.mate.occupied() ^ to.bit();
        match piece.role {
            Role::Pawn => to.bit().forward(!piece.color),
            _ => {
                attacks::of(piece, to, occupied)
                    & !attacks::of(piece, self.focus, occupied)
                    & !occupied
            }
        }
    }

    fn flights(&self) -> Bitboard {
        attacks::king(self.focus)
            & !self.mate.ours()
            & !self.mate.attacked(self.mate.occupied() ^ self.focus.bit())
    }

    /// What the man could be, and the empty squares that it could get to as that.
    fn prospects(&self, start: Square, dice: &mut Dice) -> Option<(Piece, Bitboard)> {
        let piece = self.position.piece_at(start)?;
        let squares = region(piece, start.bit(), open_squares(self.position, piece));
        let promotion = squares & last_rank(piece.color);
        let (piece, squares) = match Role::PROMOTIONS.get(dice.below(5) as usize) {
            Some(&role) if piece.role == Role::Pawn && promotion.is_any() => {
                let promoted = Piece { role, ..piece };
                (promoted, region(promoted, promotion, open_squares(self.position, promoted)))
            }
            _ => (piece, squares & !promotion.only_if(piece.role == Role::Pawn)),
        };
        Some((piece, squares & !self.mate.occupied()))
    }

    /// Places the man whose best square is worth the most.
    fn add_best(
        &mut self,
        men: Bitboard,
        dice: &mut Dice,
        worth: impl Fn(&Self, Piece, Square) -> i32,
    ) -> Option<()> {
        let (mut best, noise) = ((0, None), 32 << dice.below(3));
        for start in men & self.unplaced.only_if(!self.placed.is_full()) {
            let (piece, squares) = self.prospects(start, dice)?;
            let is_promoted = self.position.piece_at(start) != Some(piece);
            for to in squares {
                if let value @ 1.. = worth(self, piece, to) {
                    let value = 64 + 16 * value + dice.below(noise)
                        - start.king_distance(to)
                        - 4 * i32::from(is_promoted);
                    best = if value > best.0 { (value, Some((start, piece, to))) } else { best };
                }
            }
        }
        best.1.map(|(start, piece, to)| self.place(start, piece, to))
    }

    fn add_checker(&mut self, dice: &mut Dice) -> Option<()> {
        let men = self.position.by_color(self.winner) & !self.position.board.kings();
        let (occupied, around) =
            (self.mate.occupied() ^ self.focus.bit(), attacks::king(self.focus));
        self.add_best(men, dice, |sketch, piece, to| {
            let attacked = attacks::of(piece, to, occupied);
            i32::from(attacked.contains(sketch.focus))
                * (1 + ((attacked | to.bit()) & around).len() as i32)
        })
    }

    fn add_helper(&mut self, flights: Bitboard, dice: &mut Dice) -> Option<()> {
        let (occupied, checker) = (self.mate.occupied() ^ self.focus.bit(), self.placed[CHECKER].2);
        let line = attacks::between(checker, self.focus) | checker.bit();
        self.add_best(Bitboard::ALL, dice, |sketch, piece, to| {
            if piece.color != sketch.winner {
                return i32::from(
                    flights.contains(to)
                        && (attacks::of(piece, to, sketch.mate.occupied()) & line).is_empty(),
                );
            }
            let attacked = attacks::of(piece, to, occupied);
            i32::from(!attacked.contains(sketch.focus) && !line.contains(to))
                * (attacked & flights).len() as i32
        })
    }
}
