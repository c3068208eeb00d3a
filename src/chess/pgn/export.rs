//! Writes games in the export format of the PGN standard.

use super::annotation::Comments;
use super::tag::{ROSTER, starts_tag};
use crate::Error;
use crate::chess::game::main_line::MainLine;
use crate::chess::notation::result::GameResult;
use crate::chess::{Game, Options, Report, Verdict};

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

/// What a game's row has beside its moves.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    /// A board's text, which says where the game starts.
    pub board: &'a [u8],
    pub options: &'a Options,
    pub tags: &'a [Tag<'a>],
    pub result: Option<GameResult>,
}

impl Exporter {
    /// Plays and writes the moves of the board's text, or nothing if one is bad. With `comments`, the game
    /// has those and its NAGs.
    pub fn replay(
        &mut self,
        header: Header,
        comments: Option<Comments>,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let ((end, line, moves), text) =
            (MainLine::read(header.board, header.options, true)?, &mut self.movetext);
        text.clear();
        let has_nags = comments.is_some()
            && !moves.bytes().all(|byte| byte.is_ascii() && !b"$!?".contains(&byte));
        let mut each = comments.unwrap_or_default().each();
        text.comment(each.next());
        let mut starts_anew = true;
        for (ply, noted) in line.moves.iter().enumerate() {
            text.words(|out| line.write_numbered(ply, starts_anew, out));
            if has_nags {
                noted
                    .nags(moves)
                    .iter()
                    .for_each(|nag| text.words(|out| out.extend(format!("${nag}").bytes())));
            }
            starts_anew = text.comment(each.next());
        }
        self.finish(header, end.report(), out)
    }

    /// The same where those moves are known as movetext, with the report on their end.
    pub fn game(
        &mut self,
        header: Header,
        movetext: &[u8],
        end: Report,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        self.movetext.clear();
        if !movetext.is_empty() {
            self.movetext.words(|out| out.extend_from_slice(movetext));
        }
        self.finish(header, end, out)
    }

    /// Writes a position with its solution, whose moves count from 1. PGN counts them from the FEN's number.
    pub fn problem(
        &mut self,
        header: Header,
        solution: &str,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let start = Game::read(header.board, header.options)?;
        let moves_before = u64::from(start.move_number()).saturating_sub(1);
        let renumbered = |word: &str| {
            let number = word.trim_matches(['(', '.']);
            let later = number.parse::<u64>().map(|count| (moves_before + count).to_string());
            later.map_or(word.into(), |later| word.replace(number, &later))
        };
        let words: Vec<_> = solution.split(' ').map(renumbered).collect();
        self.game(header, words.join(" ").as_bytes(), start.report(), out)
    }

    fn finish(&mut self, header: Header, end: Report, out: &mut Vec<u8>) -> Result<(), Error> {
        let Header { board, options, tags, result } = header;
        let result = match result {
            Some(GameResult::Contradictory) => standard_result(tags).unwrap_or("*"),
            Some(GameResult::Forfeit(winner)) => GameResult::Win(winner).words(),
            Some(result) => result.words(),
            None if end.verdict == Verdict::Checkmate => GameResult::Win(!end.side_to_move).words(),
            None => "*",
        };
        let is_usual = !options.chess960 && board.starts_with(b"startpos");
        let start = if is_usual { None } else { Game::plies(board, options)?.next() };
        write_header(tags, start.as_ref().map(|ply| &ply.game), result, out);
        self.movetext.words(|out| out.extend_from_slice(result.as_bytes()));
        // The space before the first word becomes the blank line after the tags.
        self.movetext.bytes[0] = b'\n';
        out.extend_from_slice(&self.movetext.bytes);
        out.extend_from_slice(b"\n\n");
        Ok(())
    }
}

fn standard_result(tags: &[Tag]) -> Option<&'static str> {
    let (_, stated) = *tags.iter().rfind(|tag| tag.0.eq_ignore_ascii_case("Result"))?;
    ["1-0", "0-1", "1/2-1/2"].into_iter().find(|result| *result == stated)
}

/// The roster comes first, and the other tags follow in the order of ASCII. Those that decide how the
/// moves are read say what is true of the moves, whatever the user's tags of those names say.
fn write_header(tags: &[Tag], start: Option<&Game>, result: &str, out: &mut Vec<u8>) {
    let (has_fen, is_chess960) = (start.is_some(), start.is_some_and(Game::is_chess960));
    let fen =
        start.map(|start| fen_tag(start, tags.iter().rfind(|tag| tag.0 == "FEN").map(|tag| tag.1)));
    let (mut roster, mut others) = (UNKNOWN, Vec::with_capacity(tags.len() + 3));
    for &(name, value) in tags {
        let is = |known: &str| name.eq_ignore_ascii_case(known);
        let is_standard = || {
            value.eq_ignore_ascii_case("Standard")
                || has_fen && value.eq_ignore_ascii_case("From Position")
        };
        // The length and the first letter tell nearly every other name from these.
        let place = match (name.len(), name.bytes().next().unwrap_or(0).to_ascii_uppercase()) {
            (3..=7, b'B' | b'D' | b'E' | b'F' | b'R' | b'S' | b'V' | b'W') => {
                ROSTER.into_iter().position(is)
            }
            _ => {
                others.push((name, value));
                continue;
            }
        };
        match place {
            Some(place) => roster.get_mut(place).into_iter().for_each(|known| *known = value),
            None if is("SetUp") || name == "FEN" || is("Variant") && is_chess960 => {}
            None if is("FEN") => others.push(("input_fen", value)),
            None if is("Variant") && !is_standard() => others.push(("input_variant", value)),
            None => others.push((name, value)),
        }
    }
    others.extend(fen.iter().flat_map(|fen| [("FEN", fen.as_str()), ("SetUp", "1")]));
    others.extend(is_chess960.then_some(("Variant", "Chess960")));
    others.sort_by(|(a, _), (b, _)| a.bytes().cmp(b.bytes()));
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

    /// Adds what `write` appends, with line ends in place of some of its spaces.
    #[inline(always)]
    fn words(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let mut start = self.bytes.len();
        self.bytes.push(b' ');
        write(&mut self.bytes);
        while let limit = self.line + LONGEST_LINE + 1
            && self.bytes.len() > limit
        {
            start = (start..=limit).rfind(|&at| self.bytes[at] == b' ').unwrap_or(start);
            if start == self.line {
                break;
            }
            self.end_line(start);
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
        let (inside, is_first) = (self.bytes.len(), start == 0);
        self.bytes.extend_from_slice(text);
        if text.iter().fold(is_first, |any, &byte| {
            any | byte.is_ascii_control() | (byte == b'{') | (byte == b'}')
        }) {
            defuse(&mut self.bytes[inside..], is_first);
        }
        self.bytes.extend_from_slice(b" }");
        if self.bytes.len() > self.line + LONGEST_LINE + 1 {
            self.end_line(start);
        }
        self.line =
            memchr::memrchr(b'\n', &self.bytes[start..]).map_or(self.line, |end| start + end);
        true
    }
}

/// Replaces what a reader would take for the end of the comment, for a tag, or for an escaped line. It
/// goes backwards, so that each test sees the text as it will be written.
fn defuse(comment: &mut [u8], is_before_moves: bool) {
    let mut is_tag_next = false;
    for at in (0..comment.len()).rev() {
        comment[at] = match comment[at] {
            b'{' => b'(',
            b'}' => b')',
            // There a reader would take the comment's brace for damage to that tag.
            b'[' if is_before_moves && starts_tag(&comment[at..]) => b'(',
            b'\n' if is_tag_next || comment[at + 1..].starts_with(b"%") => b' ',
            byte if byte.is_ascii_control() && !matches!(byte, b'\t' | b'\n') => b' ',
            byte => byte,
        };
        if !comment[at].is_ascii_whitespace() {
            is_tag_next = starts_tag(&comment[at..]);
        }
    }
}
