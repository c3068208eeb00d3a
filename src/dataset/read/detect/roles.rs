//! Which columns of a table hold a row's task, judged by their names and their first values.

use crate::base::error::Quoted;
use crate::chess::Size;
use crate::dataset::options::{Hints, Play};
use crate::dataset::read::looks::{is_game, is_legal_line, is_uci_line, looks_like_board};
use crate::dataset::read::table::fit::is_number;
use crate::dataset::read::table::names::{self, Name};
use crate::dataset::read::table::nested::{Pick, SampledColumn};
use crate::dataset::read::table::roles::{Ignored, Role, Roles};
use crate::text::is_missing;

impl SampledColumn {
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

    /// One cell is enough, since the others may have faults. So is none, where all are blank.
    fn fits(&self, role: Role, size: Size) -> bool {
        self.is_blank() || self.filled().any(|(_, text)| role.fits(text, size))
    }

    /// The role that qualifies a task, where its name and its cells agree on one.
    fn qualifier(&self, size: Size) -> Option<Role> {
        let (is_top, outer) = (self.path.len() == 1, Name::new(&self.path[0]));
        let names_variant = !self.is_blank() && self.fits(Role::Variant, size);
        let role = match (self.key().role(), outer.role()) {
            // Deep in a row, the word may mean a line of an opening.
            (Some(Role::Variant), _) if !is_top => names_variant.then_some(Role::Variant)?,
            (Some(role), _) if is_top => role,
            _ if self.is_named(&["rules"]) => names_variant.then_some(Role::Variant)?,
            (_, Some(Role::Variant)) => self.is_named(&["key", "name"]).then_some(Role::Variant)?,
            (_, Some(Role::Squares)) => Role::Squares,
            _ => return None,
        };
        match role {
            Role::Variant if !self.fits(role, size) => Some(Role::DoubtfulVariant),
            // Under a name such as `fixed_cost`, one number is no square.
            Role::Squares if !outer.is_squares() && self.mostly(is_number) => None,
            // Each row's own cell is tested, since a column may be empty lists for long.
            Role::Squares => Some(role),
            _ => self.fits(role, size).then_some(role),
        }
    }
}

/// The columns that hold the task itself.
struct Tasks<'a> {
    board: Option<&'a SampledColumn>,
    n: Option<&'a SampledColumn>,
    moves: Option<&'a SampledColumn>,
    is_games: bool,
}

pub(crate) fn find_roles(
    all: &[SampledColumn],
    hints: &Hints,
    warnings: &mut Vec<String>,
) -> Result<Roles, String> {
    let spell = hints.spelling.0;
    let asked = |name: &Option<String>, key| {
        name.as_deref().map(|name| select(all, name, &spell(key))).transpose()
    };
    let by_flags = Tasks {
        n: asked(&hints.n_column, "n_column")?,
        board: asked(&hints.board_column, "board_column")?,
        moves: asked(&hints.moves_column, "moves_column")?,
        is_games: false,
    };
    let claim = asked(&hints.grade_column, "grade")?;
    let key = asked(&hints.key_column, "answer_key")?;
    let mate_depth = asked(&hints.mate_column, "mate_column")?;
    let ignored = ignored(all, hints, warnings);
    let is_free = |column: &&SampledColumn| !ignored.covers(&column.path);
    let free: Vec<_> = all.iter().filter(is_free).collect();
    let unclaimed: Vec<_> = free.iter().copied().filter(|column| !is_same(claim, column)).collect();

    let may_guess = by_flags.n.is_none() && by_flags.board.is_none();
    let Tasks { board, n, moves, is_games } = if may_guess {
        guess(&free, &unclaimed, by_flags.moves, hints)?
    } else {
        let has_board = by_flags.board.is_some();
        Tasks {
            moves: by_flags.moves.or_else(|| find_moves(&unclaimed, has_board, hints)),
            ..by_flags
        }
    };
    let play =
        hints.play.or((is_games || hints.plays_moves && moves.is_some()).then_some(Play::All));
    match (moves, play) {
        (None, Some(Play::First | Play::All)) => {
            let (columns, play, option) = (list(all), spell("play"), spell("moves_column"));
            return Err(format!(
                "{play} finds no column of moves among {columns}; name it with {option}"
            ));
        }
        (Some(moves), None) if board.is_some() && !hints.verifies => {
            if claim.is_some() && board.is_some_and(|board| may_set_puzzles(moves, board, hints)) {
                let [grade, play] = ["grade", "play"].map(spell);
                return Err(format!(
                    "{grade} could judge before or after the first move of the column {}; add \
                     {play} first for Lichess puzzles, which start after it, or else {play} none",
                    Quoted(&moves.name())
                ));
            }
            warnings.extend(advice_on_play(moves, hints).filter(|_| !is_same(key, moves)));
        }
        _ => {}
    }
    if board.is_none() && n.is_none() && !is_games {
        let advice =
            hints.spelling.phrase(&["board_column", ", ", "moves_column", " or ", "n_column"]);
        return Err(format!(
            "no board or N is among its columns {}; name one with {advice}",
            list(all)
        ));
    }

    let line = named(&unclaimed, &names::LINE, Role::Line, hints.size).filter(|_| hints.verifies);
    let moves_are_line = moves.is_some_and(|moves| {
        is_same(line, moves) || is_named_moves(moves, hints) && !leads_to(moves, board)
    });
    let line = line.filter(|line| !is_same(moves, line));
    let tasks = [
        (Role::Board, board),
        (Role::N, n),
        (Role::Moves, moves),
        (Role::Line, line),
        (Role::Claim, claim),
        (Role::AnswerKey, key),
        (Role::MateDepth, mate_depth),
    ];
    let mut picks: Vec<_> =
        tasks.into_iter().filter_map(|(role, column)| Some((role, column?.pick()))).collect();
    for column in free {
        let is_placed =
            column.is_named(&["queens"]) && !is_same(n, column) && !column.mostly(is_number);
        let role = if is_placed { Some(Role::Squares) } else { column.qualifier(hints.size) };
        let matters = |role: &Role| match role {
            Role::Squares => n.is_some(),
            Role::MateIn | Role::BestMove => hints.verifies,
            _ => board.is_some() || is_games,
        };
        let Some(role) = role.filter(matters) else { continue };
        if let (Role::DoubtfulVariant, Some((_, example))) = (role, column.filled().next()) {
            let (name, example) = (Quoted(&column.name()).to_string(), Quoted(example));
            warnings.push(format!(
                "the column {name} holds no variant that we know, such as {example}, so its rows are \
                 judged as standard chess; {} says that this is meant", spell("ignore_column")
            ));
        }
        picks.push((role, column.pick()));
    }
    let mut names =
        vec![String::new(); all.iter().map(|column| column.column + 1).max().unwrap_or(0)];
    all.iter().for_each(|column| names[column.column].clone_from(&column.path[0]));
    Ok(Roles {
        picks,
        names,
        ignored,
        play,
        is_play_implied: play != hints.play,
        keeps_comments: hints.keeps_comments,
        is_games,
        board_is_start: is_games || !may_guess || board.is_some_and(|board| board.key().is_start()),
        moves_are_line,
        moves_are_key: moves.is_some_and(|moves| is_same(key, moves)),
        verifies: hints.verifies,
        spelling: hints.spelling,
    })
}

/// Where no flag names the board or the N. Only the `unclaimed` columns may hold the moves.
fn guess<'a>(
    columns: &[&'a SampledColumn],
    unclaimed: &[&'a SampledColumn],
    asked_moves: Option<&'a SampledColumn>,
    hints: &Hints,
) -> Result<Tasks<'a>, String> {
    let mut board = find_board(columns, hints)?;
    let moves = asked_moves.or_else(|| find_moves(unclaimed, board.is_some(), hints));
    let named_board = named(columns, &names::BOARD, Role::Board, hints.size);
    let named_n = named(columns, &names::N, Role::N, hints.size);
    let (plays, mut is_games) = (hints.play.map_or(hints.plays_moves, Play::has_moves), false);
    if let Some(moves) = moves {
        let start = columns.iter().copied().find(|column| is_start(column, hints.size));
        let has_own_board = board.is_some_and(|board| board.path.len() == 1);
        if moves.is_named(&names::OUR_GAMES) && (plays || !has_own_board) {
            return Ok(Tasks { board: start, n: None, moves: Some(moves), is_games: true });
        } else if plays {
            let is_wrong = |board: &&SampledColumn| board.key().is_end() || start.is_some();
            board = board.filter(|board| !is_wrong(board) || follows(moves, board));
        }
        is_games = match board {
            Some(board) => starts_only_some(board, moves),
            None if moves.mostly(is_game) || asked_moves.is_some() => true,
            None => named_n.is_none() && (plays || first_named(columns, &names::BOARD).is_none()),
        };
        board = board.or(start);
    }
    if is_games {
        return Ok(Tasks { board, n: None, moves, is_games });
    }
    let board = board.or(named_board);
    // Beside a board, `n` numbers the rows.
    let is_beside = |n: &&SampledColumn| {
        board.is_some_and(|board| n.filled().any(|(row, _)| !board.sample(row).is_empty()))
    };
    let tasks = Tasks { board, n: named_n.filter(|n| !is_beside(n)), moves, is_games };
    if tasks.board.is_some() || tasks.n.is_some() {
        return Ok(tasks);
    }
    // Nothing fits, so the names alone decide.
    Ok(match (first_named(columns, &names::BOARD), first_named(columns, &names::N)) {
        (None, None) => {
            let moves = first_named(unclaimed, &["moves", "pgn", "movetext"])
                .filter(|moves| !moves.mostly(is_number));
            Tasks { moves, is_games: moves.is_some(), ..tasks }
        }
        (None, n) => Tasks { n, ..tasks },
        (board, _) => Tasks { board, ..tasks },
    })
}

fn ignored(all: &[SampledColumn], hints: &Hints, warnings: &mut Vec<String>) -> Ignored {
    let resolve = |name: &String| {
        let by_name = Ignored(vec![name.clone()]);
        if all.iter().any(|column| by_name.covers(&column.path)) {
            return name.clone();
        }
        // A key may still come in a later row.
        select(all, name, &hints.spelling.of("ignore_column")).map_or_else(
            |unknown| {
                warnings.push(unknown);
                name.clone()
            },
            |column| column.path[0].clone(),
        )
    };
    Ignored(hints.ignored_columns.iter().map(resolve).collect())
}

fn is_same(one: Option<&SampledColumn>, other: &SampledColumn) -> bool {
    one.is_some_and(|one| one.path == other.path)
}

/// The first that has one of the names, and whose cells fit the role.
fn named<'a>(
    columns: &[&'a SampledColumn],
    names: &[&str],
    role: Role,
    size: Size,
) -> Option<&'a SampledColumn> {
    let fitting =
        columns.iter().copied().filter(|column| column.is_named(names) && column.fits(role, size));
    first_named(&fitting.collect::<Vec<_>>(), names)
}

fn first_named<'a>(columns: &[&'a SampledColumn], names: &[&str]) -> Option<&'a SampledColumn> {
    names.iter().find_map(|name| columns.iter().copied().find(|column| column.is_named(&[name])))
}

fn find_board<'a>(
    columns: &[&'a SampledColumn],
    hints: &Hints,
) -> Result<Option<&'a SampledColumn>, String> {
    let mut found: Vec<_> = columns
        .iter()
        .copied()
        .filter(|column| column.mostly(|sample| looks_like_board(sample, hints.size)))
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
            "several columns hold boards ({}); choose one with {}",
            list(found),
            hints.spelling.of("board_column")
        )),
    }
}

fn find_moves<'a>(
    columns: &[&'a SampledColumn],
    has_board: bool,
    hints: &Hints,
) -> Option<&'a SampledColumn> {
    let all = || columns.iter().copied();
    let named = |names: &[&str]| named(columns, names, Role::Moves, hints.size);
    let uci = || all().find(|column| column.mostly(is_uci_line));
    // A shorter one is the game's opening.
    let longest_game = || {
        let games = all().rev().filter(|column| column.mostly(is_game));
        let length = |column: &SampledColumn| column.samples.iter().map(String::len).sum::<usize>();
        games.max_by_key(|column| (column.is_named(&names::GAME), length(column)))
    };
    let by_content = || if has_board { uci().or_else(longest_game) } else { longest_game() };
    named(&["moves"])
        .or_else(|| first_named(columns, &names::OUR_GAMES))
        .or_else(by_content)
        .or_else(|| named(&names::GAME))
        .or_else(|| uci().filter(|column| column.mostly(|mv| is_legal_line("startpos", mv))))
}

/// Whether it holds where games start. It may be blank in all the first rows.
fn is_start(column: &SampledColumn, size: Size) -> bool {
    let has_boards = || column.mostly(|sample| looks_like_board(sample, size));
    column.key().may_be_start() && column.is_blank() || column.key().is_start() && has_boards()
}

/// Whether most rows' moves can be played from their board.
fn follows(moves: &SampledColumn, board: &SampledColumn) -> bool {
    let legal = board.filled().filter(|&(row, board)| is_legal_line(board, moves.sample(row)));
    2 * legal.count() > board.filled().count()
}

/// Whether some rows have no board, and are games from the usual start.
fn starts_only_some(board: &SampledColumn, moves: &SampledColumn) -> bool {
    let mut others = moves.filled().filter(|&(row, _)| is_missing(board.sample(row))).peekable();
    others.peek().is_some()
        && (board.key().is_start()
            || board.key().may_be_start() && others.all(|(_, game)| is_game(game)))
}

/// Whether the moves are the game that the board came from, and do not start from it.
fn leads_to(moves: &SampledColumn, board: Option<&SampledColumn>) -> bool {
    moves.mostly(is_game) && board.is_none_or(|board| !follows(moves, board))
}

/// A column that was found by its content alone may hold something else, such as a mate's keys.
fn is_named_moves(column: &SampledColumn, hints: &Hints) -> bool {
    hints.moves_column.is_some() || column.name().to_lowercase().contains("moves")
}

/// Whether the moves are as Lichess gives a puzzle's: the opponent's move, and then the solution.
fn may_set_puzzles(moves: &SampledColumn, board: &SampledColumn, hints: &Hints) -> bool {
    let is_whole =
        |line: &str| is_uci_line(line) && line.split_whitespace().count().is_multiple_of(2);
    may_be_played(moves, hints) && moves.mostly(is_whole) && follows(moves, board)
}

/// A table with no header has no name to go by.
fn may_be_played(moves: &SampledColumn, hints: &Hints) -> bool {
    is_named_moves(moves, hints) || moves.name().starts_with("column_")
}

fn advice_on_play(moves: &SampledColumn, hints: &Hints) -> Option<String> {
    let reason = if moves.mostly(is_uci_line) {
        "a Lichess puzzle starts after its first move, so "
    } else {
        ""
    };
    let advice = hints.spelling.phrase(&["play", " first, ", "play", " all or ", "play", " none"]);
    may_be_played(moves, hints).then(|| {
        format!("the column {} is not played; {reason}add {advice}", Quoted(&moves.name()))
    })
}

fn select<'a>(
    candidates: &'a [SampledColumn],
    name: &str,
    flag: &str,
) -> Result<&'a SampledColumn, String> {
    let by =
        |is_same: &dyn Fn(&SampledColumn) -> bool| candidates.iter().find(|column| is_same(column));
    by(&|column| column.name() == name)
        .or(by(&|column| column.name().eq_ignore_ascii_case(name.trim())))
        .or(by(&|column| name.parse() == Ok(column.column + 1)))
        .ok_or_else(|| {
            format!("{flag} {name:?} is none of its columns, which are {}", list(candidates))
        })
}

fn list<'a>(candidates: impl IntoIterator<Item = &'a SampledColumn>) -> String {
    let names = candidates.into_iter().take(30).map(|column| Quoted(&column.name()).to_string());
    names.collect::<Vec<_>>().join(", ")
}
