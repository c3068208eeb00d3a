//! Where a table keeps each position.
//!
//! A block has all the positions with one placing of the pawns. Within it, a word is a placing of White's
//! king and the other pieces. A word stands for 64 positions, one for each square of Black's king.
//! A large block is cut into parts by the place of White's king, so that several threads can solve it.
//!
//! By symmetry, the first pawn stands on the files a to d. With no pawn, White's king stands in the triangle
//! a1, d1, d4. Two equal pieces are twins, and have only one of their two orders.

use std::hint::select_unpredictable;
use std::ops::{ControlFlow, Range};

use super::ending::{Ending, Pieces};
use super::symmetry::Symmetry;
use crate::chess::position::attacks;
use crate::chess::position::board::Board;
use crate::chess::{Bitboard, Color, Piece, Role, Square};

const TRIANGLE: [u8; 10] = [0, 1, 2, 3, 9, 10, 11, 18, 19, 27];
const PAWN_RANKS: usize = 6;
const WHITE_KING: Piece = Piece { color: Color::White, role: Role::King };

#[derive(Clone)]
pub(super) struct Layout {
    pawns: Pieces,
    /// Each has six bits of a word's number, from the lowest. White's king has the bits above those.
    pieces: Pieces,
    /// The last two pieces are equal, and share eleven bits.
    has_twins: bool,
    /// The bits of a word's number below those that name its part.
    part_bits: usize,
}

/// Where all but the kings stand.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    pub block: usize,
    /// Those of the pieces, with six bits for each.
    squares: usize,
    /// What turns the board into the stored one, if the pawns decide that.
    symmetry: Option<Symmetry>,
}

/// White's king and the pieces, as a word has them. A step is a move of one of these that captures
/// nothing, and so can be taken back. It need not be legal.
pub(super) struct Stand<'a> {
    layout: &'a Layout,
    word: usize,
    king: Square,
    squares: usize,
    occupied: Bitboard,
}

impl Layout {
    pub fn of(ending: Ending) -> Self {
        let (pawns, mut pieces): (_, Pieces) =
            ending.pieces().into_iter().partition(|piece| piece.role == Role::Pawn);
        let twins = pieces.windows(2).position(|pair| pair[0] == pair[1]);
        pieces.rotate_left(twins.map_or(0, |first| first + 2));
        let piece_bits = 6 * pieces.len() - usize::from(twins.is_some());
        // A part has every place of White's king, or else one place, or with pawns one rank.
        let king_bits = if pieces.len() < 2 { 6 } else { 3 * usize::from(!pawns.is_empty()) };
        Self { pawns, pieces, has_twins: twins.is_some(), part_bits: piece_bits + king_bits }
    }

    pub fn blocks(&self) -> usize {
        (0..self.pawns.len()).map(|index| PAWN_RANKS * pawn_files(index)).product()
    }

    /// The number in each block.
    #[inline(always)]
    pub fn words(&self) -> usize {
        (if self.pawns.is_empty() { TRIANGLE.len() } else { 64 }) << self.piece_bits()
    }

    /// The number in each block.
    #[inline(always)]
    pub fn parts(&self) -> usize {
        ((self.words() - 1) >> self.part_bits) + 1
    }

    pub fn words_of(&self, part: usize) -> Range<usize> {
        part << self.part_bits..self.words().min((part + 1) << self.part_bits)
    }

    /// A word's part, and its place in that.
    #[inline(always)]
    pub fn split(&self, word: usize) -> (usize, usize) {
        (word >> self.part_bits, word & ((1 << self.part_bits) - 1))
    }

    /// The squares of White's king that put a position into this part.
    pub fn kings_of(&self, part: usize) -> Bitboard {
        let is_in_part = |&king: &Square| {
            let turned = Symmetry::to_triangle(king).square(king);
            let place = self.place(if self.pawns.is_empty() { turned } else { king });
            self.split(place << self.piece_bits()).0 == part
        };
        (!Bitboard::EMPTY).filter(is_in_part).fold(Bitboard::EMPTY, |all, king| all | king.bit())
    }

    /// Each block that holds positions, with its pawns.
    pub fn used_blocks(&self) -> impl Iterator<Item = (usize, Board)> {
        (0..self.blocks()).filter_map(|block| Some((block, self.pawns_of(block)?)))
    }

    /// `None` where two pawns would share a square, or where [`locate`](Self::locate) would take two
    /// pawns of one colour in the other order.
    fn pawns_of(&self, mut block: usize) -> Option<Board> {
        let mut board = Board::default();
        for (index, &pawn) in self.pawns.iter().enumerate() {
            let files = pawn_files(index);
            let square = Square::new(block % files, 1 + block / files % PAWN_RANKS);
            block /= PAWN_RANKS * files;
            if board.occupied().contains(square)
                || board.all(pawn).any(|other| other.rank() > square.rank())
            {
                return None;
            }
            board = board.with(square, pawn);
        }
        Some(board)
    }

    /// The board must have this ending's pieces.
    #[inline(always)]
    pub fn locate(&self, board: &Board) -> Placing {
        let mut left = board.occupied();
        let mut take = |piece: Piece| {
            let square =
                (board.all(piece) & left).first().expect("the board has the ending's pieces");
            left ^= square.bit();
            square
        };
        let (mut symmetry, mut block, mut blocks_before) = (None, 0, 1);
        for (index, &pawn) in self.pawns.iter().enumerate() {
            let (square, files) = (take(pawn), pawn_files(index));
            let file = symmetry.get_or_insert(Symmetry::to_queenside(square)).square(square).file();
            block += blocks_before * (files * (square.rank() - 1) + file);
            blocks_before *= PAWN_RANKS * files;
        }
        let squares =
            self.pieces.iter().enumerate().map(|(slot, &piece)| take(piece).index() << (6 * slot));
        Placing { block, squares: squares.sum(), symmetry }
    }

    /// The word with White's king on this square, and what turns the board into the stored one.
    #[inline(always)]
    pub fn word_of(&self, placing: Placing, king: Square) -> (usize, Symmetry) {
        let symmetry = placing.symmetry.unwrap_or(Symmetry::to_triangle(king));
        (self.word(king, placing.squares, symmetry), symmetry)
    }

    /// The word's board, without Black's king. `None` where two pieces would share a square, or where
    /// another word has that board.
    #[inline(always)]
    pub fn board(&self, pawns: &Board, word: usize) -> Option<Board> {
        let (mut board, squares) = (*pawns, self.squares(word));
        if self.word(self.king(word), squares, Symmetry::NONE) != word {
            return None;
        }
        for (square, piece) in self.placed(squares).chain([(self.king(word), WHITE_KING)]) {
            if board.occupied().contains(square) {
                return None;
            }
            board = board.with(square, piece);
        }
        Some(board)
    }

    #[inline(always)]
    pub fn stand(&self, pawns: Bitboard, word: usize) -> Stand<'_> {
        let (king, squares) = (self.king(word), self.squares(word));
        let occupied =
            self.placed(squares).fold(pawns | king.bit(), |all, (square, _)| all | square.bit());
        Stand { layout: self, word, king, squares, occupied }
    }

    #[inline(always)]
    fn word(&self, king: Square, squares: usize, symmetry: Symmetry) -> usize {
        let squares = symmetry.packed(squares, self.pieces.len());
        self.place(symmetry.square(king)) << self.piece_bits() | self.folded(squares)
    }

    /// The number of a square that White's king has in some word.
    #[inline(always)]
    fn place(&self, king: Square) -> usize {
        // As a literal, this array would be copied to the stack at every call.
        static RANK_STARTS: [usize; 4] = [0, 3, 5, 6];
        let in_triangle = RANK_STARTS[king.rank() % 4] + king.file();
        if self.pawns.is_empty() { in_triangle } else { king.index() }
    }

    /// A word's bits for these squares. With the squares in a ring, twins are the first of them and the
    /// gap to the second, which is at most half of the ring.
    #[inline(always)]
    fn folded(&self, squares: usize) -> usize {
        if !self.has_twins {
            return squares;
        }
        let shift = 6 * (self.pieces.len() - 2);
        let (one, other) = (squares >> shift & 63, squares >> (shift + 6));
        let gap = other.wrapping_sub(one) & 63;
        let is_reversed = 2 * gap + one / 32 > 64;
        let (first, gap) = select_unpredictable(is_reversed, (other, 64 - gap), (one, gap));
        ((gap - 1) << 6 | first) << shift | squares & ((1 << shift) - 1)
    }

    /// The reverse of [`folded`](Self::folded).
    #[inline(always)]
    fn squares(&self, word: usize) -> usize {
        let bits = word & ((1 << self.piece_bits()) - 1);
        if !self.has_twins {
            return bits;
        }
        let shift = 6 * (self.pieces.len() - 1);
        let second = (bits >> (shift - 6)) + (bits >> shift) + 1;
        (second & 63) << shift | bits & ((1 << shift) - 1)
    }

    #[inline(always)]
    fn king(&self, word: usize) -> Square {
        let place = word >> self.piece_bits();
        Square(if self.pawns.is_empty() { TRIANGLE[place] } else { place as u8 })
    }

    #[inline(always)]
    fn placed(&self, squares: usize) -> impl Iterator<Item = (Square, Piece)> {
        self.pieces
            .iter()
            .enumerate()
            .map(move |(slot, &piece)| (Square((squares >> (6 * slot)) as u8 % 64), piece))
    }

    #[inline(always)]
    fn piece_bits(&self) -> usize {
        6 * self.pieces.len() - usize::from(self.has_twins)
    }
}

impl Stand<'_> {
    /// Visits the steps of White's king to these squares, until `visit` breaks off. It gets the word that
    /// a step leads to, and the symmetry that turns Black's king on the way.
    #[inline(always)]
    pub fn try_king_steps(
        &self,
        targets: Bitboard,
        mut visit: impl FnMut(usize, Symmetry) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Self { layout, king, squares, occupied, .. } = *self;
        for to in attacks::king(king) & !occupied & targets {
            if !layout.pawns.is_empty() {
                visit(layout.word(to, squares, Symmetry::NONE), Symmetry::NONE)?;
                continue;
            }
            let symmetry = Symmetry::to_triangle(to);
            visit(layout.word(to, squares, symmetry), symmetry)?;
            // With the king on the diagonal, a position and its mirror image are both stored.
            let mirrored = symmetry.transposed();
            if symmetry.square(to) == mirrored.square(to) {
                visit(layout.word(to, squares, mirrored), mirrored)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// The same for one side's pieces, whose steps stay in the part. `visit` gets the place there, and the
    /// squares on which Black's king would be in the way.
    #[inline(always)]
    pub fn try_piece_steps(
        &self,
        side: Color,
        mut visit: impl FnMut(usize, Bitboard) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Self { layout, word, squares, occupied, .. } = *self;
        let of_king = layout.split(word).1 & usize::MAX << layout.piece_bits();
        for (slot, (from, piece)) in
            layout.placed(squares).enumerate().filter(|(_, (_, piece))| piece.color == side)
        {
            for to in attacks::of(piece, from, occupied) & !occupied {
                let moved = squares ^ (from.index() ^ to.index()) << (6 * slot);
                visit(of_king | layout.folded(moved), attacks::between(from, to))?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// The number of files that the pawn with this index may stand on.
#[inline(always)]
fn pawn_files(index: usize) -> usize {
    if index == 0 { 4 } else { 8 }
}
