//! The facts about a position, or about a move from it, that can be had as a column of text.

use crate::chess::Flag;
use crate::chess::types::flags::{flag, sealed};
use crate::spelling::spell_by_name;

flag! {
    /// A fact that a worker gives as text. A list has a space between its words.
    Column, "a column" {
        /// The position as FEN.
        Fen = "fen",
        /// The first four fields of the FEN.
        Epd = "epd",
        /// The legal moves in UCI, sorted.
        Moves = "moves",
        /// The same moves in SAN.
        MovesSan = "moves_san",
        /// See [`Game::move_ids`](crate::chess::Game::move_ids).
        MoveIds = "move_ids",
        /// The squares of the pieces that give check.
        Checkers = "checkers",
        /// The squares of the mover's pieces that are pinned to its king.
        Pinned = "pinned",
        /// The neighbouring squares that the king may step to.
        KingEscapes = "king_escapes",
        /// Each piece's square and what it attacks, such as `a1:a2 b1;b1:a3 c3 d2;`.
        Attacks = "attacks",
        /// The move that was played or graded, in UCI. A pass is `0000`.
        Played = "played",
        /// That move in SAN. A pass is `--`.
        PlayedSan = "played_san",
        /// The [`MoveStatus`](crate::chess::MoveStatus) of a graded move.
        PlayedStatus = "played_status",
        /// The verdict after the move.
        PlayedVerdict = "played_verdict",
        /// The length of the shortest mate that starts with the move, within the depth of the search.
        PlayedMateIn = "played_mate_in",
    }
}
