//! The distance to mate for a king and one piece against a king, worked out backwards from the mates.
//! It shares nothing with the solver, and takes only its attack sets from cozy-chess.

use cozy_chess::{BitBoard, Square, get_bishop_moves, get_king_moves, get_rook_moves};

/// White's king, White's piece and Black's king.
pub type Squares = [Square; 3];

pub struct Table {
    is_queen: bool,
    /// With White to move, or 0 where there is no mate.
    moves: Vec<u8>,
}

fn index([king, piece, black]: Squares) -> usize {
    (king as usize * 64 + piece as usize) * 64 + black as usize
}

impl Table {
    pub fn new(is_queen: bool) -> Self {
        let mut table = Self { is_queen, moves: vec![0; 64 * 64 * 64] };
        let mut open: Vec<_> = Self::placements().collect();
        for moves in 1..=17 {
            let (lost, rest): (Vec<_>, _) =
                open.into_iter().partition(|&squares| table.black_loses(squares));
            open = rest;
            for [king, piece, black] in lost {
                let occupied = king.bitboard() | piece.bitboard() | black.bitboard();
                let by_king =
                    (get_king_moves(king) & !occupied).into_iter().map(|from| [from, piece, black]);
                let by_piece = (table.reach(piece, occupied) & !occupied)
                    .into_iter()
                    .map(|from| [king, from, black]);
                for before in by_king.chain(by_piece) {
                    if table.is_legal(before) && table.moves[index(before)] == 0 {
                        table.moves[index(before)] = moves;
                    }
                }
            }
        }
        table
    }

    /// With the kings apart.
    pub fn placements() -> impl Iterator<Item = Squares> {
        let all = (0..64 * 64 * 64).map(|at| [at / 4096, at / 64 % 64, at % 64].map(Square::index));
        all.filter(|&[king, piece, black]| {
            piece != king && piece != black && !(get_king_moves(king) | king.bitboard()).has(black)
        })
    }

    fn reach(&self, from: Square, occupied: BitBoard) -> BitBoard {
        let diagonals =
            if self.is_queen { get_bishop_moves(from, occupied) } else { BitBoard::EMPTY };
        get_rook_moves(from, occupied) | diagonals
    }

    fn covered(&self, [king, piece, _]: Squares) -> BitBoard {
        get_king_moves(king) | self.reach(piece, king.bitboard())
    }

    /// With White to move.
    pub fn is_legal(&self, squares: Squares) -> bool {
        !self.covered(squares).has(squares[2])
    }

    /// With Black to move, by what is known so far.
    fn black_loses(&self, squares @ [king, piece, black]: Squares) -> bool {
        let flights = get_king_moves(black) & !self.covered(squares);
        let loses = |to| to != piece && self.moves[index([king, piece, to])] > 0;
        flights.into_iter().all(loses) && (!flights.is_empty() || !self.is_legal(squares))
    }

    pub fn mate_in(&self, squares: Squares) -> Option<u32> {
        Some(self.moves[index(squares)].into()).filter(|&moves| moves > 0)
    }

    pub fn longest(&self) -> u8 {
        self.moves.iter().copied().max().unwrap()
    }
}
