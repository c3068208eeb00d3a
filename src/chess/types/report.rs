//! The answer about one board.

use super::flags::{Flag, Flags, flag, sealed};
use crate::base::spelling::named_enum;
use crate::chess::Color;

named_enum! {
    /// The state of the side to move.
    pub Verdict, "a verdict" {
        /// Not in check, and has a legal move.
        Safe = "safe",
        /// In check, and has a legal move.
        Check = "check",
        /// In check, with no legal move.
        Checkmate = "checkmate",
        /// Not in check, with no legal move.
        Stalemate = "stalemate",
    }
}

impl Verdict {
    #[inline]
    pub(crate) fn new(in_check: bool, legal_moves: u32) -> Self {
        // Each number is its verdict's own, so this takes neither a branch nor a table.
        match u8::from(in_check) ^ 3 * u8::from(legal_moves == 0) {
            0 => Self::Safe,
            1 => Self::Check,
            2 => Self::Checkmate,
            _ => Self::Stalemate,
        }
    }
}

/// The answer about one board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// The state of the side to move.
    pub verdict: Verdict,
    /// The side that the verdict is about.
    pub side_to_move: Color,
    /// Each of the four promotions counts as a move.
    pub legal_moves: u32,
    /// The draw rules that hold already. Empty beside checkmate.
    pub draws: Flags<Draw>,
    /// What no real game could reach.
    pub oddities: Flags<Oddity>,
    /// The board was read as the lone-king puzzle, so its `K` is the black king.
    pub lone_king: bool,
}

named_enum! {
    /// Why a game is over, with no claim by a player.
    #[non_exhaustive]
    pub Outcome, "an outcome" {
        /// The side to move is mated.
        Checkmate = "checkmate",
        /// See [`Draw::InsufficientMaterial`].
        InsufficientMaterial = "insufficient_material",
        /// The side to move has no legal move, and is not in check.
        Stalemate = "stalemate",
        /// 150 plies without a capture or a pawn move.
        SeventyFiveMoves = "seventy_five_moves",
        /// The position stood five times.
        FivefoldRepetition = "fivefold_repetition",
    }
}

impl Report {
    /// The first reason why the game is over, in the order of [`Outcome`]. `None` while it goes on.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        let holds = [
            self.verdict == Verdict::Checkmate,
            self.draws.contains(Draw::InsufficientMaterial),
            self.verdict == Verdict::Stalemate,
            self.draws.contains(Draw::SeventyFiveMoves),
            self.draws.contains(Draw::FivefoldRepetition),
        ];
        holds.iter().position(|&holds| holds).map(|first| Outcome::ALL[first])
    }

    /// `1-0`, `0-1` or `1/2-1/2`, once the game is over.
    pub fn outcome_result(&self) -> Option<&'static str> {
        let is_mate = self.outcome()? == Outcome::Checkmate;
        Some(if is_mate { self.side_to_move.pick("0-1", "1-0") } else { "1/2-1/2" })
    }
}

flag! {
    /// A draw rule that holds.
    Draw, "a draw rule" {
        /// Bare kings, one knight in all, or only bishops on one colour.
        InsufficientMaterial = "insufficient_material",
        /// 100 plies without a capture or a pawn move.
        FiftyMoves = "fifty_moves",
        /// 150 plies without a capture or a pawn move.
        SeventyFiveMoves = "seventy_five_moves",
        /// The position stood three times.
        ThreefoldRepetition = "threefold_repetition",
        /// The position stood five times.
        FivefoldRepetition = "fivefold_repetition",
    }
}

flag! {
    /// Something that no real game could reach, but that leaves the answer defined.
    Oddity, "an oddity" {
        /// A side has no king.
        MissingKing = "missing_king",
        /// The king or rook of a stated right is not at home.
        CastlingRightDropped = "castling_right_dropped",
        /// No pawn can just have stepped over the stated square.
        EnPassantDropped = "en_passant_dropped",
        /// A pawn stands on the first or last rank.
        PawnOnBackRank = "pawn_on_back_rank",
        /// A side's pawns and promoted pieces come to more than eight.
        TooMuchMaterial = "too_much_material",
        /// No move could have given this check.
        ImpossibleCheck = "impossible_check",
        /// A side passed.
        NullMove = "null_move",
    }
}
