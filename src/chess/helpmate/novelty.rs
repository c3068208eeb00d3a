//! How new a position is to a search. That decides only the order of the work, so hashes may clash.

use super::visited::hash;
use crate::chess::{Bitboard, Color, Move, Piece, Position, Role};

const SLOTS: usize = 1 << 14;

/// The best first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Novelty {
    /// It is the first to have some two men on some two squares.
    Pair,
    /// It is the first of its stage to have the man that moved on its square.
    Square,
    None,
}

pub(super) struct Novelties {
    /// For each piece on each square, where each piece has stood at the same time.
    pairs: Vec<[Bitboard; 12]>,
    /// By the hash of a stage and a piece.
    squares: Vec<Bitboard>,
}

/// A hash of a position's stage: its pawns, its material, and the colours of its bishops' squares.
#[inline(always)]
pub(super) fn stage(position: &Position) -> u64 {
    let board = &position.board;
    let light = Bitboard::LIGHT & board.role(Role::Bishop);
    let counts = |plane: u64| u64::from(plane.count_ones() << 8 | (plane & light.0).count_ones());
    let mut pawns = Position { board: board.without(!board.pawns()), ..Position::EMPTY };
    pawns.board.0[0] ^= board.0.into_iter().fold(0, |all, plane| all << 16 | counts(plane));
    hash(&pawns)
}

fn number(Piece { color, role }: Piece) -> usize {
    color as usize * Role::ALL.len() + role as usize
}

impl Novelties {
    pub const BYTES: usize = (12 * 64 * 12 + SLOTS) * size_of::<Bitboard>();

    pub fn new() -> Self {
        Self { pairs: vec![[Bitboard::EMPTY; 12]; 12 * 64], squares: vec![Bitboard::EMPTY; SLOTS] }
    }

    /// Notes the position that a move has led to.
    #[inline(always)]
    pub fn add(&mut self, position: &Position, mv: Move) -> Novelty {
        let mover = number(Piece { color: !position.turn, role: mv.becomes });
        let (seen, mut new) = (&mut self.pairs[mover * 64 + mv.to.index()], Bitboard::EMPTY);
        for piece in
            Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| Piece { color, role }))
        {
            new |= position.by_piece(piece) & !seen[number(piece)];
            seen[number(piece)] |= position.by_piece(piece);
        }
        let squares = &mut self.squares[(stage(position) as usize).wrapping_add(mover) % SLOTS];
        let before = std::mem::replace(squares, *squares | mv.to.bit());
        match (new.is_any(), before.contains(mv.to)) {
            (true, _) => Novelty::Pair,
            (false, false) => Novelty::Square,
            (false, true) => Novelty::None,
        }
    }
}
