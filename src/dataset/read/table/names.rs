//! What the name of a column says that it holds.

use crate::dataset::plan::Hints;

/// What a column is to a row's task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Board,
    N,
    Moves,
    Variant,
    /// Squares of an N-Queens board that are blocked, or have a queen.
    Squares,
    MateIn,
    BestMove,
    Claim,
    MateDepth,
}

impl Role {
    pub const COUNT: usize = 9;
}

pub(crate) const BOARD: [&str; 4] = ["fen", "board", "position", "epd"];
pub(crate) const N: [&str; 2] = ["n", "queens"];
pub(crate) const GAME: [&str; 2] = ["pgn", "movetext"];

/// A name in lower case and without punctuation, so that `initial_fen` is `initialFen`.
pub(crate) struct Name(String);

impl Name {
    pub fn new(text: &str) -> Self {
        let letters = text.chars().filter(|c| c.is_alphanumeric());
        Self(letters.map(|c| c.to_ascii_lowercase()).collect())
    }

    fn has(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.0.starts_with(word) || self.0.ends_with(word))
    }

    /// The position that a game starts from, by its name alone.
    pub fn is_start(&self) -> bool {
        self.has(&["initial", "start", "root", "setup"])
            && self.has(&["fen", "position", "pos", "board", "initialsetup"])
    }

    /// The position that a game ends in.
    pub fn is_end(&self) -> bool {
        self.has(&["last", "final", "end", "after"])
    }

    /// In a table of games, a FEN is where the game starts, as the PGN tag is.
    pub fn may_be_start(&self) -> bool {
        self.is_start() || self.has(&["fen"]) && !self.is_end()
    }

    /// The roles that qualify a task, and are told by name alone.
    pub fn role(&self) -> Option<Role> {
        Some(match self.0.as_str() {
            "variant" => Role::Variant,
            "matein" | "dm" => Role::MateIn,
            "bm" | "bestmove" => Role::BestMove,
            _ if self.has(&["blocked", "blocks", "barred", "forbidden", "obstacles"]) => {
                Role::Squares
            }
            _ if self.has(&["placed", "fixed", "given"]) => Role::Squares,
            _ => return None,
        })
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

/// Whether a header with this cell says where the tasks are.
pub(crate) fn is_known_name(cell: &str, hints: &Hints) -> bool {
    let asked = [&hints.board_column, &hints.n_column, &hints.moves_column, &hints.grade_column]
        .into_iter()
        .flatten();
    let asked = asked.map(String::as_str).filter(|name| name.parse::<usize>().is_err());
    let known = BOARD.into_iter().chain(N).chain(GAME).chain(["moves"]);
    known.chain(asked).any(|name| cell.trim().eq_ignore_ascii_case(name.trim()))
}
