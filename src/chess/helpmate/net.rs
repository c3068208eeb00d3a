//! Whether the men, each anywhere within its [reach](super::reach), could ever make a mate.
//!
//! A mate needs a square for the king, a check on it, and each of its neighbours attacked by the winner
//! or filled by the loser. Each man has one square at a time, so we try every choice of what each can do
//! about those nine. Lines are taken to be open but for walls, and a check to have no answer. So a mate
//! that can be is always found, and where none is found there is none.
//!
//! Where only its king can move, the loser has come from a neighbouring square a move before. The winner's
//! king was not next to that square, so it is not now, unless it has just moved and uncovered the check.
//! A mate with the winner's very next move is the caller's to find.
//!
//! Two answers to a check are certain, and are counted:
//!
//! - Where only bishops can check, and the winner has no other piece. The check comes over a corner of the
//!   king's neighbourhood, and a rook or a queen on one of the two squares beside that corner can move
//!   there. Nothing could pin it, and no move makes two bishops check at once.
//! - Where a lone knight faces only queens. Two of the king's neighbours are next to the knight. Unless
//!   the winner's king covers both, a queen fills one, and captures. If it does, a queen fills the neighbour
//!   beyond them, and captures across the empty one.

use arrayvec::ArrayVec;

use super::reach::{Man, Reach};
use super::steps::step;
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square};
use crate::simd::with_bit_instructions;

/// What the material alone shows. It is only a shortcut, but for the knight against queens.
pub(super) fn lacks_material(position: &Position, winner: Color) -> bool {
    let (board, kings) = (&position.board, position.board.kings());
    let (own, theirs) = (position.by_color(winner) & !kings, position.by_color(!winner) & !kings);
    let is_lone_knight = !own.is_many() && own == own & board.role(Role::Knight);
    own.is_empty() || is_lone_knight && theirs == theirs & board.role(Role::Queen)
}

/// True only if the winner can never mate, unless it is with its very next move.
pub(super) fn is_hopeless(position: &Position, winner: Color) -> bool {
    let is_shown = |mut reach: Reach| {
        !reach.allows_mate(winner) || reach.tighten(position) && !reach.allows_mate(winner)
    };
    lacks_material(position, winner)
        || with_bit_instructions(
            #[inline(always)]
            || Reach::of(position).is_some_and(is_shown),
        )
}

impl Reach {
    fn allows_mate(&self, winner: Color) -> bool {
        let of = |color| self.men.iter().filter(move |man: &&Man| man.piece.color == color);
        let Some(king) = of(!winner).find(|man| man.piece.role == Role::King) else { return false };
        // Where a check may come from another man than a bishop.
        let mut by_others = Bitboard::EMPTY;
        for man in of(winner) {
            match man.piece.role {
                Role::King | Role::Bishop => {}
                Role::Pawn if man.promoted.is_empty() => by_others |= man.attacks(),
                _ if self.walls.contains(man.start) => by_others |= man.attacks(),
                _ => by_others = Bitboard::ALL,
            }
        }
        // On an open board, such a man's mate is not worth looking for.
        let is_heavy =
            |man: &Man| matches!(man.piece.role, Role::Rook | Role::Queen) || man.promoted.is_any();
        if self.walls.is_empty() && of(winner).any(is_heavy) {
            return true;
        }
        let blockers = of(!winner).filter(|man| self.walls.contains(man.start));
        let filled: Bitboard = blockers.map(|man| man.start).collect();
        let has_only_king =
            of(!winner).all(|man| man.start == king.start || self.walls.contains(man.start));
        let checks = of(winner)
            .filter(|man| man.piece.role != Role::King)
            .fold(Bitboard::EMPTY, |all, man| all | man.attacks());
        (king.squares & checks).any(|square| {
            let needed =
                attacks::king(square) & !filled & !self.guarded[winner as usize] | square.bit();
            let origins = has_only_king.then(|| attacks::king(square) & king.squares);
            let net = Net { reach: self, winner, king: square, needed, origins };
            if by_others.contains(square) {
                return net.can_close(Bitboard::EMPTY);
            }
            let corners = attacks::king(square) & attacks::diagonals(square);
            let beside = |corner| attacks::king(corner) & attacks::king(square);
            let is_bishops = |corner: &Square| {
                of(winner)
                    .any(|man| man.piece.role == Role::Bishop && man.squares.contains(*corner))
            };
            corners.filter(is_bishops).any(|corner| net.can_close(beside(corner)))
        })
    }
}

struct Net<'a> {
    reach: &'a Reach,
    winner: Color,
    king: Square,
    /// The king's square, and those of its neighbours that no wall deals with.
    needed: Bitboard,
    /// Where the king has just come from, if nothing else can have moved.
    origins: Option<Bitboard>,
}

/// Sets of the needed squares, of which none holds another. Nine squares have at most 126 such.
type Covers = ArrayVec<Bitboard, 128>;

fn add(covers: &mut Covers, cover: Bitboard) {
    if covers.iter().all(|&known| (cover & !known).is_any()) {
        covers.retain(|known| (*known & !cover).is_any());
        covers.push(cover);
    }
}

impl Net<'_> {
    /// No rook or queen of the loser may stand on the `barred` squares.
    fn can_close(&self, barred: Bitboard) -> bool {
        let mut covers = Covers::from_iter([Bitboard::EMPTY]);
        for man in &self.reach.men {
            let (choices, mut grown) = (self.choices(man, barred), Covers::new());
            if choices.is_empty() {
                continue;
            }
            for &cover in &covers {
                choices.iter().for_each(|&choice| add(&mut grown, cover | choice));
            }
            covers = grown;
            if covers[0] == self.needed {
                return true;
            }
        }
        false
    }

    /// Where it can stand in this mate.
    fn for_winners_king(&self, man: &Man) -> Bitboard {
        let last_captures = self.reach.last_captures[self.winner as usize];
        let Some(origins) = self.origins.filter(|_| !self.reach.may_castle[self.winner as usize])
        else {
            return man.squares | last_captures;
        };
        let lines = |slider: &Man| {
            let from_king =
                |role| attacks::of(Piece { role, ..slider.piece }, self.king, self.reach.walls);
            let own =
                (from_king(slider.piece.role) & slider.squares).only_if(slider.piece.role.slides());
            own | from_king(Role::Queen) & slider.promoted
        };
        let sliders = self.reach.men.iter().filter(|man| man.piece.color == self.winner);
        let covering = sliders.fold(Bitboard::EMPTY, |all, slider| all | lines(slider))
            & man.squares
            & !attacks::king(self.king);
        let apart = origins
            .fold(Bitboard::EMPTY, |all, origin| all | !(attacks::king(origin) | origin.bit()));
        man.squares & apart | (man.squares | last_captures) & step(man.piece, covering)
    }

    /// What one man can do from one square.
    fn choices(&self, man: &Man, barred: Bitboard) -> Covers {
        let (mut choices, Piece { color, role }) = (Covers::new(), man.piece);
        let elsewhere = !self.king.bit();
        if color != self.winner {
            let allowed = !barred.only_if(matches!(role, Role::Rook | Role::Queen));
            let squares =
                (man.anywhere() & self.needed & elsewhere & allowed).only_if(role != Role::King);
            choices.extend(squares.map(Square::bit));
        } else if role == Role::King || (man.attacks() & self.needed).is_any() {
            let apart = elsewhere & !attacks::king(self.king).only_if(role == Role::King);
            let squares = if role == Role::King { self.for_winners_king(man) } else { man.squares };
            let forms =
                [(role, squares), (Role::Queen, man.promoted), (Role::Knight, man.promoted)];
            for (role, squares) in forms {
                for from in squares & apart {
                    let attacked =
                        attacks::of(Piece { color, role }, from, self.reach.walls & elsewhere);
                    add(&mut choices, attacked & self.needed);
                }
            }
        }
        choices
    }
}
