//! The laws on the 8 by 8 board, as a game needs them.

use super::census::{Army, Census};
use super::{Checkers, CoordMove, History, Played, Rules};
use crate::chess::kernel::{replay, replay_one};
use crate::chess::notation::moves::{MoveText, Refusal, Wing};
use crate::chess::notation::{CastlingClaim, Pieces, RookClaim, Setup};
use crate::chess::position::board::Board;
use crate::chess::position::{attacks, legal_moves};
use crate::chess::types::moves::castled_squares;
use crate::chess::{
    Bitboard, Color, Coord, Flags, Move, Oddity, Piece, Position, Role, Size, Square,
};
use crate::simd::with_bit_instructions;

impl Rules for Position {
    fn arrange(setup: &Setup) -> Self {
        let board = match &setup.pieces {
            Pieces::Start => Self::START.board,
            Pieces::Listed(pieces) => {
                pieces.iter().fold(Board::default(), |board, &(coord, piece)| {
                    board.with(Square::at(coord), piece)
                })
            }
        };
        Self { board, ..Self::EMPTY }
    }

    fn pass(&self) -> Self {
        Self::pass(self)
    }

    fn claim_rights(&mut self, setup: &Setup, oddities: &mut Flags<Oddity>) -> bool {
        for &claim in &setup.castling {
            match self.claimed_rook(claim, setup.chess960) {
                Some(rook) => self.castling |= rook.bit(),
                None => oddities.add_if(true, Oddity::CastlingRightDropped),
            }
        }
        let Some(square) = setup.en_passant.map(Square::at) else { return false };
        let possible = self.may_follow_step_over(square);
        if possible {
            self.en_passant = self.capturable(square);
        }
        oddities.add_if(!possible, Oddity::EnPassantDropped);
        possible
    }

    fn size(&self) -> Size {
        Size::STANDARD
    }

    fn turn(&self) -> Color {
        self.turn
    }

    fn piece_on(&self, coord: Coord) -> Option<Piece> {
        self.board.piece_at(Square::at(coord))
    }

    fn census(&self) -> Census {
        let board = &self.board;
        let army = |color| Army {
            by_role: Role::ALL.map(|role| (board.role(role) & board.side(color)).len() as u16),
            light_bishops: (board.role(Role::Bishop) & board.side(color) & Bitboard::LIGHT).len()
                as u16,
        };
        let pawn_on_back_rank = (board.pawns() & Bitboard::BACK_RANKS).is_any();
        Census { armies: Color::ALL.map(army), pawn_on_back_rank }
    }

    fn king_of(&self, color: Color) -> Option<Coord> {
        self.board.king(color).map(Coord::from)
    }

    #[inline]
    fn checkers_of(&self, color: Color) -> Checkers {
        let describe = |square| Some((Coord::from(square), self.board.role_at(square)?));
        self.board.checkers(color).filter_map(describe).collect()
    }

    fn move_count(&self) -> u32 {
        legal_moves::count(self) as u32
    }

    #[inline]
    fn play_text(&self, text: &MoveText) -> Result<Played<Self>, Refusal> {
        let mv = self.find_move(text)?;
        let resets_clock = (mv.role == Role::Pawn) | self.captures(mv);
        let by_coords =
            CoordMove { from: mv.from.into(), to: mv.to.into(), promotion: mv.promotion() };
        Ok(Played { mv: by_coords, after: self.after(mv), resets_clock })
    }

    fn play_plain(&mut self, text: &[u8], history: &mut History<Self>) -> usize {
        with_bit_instructions(
            #[inline(always)]
            || replay(self, text, history),
        )
    }

    #[inline]
    fn play_one_plain(&self, text: &[u8]) -> Option<(Played<Self>, usize)> {
        replay_one(self, text)
    }
}

/// The squares of the king's rank on one side of it.
pub(crate) fn wing_of(king: Square, wing: Wing) -> Bitboard {
    attacks::ray(king, Square::new(if wing == Wing::King { 7 } else { 0 }, king.rank()))
}

impl Position {
    /// The rook that a castling letter means, if that right can hold beside those already taken.
    fn claimed_rook(&self, claim: CastlingClaim, chess960: bool) -> Option<Square> {
        let home = Bitboard::relative_rank(claim.color, 0) & self.board.side(claim.color);
        let king = (self.board.kings() & home).first()?;
        let rooks = self.board.role(Role::Rook) & home;
        let on_file = |file| (rooks & Bitboard::file(file)).first();
        let rook = match claim.rook {
            RookClaim::File(file) => on_file(file.into()),
            RookClaim::Wing(Wing::King) if chess960 => (rooks & wing_of(king, Wing::King)).last(),
            RookClaim::Wing(Wing::Queen) if chess960 => {
                (rooks & wing_of(king, Wing::Queen)).first()
            }
            RookClaim::Wing(_) if king.file() != 4 => None,
            RookClaim::Wing(wing) => on_file(if wing == Wing::King { 7 } else { 0 }),
        }?;
        (self.castling & attacks::ray(king, rook) & !rook.bit()).is_empty().then_some(rook)
    }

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
