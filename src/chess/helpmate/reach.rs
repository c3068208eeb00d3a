//! Where each man can ever stand, as the least fixed point of what the others allow.
//!
//! At first every man is taken for a wall: one that never moves and is never captured. Then each gets
//! every move that the walls permit, whoever's turn it is and wherever the rest may stand, and a man
//! that can move or be captured is a wall no longer. That is repeated until nothing changes.
//!
//! The result holds in every later position, by induction on the moves: if all men are within their
//! reach and the walls stand, then any legal move is one of those that were given. The rules that
//! hold a man back are these, and each is a fact about every such position:
//!
//! - Nothing enters or passes a wall.
//! - A king never enters a square that a wall attacks from next to it, or by a knight's move.
//! - A pawn captures only where an enemy other than the king can stand. En passant is such a capture,
//!   since the square that a pawn steps over is within its reach.
//! - A pawn that never leaves its file and is never captured is bound. No enemy pawn gets as far as the
//!   square where it starts, and it keeps one square of the file from a pawn that starts behind it.
//!
//! - A king's capture of a wall frees nothing if the other side can then have no move. The game ends there.
//!
//! A man's reach matters only while it is on the board. So that of a piece which is shut in is first found
//! as if it could not be captured: the room that its capture makes is then not taken for its own.
//!
//! In orthodox castling the king and the rook go only where their own steps could take them.

use arrayvec::ArrayVec;

use super::steps::{flood, last_rank, region, step};
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square};

#[derive(Clone, Copy)]
pub(super) struct Man {
    pub piece: Piece,
    pub start: Square,
    /// Where it can stand as what it is.
    pub squares: Bitboard,
    /// Where a pawn can stand once it is promoted.
    pub promoted: Bitboard,
    /// What is known to hold its `squares`.
    bounds: Bitboard,
}

impl Man {
    pub fn anywhere(&self) -> Bitboard {
        self.squares | self.promoted
    }

    /// For a slider only the next squares, but any that it attacks from afar is next to one in its reach.
    pub fn attacks(&self) -> Bitboard {
        step(self.piece, self.squares) | promoted_step(self.promoted)
    }
}

pub(super) struct Reach {
    pub men: ArrayVec<Man, 64>,
    pub walls: Bitboard,
    /// By colour, the squares that its walls always attack.
    pub guarded: [Bitboard; 2],
    /// By colour, the walls whose capture by its king ends the game.
    pub last_captures: [Bitboard; 2],
    /// The colours that may still castle.
    pub may_castle: [bool; 2],
}

/// A queen and a knight have the moves of every piece between them.
#[inline]
fn promoted_step(from: Bitboard) -> Bitboard {
    let [queen, knight] =
        [Role::Queen, Role::Knight].map(|role| Piece { color: Color::White, role });
    if from.is_empty() { from } else { step(queen, from) | step(knight, from) }
}

/// What one round has found out, for the next.
#[derive(Clone, Copy, Default, PartialEq)]
struct Round {
    /// The starts of the men that can move or be captured, and of the pawns that are not bound.
    loose: Bitboard,
    unbound: Bitboard,
    /// By colour, where a man other than the king can stand.
    prey: [Bitboard; 2],
    /// By colour, where the king can stand.
    kings: [Bitboard; 2],
}

impl Reach {
    /// `None` for the rights that the rules above leave out: en passant now, and Chess960's castling.
    pub fn of(position: &Position) -> Option<Self> {
        if position.en_passant.is_some() || position.unorthodox_rights().is_any() {
            return None;
        }
        let man = |start: Square| {
            let piece = position.piece_at(start)?;
            Some(Man {
                piece,
                start,
                squares: start.bit(),
                promoted: Bitboard::EMPTY,
                bounds: Bitboard::ALL,
            })
        };
        let men = position.occupied().filter_map(man).collect();
        let (none, may_castle) = (
            [Bitboard::EMPTY; 2],
            Color::ALL.map(|color| (position.castling & position.by_color(color)).is_any()),
        );
        let mut reach =
            Self { men, walls: Bitboard::EMPTY, guarded: none, last_captures: none, may_castle };
        reach.settle(position, Bitboard::EMPTY);
        Some(reach)
    }

    /// Finds it again with what holds for each piece that is shut in. False if that changes nothing.
    pub fn tighten(&mut self, position: &Position) -> bool {
        let (pawns, kings) = (position.board.pawns(), position.board.kings());
        let is_shut_in = |man: &Man| {
            let own = position.by_color(man.piece.color);
            !(pawns | kings | self.walls).contains(man.start)
                && (step(man.piece, man.start.bit()) & !own).is_empty()
        };
        let shut_in: ArrayVec<_, 64> =
            self.men.iter().copied().enumerate().filter(|(_, man)| is_shut_in(man)).collect();
        let mut is_tighter = false;
        for (index, before) in shut_in {
            self.settle(position, before.start.bit());
            let man = &mut self.men[index];
            man.bounds = man.squares;
            is_tighter |= man.squares != before.squares;
        }
        if is_tighter {
            self.settle(position, Bitboard::EMPTY);
        }
        is_tighter
    }

    /// The men that start on `spared` are never captured.
    fn settle(&mut self, position: &Position, spared: Bitboard) {
        self.men
            .iter_mut()
            .for_each(|man| (man.squares, man.promoted) = (man.start.bit(), Bitboard::EMPTY));
        let mut round = Round::default();
        loop {
            let next = self.grow(position, &round, spared);
            if next == round {
                return;
            }
            round = next;
        }
    }

    /// Those of the walls that the king can capture, after which the other side has no move.
    fn ending_captures(
        &self,
        position: &Position,
        color: Color,
        known: &Round,
        captures: Bitboard,
    ) -> Bitboard {
        let (theirs, kings) = (position.by_color(!color), position.board.kings());
        // A king that is a wall would free others by leaving.
        if (theirs & !kings & known.loose).is_any() || (kings & !theirs & !known.loose).is_any() {
            return Bitboard::EMPTY;
        }
        let flights = !self.guarded[color as usize] & !(theirs & !kings);
        let ends = |&wall: &Square| {
            let apart = !attacks::king(wall) & !wall.bit();
            (step(Piece { color, role: Role::King }, known.kings[!color as usize] & apart)
                & flights
                & apart)
                .is_empty()
        };
        (captures & theirs & !kings).filter(ends).collect()
    }

    fn grow(&mut self, position: &Position, known: &Round, spared: Bitboard) -> Round {
        self.walls = position.occupied() & !known.loose;
        self.guarded = Color::ALL.map(|color| {
            let of_role = |role| {
                step(Piece { color, role }, position.by_piece(Piece { color, role }) & self.walls)
            };
            Role::ALL.into_iter().fold(Bitboard::EMPTY, |all, role| all | of_role(role))
        });
        let (open, bound) = (!self.walls, position.board.pawns() & !known.unbound);
        let (mut round, mut threats) = (*known, [Bitboard::EMPTY; 2]);
        let mut by_kings = [Bitboard::EMPTY; 2];
        for man in &mut self.men {
            let (color, enemy) = (man.piece.color, !man.piece.color);
            let allowed = if man.piece.role == Role::King {
                !self.guarded[enemy as usize]
            } else {
                Bitboard::ALL
            };
            if man.piece.role == Role::Pawn {
                let ahead = open & !(bound & position.by_color(enemy));
                // Each bound pawn before it takes one more square from the end of their way.
                let mut pushed = region(man.piece, man.start.bit(), ahead);
                for _ in pushed & bound & !man.start.bit() {
                    pushed &= pushed.forward(enemy) | man.start.bit();
                }
                let captures = |set| step(man.piece, set) & known.prey[enemy as usize];
                let strayed = flood(captures(pushed) & open, open, |set| {
                    set.forward(color) & ahead | captures(set)
                });
                man.squares = pushed | strayed;
                man.promoted =
                    flood(man.promoted | man.squares & last_rank(color), open, promoted_step);
                round.unbound |= man.start.bit().only_if((strayed | man.promoted).is_any());
            } else {
                man.squares = region(man.piece, man.squares, open & allowed & man.bounds);
            }
            if man.piece.role == Role::King {
                (round.kings[color as usize], by_kings[color as usize]) =
                    (man.squares, man.attacks() & allowed);
            } else {
                threats[color as usize] |= man.attacks();
                round.prey[color as usize] |= man.anywhere();
            }
            round.loose |= man.start.bit().only_if(man.anywhere().is_many());
        }
        self.last_captures = Color::ALL
            .map(|color| self.ending_captures(position, color, &round, by_kings[color as usize]));
        for color in Color::ALL.map(|color| color as usize) {
            threats[color] |= by_kings[color] & !self.last_captures[color];
        }
        for man in self
            .men
            .iter()
            .filter(|man| man.piece.role != Role::King && !spared.contains(man.start))
        {
            let is_mortal = (threats[!man.piece.color as usize] & man.anywhere()).is_any();
            round.loose |= man.start.bit().only_if(is_mortal);
            round.unbound |= man.start.bit().only_if(is_mortal);
        }
        round
    }
}
