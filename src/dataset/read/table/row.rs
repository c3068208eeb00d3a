//! From a row of any table to what it asks.

use std::borrow::Cow;

use super::names::{Name, Role};
use super::nested::{Pick, for_each_member, text_at};
use crate::Error;
use crate::chess::notation::moves;
use crate::dataset::cells::Cell;
use crate::dataset::claims::{Puzzle, Stated};
use crate::dataset::plan::Play;
use crate::dataset::read::detect::roles::{Roles, is_missing};
use crate::dataset::read::pgn::variant::is_chess960;
use crate::dataset::read::pgn::{CellGame, CellReader, STRAY_BRACE};
use crate::dataset::read::rows::{Beside, Rows, Subject};
use crate::error::error;

/// One row of a table, in whatever format.
pub(crate) trait Record {
    /// With `as_words`, a list of strings becomes those words.
    fn text(&self, pick: &Pick, as_words: bool) -> Cow<'_, str>;
    fn for_each_cell(&self, visit: impl FnMut(Cell));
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
pub(crate) struct Table {
    roles: Roles,
    reader: CellReader,
}

impl Table {
    pub fn new(roles: Roles) -> Self {
        Self { reader: CellReader::new(roles.keeps_comments), roles }
    }

    /// Ends the row, whose cells `rows` has already.
    #[inline]
    pub fn finish(&mut self, record: &impl Record, line: u64, raw: &[u8], rows: &mut dyn Rows) {
        let (roles, texts) = (&self.roles, texts(&self.roles, record));
        let is_count = texts.get(Role::Board).is_empty()
            && roles.has(Role::N)
            && (!texts.get(Role::N).is_empty() || !roles.has(Role::Board));
        if is_count {
            return rows.finish(count(&texts), line, raw);
        }
        let is_blank = |role| texts.get(role).is_empty();
        if roles.is_play_implied
            && is_blank(Role::Board)
            && is_blank(Role::Moves)
            && !is_mostly_filled(roles, record)
        {
            let advice = "--play all takes it for a game that never began";
            return rows.finish(
                Subject::Failed(error!(Malformed, "the row has no moves; {advice}")),
                line,
                raw,
            );
        }
        let mut theme = None;
        if roles.verifies {
            record.for_each_cell(|cell| {
                theme = theme.or_else(|| Puzzle::theme(cell.text(&mut Vec::new())))
            });
        }
        let is_read = roles.play.is_some() || theme.is_some();
        let game = if is_read {
            self.reader.read(texts.get(Role::Moves))
        } else {
            Ok(CellGame::default())
        };
        let outcome = game.and_then(|game| {
            if game.has_stray_brace {
                rows.note(line, STRAY_BRACE.into());
            }
            let puzzle = theme.map(|length| Puzzle { length, line: &game.moves });
            let (mate_in, best_move) = (texts.get(Role::MateIn), texts.get(Role::BestMove));
            let stated = Stated { puzzle, mate_in, best_move };
            let (claim, mate_depth) = (texts.get(Role::Claim), texts.get(Role::MateDepth));
            let beside = Beside { stated, claim, mate_depth, comments: &game.comments };
            rows.finish(board(roles, &texts, &game, &beside)?, line, raw);
            Ok(())
        });
        if let Err(error) = outcome {
            rows.finish(Subject::Failed(error), line, raw);
        }
    }
}

#[inline]
fn texts<'a>(roles: &Roles, record: &'a impl Record) -> Texts<'a> {
    let mut texts = Texts::default();
    for (role, pick) in &roles.picks {
        texts.offer(*role, || {
            record.text(pick, matches!(role, Role::Moves | Role::BestMove | Role::Claim))
        });
    }
    let mut offer =
        |role, cell: Cell| texts.offer(role, || text_at(cell, &[], false).into_owned().into());
    record.for_each_extra(|key, cell| {
        let name = Name::new(key);
        let start = (roles.is_games && name.may_be_start()).then_some(Role::Board);
        name.role().or(start).into_iter().for_each(|role| offer(role, cell));
    });
    // A game's tags may be kept together in one cell, and differ from row to row.
    if roles.is_games {
        record.for_each_cell(|cell| {
            for_each_member(cell, |key, member| match key {
                "Variant" => offer(Role::Variant, member),
                _ if key == "FEN" || Name::new(key).is_start() => offer(Role::Board, member),
                _ => {}
            });
        });
    }
    texts
}

/// A game with no moves has its players and its date. A row of totals or a footnote does not.
fn is_mostly_filled(roles: &Roles, record: &impl Record) -> bool {
    let mut filled = 0;
    record.for_each_cell(|cell| filled += usize::from(!cell.text(&mut Vec::new()).is_empty()));
    2 * filled >= roles.width
}

fn count<'a>(texts: &'a Texts) -> Subject<'a> {
    if texts.get(Role::Squares).is_empty() {
        return Subject::N(texts.get(Role::N));
    }
    Subject::Failed(error!(
        Unsupported,
        "the row has blocked or placed squares, which eval does not count with; \
         give them to `queenside queens` with --block and --place"
    ))
}

#[inline]
fn board<'a>(
    roles: &Roles,
    texts: &'a Texts,
    game: &'a CellGame,
    beside: &'a Beside,
) -> Result<Subject<'a>, Error> {
    let chess960 = is_chess960(texts.get(Role::Variant))? | is_chess960(&game.variant)?;
    let board = texts.get(Role::Board);
    let is_game = roles.is_games || roles.play == Some(Play::All) && !game.moves.is_empty();
    let text = match board {
        _ if !game.fen.is_empty() => &game.fen,
        _ if game.has_tags && !roles.board_is_start => "startpos",
        _ if is_game && is_missing(board) => "startpos",
        _ => board,
    };
    let moves = match roles.play {
        Some(Play::All) => &game.moves,
        Some(Play::First) => moves::words(&game.moves).next().unwrap_or_default(),
        None => beside.stated.puzzle.as_ref().map_or("", Puzzle::setting_move),
    };
    Ok(Subject::Board { text: text.as_bytes(), moves, chess960, beside: Some(beside) })
}
