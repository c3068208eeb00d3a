//! Where the pieces stand on the 8 by 8 board.

use super::attacks;
use crate::chess::{Bitboard, Color, Piece, Role, Square};

/// A quad-bitboard: four bits a square, in four planes. That is 32 bytes, or one AVX2 vector.
///
/// | plane    | pawn | knight | bishop | rook | queen | king |
/// |----------|------|--------|--------|------|-------|------|
/// | straight |      |        |        | x    | x     | x    |
/// | diagonal | x    |        | x      |      | x     |      |
/// | short    | x    | x      |        |      |       | x    |
///
/// The fourth plane marks Black's pieces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Board(pub [u64; 4]);

const STRAIGHT: usize = 0;
const DIAGONAL: usize = 1;
const SHORT: usize = 2;
const BLACK: usize = 3;

/// A bit for each plane that the piece is in.
#[inline(always)]
pub(crate) const fn planes_of(piece: Piece) -> u8 {
    const BY_ROLE: [u8; 6] = [0b110, 0b100, 0b010, 0b001, 0b011, 0b101];
    BY_ROLE[piece.role as usize] | (piece.color as u8) << BLACK
}

/// By colour and role, all ones in the planes that the piece is in.
static MASKS: [[[u64; 4]; 6]; 2] = {
    let mut masks = [[[0; 4]; 6]; 2];
    let mut index = 0;
    while index < 48 {
        let (color, role, plane) = (index / 24, index / 4 % 6, index % 4);
        let planes = planes_of(Piece { color: Color::ALL[color], role: Role::ALL[role] });
        masks[color][role][plane] = (planes as u64 >> plane & 1).wrapping_neg();
        index += 1;
    }
    masks
};

impl Board {
    #[inline(always)]
    fn plane(&self, plane: usize) -> Bitboard {
        Bitboard(self.0[plane])
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.plane(STRAIGHT) | self.plane(DIAGONAL) | self.plane(SHORT)
    }

    #[inline(always)]
    pub fn side(&self, color: Color) -> Bitboard {
        self.plane(BLACK) ^ self.occupied().only_if(color == Color::White)
    }

    /// With its ranks reversed and its colours swapped.
    #[inline]
    pub fn mirror(&self) -> Self {
        let mut planes = self.0;
        planes[BLACK] = self.side(Color::White).0;
        Self(planes.map(u64::swap_bytes))
    }

    /// Rooks and queens.
    #[inline(always)]
    pub fn straight_sliders(&self) -> Bitboard {
        self.plane(STRAIGHT) & !self.plane(SHORT)
    }

    /// Bishops and queens.
    #[inline(always)]
    pub fn diagonal_sliders(&self) -> Bitboard {
        self.plane(DIAGONAL) & !self.plane(SHORT)
    }

    #[inline(always)]
    pub fn role(&self, role: Role) -> Bitboard {
        let [straight, diagonal, short, _] = self.0;
        let wanted = &MASKS[0][role as usize];
        Bitboard(!((straight ^ wanted[0]) | (diagonal ^ wanted[1]) | (short ^ wanted[2])))
    }

    #[inline(always)]
    pub fn all(&self, piece: Piece) -> Bitboard {
        let [a, b, c, d] = self.0;
        let wanted = &MASKS[piece.color as usize][piece.role as usize];
        Bitboard(!((a ^ wanted[0]) | (b ^ wanted[1]) | (c ^ wanted[2]) | (d ^ wanted[3])))
    }

    #[inline(always)]
    pub fn pawns(&self) -> Bitboard {
        self.plane(DIAGONAL) & self.plane(SHORT)
    }

    #[inline(always)]
    pub fn kings(&self) -> Bitboard {
        self.plane(STRAIGHT) & self.plane(SHORT)
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Option<Square> {
        (self.kings() & self.side(color)).first()
    }

    #[inline(always)]
    pub fn role_at(&self, square: Square) -> Option<Role> {
        use Role::*;
        const BY_PLANES: [Option<Role>; 8] = [
            None,
            Some(Rook),
            Some(Bishop),
            Some(Queen),
            Some(Knight),
            Some(King),
            Some(Pawn),
            None,
        ];
        let bit = |plane: usize| usize::from(self.plane(plane).contains(square)) << plane;
        BY_PLANES[bit(STRAIGHT) | bit(DIAGONAL) | bit(SHORT)]
    }

    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = if self.plane(BLACK).contains(square) { Color::Black } else { Color::White };
        self.role_at(square).map(|role| Piece { color, role })
    }

    #[inline(always)]
    #[must_use]
    pub fn without(&self, squares: Bitboard) -> Self {
        let [a, b, c, d] = self.0;
        Self([a & !squares.0, b & !squares.0, c & !squares.0, d & !squares.0])
    }

    /// Puts the piece on the square, in place of whatever stood there.
    #[inline(always)]
    #[must_use]
    pub fn with(&self, square: Square, piece: Piece) -> Self {
        let bit = square.bit();
        let [a, b, c, d] = self.without(bit).0;
        let mask = &MASKS[piece.color as usize][piece.role as usize];
        Self([a | mask[0] & bit.0, b | mask[1] & bit.0, c | mask[2] & bit.0, d | mask[3] & bit.0])
    }

    /// The pieces of `color` that attack the square, where only `occupied` blocks their lines.
    #[inline(always)]
    pub fn attackers(&self, square: Square, color: Color, occupied: Bitboard) -> Bitboard {
        self.all_attackers(square, occupied) & self.side(color)
    }

    /// The pieces of both sides that attack the square.
    #[inline(always)]
    pub fn all_attackers(&self, square: Square, occupied: Bitboard) -> Bitboard {
        let black = self.plane(BLACK);
        let pawns = attacks::pawn(Color::White, square) & black
            | attacks::pawn(Color::Black, square) & !black;
        attacks::rook(square, occupied) & self.straight_sliders()
            | attacks::bishop(square, occupied) & self.diagonal_sliders()
            | attacks::knight(square) & self.role(Role::Knight)
            | pawns & self.pawns()
            | attacks::king(square) & self.kings()
    }

    /// The pieces that attack `color`'s king, if it has one.
    #[inline(always)]
    pub fn checkers(&self, color: Color) -> Bitboard {
        match self.king(color) {
            Some(king) => self.attackers(king, !color, self.occupied()),
            None => Bitboard::EMPTY,
        }
    }

    /// The sliders of `color` that would attack the square on an empty board.
    #[inline(always)]
    pub fn snipers(&self, square: Square, color: Color) -> Bitboard {
        let snipers = attacks::straights(square) & self.straight_sliders()
            | attacks::diagonals(square) & self.diagonal_sliders();
        snipers & self.side(color)
    }
}
