//! Several boards at once, one in each lane of a vector.

use crate::chess::{Bitboard, Color, Position};
use crate::simd::U64s;

/// Positions that wait to be loaded into lanes. `N` is a multiple of eight.
#[repr(align(64))]
pub(crate) struct Columns<const N: usize> {
    boards: [[u64; 4]; N],
    castling: [u64; N],
    /// All ones where Black is to move.
    black: [u64; N],
}

impl<const N: usize> Columns<N> {
    pub fn new() -> Self {
        Self { boards: [[0; 4]; N], castling: [0; N], black: [0; N] }
    }

    #[inline(always)]
    pub(super) fn view(&mut self) -> View<'_> {
        View { boards: &mut self.boards, castling: &mut self.castling, black: &mut self.black }
    }
}

/// [`Columns`] of any length.
pub(super) struct View<'a> {
    pub boards: &'a mut [[u64; 4]],
    castling: &'a mut [u64],
    black: &'a mut [u64],
}

impl View<'_> {
    #[inline(always)]
    pub fn set(&mut self, index: usize, position: &Position) {
        self.boards[index] = position.board.0;
        self.set_rest(index, position.turn, position.castling);
    }

    #[inline(always)]
    pub fn set_rest(&mut self, index: usize, turn: Color, castling: Bitboard) {
        self.castling[index] = castling.0;
        self.black[index] = Bitboard::ALL.only_if(turn == Color::Black).0;
    }

    /// All ones where Black is to move.
    #[inline(always)]
    pub fn black<V: U64s>(&self, index: usize) -> V {
        V::load(&self.black[index..])
    }

    #[inline(always)]
    pub fn load<V: U64s>(&self, index: usize) -> Boards<V> {
        Boards::load(&self.boards[index..], self.black(index), V::load(&self.castling[index..]))
    }
}

/// Boards in lanes, each turned so that the side to move plays up the board.
pub(super) struct Boards<V> {
    pub ours: V,
    pub theirs: V,
    pub empty: V,
    /// Rooks and queens.
    pub straight: V,
    /// Bishops and queens.
    pub diagonal: V,
    pub pawns: V,
    pub knights: V,
    pub kings: V,
    pub castling: V,
}

impl<V: U64s> Boards<V> {
    /// The first `LANES` boards.
    #[inline(always)]
    pub fn load(boards: &[[u64; 4]], black_to_move: V, castling: V) -> Self {
        Self::of_planes(V::load_columns(boards), black_to_move, castling)
    }

    #[inline(always)]
    pub fn of_planes(
        [straight, diagonal, short, black]: [V; 4],
        black_to_move: V,
        castling: V,
    ) -> Self {
        let straight = straight.swap_bytes_where(black_to_move);
        let diagonal = diagonal.swap_bytes_where(black_to_move);
        let short = short.swap_bytes_where(black_to_move);
        let occupied = straight | diagonal | short;
        let theirs = black.swap_bytes_where(black_to_move) ^ (occupied & black_to_move);
        Self {
            ours: occupied ^ theirs,
            theirs,
            empty: !occupied,
            straight: straight & !short,
            diagonal: diagonal & !short,
            pawns: diagonal & short,
            knights: short & !(straight | diagonal),
            kings: straight & short,
            castling: castling.swap_bytes_where(black_to_move),
        }
    }

    /// The boards after the side to move passes.
    #[inline(always)]
    pub fn passed(&self) -> Self {
        Self {
            ours: upside_down(self.theirs),
            theirs: upside_down(self.ours),
            empty: upside_down(self.empty),
            straight: upside_down(self.straight),
            diagonal: upside_down(self.diagonal),
            pawns: upside_down(self.pawns),
            knights: upside_down(self.knights),
            kings: upside_down(self.kings),
            castling: upside_down(self.castling),
        }
    }
}

#[inline(always)]
pub(super) fn upside_down<V: U64s>(set: V) -> V {
    set.swap_bytes_where(V::splat(!0))
}

/// A way to move every square of a set at once.
#[derive(Clone, Copy)]
pub(super) struct Direction {
    /// How far the square's index moves.
    offset: i32,
    /// The squares that can be reached without leaving the board at its side.
    landing: u64,
}

pub(super) const NORTH: Direction = Direction::new(0, 1);
pub(super) const EAST: Direction = Direction::new(1, 0);
pub(super) const NORTH_EAST: Direction = Direction::new(1, 1);
pub(super) const NORTH_WEST: Direction = Direction::new(-1, 1);
/// One way along each kind of line: a rook's two, and then a bishop's.
pub(super) const AXES: [Direction; 4] = [NORTH, EAST, NORTH_EAST, NORTH_WEST];

impl Direction {
    #[inline(always)]
    pub const fn new(files: i32, ranks: i32) -> Self {
        Self { offset: 8 * ranks + files, landing: Bitboard::reached_sideways(files).0 }
    }

    #[inline(always)]
    pub const fn reversed(self) -> Self {
        Self { offset: -self.offset, landing: self.landing.reverse_bits() }
    }

    #[inline(always)]
    fn shift<V: U64s>(self, set: V, times: i32) -> V {
        let by = (self.offset * times).unsigned_abs() as usize;
        if self.offset > 0 { set << by } else { set >> by }
    }

    #[inline(always)]
    pub fn step<V: U64s>(self, set: V) -> V {
        self.shift(set, 1) & V::splat(self.landing)
    }

    /// The squares that the set reaches over empty ones, the first piece in the way included.
    /// It is a Kogge-Stone fill: the reach doubles three times, which covers seven squares.
    /// No square of the set may be among the empty ones.
    #[inline(always)]
    pub fn slide<V: U64s>(self, mut set: V, empty: V) -> V {
        let mut open = empty & V::splat(self.landing);
        if self.offset == 1 {
            // Eastwards, a carry runs over the empty squares by itself.
            return ((open + self.step(set)) ^ open) & V::splat(self.landing);
        }
        set = set | (open & self.shift(set, 1));
        open = open & self.shift(open, 1);
        set = set | (open & self.shift(set, 2));
        open = open & self.shift(open, 2);
        self.step(set | (open & self.shift(set, 4)))
    }
}

/// The squares one file and two files to either side of a set.
#[inline(always)]
fn beside<V: U64s>(set: V) -> (V, V) {
    let far = Direction::new(2, 0);
    (EAST.step(set) | EAST.reversed().step(set), far.step(set) | far.reversed().step(set))
}

#[inline(always)]
pub(super) fn knight_attacks<V: U64s>(knights: V) -> V {
    let (near, far) = beside(knights);
    near << 16 | near >> 16 | far << 8 | far >> 8
}

/// The kings' own squares are included.
#[inline(always)]
pub(super) fn king_zone<V: U64s>(kings: V) -> V {
    let row = kings | beside(kings).0;
    row | row << 8 | row >> 8
}

#[inline(always)]
pub(super) fn pawn_attacks_up<V: U64s>(pawns: V) -> V {
    NORTH_EAST.step(pawns) | NORTH_WEST.step(pawns)
}

#[inline(always)]
pub(super) fn pawn_attacks_down<V: U64s>(pawns: V) -> V {
    NORTH_EAST.reversed().step(pawns) | NORTH_WEST.reversed().step(pawns)
}

#[inline(always)]
pub(super) fn without_first<V: U64s>(set: V) -> V {
    set & (set - V::splat(1))
}
