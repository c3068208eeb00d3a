//! Writes games in the export format of the PGN standard.

use super::annotation::Comments;
use super::tag::{ROSTER, starts_tag};
use crate::Error;
use crate::chess::game::main_line::MainLine;
use crate::chess::notation::result::GameResult;
use crate::chess::{Color, Game, Options, Verdict};

const LONGEST_LINE: usize = 79;
/// What the tags of the roster are where nothing is known.
const UNKNOWN: [&str; 6] = ["?", "?", "????.??.??", "?", "?", "?"];

/// A tag's name and its value, as a user has them.
pub(crate) type Tag<'a> = (&'a str, &'a str);

/// Its buffers serve for one game after another.
#[derive(Default)]
pub(crate) struct Exporter {
    movetext: Movetext,
}

/// What the header says of the moves.
struct Summary {
    start: Game,
    has_fen: bool,
    result: &'static str,
}

impl Exporter {
    /// Writes the main line of a board's text, or nothing if it has a bad move. With `comments`, it has
    /// those and its NAGs.
    pub fn game(
        &mut self,
        (board, options): (&[u8], &Options),
        (tags, stated): (&[Tag], Option<GameResult>),
        comments: Option<Comments>,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let line = MainLine::read(board, options)?;
        let (start, text) = (line.start(), &mut self.movetext);
        text.clear();
        let mut each = comments.map(Comments::each);
        text.comment(each.as_mut().and_then(Iterator::next));
        let mut starts_anew = true;
        let end = line.for_each(
            #[inline(always)]
            |step| {
                text.words(
                    #[inline(always)]
                    |out| step.write_numbered(starts_anew, out),
                );
                starts_anew = each.as_mut().is_some_and(|each| {
                    for nag in step.nags().iter() {
                        text.words(|out| out.extend(format!("${nag}").bytes()));
                    }
                    text.comment(each.next())
                });
            },
        )?;
        let result = match stated {
            Some(GameResult::Contradictory) => standard_result(tags).unwrap_or("*"),
            Some(GameResult::Forfeit(winner)) => GameResult::Win(winner).words(),
            Some(result) => result.words(),
            None if end.verdict() == Verdict::Checkmate => GameResult::Win(!end.turn).words(),
            None => "*",
        };
        let has_fen = start.is_chess960() || !board.starts_with(b"startpos");
        self.finish(tags, &Summary { start, has_fen, result }, out);
        Ok(())
    }

    /// Writes a position with the solution of its mate, if it has one. The attacker is the `winner`.
    pub fn problem(
        &mut self,
        (fen, options): (&str, &Options),
        tags: &[Tag],
        solution: Option<(&str, Color)>,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let line = MainLine::read(fen.as_bytes(), options)?;
        let start = line.start();
        self.movetext.clear();
        // A solution counts its moves from 1, and PGN counts them from the FEN's move number.
        let moves_before = line.first_number().saturating_sub(1);
        for word in solution.iter().flat_map(|(text, _)| text.split(' ')) {
            let number = word.trim_matches(['(', '.']);
            self.movetext.words(|out| match number.parse::<u64>() {
                Ok(count) => {
                    out.extend(word.replace(number, &(moves_before + count).to_string()).bytes())
                }
                Err(_) => out.extend(word.bytes()),
            });
        }
        let winner = solution.map(|(_, winner)| winner);
        let is_mated = || start.report().verdict == Verdict::Checkmate;
        let winner = winner.or_else(|| is_mated().then(|| !start.turn()));
        let result = winner.map_or("*", |winner| GameResult::Win(winner).words());
        self.finish(tags, &Summary { start, has_fen: true, result }, out);
        Ok(())
    }

    fn finish(&mut self, tags: &[Tag], summary: &Summary, out: &mut Vec<u8>) {
        write_header(tags, summary, out);
        self.movetext.words(|out| out.extend_from_slice(summary.result.as_bytes()));
        // The space before the first word becomes the blank line after the tags.
        self.movetext.bytes[0] = b'\n';
        out.extend_from_slice(&self.movetext.bytes);
        out.extend_from_slice(b"\n\n");
    }
}

fn standard_result(tags: &[Tag]) -> Option<&'static str> {
    let (_, stated) = *tags.iter().rfind(|tag| tag.0.eq_ignore_ascii_case("Result"))?;
    ["1-0", "0-1", "1/2-1/2"].into_iter().find(|result| *result == stated)
}

/// The roster comes first, and the other tags follow in the order of ASCII. Those that decide how the
/// moves are read say what is true of the moves, whatever the user's tags of those names say.
fn write_header(tags: &[Tag], summary: &Summary, out: &mut Vec<u8>) {
    let Summary { ref start, has_fen, result } = *summary;
    let is_chess960 = start.is_chess960();
    let fen =
        has_fen.then(|| fen_tag(start, tags.iter().rfind(|tag| tag.0 == "FEN").map(|tag| tag.1)));
    let (mut roster, mut others) = (UNKNOWN, Vec::with_capacity(tags.len() + 3));
    for &(name, value) in tags {
        let is = |known: &str| name.eq_ignore_ascii_case(known);
        let is_standard = || {
            value.eq_ignore_ascii_case("Standard")
                || has_fen && value.eq_ignore_ascii_case("From Position")
        };
        match ROSTER.into_iter().position(is) {
            Some(place) => roster.get_mut(place).into_iter().for_each(|known| *known = value),
            None if is("SetUp") || name == "FEN" || is("Variant") && is_chess960 => {}
            None if is("FEN") => others.push(("input_fen", value)),
            None if is("Variant") && !is_standard() => others.push(("input_variant", value)),
            None => others.push((name, value)),
        }
    }
    others.extend(fen.iter().flat_map(|fen| [("FEN", fen.as_str()), ("SetUp", "1")]));
    others.extend(is_chess960.then_some(("Variant", "Chess960")));
    others.sort_by_key(|tag| tag.0);
    let last_of_each = others.chunk_by(|a, b| a.0 == b.0).map(|same| same[same.len() - 1]);
    let date = dotted_date(roster[2]);
    roster[2] = date.as_deref().unwrap_or(roster[2]);
    for (name, value) in
        ROSTER.into_iter().zip(roster.into_iter().chain([result])).chain(last_of_each)
    {
        write_tag(name, value, out);
    }
}

/// The stated FEN if it differs from ours only in how it spells the rights to castle and to capture
/// en passant.
fn fen_tag(start: &Game, stated: Option<&str>) -> String {
    fn rest(fen: &str) -> impl Iterator<Item = &str> {
        fen.split(' ').take(2).chain(fen.split(' ').skip(4))
    }
    let fen = start.fen();
    let is_same = |stated: &&str| {
        let read =
            Game::read(stated, &Options { chess960: start.is_chess960(), ..Options::default() });
        rest(stated).eq(rest(&fen))
            && read.is_ok_and(|game| game.fen() == fen && game.report().oddities.is_empty())
    };
    stated.filter(|stated| *stated != fen).filter(is_same).map_or(fen.clone(), Into::into)
}

/// A date of ISO 8601 as PGN writes it.
fn dotted_date(date: &str) -> Option<String> {
    let is_iso = matches!(date.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _]);
    is_iso.then(|| date.replace('-', "."))
}

#[inline]
fn write_tag(name: &str, value: &str, out: &mut Vec<u8>) {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'_');
    let is_special = |byte: u8| byte.is_ascii_control() | (byte == b'"') | (byte == b'\\');
    out.push(b'[');
    if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        out.extend_from_slice(b"Tag");
    }
    if name.bytes().fold(true, |all, byte| all & is_in_name(byte)) {
        out.extend_from_slice(name.as_bytes());
    } else {
        // A letter outside ASCII becomes its number, so that two such names stay distinct.
        name.chars().for_each(|letter| match u8::try_from(letter).ok().filter(u8::is_ascii) {
            Some(byte) => out.push(if is_in_name(byte) { byte } else { b'_' }),
            None => out.extend(format!("_{:x}", u32::from(letter)).bytes()),
        });
    }
    out.extend_from_slice(b" \"");
    if value.bytes().fold(false, |any, byte| any | is_special(byte)) {
        value.bytes().for_each(|byte| match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            _ => out.push(if byte.is_ascii_control() { b' ' } else { byte }),
        });
    } else {
        out.extend_from_slice(value.as_bytes());
    }
    out.extend_from_slice(b"\"]\n");
}

/// Each word has a space before it, which becomes a line end where the word would not fit.
#[derive(Default)]
struct Movetext {
    bytes: Vec<u8>,
    /// The place of the space or the line end before the current line.
    line: usize,
}

impl Movetext {
    fn clear(&mut self) {
        self.bytes.clear();
        self.line = 0;
    }

    /// Adds what `write` appends, which may have a line end in place of one of its spaces.
    #[inline(always)]
    fn words(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        self.bytes.push(b' ');
        write(&mut self.bytes);
        let limit = self.line + LONGEST_LINE + 1;
        if self.bytes.len() > limit {
            self.end_line((start..=limit).rfind(|&at| self.bytes[at] == b' ').unwrap_or(start));
        }
    }

    fn end_line(&mut self, at: usize) {
        (self.bytes[at], self.line) = (b'\n', at);
    }

    /// Returns whether there is one. It is never wrapped, since a reader would keep the line end.
    fn comment(&mut self, comment: Option<&str>) -> bool {
        let Some(comment) = comment.filter(|comment| !comment.is_empty()) else { return false };
        let (start, text) = (self.bytes.len(), comment.as_bytes());
        self.bytes.extend_from_slice(b" { ");
        // A line inside a comment must not pass for a tag or an escape.
        let may_start_line =
            |rest: &[u8]| !starts_tag(rest.trim_ascii_start()) && !rest.starts_with(b"%");
        self.bytes.extend(text.iter().enumerate().map(|(at, &byte)| match byte {
            b'{' => b'(',
            b'}' => b')',
            b'\n' if may_start_line(&text[at + 1..text.len().min(at + 256)]) => byte,
            _ if byte.is_ascii_control() && byte != b'\t' => b' ',
            _ => byte,
        }));
        self.bytes.extend_from_slice(b" }");
        if self.bytes.len() > self.line + LONGEST_LINE + 1 {
            self.end_line(start);
        }
        self.line =
            memchr::memrchr(b'\n', &self.bytes[start..]).map_or(self.line, |end| start + end);
        true
    }
}
