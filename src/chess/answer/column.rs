//! The columns that a worker computes, each declared once.
//!
//! A column's type is that of the function that fills it, so one that is declared and not filled does
//! not compile. Its number on the wire is its place here, from 1, so a new one goes last.

use super::array::{ColumnType, Values};
use super::facts::Facts;
use super::layers::{Entries, Strings};
use crate::base::spelling::spell_by_name;
use crate::chess::types::flags::{flag, sealed};
use crate::chess::{Color, Flag};

macro_rules! columns {
    ($($(#[doc = $meaning:literal])+ $column:ident = $name:literal, $kind:ident($fill:expr), $needs:ident, $bytes:literal;)*) => {
        flag! {
            /// A fact about a position, or about a move from it, that can be had for many rows at once.
            Column, "a column" { $($(#[doc = $meaning])+ $column = $name,)* }
        }

        static DECLARATIONS: &[Declaration] = &[$(Declaration {
            fill: Fill::$kind($fill),
            needs: Needs::$needs,
            usual_bytes: $bytes,
            meaning: concat!($($meaning),+),
        }),*];
    };
}

columns! {
    /// The position as FEN.
    Fen = "fen", Text(|facts, out| facts.fen(out)), Fen, 72;
    /// The first four fields of the FEN, which are equal where positions repeat.
    Epd = "epd", Text(|facts, out| facts.epd(out)), ItsName, 72;
    /// The legal moves in UCI, sorted.
    Moves = "moves", Words(|facts, out| facts.moves(out)), Explanation, 320;
    /// The same moves in SAN.
    MovesSan = "moves_san", Words(|facts, out| facts.moves_san(out)), Explanation, 320;
    /// The legal moves as numbers, ascending: from + 64 × to + 4096 × promotion.
    MoveIds = "move_ids", MoveIds(|facts, out| facts.move_ids(out)), ItsName, 96;
    /// The squares of the pieces that give check.
    Checkers = "checkers", Words(|facts, out| facts.game.checkers().write(out)), Explanation, 8;
    /// The squares of the mover's pieces that are pinned to its king.
    Pinned = "pinned", Words(|facts, out| facts.game.pinned().write(out)), Explanation, 8;
    /// The neighbouring squares that the king may step to.
    KingEscapes = "king_escapes", Words(|facts, out| facts.game.king_escapes().write(out)), Explanation, 16;
    /// Each piece's square, with the squares that the piece attacks.
    Attacks = "attacks", Attacks(|facts, out| facts.attacks(out)), Explanation, 1024;
    /// The move that was played or graded, in UCI. A pass is `0000`.
    Played = "played", Text(|facts, out| facts.played(out)), Move, 8;
    /// That move in SAN. A pass is `--`.
    PlayedSan = "played_san", Text(|facts, out| facts.played_san(out)), Move, 8;
    /// Whether a graded move is legal, illegal, ambiguous or unreadable.
    PlayedStatus = "played_status", Text(|facts, out| facts.played_status(out)), Grade, 8;
    /// The verdict after the move.
    PlayedVerdict = "played_verdict", Text(|facts, out| facts.played_verdict(out)), AfterMove, 8;
    /// The length of the shortest mate that starts with the move, within the depth of the search.
    PlayedMateIn = "played_mate_in", Number(|facts| facts.played_mate_in.map(i64::from)), MateAfterMove, 8;
    /// The pieces of White and then of Black, such as KRPvKR.
    Material = "material", Text(|facts, out| facts.game.census().write_material(out)), ItsName, 32;
    /// The number of pieces on the board, with kings and pawns.
    PieceCount = "piece_count", Number(|facts| Some(facts.game.census().pieces().into())), ItsName, 8;
    /// The position's key in a Polyglot opening book.
    Zobrist = "zobrist", Key(|facts| facts.zobrist()), ItsName, 16;
    /// The number of moves that were played, up to the first bad one.
    PliesPlayed = "plies_played", Number(|facts| Some(facts.game.plies_played().into())), ItsName, 8;
    /// The named patterns of a checkmate, or else of the one that a mate search's line ends in.
    MatePatterns = "mate_patterns", Words(|facts, out| facts.mate_patterns(out)), MateIfAsked, 8;
    /// Why a graded move is illegal: no_such_piece, cannot_reach, king_in_check or cannot_castle.
    PlayedFault = "played_fault", Text(|facts, out| facts.played_fault(out)), Grade, 8;
    /// The position after the played move, as FEN.
    PlayedFen = "played_fen", Text(|facts, out| facts.played_fen(out)), Move, 72;
    /// The number of untrue marks x, + and # on the played move, or else in the whole game.
    FalseMarks = "false_marks", Number(|facts| facts.false_marks.map(i64::from)), ItsName, 8;
    /// The other moves that mate as fast at each later turn of the line, such as 2:g5h6, or unknown.
    Duals = "duals", Words(|facts, out| facts.duals(out)), Duals, 32;
    /// The number of the first move that has one.
    FirstDual = "first_dual", Number(|facts| facts.first_dual()), Duals, 8;
    /// Who can still mate by some series of legal moves: both, white, black, neither or unknown.
    CanMate = "can_mate", Text(|facts, out| facts.can_mate(out)), Helpmate, 8;
    /// Legal moves after which White has mated.
    WhiteHelpmate = "white_helpmate", Words(|facts, out| facts.helpmate(Color::White, out)), Helpmate, 72;
    /// Legal moves after which Black has mated.
    BlackHelpmate = "black_helpmate", Words(|facts, out| facts.helpmate(Color::Black, out)), Helpmate, 72;
    /// Whether a game's result fits its moves: a mate, a draw that needs no claim, and who can still mate.
    ResultAgrees = "result_agrees", Flag(|facts| facts.result_agrees()), Helpmate, 8;
}

pub(crate) struct Declaration {
    pub fill: Fill,
    pub needs: Needs,
    /// Its cost: about how large a row's value is, which its time follows.
    pub usual_bytes: usize,
    meaning: &'static str,
}

/// Each appends a row's value. Where it appends nothing, the row has none.
#[derive(Clone, Copy)]
pub(crate) enum Fill {
    Text(fn(&Facts, &mut Vec<u8>)),
    Number(fn(&Facts) -> Option<i64>),
    Key(fn(&Facts) -> Option<u64>),
    Flag(fn(&Facts) -> Option<bool>),
    Words(fn(&Facts, &mut Strings)),
    MoveIds(fn(&Facts, &mut Vec<u16>)),
    Attacks(fn(&Facts, &mut Entries)),
}

/// What a column of any output cannot do without, and so what brings it where no columns are named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    /// Only a board, but it comes only where it is named.
    ItsName,
    SeveralInputs,
    Fen,
    Explanation,
    Mate,
    /// `--any-mate` brings it, and any search has it.
    AnyMate,
    /// Only a board, but it has more to say after a mate search.
    MateIfAsked,
    Solution,
    /// A search for the shortest mate.
    Duals,
    /// Only a board, but it is a search of its own.
    Helpmate,
    Perft,
    Divide,
    Verify,
    Plies,
    Comments,
    Grade,
    /// A game's next move, or a graded one.
    Move,
    AfterMove,
    MateAfterMove,
}

impl Needs {
    /// Whether the column has no value without a mate search.
    pub fn has_mate_search(self) -> bool {
        matches!(
            self,
            Self::Mate | Self::AnyMate | Self::Solution | Self::Duals | Self::MateAfterMove
        )
    }
}

impl Column {
    /// One line that says what it holds.
    pub fn meaning(self) -> &'static str {
        self.declaration().meaning.trim()
    }

    #[inline(always)]
    pub(crate) fn declaration(self) -> &'static Declaration {
        &DECLARATIONS[self as usize]
    }

    /// Appends a row's value to values of this column's type. False where the row has none.
    #[inline(always)]
    pub(crate) fn fill(self, facts: &Facts, values: &mut Values) -> bool {
        fn push<T: Copy + Default>(value: Option<T>, out: &mut Vec<T>) -> bool {
            out.push(value.unwrap_or_default());
            value.is_some()
        }
        match (self.declaration().fill, values) {
            (Fill::Text(fill), Values::Text(out)) => out.push(|out| fill(facts, &mut out.0)),
            (Fill::Number(fill), Values::Number(out)) => push(fill(facts), out),
            (Fill::Key(fill), Values::Key(out)) => push(fill(facts), out),
            (Fill::Flag(fill), Values::Flag(out)) => push(fill(facts).map(u8::from), out),
            (Fill::Words(fill), Values::Words(out)) => out.push(|out| fill(facts, out)),
            (Fill::MoveIds(fill), Values::MoveIds(out)) => out.push(|out| fill(facts, out)),
            (Fill::Attacks(fill), Values::Attacks(out)) => out.push(|out| fill(facts, out)),
            _ => unreachable!("an array has the type of its column"),
        }
    }

    pub(crate) fn kind(self) -> ColumnType {
        match self.declaration().fill {
            Fill::Text(_) => ColumnType::Text,
            Fill::Number(_) => ColumnType::Number,
            Fill::Key(_) => ColumnType::Key,
            Fill::Flag(_) => ColumnType::Flag,
            Fill::Words(_) => ColumnType::Words,
            Fill::MoveIds(_) => ColumnType::MoveIds,
            Fill::Attacks(_) => ColumnType::Attacks,
        }
    }

    /// Whether a value may take kilobytes, so that fewer boards should travel together.
    pub(crate) fn is_large(self) -> bool {
        self.declaration().usual_bytes > Self::Fen.declaration().usual_bytes
    }
}
