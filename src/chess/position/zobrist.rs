//! The key of a position in a Polyglot opening book.
//!
//! It is the exclusive or of one fixed number for each feature of the position. The numbers come from
//! `polyglot_book_rs`, which is asked once for the key of each feature alone.

use std::array::from_fn;
use std::sync::LazyLock;

use polyglot_book_rs::hash::polyglot_hash;
use polyglot_book_rs::types::{BoardPosition, Piece as BookPiece};

use crate::chess::{Color, Piece, Position, Role, Square};

#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Piece(BookPiece, usize),
    /// From 0 to 3, for K, Q, k and q.
    Castling(usize),
    EnPassantFile(usize),
    WhiteToMove,
}

impl BoardPosition for Feature {
    fn piece_at(&self, square: u8) -> BookPiece {
        match *self {
            Self::Piece(piece, place) if place == usize::from(square) => piece,
            _ => BookPiece::Empty,
        }
    }

    fn is_white_to_move(&self) -> bool {
        *self == Self::WhiteToMove
    }

    fn castling_rights(&self) -> u8 {
        if let Self::Castling(right) = self { 1 << right } else { 0 }
    }

    fn en_passant_file(&self) -> Option<u8> {
        if let Self::EnPassantFile(file) = *self { Some(file as u8) } else { None }
    }
}

struct Keys {
    /// By colour, role and square.
    pieces: [[[u64; 64]; 6]; 2],
    castling: [u64; 4],
    en_passant: [u64; 8],
    white_to_move: u64,
}

static KEYS: LazyLock<Keys> = LazyLock::new(|| {
    use BookPiece::*;
    let key = |feature| polyglot_hash(&feature);
    let white = [WPawn, WKnight, WBishop, WRook, WQueen, WKing];
    let black = [BPawn, BKnight, BBishop, BRook, BQueen, BKing];
    let on_each_square = |piece| from_fn(|square| key(Feature::Piece(piece, square)));
    Keys {
        pieces: [white, black].map(|side| side.map(on_each_square)),
        castling: from_fn(|right| key(Feature::Castling(right))),
        en_passant: from_fn(|file| key(Feature::EnPassantFile(file))),
        white_to_move: key(Feature::WhiteToMove),
    }
});

impl Position {
    /// `stepped_over` is the square that the last move passed. Polyglot counts it wherever a pawn
    /// attacks it, even a pinned one, which a position alone does not remember.
    pub(crate) fn zobrist(&self, stepped_over: Option<Square>) -> u64 {
        let keys = &*KEYS;
        let mut key = self.turn.pick(keys.white_to_move, 0);
        for color in Color::ALL {
            for role in Role::ALL {
                let by_square = &keys.pieces[color as usize][role as usize];
                let squares = self.by_piece(Piece { color, role });
                key = squares.fold(key, |key, square| key ^ by_square[square.index()]);
            }
            for rook in self.castling & self.by_color(color) {
                let is_long = self.king(color).is_some_and(|king| rook.file() < king.file());
                key ^= keys.castling[2 * color as usize + usize::from(is_long)];
            }
        }

        let is_attacked = |&square: &Square| {
            self.may_follow_step_over(square) && self.pawns_attacking(square).is_any()
        };
        let square = self.en_passant.or(stepped_over.filter(is_attacked));
        key ^ square.map_or(0, |square| keys.en_passant[square.file()])
    }
}
