//! From the text of a move, in SAN or UCI, to the legal move that it names.

use super::attacks;
use crate::chess::notation::moves::{MoveText, Wing};
use crate::chess::notation::refusal::{Fault, Refusal};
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
        if file > Some(7) || rank > Some(7) {
            return Err(Refusal::Illegal(Fault::NoSuchPiece));
        } else if !Size::STANDARD.contains(text.to) {
            return Err(Refusal::Illegal(Fault::CannotReach));
        }
        let to = Square::at(text.to);
        let named = self.ours()
            & file.map_or(Bitboard::ALL, Bitboard::file)
            & rank.map_or(Bitboard::ALL, Bitboard::rank);
        let role = text.role.or_else(|| self.board.role_at(named.first()?));
        let role = role.ok_or(Refusal::Illegal(Fault::NoSuchPiece))?;
        let promotes = role == Role::Pawn && Bitboard::relative_rank(self.turn, 7).contains(to);
        let may_capture = file.is_some() || text.captures;
        let reaching = (self.origins(role, to, may_capture) & named)
            .only_if(promotes || text.promotion.is_none());

        let mut origins = reaching;
        for from in origins {
            let after = self.after(Move::of(role, from, to));
            origins &= !from.bit().only_if(after.board.checkers(self.turn).is_any());
        }
        let Some(from) = origins.first() else {
            // A pawn's step names its file by its target.
            let on_file = Bitboard::file(to.file())
                | Bitboard::ALL.only_if(role != Role::Pawn || may_capture);
            let is_by_squares = file.is_some() && rank.is_some() && text.promotion.is_none();
            return match (named & on_file & self.board.role(role)).first() {
                None => Err(Refusal::Illegal(Fault::NoSuchPiece)),
                Some(_) if reaching.is_any() => Err(Refusal::Illegal(Fault::KingInCheck)),
                Some(king) if role == Role::King && is_by_squares => self.find_long_step(king, to),
                Some(_) => Err(Refusal::Illegal(Fault::CannotReach)),
            };
        };
        if origins.is_many() {
            Err(Refusal::Ambiguous(origins.map(Coord::from).collect()))
        } else if promotes && text.promotion.is_none() {
            Err(Refusal::NoPromotion)
        } else {
            Ok(Move { from, to, role, becomes: text.promotion.unwrap_or(role) })
        }
    }

    /// In UCI, castling is the king's move to its rook, or to the square that it ends on.
    fn find_long_step(&self, king: Square, to: Square) -> Result<Move, Refusal> {
        let home = Bitboard::relative_rank(self.turn, 0);
        let is_onto_rook = self.by_piece(self.our(Role::Rook)).contains(to);
        let is_to_end = king.file().abs_diff(to.file()) > 1 && matches!(to.file(), 2 | 6);
        if !(home.contains(king) && home.contains(to) && (is_onto_rook || is_to_end)) {
            return Err(Refusal::Illegal(Fault::CannotReach));
        }
        self.find_castling(|king, rook| {
            rook == to || is_to_end && castled_squares(king, rook).0 == to
        })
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
        let king = self.board.king(self.turn).ok_or(Refusal::Illegal(Fault::CannotCastle))?;
        let rook = self.castlings(king, self.castling).find(|&rook| wanted(king, rook));
        rook.map(|rook| Move::of(Role::King, king, rook))
            .ok_or(Refusal::Illegal(Fault::CannotCastle))
    }
}
