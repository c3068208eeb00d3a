//! What callers do with a position and a move: read them, check them, name them and play them.

use std::fmt;
use std::str::FromStr;

use super::Position;
use super::movegen::ChecksAndPins;
use crate::Error;
use crate::base::spelling::serde_as_text;
use crate::chess::game::rules::Rules;
use crate::chess::notation::Clocks;
use crate::chess::notation::moves::{self, MoveText, NormalMove, Token};
use crate::chess::notation::refusal::{Fault, Refusal};
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::{Bitboard, Game, Move, Options, Role, Square, Verdict};

/// Moves and verdicts.
impl Position {
    /// Safe, check, checkmate or stalemate, for the side to move.
    pub fn verdict(&self) -> Verdict {
        Verdict::new(self.is_check(), self.legal_moves().len() as u32)
    }

    /// The pieces of the side to move that are pinned to its king.
    pub fn pinned(&self) -> Bitboard {
        ChecksAndPins::of(self).pinned
    }

    /// Whether both kings have beside them nothing, one knight, or only bishops on one colour.
    #[inline]
    pub fn is_insufficient_material(&self) -> bool {
        (self.board.pawns() | self.board.straight_sliders()).is_empty()
            && self.census().is_insufficient()
    }

    /// Reads one legal move, in SAN or UCI. Marks such as `+` and `!?` are not checked.
    pub fn parse_move(&self, text: &str) -> Result<Move, Error> {
        let found = match moves::read(text.trim()) {
            Some((_, Token::Move(text))) => self.find_move(&text),
            Some((_, Token::Null)) => Err(Refusal::Illegal(Fault::CannotReach)),
            Some((_, Token::Unreadable)) | None => Err(Refusal::Unreadable),
        };
        found.map_err(|why| why.of(text, self.turn))
    }

    /// Whether the move can be made here.
    pub fn is_legal(&self, mv: Move) -> bool {
        self.generated(mv).is_ok()
    }

    /// Whether the move is legal, and takes a piece.
    pub fn is_capture(&self, mv: Move) -> bool {
        self.generated(mv).is_ok_and(|mv| self.captures(mv))
    }

    /// Whether the move is legal, and castles.
    pub fn is_castling(&self, mv: Move) -> bool {
        self.generated(mv).is_ok_and(|mv| self.castles(mv))
    }

    /// Whether the move is legal, and gives check.
    pub fn gives_check(&self, mv: Move) -> bool {
        self.generated(mv).is_ok_and(|mv| self.after(mv).is_check())
    }

    /// The move in SAN, such as `Nbxd2+`. An illegal move has none, and is written in UCI.
    pub fn san(&self, mv: Move) -> String {
        self.generated(mv)
            .map_or_else(|_| mv.to_string(), |mv| write::to_string(|out| write::san(self, mv, out)))
    }

    /// Plays the move. An illegal one is an error, and leaves the position as it was.
    pub fn play(&mut self, mv: Move) -> Result<(), Error> {
        let legal = self.generated(mv).map_err(|why| why.of(&mv.to_string(), self.turn))?;
        self.play_unchecked(legal);
        Ok(())
    }

    /// Plays a move that is known to be legal, such as one from [`legal_moves`](Self::legal_moves).
    ///
    /// With any other move the position is unspecified, and later calls on it may panic.
    #[inline]
    pub fn play_unchecked(&mut self, mut mv: Move) {
        if !self.board.role(mv.role).contains(mv.from) {
            mv = self.generated(mv).unwrap_or(mv);
        }
        let clocks = self.next_clocks((mv.role == Role::Pawn) | self.theirs().contains(mv.to));
        *self = Self { clocks, ..self.after(mv) };
    }

    /// The position after the side to move passes, unless it is in check.
    pub fn null_move(&self) -> Option<Self> {
        (!self.is_check()).then(|| Self { clocks: self.next_clocks(false), ..self.pass() })
    }

    /// The same position with its ranks reversed and its colours swapped. The clocks stay.
    #[must_use]
    pub fn mirror(&self) -> Self {
        Self {
            board: self.board.mirror(),
            castling: Bitboard(self.castling.0.swap_bytes()),
            en_passant: self.en_passant.map(|square| Square(square.0 ^ 56)),
            turn: !self.turn,
            clocks: self.clocks,
        }
    }

    #[inline(always)]
    fn next_clocks(&self, resets: bool) -> [u16; 2] {
        let [halfmoves, number] = self.clocks;
        [halfmoves.saturating_add(1) * u16::from(!resets), number.saturating_add(self.turn as u16)]
    }

    /// The legal move that is written like this one, as the move generator would give it.
    #[inline(never)]
    pub(crate) fn generated(&self, mv: Move) -> Result<Move, Refusal> {
        if mv.promotion() == Some(Role::King) {
            return Err(Refusal::Illegal(Fault::CannotReach));
        }
        self.find_move(&MoveText::Normal(NormalMove {
            role: None,
            from_file: Some(mv.from.file() as u8),
            from_rank: Some(mv.from.rank() as u8),
            captures: false,
            to: mv.to().into(),
            promotion: mv.promotion(),
        }))
    }
}

/// Writes FEN. Castling rights that only Chess960 allows make it Shredder-FEN, such as `HBhb`.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = CastlingStyle::of(self.unorthodox_rights().is_any());
        let clocks = Clocks { halfmoves: self.halfmove_clock(), move_number: self.move_number() };
        f.pad(&write::to_string(|out| {
            write::epd(self, style, crate::Kernel::default(), out);
            write::clocks(clocks, out);
        }))
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Position({self})")
    }
}

/// Reads any notation of an 8 by 8 board, and plays any `moves`. For other [`Options`], such as
/// Chess960 from `KQkq`, use [`Game::read`] and [`Game::position`].
impl FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Game::read(text, &Options::default())?.position()
    }
}

serde_as_text!(Position);
