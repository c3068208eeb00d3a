//! Which columns of a table hold a row's task, judged by their names and their first values.

use crate::chess::Size;
use crate::dataset::plan::{Hints, Play};
use crate::dataset::read::looks::{is_game, is_legal_line, is_uci_line, looks_like_board};
use crate::dataset::read::pgn::variant::is_chess960;
use crate::dataset::read::table::names::{self, Name, Role};
use crate::dataset::read::table::nested::{Candidate, Pick};
use crate::error::Quoted;

impl Candidate {
    fn name(&self) -> String {
        self.path.join(".")
    }

    fn key(&self) -> Name {
        Name::new(self.path.last().map_or("", String::as_str))
    }

    fn is_named(&self, names: &[&str]) -> bool {
        self.path
            .last()
            .is_some_and(|key| names.iter().any(|name| key.trim().eq_ignore_ascii_case(name)))
    }

    fn sample(&self, row: usize) -> &str {
        self.samples.get(row).map_or("", String::as_str)
    }

    /// The values that are not blank, each with its row.
    fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.samples.iter().map(String::as_str).enumerate().filter(|(_, text)| !is_missing(text))
    }

    fn is_blank(&self) -> bool {
        self.filled().next().is_none()
    }

    /// Whether at least half of the values that are not blank pass the test.
    fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        let passed = self.filled().filter(|(_, sample)| test(sample)).count();
        passed > 0 && 2 * passed >= self.filled().count()
    }

    fn pick(&self) -> Pick {
        Pick { column: self.column, keys: self.path[1..].to_vec() }
    }

    /// The role that its name gives it, where that qualifies a task.
    fn role(&self) -> Option<Role> {
        let is_top = self.path.len() == 1;
        let names_chess = || self.filled().any(|(_, name)| is_chess960(name).is_ok());
        match self.key().role() {
            // Deep in a row, the word may mean a line of an opening.
            Some(Role::Variant) => (is_top || names_chess()).then_some(Role::Variant),
            Some(role) => is_top.then_some(role),
            None if self.is_named(&["rules"]) => names_chess().then_some(Role::Variant),
            None if is_top => None,
            None => match Name::new(&self.path[0]).role()? {
                Role::Variant => self.is_named(&["key", "name"]).then_some(Role::Variant),
                role => (role == Role::Squares).then_some(role),
            },
        }
    }
}

/// How programs write that a cell has no value.
pub(crate) fn is_missing(text: &str) -> bool {
    matches!(text, "" | "-" | "?" | "NA" | "N/A" | "NaN" | "nan" | "None" | "null" | "NULL" | "\\N")
}

#[derive(Clone, Debug)]
pub(crate) struct Roles {
    /// Where a role has several columns, the first that is filled counts.
    pub picks: Vec<(Role, Pick)>,
    /// `--play`, or what a table of games implies.
    pub play: Option<Play>,
    pub is_play_implied: bool,
    pub keeps_comments: bool,
    /// The number of columns.
    pub width: usize,
    /// Each row is a game, and one that has no board starts as usual.
    pub is_games: bool,
    /// The board is where the moves start, whatever tags they come with.
    pub board_is_start: bool,
    pub verifies: bool,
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
        let asked_n = asked(&hints.n_column, "--n-column")?;
        let asked_board = asked(&hints.board_column, "--board-column")?;
        let may_guess = asked_n.is_none() && asked_board.is_none();
        let mut board = if may_guess { find_board(candidates, hints.size)? } else { asked_board };
        let asked_moves = asked(&hints.moves_column, "--moves-column")?;
        let claim = asked(&hints.grade_column, "--grade")?;
        let mate_depth = asked(&hints.mate_column, "--mate-column")?;
        let is_free = |column: &&Candidate| claim.is_none_or(|claim| claim.path != column.path);
        let free: Vec<_> = candidates.iter().filter(is_free).collect();
        let moves = asked_moves.or_else(|| find_moves(&free, board.is_some()));
        let plays = hints.play.or((hints.plies && moves.is_some()).then_some(Play::All));
        let named_n = named(candidates, &names::N).filter(|_| may_guess);

        let mut is_games = false;
        if let Some(moves) = moves.filter(|_| may_guess) {
            let start = candidates.iter().find(|column| is_start(column, hints.size));
            if plays.is_some() {
                let is_wrong = |board: &&Candidate| board.key().is_end() || start.is_some();
                board = board.filter(|board| !is_wrong(board) || follows(moves, board));
            }
            is_games = match board {
                Some(board) => starts_only_some(board, moves),
                None if moves.mostly(is_game) || asked_moves.is_some() => true,
                None => {
                    named_n.is_none()
                        && (plays.is_some() || named(candidates, &names::BOARD).is_none())
                }
            };
            board = board.or(start);
        }
        if may_guess && !is_games {
            board = board.or(named(candidates, &names::BOARD));
        }
        // Beside a board, `n` numbers the rows.
        let is_beside = |n: &Candidate| {
            board.is_some_and(|board| n.filled().any(|(row, _)| !board.sample(row).is_empty()))
        };
        let n = asked_n.or(named_n.filter(|n| !is_games && !is_beside(n)));

        let play = plays.or(is_games.then_some(Play::All));
        match (moves, play) {
            (None, Some(_)) => {
                let (columns, advice) = (list(candidates), "name it with --moves-column");
                return Err(format!("--play finds no column of moves among {columns}; {advice}"));
            }
            (Some(moves), None) if board.is_some() && !hints.verifies => {
                warnings.extend(advice_on_play(moves));
            }
            _ => {}
        }
        if board.is_none() && n.is_none() && !is_games {
            let advice = "name one with --board-column, --moves-column or --n-column";
            let columns = list(candidates);
            return Err(format!("no board or N is among its columns {columns}; {advice}"));
        }

        let tasks = [
            (Role::Board, board),
            (Role::N, n),
            (Role::Moves, moves),
            (Role::Claim, claim),
            (Role::MateDepth, mate_depth),
        ];
        let tasks = tasks.into_iter().filter_map(|(role, column)| Some((role, column?.pick())));
        let qualifiers = candidates.iter().filter_map(|column| {
            let is_placed = column.is_named(&["queens"])
                && n.is_some_and(|n| n.path != column.path)
                && column.mostly(|text| text.parse::<f64>().is_err());
            let role = if is_placed { Role::Squares } else { column.role()? };
            let matters = match role {
                Role::Squares => n.is_some(),
                Role::MateIn | Role::BestMove => hints.verifies,
                _ => true,
            };
            matters.then(|| (role, column.pick()))
        });
        Ok(Self {
            picks: tasks.chain(qualifiers).collect(),
            play,
            is_play_implied: play != hints.play,
            keeps_comments: hints.keeps_comments,
            width: candidates.iter().map(|column| column.column + 1).max().unwrap_or(0),
            is_games,
            board_is_start: is_games
                || !may_guess
                || board.is_some_and(|board| board.key().is_start()),
            verifies: hints.verifies,
        })
    }

    pub fn has(&self, role: Role) -> bool {
        self.picks.iter().any(|&(own, _)| own == role)
    }
}

fn named<'a>(candidates: &'a [Candidate], names: &[&str]) -> Option<&'a Candidate> {
    names.iter().find_map(|name| candidates.iter().find(|column| column.is_named(&[name])))
}

fn find_board(candidates: &[Candidate], size: Size) -> Result<Option<&Candidate>, String> {
    let mut found: Vec<_> = candidates
        .iter()
        .filter(|column| column.mostly(|sample| looks_like_board(sample, size)))
        .collect();
    // A game is judged where it ends.
    if found.iter().any(|column| column.key().is_end()) {
        found.retain(|column| !column.key().is_start());
    }
    // Among nested values, the one nearest the top is the row's own.
    let named = found.iter().filter(|column| column.is_named(&names::BOARD));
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

fn find_moves<'a>(candidates: &[&'a Candidate], has_board: bool) -> Option<&'a Candidate> {
    let all = || candidates.iter().copied();
    let named = |names: &[&str]| all().find(|column| column.is_named(names));
    let is_count = |column: &Candidate| column.mostly(|sample| sample.parse::<f64>().is_ok());
    let uci = || all().find(|column| column.mostly(is_uci_line));
    // A shorter one is the game's opening.
    let longest_game = || {
        let games = all().rev().filter(|column| column.mostly(is_game));
        let length = |column: &Candidate| column.samples.iter().map(String::len).sum::<usize>();
        games.max_by_key(|column| (column.is_named(&names::GAME), length(column)))
    };
    let by_content = || if has_board { uci().or_else(longest_game) } else { longest_game() };
    (named(&["moves"]).filter(|column| !is_count(column)))
        .or_else(by_content)
        .or_else(|| named(&names::GAME))
        .or_else(|| uci().filter(|column| column.mostly(|mv| is_legal_line("startpos", mv))))
}

/// Whether it holds where games start. It may be blank in all the first rows.
fn is_start(column: &Candidate, size: Size) -> bool {
    let has_boards = || column.mostly(|sample| looks_like_board(sample, size));
    column.key().may_be_start() && column.is_blank() || column.key().is_start() && has_boards()
}

/// Whether most rows' moves can be played from their board.
fn follows(moves: &Candidate, board: &Candidate) -> bool {
    let legal = board.filled().filter(|&(row, board)| is_legal_line(board, moves.sample(row)));
    2 * legal.count() > board.filled().count()
}

/// Whether some rows have no board, and are games from the usual start.
fn starts_only_some(board: &Candidate, moves: &Candidate) -> bool {
    let mut others = moves.filled().filter(|&(row, _)| is_missing(board.sample(row))).peekable();
    others.peek().is_some()
        && (board.key().is_start()
            || board.key().may_be_start() && others.all(|(_, game)| is_game(game)))
}

/// A column that was found by its content alone may hold something else, such as a mate's keys.
fn advice_on_play(moves: &Candidate) -> Option<String> {
    let name = moves.name().to_lowercase();
    let advice = if moves.mostly(is_uci_line) {
        "a Lichess puzzle starts after its first move, so add --play first, or --play all"
    } else {
        "add --play first, or --play all"
    };
    (name.contains("moves") || name.starts_with("column_"))
        .then(|| format!("the column {} is not played; {advice}", Quoted(&moves.name())))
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
    let names = candidates.into_iter().take(30).map(|column| Quoted(&column.name()).to_string());
    names.collect::<Vec<_>>().join(", ")
}
