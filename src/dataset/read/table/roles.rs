//! What the columns of a table are to a row's task.

use super::nested::Pick;
use crate::dataset::options::Play;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Board,
    N,
    Moves,
    Variant,
    /// Named for the variant, though its first cells name none. Only a variant that we know counts.
    DoubtfulVariant,
    /// Squares of an N-Queens board that are blocked, or have a queen.
    Squares,
    MateIn,
    BestMove,
    /// The moves that are said to mate.
    Line,
    Claim,
    AnswerKey,
    MateDepth,
}

impl Role {
    pub const COUNT: usize = Self::MateDepth as usize + 1;
}

#[derive(Clone, Debug)]
pub(crate) struct Roles {
    /// Where a role has several columns, the first that is filled counts.
    pub picks: Vec<(Role, Pick)>,
    /// By the column's number.
    pub names: Vec<String>,
    pub ignored: Ignored,
    /// `--play`, or what a table of games implies.
    pub play: Option<Play>,
    pub is_play_implied: bool,
    pub keeps_comments: bool,
    /// Each row is a game, and one that has no board starts as usual.
    pub is_games: bool,
    /// The board is where the moves start, whatever tags they come with.
    pub board_is_start: bool,
    /// The moves that are not played are said to mate.
    pub moves_are_line: bool,
    /// The answer key is the column of moves.
    pub moves_are_key: bool,
    pub verifies: bool,
    pub spelling: crate::query::Spelling,
}

impl Roles {
    pub fn has(&self, role: Role) -> bool {
        self.picks.iter().any(|&(picked, _)| picked == role)
    }
}

/// The columns of `--ignore-column`, each as a name or a path such as `headers.Variant`.
#[derive(Clone, Debug)]
pub(crate) struct Ignored(pub Vec<String>);

impl Ignored {
    /// Whether one of them is this path, or holds it.
    #[inline]
    pub fn covers(&self, path: &[impl AsRef<str>]) -> bool {
        self.0.iter().any(|ignored| {
            let keys: Vec<_> = path.iter().map(AsRef::as_ref).collect();
            (1..=keys.len()).any(|depth| keys[..depth].join(".").eq_ignore_ascii_case(ignored))
        })
    }
}
