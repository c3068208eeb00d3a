//! The pieces of an ending, and the endings that it can turn into.

use std::collections::BTreeSet;
use std::fmt;

use arrayvec::ArrayVec;

use crate::chess::position::board::Board;
use crate::chess::{Color, Piece, Role};

/// The most pieces in a table, with the kings.
pub(crate) const MOST_PIECES: usize = 5;

/// The pieces beside the kings.
pub(super) type Pieces = ArrayVec<Piece, { MOST_PIECES - 2 }>;

const ROLES: [Role; 5] = [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen];

/// For each colour, a sum of [`weight`]s. So the side with more pieces, or else better ones, has more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ending([u16; 2]);

/// Two bits count each role, and the bits above those count all the pieces.
#[inline(always)]
fn weight(role: Role) -> u16 {
    1 << (2 * role as usize) | 1 << (2 * ROLES.len())
}

impl Ending {
    /// The board may have up to [`MOST_PIECES`], and its kings are ignored.
    #[inline(always)]
    pub fn of(board: &Board) -> Self {
        let mut sides = [0; 2];
        for square in board.occupied() & !board.kings() {
            let role = board.role_at(square).unwrap_or(Role::Pawn);
            sides[usize::from(board.side(Color::Black).contains(square))] += weight(role);
        }
        Self(sides)
    }

    /// The stored endings of this many pieces that have only kings and pawns.
    pub(super) fn of_pawns(pieces: usize) -> impl Iterator<Item = Self> {
        let pawns = pieces.saturating_sub(2) as u16;
        (0..=pawns / 2)
            .map(move |black| Self([pawns - black, black].map(|n| n * weight(Role::Pawn))))
    }

    /// A table has White as its stronger side, and serves the other colours through a mirror.
    #[inline(always)]
    pub fn as_stored(self) -> Self {
        let [white, black] = self.0;
        Self([white.max(black), white.min(black)])
    }

    /// White's come first, each side's from its pawns up.
    pub(super) fn pieces(self) -> Pieces {
        let all = Color::ALL.into_iter().flat_map(|color| ROLES.map(|role| Piece { color, role }));
        let count = |piece: Piece| self.0[piece.color as usize] >> (2 * piece.role as usize) & 3;
        all.flat_map(|piece| std::iter::repeat_n(piece, count(piece).into())).collect()
    }

    /// The stored endings after a promotion that captures nothing.
    pub fn promotions(self) -> BTreeSet<Self> {
        self.promoted().map(|(_, ending)| ending.as_stored()).collect()
    }

    /// The stored endings after a capture, which may also promote.
    pub fn captures(self) -> BTreeSet<Self> {
        let promoting = self.promoted().flat_map(|(mover, ending)| {
            let is_victim = move |piece: &Piece| piece.color != mover && piece.role != Role::Pawn;
            self.pieces().into_iter().filter(is_victim).map(move |victim| ending.without(victim))
        });
        let plain = self.pieces().into_iter().map(|victim| self.without(victim));
        plain.chain(promoting).map(Self::as_stored).collect()
    }

    /// Each with the side that promotes.
    fn promoted(self) -> impl Iterator<Item = (Color, Self)> {
        let pawns = self.pieces().into_iter().filter(|piece| piece.role == Role::Pawn);
        pawns.flat_map(move |pawn| {
            Role::PROMOTIONS.map(|role| {
                let mut promoted = self.without(pawn);
                promoted.0[pawn.color as usize] += weight(role);
                (pawn.color, promoted)
            })
        })
    }

    fn without(mut self, piece: Piece) -> Self {
        self.0[piece.color as usize] -= weight(piece.role);
        self
    }
}

/// As the column `material` has it, such as `KRPvKR`.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [white, black] = Color::ALL.map(|color| -> String {
            let own = self.pieces().into_iter().rev().filter(|piece| piece.color == color);
            own.map(|piece| piece.role.letter()).collect()
        });
        write!(f, "K{white}vK{black}")
    }
}
