//! The laws on the 8 by 8 board, as a game needs them.

use super::census::Census;
use super::{Checkers, CoordMove, History, Played, Rules};
use crate::chess::game::main_line::{MainLine, NotedMove};
use crate::chess::game::turn::generated;
use crate::chess::kernel::{replay, replay_one};
use crate::chess::notation::moves::{MoveText, Wing};
use crate::chess::notation::refusal::Refusal;
use crate::chess::notation::write::{self, ShortText};
use crate::chess::notation::{CastlingClaim, Pieces, RookClaim, Setup};
use crate::chess::position::attacks;
use crate::chess::position::board::Board;
use crate::chess::position::find_move::wing_of;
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
        for claim in CastlingClaim::all().filter(|_| setup.assumes_castling) {
            self.castling |= self.claimed_rook(claim, false).map_or(Bitboard::EMPTY, Square::bit);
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
        let mut census = Census {
            pawn_on_back_rank: (board.pawns() & Bitboard::BACK_RANKS).is_any(),
            ..Census::default()
        };
        with_bit_instructions(
            #[inline(always)]
            || {
                for (army, color) in census.armies.iter_mut().zip(Color::ALL) {
                    let side = board.side(color);
                    for (count, role) in army.by_role.iter_mut().zip(Role::ALL) {
                        *count = (board.role(role) & side).len() as u16;
                    }
                    let bishops = board.role(Role::Bishop) & side;
                    army.light_bishops = (bishops & Bitboard::LIGHT).len() as u16;
                }
            },
        );
        census
    }

    fn king_of(&self, color: Color) -> Option<Coord> {
        self.board.king(color).map(Coord::from)
    }

    #[inline]
    fn checkers_of(&self, color: Color) -> Checkers {
        let describe = |square| Some((Coord::from(square), self.board.role_at(square)?));
        self.board.checkers(color).filter_map(describe).collect()
    }

    #[inline]
    fn is_in_check(&self) -> bool {
        self.is_check()
    }

    fn move_count(&self) -> u32 {
        self.count_moves()
    }

    #[inline]
    fn play_text(&self, text: &MoveText) -> Result<Played<Self>, Refusal> {
        Ok(self.played(self.find_move(text)?))
    }

    fn play_ordinary(
        &mut self,
        text: &[u8],
        history: &mut History<Self>,
        line: Option<&mut MainLine>,
    ) -> usize {
        with_bit_instructions(
            #[inline(always)]
            || replay(self, text, history, line, |_| false),
        )
    }

    fn note_move(&self, mv: Option<CoordMove>, line: &mut MainLine) {
        let mv = mv.map(|mv| generated(self, mv));
        let san = mv.map_or(ShortText::of(b"--"), |mv| write::short_san(self, mv));
        line.moves.push(NotedMove { mv, san, end: line.text_read as u32 });
    }

    #[inline(always)]
    fn play_one_ordinary(&self, text: &[u8]) -> Option<(Played<Self>, usize)> {
        replay_one(self, text)
    }
}

impl Position {
    /// What a generated move leads to.
    #[inline(always)]
    pub(crate) fn played(&self, mv: Move) -> Played<Self> {
        let resets_clock = (mv.role == Role::Pawn) | self.captures(mv);
        let by_coords =
            CoordMove { from: mv.from.into(), to: mv.to.into(), promotion: mv.promotion() };
        Played { mv: by_coords, after: self.after(mv), resets_clock }
    }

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
}
