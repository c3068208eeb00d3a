//! The columns that a worker computes, each declared once.
//!
//! A column's type is that of the function that fills it, so one that is declared and not filled does
//! not compile. Its number on the wire is its place here, from 1, so a new one goes last.

use super::array::ColumnType;
use super::facts::Facts;
use super::layers::{Entries, Strings};
use crate::chess::Flag;
use crate::chess::types::flags::{flag, sealed};
use crate::spelling::spell_by_name;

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
    Solution,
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

impl Column {
    /// One line that says what it holds.
    pub fn meaning(self) -> &'static str {
        self.declaration().meaning.trim()
    }

    #[inline(always)]
    pub(crate) fn declaration(self) -> &'static Declaration {
        &DECLARATIONS[self as usize]
    }

    pub(crate) fn kind(self) -> ColumnType {
        match self.declaration().fill {
            Fill::Text(_) => ColumnType::Text,
            Fill::Number(_) => ColumnType::Number,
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
