//! From the text of a move, in SAN or UCI, to the legal move that it names.

use super::attacks;
use crate::chess::notation::moves::{MoveText, Refusal, Wing};
use crate::chess::types::moves::castled_squares;
use crate::chess::{Bitboard, Coord, Move, Position, Role, Size, Square};

/// The squares of the king's rank on one side of it.
pub(crate) fn wing_of(king: Square, wing: Wing) -> Bitboard {
    attacks::ray(king, Square::new(if wing == Wing::King { 7 } else { 0 }, king.rank()))
}

impl Position {
    /// The one legal move that the text describes. It looks backwards from the target square,
    /// which is far cheaper than listing the legal moves.
    pub(crate) fn find_move(&self, text: &MoveText) -> Result<Move, Refusal> {
        let text = match text {
            MoveText::Castle(wing) => {
                return self.find_castling(|king, rook| wing_of(king, *wing).contains(rook));
            }
            MoveText::Normal(text) => text,
        };
        let file = text.from_file.map(usize::from);
        let rank = text.from_rank.map(usize::from);
        if !Size::STANDARD.contains(text.to) || file > Some(7) || rank > Some(7) {
            return Err(Refusal::Illegal);
        }
        let to = Square::at(text.to);
        let named = self.ours()
            & file.map_or(Bitboard::ALL, Bitboard::file)
            & rank.map_or(Bitboard::ALL, Bitboard::rank);
        let role = match text.role {
            Some(role) => role,
            None => {
                named.first().and_then(|from| self.board.role_at(from)).ok_or(Refusal::Illegal)?
            }
        };
        let promotes = role == Role::Pawn && Bitboard::relative_rank(self.turn, 7).contains(to);
        if text.promotion.is_some() && !promotes {
            return Err(Refusal::Illegal);
        }

        let mut origins = self.origins(role, to, file.is_some() || text.captures) & named;
        for from in origins {
            let after = self.after(Move::of(role, from, to));
            origins &= !from.bit().only_if(after.board.checkers(self.turn).is_any());
        }
        match origins.first() {
            None if role == Role::King && file.is_some() && rank.is_some() => {
                self.find_castling(|king, rook| {
                    let long_step =
                        king.file().abs_diff(to.file()) > 1 && castled_squares(king, rook).0 == to;
                    named.contains(king) && (rook == to || long_step)
                })
            }
            None => Err(Refusal::Illegal),
            Some(_) if origins.is_many() => {
                Err(Refusal::Ambiguous(origins.map(Coord::from).collect()))
            }
            Some(_) if promotes && text.promotion.is_none() => Err(Refusal::NoPromotion),
            Some(from) => Ok(Move { from, to, role, becomes: text.promotion.unwrap_or(role) }),
        }
    }

    /// The pieces of a role that could go to the square, if their king did not matter.
    #[inline(always)]
    fn origins(&self, role: Role, to: Square, pawn_may_capture: bool) -> Bitboard {
        let occupied = self.board.occupied();
        let squares = if role != Role::Pawn {
            attacks::of(self.our(role), to, occupied)
        } else if occupied.contains(to) || Some(to) == self.en_passant {
            attacks::pawn(!self.turn, to).only_if(pawn_may_capture)
        } else {
            self.pawn_step_origins(to)
        };
        (squares & self.board.role(role)).only_if(!self.ours().contains(to))
    }

    fn find_castling(&self, wanted: impl Fn(Square, Square) -> bool) -> Result<Move, Refusal> {
        let king = self.board.king(self.turn).ok_or(Refusal::Illegal)?;
        let rook = self.castlings(king, self.castling).find(|&rook| wanted(king, rook));
        rook.map(|rook| Move::of(Role::King, king, rook)).ok_or(Refusal::Illegal)
    }
}
