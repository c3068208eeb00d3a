//! Plays one move on each of several boards, with a board in each lane and no branch on the piece.
//!
//! A move is clear if its piece is the nearest to the target on one of the target's four lines, and a king is
//! safe if no slider is the nearest on one of its own. A subtraction finds those nearest pieces, since its
//! borrow runs over the empty squares. Castling, promotion and en passant share one rarely taken branch.

use super::orders::{CASTLING, PROMOTION};
use super::record::{FLAGS, ORIGINS, PLANES, RECORD, TARGET, TOUCHED};
use crate::chess::kernel::lanes::{
    Boards, king_zone, knight_attacks, pawn_attacks_down, pawn_attacks_up, upside_down,
    without_first,
};
use crate::chess::kernel::screen::checks_their_king;
use crate::chess::kernel::word::Demands;
use crate::chess::position::attacks::LINES;
use crate::chess::{Bitboard, Color, Position, Square};
use crate::simd::{MAX_LANES, Routine, Simd, U64s, Vector};

/// Fills in the boards of the records, and returns how many plies each of the first few lanes could play.
pub(super) struct Play<'a> {
    pub records: &'a mut [u64],
    pub games: usize,
}

impl Routine for Play<'_> {
    type Output = [usize; MAX_LANES];

    #[inline(always)]
    fn run<S: Simd>(self) -> Self::Output {
        let (mut lanes, length) = (GameLanes::<S::U64s>::new(), RECORD * S::U64s::LANES);
        let (mut live, mut stops) = ((1 << self.games) - 1, [0; MAX_LANES]);
        for (number, both) in self.records.chunks_exact_mut(2 * length).enumerate() {
            let (white, black) = both.split_at_mut(length);
            let at_white = lanes.play(Color::White, white, live);
            let at_black = lanes.play(Color::Black, black, live ^ at_white);
            if at_white | at_black != 0 {
                for lane in Bitboard((at_white | at_black).into()).map(Square::index) {
                    stops[lane] = 2 * number + (at_black >> lane & 1) as usize;
                }
                live ^= at_white | at_black;
                if live == 0 {
                    break;
                }
            }
        }
        stops
    }
}

/// The four lines through a square, as [`LINES`] has them.
#[derive(Clone, Copy)]
struct Lines<V>([V; 4]);

impl<V: U64s> Lines<V> {
    #[inline(always)]
    fn through(square: usize) -> Self {
        Self(V::load_columns(&[LINES[square]; MAX_LANES]))
    }

    #[inline(always)]
    fn square(&self) -> V {
        self.0[0] & self.0[1]
    }

    #[inline(always)]
    fn straights(&self) -> V {
        self.0[0] | self.0[1]
    }

    #[inline(always)]
    fn diagonals(&self) -> V {
        self.0[2] | self.0[3]
    }

    /// The first occupied square in each of the eight directions.
    #[inline(always)]
    fn nearest(&self, occupied: V) -> V {
        let (square, [file, rank, rising, falling]) = (self.square(), self.0);
        let (mirrored, others) = (upside_down(square), occupied & !square);
        let on_rank = others & rank;
        let (mut above, mut below) = (first_above(on_rank, square), V::splat(0));
        for line in [file, rising, falling] {
            above = above | first_above(others & line, square);
            below = below | first_above(upside_down(others & line), mirrored);
        }
        // No mirror of whole bytes turns a rank around, so there each piece hides those west of it.
        let west = on_rank & (square - V::splat(1));
        let mut hidden = west >> 1;
        for distance in [1, 2, 4] {
            hidden = hidden | hidden >> distance;
        }
        above | upside_down(below) | west & !hidden
    }
}

#[inline(always)]
fn first_above<V: U64s>(set: V, square: V) -> V {
    set & !(set - square)
}

/// All ones in the lanes that lack the flag.
#[inline(always)]
fn lacks<V: U64s>(flags: V, flag: impl Into<u64>) -> V {
    (flags & V::splat(flag.into())).is_zero()
}

/// Games that began at the start position, with the same side to move in all.
struct GameLanes<V> {
    /// As in a [`Board`](crate::chess::position::board::Board).
    planes: [V; 4],
    /// The squares that moves have left or reached.
    touched: V,
    /// Those of the latest move.
    latest: V,
    /// By colour.
    kings: [Lines<V>; 2],
}

impl<V: U64s> GameLanes<V> {
    #[inline(always)]
    fn new() -> Self {
        let [straight, diagonal, short, black] = Position::START.board.0;
        Self {
            planes: [V::splat(straight), V::splat(diagonal), V::splat(short), V::splat(black)],
            touched: V::splat(0),
            latest: V::splat(0),
            kings: [Lines::through(4), Lines::through(60)],
        }
    }

    /// Notes the board in the record, and plays its orders. Returns a bit for each of the `live` lanes whose
    /// move is illegal, or needs a look at pins to tell its piece. Only live lanes get the right board.
    #[inline(always)]
    fn play(&mut self, color: Color, record: &mut [u64], live: u32) -> u32 {
        let before = self.planes;
        for (index, plane) in before.into_iter().enumerate() {
            plane.store(&mut record[(PLANES + index) * V::LANES..]);
        }
        self.touched.store(&mut record[TOUCHED * V::LANES..]);
        let (origins, flags) =
            (V::load(&record[ORIGINS * V::LANES..]), V::load(&record[FLAGS * V::LANES..]));
        let target = Lines(V::load_columns(record[TARGET * V::LANES..].as_chunks().0));
        let [straight, diagonal, short, _] = before;
        let (to, occupied) = (target.square(), straight | diagonal | short);
        let [ours, theirs] = self.sides(color);

        let outside = [
            lacks(flags, Demands::PLANE),
            lacks(flags, Demands::PLANE << 1),
            lacks(flags, Demands::PLANE << 2),
        ];
        let of_role = (straight ^ outside[0]) & (diagonal ^ outside[1]) & (short ^ outside[2]);
        let clear = target.nearest(occupied) | !(target.straights() | target.diagonals());
        let from = origins & ours & of_role & clear;
        let mut faults = from.is_zero()
            | without_first(from)
            | to & (ours | theirs & lacks(flags, Demands::MAY_CAPTURE));

        let moved = from | to;
        for (plane, outside) in self.planes.iter_mut().zip(outside) {
            *plane = *plane & !moved | to & !outside;
        }
        self.planes[3] = color.pick(theirs & !to, ours ^ moved);
        let en_passant = to & !occupied & lacks(flags, Demands::MAY_LAND_ON_EMPTY);
        if (en_passant | flags & V::splat(((7 * PROMOTION) | CASTLING).into())).nonzero() & live
            != 0
        {
            self.promote(to, flags);
            faults = faults
                | self.take_en_passant(color, en_passant)
                | self.move_rook(color, to & !lacks(flags, CASTLING), before);
        }
        (self.touched, self.latest) = (self.touched | moved, moved);

        let king_moves = !(outside[0] | outside[2]);
        for (line, new) in self.kings[color as usize].0.iter_mut().zip(target.0) {
            *line = *line ^ (*line ^ new) & king_moves;
        }
        (faults | self.checkers(color)).nonzero() & live
    }

    /// Those of this colour, and the others.
    #[inline(always)]
    fn sides(&self, color: Color) -> [V; 2] {
        let [straight, diagonal, short, black] = self.planes;
        let white = (straight | diagonal | short) ^ black;
        color.pick([white, black], [black, white])
    }

    #[inline(always)]
    fn checkers(&self, color: Color) -> V {
        let ([straight, diagonal, short, _], lines) = (self.planes, &self.kings[color as usize]);
        let king = lines.square();
        let sliders = lines.nearest(straight | diagonal | short)
            & (lines.straights() & straight | lines.diagonals() & diagonal);
        let pawns = color.pick(pawn_attacks_up(king), pawn_attacks_down(king));
        let leapers = pawns & diagonal
            | king_zone(king) & straight
            | knight_attacks(king) & !(straight | diagonal);
        self.sides(color)[1] & (sliders & !short | leapers & short)
    }

    #[inline(always)]
    fn promote(&mut self, to: V, flags: V) {
        for (index, plane) in self.planes[..3].iter_mut().enumerate() {
            *plane = *plane ^ to & !lacks(flags, PROMOTION << index);
        }
    }

    /// Removes the pawn that stepped over the square. It returns the square where there is no such pawn.
    #[inline(always)]
    fn take_en_passant(&mut self, color: Color, square: V) -> V {
        let (victim, [_, diagonal, short, _]) = (color.pick(square >> 8, square << 8), self.planes);
        for plane in &mut self.planes {
            *plane = *plane & !victim;
        }
        (square << 8 | square >> 8) & !self.latest | victim & !(diagonal & short)
    }

    /// Completes each castling whose king has gone to this square, and returns what forbids it. The board
    /// stood as `before`.
    #[inline(always)]
    fn move_rook(&mut self, color: Color, king: V, before: [V; 4]) -> V {
        let (short_side, long_side) =
            (king & V::splat(Bitboard::file(6).0), king & V::splat(Bitboard::file(2).0));
        let (home, corner) = (short_side >> 2 | long_side << 2, short_side << 1 | long_side >> 2);
        let (crossed, none) = (short_side >> 1 | long_side << 1, V::splat(0));
        self.planes[0] = self.planes[0] ^ (corner | crossed);
        self.planes[3] = self.planes[3] ^ color.pick(none, corner | crossed);

        // A second king on the crossed square lets one test cover both.
        let [straight, diagonal, short, black] = before;
        let two_kings =
            [straight | crossed, diagonal, short | crossed, black | color.pick(none, crossed)];
        let checkers =
            checks_their_king(&Boards::of_planes(two_kings, color.pick(!none, none), none));
        (home | corner) & self.touched
            | long_side >> 1 & (straight | diagonal | short)
            | checkers & !king.is_zero()
    }
}
