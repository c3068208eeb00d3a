//! PGN: one row for each game. The main line's moves go to the worker as they are written.

mod skipper;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::rows::{RowExtras, RowSubject, Rows};
use super::splitter::{Found, PIECE_BYTES, Recognised, Sample, Skipper, Splitter, Step, Window};
use crate::base::error::Quoted;
use crate::base::lines::count_line_ends;
use crate::chess::notation::moves::{self, is_gap};
use crate::chess::pgn::annotation::Comments;
pub(super) use crate::chess::pgn::bare::opening_plies;
use crate::chess::pgn::bare::without_next_bare_game;
pub(super) use crate::chess::pgn::cell::{CellGame, CellReader};
use crate::chess::pgn::comment::find_event_tag;
use crate::chess::pgn::latin_1::decode;
pub(super) use crate::chess::pgn::scan::STRAY_BRACE;
use crate::chess::pgn::scan::Scanner;
pub(super) use crate::chess::pgn::tag::starts_tag;
use crate::chess::pgn::tag::{ROSTER, Tag};
use crate::chess::pgn::variant::{check_usual_start, is_chess960};
use crate::dataset::observer::Note;
use crate::dataset::options::{Hints, Play};
use crate::dataset::rows::cells::{Cell, Tags};
use crate::dataset::rows::source::{ColumnKind, InputColumn, Source};
use skipper::PgnSkipper;

/// Tags that may be named as columns even if no early game has them.
const COMMON_TAGS: &str = "FEN SetUp Variant ECO Opening Variation TimeControl Termination Annotator \
    PlyCount EventDate UTCDate UTCTime WhiteElo BlackElo WhiteTitle BlackTitle WhiteRatingDiff \
    BlackRatingDiff WhiteFideId BlackFideId WhiteTeam BlackTeam";
const READ_AS_LATIN_1: &str = "text that is not UTF-8 is read as Latin-1, which is PGN's standard";
/// How much of a file is searched for the names of other tags.
const SAMPLE_BYTES: usize = 256 << 10;

pub(super) fn recognise(sample: Sample, hints: &Hints) -> Found {
    let tags = InputColumn { name: "tags".into(), kind: ColumnKind::Tags };
    let columns = ROSTER.map(InputColumn::text).into_iter().chain([tags]).collect();
    let mut source = Source { columns, ..Source::default() };
    if hints.names_tags && sample.data.len() < SAMPLE_BYTES && !sample.is_all {
        return Ok(None);
    } else if hints.names_tags {
        source.inner_names = tag_names(&sample.data[..sample.data.len().min(SAMPLE_BYTES)]);
    }
    let asked = [&hints.grade_column, &hints.key_column, &hints.mate_column];
    let is_tag =
        |name: &&String| ROSTER.contains(&name.as_str()) || source.inner_names.contains(name);
    if let Some(name) = asked.into_iter().flatten().find(|name| !is_tag(name)) {
        return Err(format!("none of its first games has a tag {}", Quoted(name)));
    }
    let reader = Box::new(Pgn::new(hints.clone().into()));
    Ok(Some(Recognised { source, reader, warnings: Vec::new() }))
}

fn tag_names(mut data: &[u8]) -> Vec<String> {
    let (mut names, mut scanner) =
        (BTreeSet::from_iter(COMMON_TAGS.split(' ').map(String::from)), Scanner::default());
    while let Some(length @ 1..) = scanner.scan(data, true) {
        names.extend(scanner.tags.iter().map(|tag| decode(&data[tag.name.clone()]).into_owned()));
        data = &data[length..];
    }
    names.into_iter().collect()
}

/// Whether a line is a tag, or the first moves of a game with none.
pub(super) fn starts_game(line: &str) -> bool {
    let line = line.trim_start_matches(['}', ' ']);
    let first_move = line.strip_prefix("1.").map(|rest| rest.trim_start_matches(is_gap));
    Tag::read(line.as_bytes(), 0).is_ok()
        || line.starts_with("[Event") && Tag::read_damaged(line.as_bytes(), 0, line.len()).is_some()
        || first_move.is_some_and(|text| {
            matches!(
                text.as_bytes(),
                [b'a'..=b'h', b'3' | b'4', ..] | [b'N', b'a'..=b'h', b'3', ..]
            )
        })
}

struct Pgn {
    hints: Arc<Hints>,
    scanned: Scanner,
    other_tags: String,
    board: Vec<u8>,
    has_met_latin_1: bool,
}

impl Pgn {
    fn new(hints: Arc<Hints>) -> Self {
        Self {
            scanned: Scanner::new(hints.keeps_comments),
            hints,
            other_tags: String::new(),
            board: Vec::new(),
            has_met_latin_1: false,
        }
    }

    fn add_row(&mut self, game: &[u8], line: u64, rows: &mut dyn Rows) {
        let comments = self.scanned.comments(game);
        let [claim, answer_key, mate_depth] =
            [&self.hints.grade_column, &self.hints.key_column, &self.hints.mate_column].map(
                |name| {
                    name.as_ref().and_then(|name| self.scanned.tag(game, name)).unwrap_or_default()
                },
            );
        let extras = RowExtras {
            claim: &claim,
            answer_key: &answer_key,
            key_may_start_early: self.hints.play == Some(Play::First),
            mate_depth: &mate_depth,
            comments: self.hints.play.unwrap_or(Play::All).comments(Comments(&comments)),
            result: rows.want_results().then(|| self.scanned.result(game)).flatten(),
            ..RowExtras::default()
        };
        let mut is_latin_1 = !comments.is_ascii() && str::from_utf8(game).is_err();
        if rows.want_cells() {
            is_latin_1 |= !self.add_cells(game, rows);
        }
        let Scanner { tags, moves, fault, .. } = &mut self.scanned;
        let (mut fen, mut variant) = (None, None);
        for tag in tags.iter().filter(|tag| matches!(game[tag.name.start] | 0x20, b'f' | b'v')) {
            if self.hints.ignored_columns.iter().any(|ignored| tag.is_named(game, ignored)) {
                continue;
            } else if tag.is_named(game, "FEN") {
                fen = Some(tag.text(game)).filter(|fen| !fen.trim().is_empty());
            } else if tag.is_named(game, "Variant") {
                variant = Some(tag.text(game));
            }
        }

        let board = &mut self.board;
        board.clear();
        board.extend_from_slice(fen.as_deref().unwrap_or("startpos").as_bytes());
        if !moves.is_empty() && self.hints.play != Some(Play::None) {
            board.extend_from_slice(b" moves");
            if moves.is_ascii() && self.hints.play != Some(Play::First) {
                board.extend_from_slice(moves);
            } else {
                let all = decode(moves);
                is_latin_1 |= matches!(all, Cow::Owned(_));
                if self.hints.play == Some(Play::First) {
                    board.push(b' ');
                    board.extend(moves::words(&all).take(1).flat_map(str::bytes));
                } else {
                    board.extend_from_slice(all.as_bytes());
                }
            }
        }
        if is_latin_1 && !std::mem::replace(&mut self.has_met_latin_1, true) {
            rows.note(
                line,
                Note::Once(format!(
                    "{READ_AS_LATIN_1}; {} names another",
                    self.hints.spelling.of("encoding")
                )),
            );
        }
        let variant = variant.as_deref().unwrap_or_default();
        let start = if fen.is_some() { Ok(()) } else { check_usual_start(variant) };
        let subject = match (start.and_then(|()| is_chess960(variant)), fault.take()) {
            (Err(error), _) | (_, Some(error)) => RowSubject::Failed(error),
            (Ok(chess960), None) => {
                RowSubject::Board { text: board, moves: "", chess960, extras: Some(&extras) }
            }
        };
        rows.finish(subject, line, game);
    }

    /// Adds the tags as cells, and returns whether they are UTF-8.
    fn add_cells(&mut self, game: &[u8], rows: &mut dyn Rows) -> bool {
        let (tags, others) = (&self.scanned.tags, &mut self.other_tags);
        let header = str::from_utf8(&game[..tags.last().map_or(0, |tag| tag.value.end)]).ok();
        let text = |range: &Range<usize>| text_at(range, game, header);
        let mut roster: [Option<Cow<str>>; 7] = Default::default();
        others.clear();
        for tag in tags {
            let (name, value) = (&game[tag.name.clone()], tag.unescaped(text(&tag.value)));
            match place_in_roster(name) {
                Some(index) => roster[index] = Some(value),
                None => Tags::append(others, &text(&tag.name), &value),
            }
        }
        roster.iter().for_each(|value| rows.cell(value.as_deref().map_or(Cell::Null, Cell::Text)));
        if !others.is_empty() {
            rows.cell(Cell::Tags(Tags(others)));
        }
        header.is_some()
    }
}

#[inline(always)]
fn place_in_roster(name: &[u8]) -> Option<usize> {
    let initial = name.first()?.to_ascii_uppercase();
    let likely = ROSTER
        .iter()
        .position(|known| (known.as_bytes()[0], known.len()) == (initial, name.len()))?;
    let known = ROSTER[likely].as_bytes();
    (name == known || name.eq_ignore_ascii_case(known)).then_some(likely)
}

/// `header` is the start of the game, where that is UTF-8.
#[inline(always)]
fn text_at<'a>(range: &Range<usize>, game: &'a [u8], header: Option<&'a str>) -> Cow<'a, str> {
    match header {
        Some(header) => header[range.clone()].into(),
        None => decode(&game[range.clone()]),
    }
}

impl Splitter for Pgn {
    fn split(&mut self, Window { data, at_end, line, .. }: Window, rows: &mut dyn Rows) -> Step {
        let space = data.len() - data.trim_ascii_start().len();
        if space > 0 {
            return Step::took(&data[..space]);
        }
        let Some((data, at_end)) = without_next_bare_game(data, at_end) else {
            return Step::NeedsMore;
        };
        let Some(length) = self.scanned.scan(data, at_end) else { return Step::NeedsMore };
        if let Some(at) = self.scanned.stray_brace {
            rows.note(line + count_line_ends(&data[..at]), Note::OnRow(STRAY_BRACE.into()));
        }
        if self.scanned.is_game() {
            self.add_row(&data[..length], line, rows);
        } else if self.scanned.moves.iter().any(u8::is_ascii_alphabetic)
            || self.scanned.fault.is_some()
        {
            rows.note(
                line,
                Note::OnRow(format!(
                    "{} is no game, and is left out",
                    Quoted(decode(&data[..length]).trim())
                )),
            );
        }
        Step::took(&data[..length])
    }

    fn fork(&self) -> Box<dyn Splitter> {
        Box::new(Self::new(Arc::clone(&self.hints)))
    }

    /// A game is as long as dozens of other records, and most of its text is dropped.
    fn bytes_at_once(&self) -> usize {
        4 * PIECE_BYTES
    }

    fn guess_record(&self, data: &[u8], from: usize) -> Option<usize> {
        find_event_tag(&data[from..]).map(|at| from + at)
    }

    fn skipper(&self, _data: &[u8]) -> Box<dyn Skipper> {
        Box::<PgnSkipper>::default()
    }
}
