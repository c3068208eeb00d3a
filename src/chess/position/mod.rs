//! A position on the 8 by 8 board, and how a move changes it.

pub(super) mod attacks;
pub(super) mod board;
pub(super) mod builder;
pub(super) mod find_move;
mod interface;
pub(super) mod legal_moves;
mod move_count;
pub(super) mod movegen;
mod zobrist;

use std::hash::{Hash, Hasher};

use super::types::bitboard::Bitboard;
use super::types::moves::{Move, castled_squares};
use super::types::square::Square;
use super::{Color, Piece, Role};
use board::Board;

/// A position on the 8 by 8 board. Written as FEN, and read from any notation.
///
/// Each side has at most one king, and the side that is not to move is not in check. Positions are
/// equal where they repeat each other under the laws, so `==` and `Hash` leave out the clocks.
///
/// ```
/// use queenside::chess::{Move, Position, Verdict};
///
/// let mut position: Position = "startpos moves f3 e5 g4".parse()?;
/// let mate: Move = position.parse_move("Qh4")?;
/// assert_eq!(position.san(mate), "Qh4#");
/// assert_eq!(position.legal_moves().len(), 30);
/// position.play(mate)?;
/// assert_eq!(position.verdict(), Verdict::Checkmate);
/// assert_eq!(position.to_string(), "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3");
/// # Ok::<(), queenside::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Position {
    pub(crate) board: Board,
    /// The rooks that may still castle. Each is on its first rank, and so is its king.
    pub(crate) castling: Bitboard,
    /// Set only where a capture on it is legal.
    pub(crate) en_passant: Option<Square>,
    pub(crate) turn: Color,
    /// The halfmove clock and the move number. The solvers only carry them along.
    pub(crate) clocks: [u16; 2],
}

impl PartialEq for Position {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// The start of a game.
impl Default for Position {
    fn default() -> Self {
        Self::START
    }
}

/// What stands on the board.
impl Position {
    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The piece on the square.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.board.piece_at(square)
    }

    /// Each piece with its square, from a1 along each rank.
    pub fn pieces(&self) -> impl Iterator<Item = (Square, Piece)> + use<> {
        let board = self.board;
        board.occupied().filter_map(move |square| Some((square, board.piece_at(square)?)))
    }

    /// Every piece of both sides.
    #[inline]
    pub fn occupied(&self) -> Bitboard {
        self.board.occupied()
    }

    /// The pieces of one side.
    #[inline]
    pub fn by_color(&self, color: Color) -> Bitboard {
        self.board.side(color)
    }

    /// The pieces of one kind, of both sides.
    #[inline]
    pub fn by_role(&self, role: Role) -> Bitboard {
        self.board.role(role)
    }

    /// The pieces of one kind and side.
    #[inline]
    pub fn by_piece(&self, piece: Piece) -> Bitboard {
        self.board.all(piece)
    }

    /// Where a side's king stands. A position may lack one.
    #[inline]
    pub fn king(&self, color: Color) -> Option<Square> {
        self.board.king(color)
    }

    /// The rooks of both sides that still have the right to castle.
    #[inline]
    pub fn castling_rights(&self) -> Bitboard {
        self.castling
    }

    /// The square on which a pawn can legally capture en passant.
    #[inline]
    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// Plies since the last capture or pawn move. It stops at 65,535.
    #[inline]
    pub fn halfmove_clock(&self) -> u32 {
        self.clocks[0].into()
    }

    /// From 1, rising after each of Black's moves. It stops at 65,535.
    #[inline]
    pub fn move_number(&self) -> u32 {
        self.clocks[1].into()
    }

    /// The pieces that give check to the side to move.
    #[inline(always)]
    pub fn checkers(&self) -> Bitboard {
        self.board.checkers(self.turn)
    }

    /// Whether the side to move is in check.
    #[inline]
    pub fn is_check(&self) -> bool {
        self.checkers().is_any()
    }

    /// The pieces of `color` that attack the square, pinned or not.
    #[inline]
    pub fn attackers(&self, square: Square, color: Color) -> Bitboard {
        self.board.attackers(square, color, self.occupied())
    }

    /// What the piece on the square attacks, up to and including the first piece in the way.
    #[inline(always)]
    pub fn attacks_from(&self, square: Square) -> Bitboard {
        let Some(piece) = self.piece_at(square) else { return Bitboard::EMPTY };
        attacks::of(piece, square, self.occupied())
    }
}

/// How a move changes it, in the steps that the solvers use.
impl Position {
    pub(crate) const EMPTY: Self = Self {
        board: Board([0; 4]),
        castling: Bitboard::EMPTY,
        en_passant: None,
        turn: Color::White,
        clocks: [0, 1],
    };

    /// The start of a game.
    pub const START: Self = Self {
        board: Board([
            0x9900_0000_0000_0099,
            0x2cff_0000_0000_ff2c,
            0x52ff_0000_0000_ff52,
            0xffff_0000_0000_0000,
        ]),
        castling: Bitboard(0x8100_0000_0000_0081),
        en_passant: None,
        turn: Color::White,
        clocks: [0, 1],
    };

    /// The pieces of the side to move.
    #[inline(always)]
    pub(crate) fn ours(&self) -> Bitboard {
        self.board.side(self.turn)
    }

    #[inline(always)]
    pub(crate) fn theirs(&self) -> Bitboard {
        self.board.side(!self.turn)
    }

    #[inline(always)]
    pub(crate) fn our(&self, role: Role) -> Piece {
        Piece { color: self.turn, role }
    }

    #[inline(always)]
    fn identity(&self) -> ([u64; 4], Bitboard, Option<Square>, Color) {
        (self.board.0, self.castling, self.en_passant, self.turn)
    }

    #[inline(always)]
    pub(crate) fn castles(&self, mv: Move) -> bool {
        mv.role == Role::King && self.ours().contains(mv.to)
    }

    #[inline(always)]
    pub(crate) fn captures(&self, mv: Move) -> bool {
        self.theirs().contains(mv.to) || (mv.role == Role::Pawn && Some(mv.to) == self.en_passant)
    }

    /// The position after a move, which may leave the mover's king in check but is otherwise legal.
    /// The move must be one that was generated, and the clocks stay as they are.
    #[inline(always)]
    #[must_use]
    pub(crate) fn after(&self, mv: Move) -> Self {
        let next = self.lift(mv.role, mv.from).put_down(self.our(mv.becomes), mv.to);
        // One rarely taken branch for all the rules, since a branch on the role is hard to predict.
        if self.special_targets(mv.role).contains(mv.to) {
            self.finish_special(mv, next)
        } else {
            next
        }
    }

    /// The first half of a move: its piece is off the board, and the turn has passed.
    #[inline(always)]
    #[must_use]
    pub(crate) fn lift(&self, role: Role, from: Square) -> Self {
        let home = Bitboard::relative_rank(self.turn, 0).only_if(role == Role::King);
        let castling = self.castling & !(from.bit() | home);
        Self { board: self.board.without(from.bit()), castling, ..self.pass() }
    }

    /// The second half of a move that goes to none of the [`Self::special_targets`].
    #[inline(always)]
    #[must_use]
    pub(crate) fn put_down(&self, piece: Piece, to: Square) -> Self {
        Self { board: self.board.with(to, piece), castling: self.castling & !to.bit(), ..*self }
    }

    /// Where a move may be castling, a promotion or en passant, or may allow en passant.
    #[inline(always)]
    pub(crate) fn special_targets(&self, role: Role) -> Bitboard {
        let neighbours = self.board.pawns() & self.theirs() & Bitboard::relative_rank(self.turn, 3);
        let for_pawns = Bitboard::BACK_RANKS
            | self.en_passant.map_or(Bitboard::EMPTY, Square::bit)
            | neighbours.east()
            | neighbours.west();
        for_pawns.only_if(role == Role::Pawn)
            | (self.castling & self.ours()).only_if(role == Role::King)
    }

    #[inline(always)]
    fn finish_special(&self, mv: Move, mut next: Self) -> Self {
        if mv.role == Role::King {
            let (king, rook) = castled_squares(mv.from, mv.to);
            let cleared = next.board.without(mv.to.bit());
            next.board = cleared.with(king, self.our(Role::King)).with(rook, self.our(Role::Rook));
        } else if Some(mv.to) == self.en_passant {
            next.board = next.board.without(mv.to.behind(self.turn).bit());
        } else if mv.from.index() ^ mv.to.index() == 16 {
            next.en_passant = next.capturable(mv.to.behind(self.turn));
        }
        next
    }

    /// Whether an enemy pawn can just have stepped over the square.
    pub(crate) fn may_follow_step_over(&self, square: Square) -> bool {
        Bitboard::relative_rank(self.turn, 5).contains(square)
            && (self.board.pawns() & self.theirs()).contains(square.behind(self.turn))
            && (self.board.occupied() & (square.bit() | square.behind(!self.turn).bit())).is_empty()
    }

    /// The castling rights that are not those of a king on the e-file and a rook in a corner.
    pub(crate) fn unorthodox_rights(&self) -> Bitboard {
        let kings = Color::ALL.into_iter().map(|color| {
            self.by_piece(Piece { color, role: Role::King })
                & Bitboard::relative_rank(color, 0)
                & Bitboard::file(4)
        });
        kings.fold(self.castling, |rights, king| rights & !Bitboard(king.0 << 3 | king.0 >> 4))
    }

    /// The number of legal captures en passant.
    #[inline(always)]
    pub(crate) fn en_passant_count(&self) -> u32 {
        self.en_passant.map_or(0, |square| self.en_passant_capturers(square).len())
    }

    /// The square that an enemy pawn just stepped over, if it can be taken there.
    #[cold]
    pub(crate) fn capturable(self, square: Square) -> Option<Square> {
        self.en_passant_capturers(square).is_any().then_some(square)
    }

    /// Those of the side to move, pinned or not.
    #[inline(always)]
    pub(crate) fn pawns_attacking(&self, square: Square) -> Bitboard {
        attacks::pawn(!self.turn, square) & self.board.pawns() & self.ours()
    }

    /// The pawns that can legally capture an enemy pawn that just stepped over the square.
    pub(crate) fn en_passant_capturers(self, square: Square) -> Bitboard {
        let mut capturers = self.pawns_attacking(square);
        for from in capturers {
            let gone = from.bit() | square.behind(self.turn).bit();
            let after = self.board.without(gone).with(square, self.our(Role::Pawn));
            capturers &= !from.bit().only_if(after.checkers(self.turn).is_any());
        }
        capturers
    }

    /// The position after the side to move passes.
    #[inline(always)]
    #[must_use]
    pub(crate) fn pass(&self) -> Self {
        Self { en_passant: None, turn: !self.turn, ..*self }
    }
}
