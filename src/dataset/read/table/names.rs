//! What the name of a column says that it holds.

use super::roles::Role;
use crate::dataset::options::Hints;

pub(crate) const BOARD: [&str; 4] = ["fen", "board", "position", "epd"];
pub(crate) const N: [&str; 2] = ["n", "queens"];
const SQUARES: [&str; 8] =
    ["blocked", "blocks", "barred", "forbidden", "obstacles", "placed", "fixed", "given"];
pub(crate) const GAME: [&str; 2] = ["pgn", "movetext"];

/// Our own columns for a game's moves. Any board beside them is where those moves end.
pub(crate) const OUR_GAMES: [&str; 3] = ["game_movetext", "game_san", "game_uci"];

/// The first of these that a table has is its line.
pub(crate) const LINE: [&str; 4] = ["pv", "line", "solution", "continuation"];

/// A name in lower case and without punctuation, so that `initial_fen` is `initialFen`.
pub(crate) struct Name(String);

impl Name {
    pub fn new(text: &str) -> Self {
        let letters = text.chars().filter(|c| c.is_alphanumeric());
        Self(letters.map(|c| c.to_ascii_lowercase()).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn has(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.0.starts_with(word) || self.0.ends_with(word))
    }

    /// The position that a game starts from, by its name alone.
    pub fn is_start(&self) -> bool {
        self.has(&["initial", "start", "root", "setup"])
            && self.has(&["fen", "position", "pos", "board", "initialsetup"])
    }

    pub fn is_fen(&self) -> bool {
        self.0.ends_with("fen")
    }

    /// The position that a game ends in.
    pub fn is_end(&self) -> bool {
        self.has(&["last", "final", "end", "after"])
    }

    /// In a table of games, a FEN is where the game starts, as the PGN tag is.
    pub fn may_be_start(&self) -> bool {
        self.is_start() || self.has(&["fen"]) && !self.is_end()
    }

    /// The roles that qualify a task. Only a column with such a name can have one.
    pub fn role(&self) -> Option<Role> {
        Some(match self.0.as_str() {
            "variant" => Role::Variant,
            "matein" | "dm" => Role::MateIn,
            "bm" | "bestmove" => Role::BestMove,
            _ if self.is_squares() || self.has(&SQUARES) => Role::Squares,
            _ => return None,
        })
    }

    /// Whether the whole name says so, and not only a part such as the `given` of `given_name`.
    pub fn is_squares(&self) -> bool {
        const OTHERS: [&str; 9] = [
            "init",
            "initial",
            "preset",
            "prefilled",
            "partial",
            "occupied",
            "excluded",
            "holes",
            "clues",
        ];
        let name = ["queens", "queen", "squares", "cells", "placement"]
            .iter()
            .find_map(|noun| self.0.strip_suffix(noun))
            .unwrap_or(&self.0);
        SQUARES.contains(&name) || OTHERS.contains(&name)
    }
}

/// Gives a name to each column that has none, and a number to each repeat of a name.
pub(crate) fn unique_names(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut taken = std::collections::HashSet::new();
    let unique = names.enumerate().map(|(index, name)| {
        let mut name = if name.is_empty() { format!("column_{}", index + 1) } else { name };
        while !taken.insert(name.clone()) {
            name = format!("{name}_{}", index + 1);
        }
        name
    });
    unique.collect()
}

/// The role that a header with this cell would give its column, by a flag or by a usual name.
pub(crate) fn task_role(cell: &str, hints: &Hints) -> Option<Role> {
    let asked = [
        (&hints.board_column, Role::Board),
        (&hints.n_column, Role::N),
        (&hints.moves_column, Role::Moves),
        (&hints.grade_column, Role::Claim),
        (&hints.key_column, Role::AnswerKey),
        (&hints.mate_column, Role::MateDepth),
    ];
    let asked = asked.into_iter().filter_map(|(name, role)| Some((name.as_deref()?, role)));
    let usual =
        [(&BOARD[..], Role::Board), (&N, Role::N), (&GAME, Role::Moves), (&["moves"], Role::Moves)];
    let usual =
        usual.into_iter().flat_map(|(names, role)| names.iter().map(move |&name| (name, role)));
    let mut names = asked.filter(|(name, _)| name.parse::<usize>().is_err()).chain(usual);
    names.find(|(name, _)| cell.trim().eq_ignore_ascii_case(name.trim())).map(|(_, role)| role)
}
