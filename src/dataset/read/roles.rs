//! Which column of a table holds the board, the N and the moves.

use super::looks::{is_uci_line, looks_like_board};
use super::nested::{Candidate, Pick};
use super::rows::Subject;
use crate::chess::Size;
use crate::dataset::plan::Hints;
use crate::error::Quoted;

const BOARD_NAMES: [&str; 4] = ["fen", "board", "position", "epd"];
const N_NAMES: [&str; 2] = ["n", "queens"];
const MOVES_NAMES: [&str; 1] = ["moves"];

impl Candidate {
    fn name(&self) -> String {
        self.path.join(".")
    }

    fn is_named(&self, names: &[&str]) -> bool {
        self.path
            .last()
            .is_some_and(|key| names.iter().any(|name| key.trim().eq_ignore_ascii_case(name)))
    }

    /// A column that was found by its content alone may hold something else, such as a mate's keys.
    fn looks_like_a_line(&self) -> bool {
        let name = self.name().to_lowercase();
        name.contains("move") || name.starts_with("column_")
    }

    /// Whether at least half of the values that are not blank pass the test.
    fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        let filled = || self.samples.iter().filter(|sample| !sample.is_empty());
        let passed = filled().filter(|sample| test(sample)).count();
        passed > 0 && 2 * passed >= filled().count()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Roles {
    pub board: Option<Pick>,
    pub n: Option<Pick>,
    pub moves: Option<Pick>,
}

impl Roles {
    pub fn find(
        candidates: &[Candidate],
        hints: &Hints,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let asked = |name: &Option<String>, flag| {
            name.as_deref().map(|name| select(candidates, name, flag)).transpose()
        };
        let named = |names: &[&str]| {
            names.iter().find_map(|name| candidates.iter().find(|column| column.is_named(&[name])))
        };
        let n = asked(&hints.n_column, "--n-column")?;
        let board = match asked(&hints.board_column, "--board-column")? {
            None if n.is_none() => find_board(candidates, hints.size)?.or(named(&BOARD_NAMES)),
            board => board,
        };
        let n = n.or(named(&N_NAMES).filter(|_| hints.board_column.is_none()));
        let by_content = || candidates.iter().find(|column| column.mostly(is_uci_line));
        let moves = asked(&hints.moves_column, "--moves-column")?
            .or(named(&MOVES_NAMES)
                .filter(|column| !column.mostly(|sample| sample.parse::<f64>().is_ok())))
            .or_else(by_content);

        match (moves, hints.play) {
            (None, Some(_)) => return Err(format!("--play finds no column of moves among {}; name it with --moves-column", list(candidates))),
            (Some(moves), None) if board.is_some() && !hints.verifies && moves.looks_like_a_line() => warnings.push(format!(
                "the column {} is not played; a Lichess puzzle starts after its first move, so add --play first, or --play all",
                Quoted(&moves.name())
            )),
            _ => {}
        }
        if board.is_none() && n.is_none() && hints.play.is_none() {
            return Err(format!(
                "no board or N is among its columns {}; name one with --board-column or --n-column",
                list(candidates)
            ));
        }
        let pick =
            |found: &Candidate| Pick { column: found.column, keys: found.path[1..].to_vec() };
        Ok(Self { board: board.map(pick), n: n.map(pick), moves: moves.map(pick) })
    }

    /// A row is its board, or else its N. A table with only moves holds games from the start.
    pub fn subject<'a>(&self, board: &'a str, n: &'a str, moves: &'a str) -> Subject<'a> {
        match (&self.board, &self.n) {
            (None, None) => Subject::Board { text: b"startpos", moves, chess960: false },
            (None, Some(_)) => Subject::N(n),
            (Some(_), Some(_)) if board.is_empty() && !n.is_empty() => Subject::N(n),
            (Some(_), _) => Subject::Board { text: board.as_bytes(), moves, chess960: false },
        }
    }
}

fn find_board(candidates: &[Candidate], size: Size) -> Result<Option<&Candidate>, String> {
    let found: Vec<_> = candidates
        .iter()
        .filter(|column| column.mostly(|sample| looks_like_board(sample, size)))
        .collect();
    // Among nested values, the one nearest the top is the row's own.
    let named = found.iter().filter(|column| column.is_named(&BOARD_NAMES));
    let depth = named.clone().map(|column| column.path.len()).min();
    let named: Vec<_> = named.filter(|column| Some(column.path.len()) == depth).copied().collect();
    match (&found[..], &named[..]) {
        ([], _) => Ok(None),
        ([only], _) | (_, [only]) => Ok(Some(only)),
        _ => Err(format!(
            "several columns hold boards ({}); choose one with --board-column",
            list(found)
        )),
    }
}

fn select<'a>(
    candidates: &'a [Candidate],
    name: &str,
    flag: &str,
) -> Result<&'a Candidate, String> {
    let by =
        |is_same: &dyn Fn(&Candidate) -> bool| candidates.iter().find(|column| is_same(column));
    by(&|column| column.name() == name)
        .or(by(&|column| column.name().eq_ignore_ascii_case(name.trim())))
        .or(by(&|column| name.parse() == Ok(column.column + 1)))
        .ok_or_else(|| {
            format!("{flag} {name:?} is none of its columns, which are {}", list(candidates))
        })
}

fn list<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> String {
    candidates
        .into_iter()
        .take(30)
        .map(|column| Quoted(&column.name()).to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

/// Whether a header with this cell says where the tasks are.
pub(super) fn is_known_name(cell: &str, hints: &Hints) -> bool {
    let asked = [&hints.board_column, &hints.n_column, &hints.moves_column].into_iter().flatten();
    let asked = asked.map(String::as_str).filter(|name| name.parse::<usize>().is_err());
    BOARD_NAMES
        .into_iter()
        .chain(N_NAMES)
        .chain(asked)
        .any(|name| cell.eq_ignore_ascii_case(name.trim()))
}

/// Gives a name to each column that has none, and a number to each repeat of a name.
pub(super) fn unique_names(names: impl Iterator<Item = String>) -> Vec<String> {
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
