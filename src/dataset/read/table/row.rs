//! From a row of any table to what it asks.

use std::borrow::Cow;

use super::fit::is_number;
use super::names::Name;
use super::nested::{Pick, for_each_member, text_at};
use super::result::RowResult;
use super::roles::{Role, Roles};
use super::squares;
use super::tags::tags_of;
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::chess::Size;
use crate::chess::notation::moves;
use crate::chess::notation::result::GameResult;
use crate::chess::pgn::annotation::{Comments, END, fill_missing_time_control};
use crate::chess::pgn::variant::{check_usual_start, is_chess960, is_known_variant};
use crate::dataset::observer::Note;
use crate::dataset::options::Play;
use crate::dataset::read::pgn::{CellGame, CellReader, STRAY_BRACE};
use crate::dataset::read::rows::{RowExtras, RowSubject, Rows};
use crate::dataset::rows::cells::Cell;
use crate::dataset::verify::claims::{Puzzle, Stated, mate_length};
use crate::queens::read_n;
use crate::text::is_missing;

/// One row of a table, in whatever format.
pub(crate) trait Record {
    /// With `as_words`, a list of strings becomes those words.
    fn text(&self, pick: &Pick, as_words: bool) -> Cow<'_, str>;
    /// Each cell comes with its name. `names` are those of the columns, for a record that has none.
    fn for_each_cell(&self, names: &[String], visit: impl FnMut(&str, Cell));
    /// Visits the values that have no column, since the first rows did not have their keys.
    fn for_each_extra(&self, _visit: impl FnMut(&str, Cell)) {}
}

/// The text of each role in one row.
#[derive(Default)]
struct Texts<'a>([Cow<'a, str>; Role::COUNT]);

impl<'a> Texts<'a> {
    fn get(&self, role: Role) -> &str {
        &self.0[role as usize]
    }

    #[inline]
    fn offer(&mut self, role: Role, text: impl FnOnce() -> Cow<'a, str>) {
        if self.get(role).is_empty() {
            let is_none = |text: &str| is_missing(text) || matches!(text, "[]" | "{}" | "()");
            let is_task = matches!(role, Role::Board | Role::N | Role::Moves);
            self.0[role as usize] =
                Some(text()).filter(|text| is_task || !is_none(text)).unwrap_or_default();
        }
    }
}

#[derive(Clone)]
pub(crate) struct RowReader {
    roles: Roles,
    reader: CellReader,
    line_reader: CellReader,
}

impl RowReader {
    pub fn new(roles: Roles) -> Self {
        Self {
            reader: CellReader::new(roles.keeps_comments),
            line_reader: CellReader::default(),
            roles,
        }
    }

    pub fn spelling(&self) -> crate::query::Spelling {
        self.roles.spelling
    }

    /// Ends the row, whose cells `rows` has already.
    #[inline]
    pub fn finish(&mut self, record: &impl Record, line: u64, raw: &[u8], rows: &mut dyn Rows) {
        let (roles, texts) = (&self.roles, texts(&self.roles, record));
        let is_count = texts.get(Role::Board).is_empty()
            && roles.has(Role::N)
            && (!texts.get(Role::N).is_empty() || !roles.has(Role::Board));
        if is_count {
            return rows.finish(count(roles, &texts, record), line, raw);
        }
        let is_blank = |role| texts.get(role).is_empty();
        if roles.is_play_implied
            && is_blank(Role::Board)
            && is_blank(Role::Moves)
            && !is_mostly_filled(roles, record)
        {
            let advice =
                roles.spelling.phrase(&["play", " all takes it for a game that never began"]);
            return rows.finish(
                RowSubject::Failed(error!(Malformed, "the row has no moves; {advice}")),
                line,
                raw,
            );
        }
        let theme = roles.verifies.then(|| theme(roles, record)).flatten();
        let is_read = roles.is_games || roles.play.is_some_and(Play::has_moves) || theme.is_some();
        let result =
            rows.want_results().then(|| result(roles, &texts, record, &mut self.reader)).flatten();
        self.reader.keeps_tags = rows.want_tags();
        let game = if is_read {
            self.reader.read(texts.get(Role::Moves))
        } else {
            Ok(CellGame::default())
        };
        let outcome = game.and_then(|mut game| {
            fill_missing_time_control(&mut game.comments, || time_control(roles, record));
            if game.has_stray_brace {
                rows.note(line, Note::OnRow(STRAY_BRACE.into()));
            }
            let line_cell = if roles.has(Role::Line) { Role::Line } else { Role::Moves };
            let line_cell = texts.get(line_cell);
            let stated_line = (roles.verifies && (roles.has(Role::Line) || roles.moves_are_line))
                .then(|| {
                    self.line_reader.read(line_cell).map_or(line_cell.into(), |line| line.moves)
                });
            let stated =
                stated(roles, &texts, theme, &game, stated_line.as_deref().unwrap_or_default());
            let (claim, mate_depth) = (texts.get(Role::Claim), texts.get(Role::MateDepth));
            let comments = roles.play.unwrap_or(Play::None).comments(Comments(&game.comments));
            let tags = if rows.want_tags() { tags_of(roles, record, &game) } else { String::new() };
            let answer_key = match roles.play {
                Some(Play::First) if roles.moves_are_key => moves::split_word(&game.moves).1,
                _ => texts.get(Role::AnswerKey),
            };
            let key_may_start_early = roles.play == Some(Play::First) && !roles.moves_are_key;
            let extras = RowExtras {
                stated,
                claim,
                answer_key,
                key_may_start_early,
                mate_depth,
                comments,
                result,
                tags: &tags,
            };
            rows.finish(board(roles, &texts, &game, &extras)?, line, raw);
            Ok(())
        });
        if let Err(error) = outcome {
            rows.finish(RowSubject::Failed(error), line, raw);
        }
    }
}

#[inline]
fn texts<'a>(roles: &Roles, record: &'a impl Record) -> Texts<'a> {
    let mut texts = Texts::default();
    for (role, pick) in &roles.picks {
        texts.offer(*role, || {
            record.text(
                pick,
                matches!(
                    role,
                    Role::Moves | Role::Line | Role::BestMove | Role::Claim | Role::AnswerKey
                ),
            )
        });
    }
    let mut offer = |path: &[&str], role: Role, cell: Cell| {
        let (text, name) = (text_at(cell, &[], false), Name::new(path[path.len() - 1]));
        // Where the name leaves no doubt, a faulty cell must give its error.
        let is_meant = match role {
            Role::Board => name.is_fen() || role.fits(&text, Size::STANDARD),
            Role::Squares => name.is_squares() || !is_number(&text),
            _ => true,
        };
        if is_meant && !roles.ignored.covers(path) {
            texts.offer(role, || text.into_owned().into());
        }
    };
    record.for_each_extra(|key, cell| {
        let name = Name::new(key);
        let start = (roles.is_games && name.may_be_start()).then_some(Role::Board);
        name.role().or(start).into_iter().for_each(|role| offer(&[key], role, cell));
    });
    // A game's tags may be kept together in one cell, and differ from row to row.
    if roles.is_games {
        record.for_each_cell(&roles.names, |name, cell| {
            for_each_member(cell, |key, member| match key {
                "Variant" => offer(&[name, key], Role::Variant, member),
                _ if key == "FEN" || Name::new(key).is_start() => {
                    offer(&[name, key], Role::Board, member)
                }
                _ => {}
            });
        });
    }
    texts
}

/// From the row's cells, and from its PGN, though that may not be played.
fn result(
    roles: &Roles,
    texts: &Texts,
    record: &impl Record,
    reader: &mut CellReader,
) -> Option<GameResult> {
    let mut result = RowResult::default();
    result.add(reader.read(texts.get(Role::Moves)).ok().and_then(|game| game.result));
    record.for_each_cell(&roles.names, |name, cell| result.add_cell(name, cell, &roles.ignored));
    result.get()
}

/// The N of a theme `mateInN`, in any cell.
fn theme(roles: &Roles, record: &impl Record) -> Option<u32> {
    find_in_cells(roles, record, |_, cell| Puzzle::theme(cell.text(&mut Vec::new())))
}

fn time_control(roles: &Roles, record: &impl Record) -> String {
    let read = |name: &str, cell: Cell| {
        let is_named =
            ["TimeControl", "time_control"].iter().any(|known| name.eq_ignore_ascii_case(known));
        is_named.then(|| text_at(cell, &[], false).replace(END, ""))
    };
    find_in_cells(roles, record, read).unwrap_or_default()
}

/// The first that `read` finds in a cell, or in a member of one. It is given the name of each.
fn find_in_cells<T>(
    roles: &Roles,
    record: &impl Record,
    read: impl Fn(&str, Cell) -> Option<T>,
) -> Option<T> {
    let mut found = None;
    let mut look = |path: &[&str], cell: Cell| {
        if found.is_none() && !roles.ignored.covers(path) {
            found = read(path[path.len() - 1], cell);
        }
    };
    record.for_each_cell(&roles.names, |name, cell| {
        if !for_each_member(cell, |key, member| look(&[name, key], member)) {
            look(&[name], cell);
        }
    });
    found
}

/// `line` is what is said to mate, be it in a column of its own or among the row's moves.
fn stated<'a>(
    roles: &Roles,
    texts: &'a Texts,
    theme: Option<u32>,
    game: &'a CellGame,
    line: &'a str,
) -> Stated<'a> {
    let (mate_in, best_move) = (texts.get(Role::MateIn), texts.get(Role::BestMove));
    let (has_own_line, follows_game) =
        (roles.has(Role::Line), roles.is_games && roles.has(Role::Line));
    // A line of twice the stated length starts with the opponent's move, as a puzzle's does.
    let is_set = |&length: &u32| {
        !has_own_line && roles.play.is_none() && moves::words(line).count() == 2 * length as usize
    };
    let length = mate_length(mate_in).and_then(|length| u32::try_from(length).ok());
    let puzzle = match (theme, length.filter(|&length| length > 0).filter(is_set)) {
        (Some(length), _) if !follows_game => {
            Some(Puzzle { length, line: &game.moves, follows_game })
        }
        (Some(length), _) | (_, Some(length)) => Some(Puzzle { length, line, follows_game }),
        (None, None) => None,
    };
    let line = match roles.play {
        _ if puzzle.is_some() => "",
        Some(Play::First) if !has_own_line => moves::split_word(line).1,
        Some(Play::All) if !has_own_line => "",
        _ => line,
    };
    Stated { puzzle, mate_in, best_move, line }
}

/// A game with no moves has its players and its date. A row of totals or a footnote does not.
fn is_mostly_filled(roles: &Roles, record: &impl Record) -> bool {
    let mut filled = 0;
    record.for_each_cell(&roles.names, |_, cell| {
        filled += usize::from(!cell.text(&mut Vec::new()).is_empty())
    });
    2 * filled >= roles.names.len()
}

fn count<'a>(roles: &Roles, texts: &'a Texts, record: &impl Record) -> RowSubject<'a> {
    let (n, mut found) = (texts.get(Role::N), None);
    if let Ok(n) = read_n(n) {
        record.for_each_cell(&roles.names, |name, cell| {
            found = found.take().or_else(|| squares::find(name, cell, n, &roles.ignored));
        });
    }
    // Under a name such as `blocked`, a cell with a fault counts too.
    let named = texts.get(Role::Squares);
    let (whose, squares) = match &found {
        Some((column, squares)) => (format!("the column {}", Quoted(column)), squares.as_str()),
        None if Role::Squares.fits(named, Size::STANDARD) => ("the row".into(), named),
        None => return RowSubject::N(n),
    };
    RowSubject::Failed(error!(
        Unsupported,
        "{whose} has blocked or placed squares, {}, which eval does not count with; \
         give them to `queenside queens` with --block and --place, or say {}",
        Quoted(squares),
        roles.spelling.of("ignore_column")
    ))
}

#[inline]
fn board<'a>(
    roles: &Roles,
    texts: &'a Texts,
    game: &'a CellGame,
    extras: &'a RowExtras,
) -> Result<RowSubject<'a>, Error> {
    let doubtful = Some(texts.get(Role::DoubtfulVariant))
        .filter(|name| !name.is_empty() && is_known_variant(name));
    let variant = doubtful.unwrap_or(texts.get(Role::Variant));
    let chess960 = is_chess960(variant)? | is_chess960(&game.variant)?;
    let board = texts.get(Role::Board);
    let is_game = roles.is_games || roles.play == Some(Play::All) && !game.moves.is_empty();
    let text = if !game.fen.is_empty() {
        &game.fen
    } else if game.has_tags && !roles.board_is_start || is_game && is_missing(board) {
        check_usual_start(variant).and(check_usual_start(&game.variant))?;
        "startpos"
    } else {
        board
    };
    let moves = match roles.play {
        Some(Play::All) => &game.moves,
        Some(Play::None) => "",
        Some(Play::First) => moves::words(&game.moves).next().unwrap_or_default(),
        None => extras.stated.puzzle.as_ref().map_or("", Puzzle::setting_move),
    };
    Ok(RowSubject::Board { text: text.as_bytes(), moves, chess960, extras: Some(extras) })
}
