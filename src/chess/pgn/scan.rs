//! Finds where a game ends, and its tags and the moves of its main line.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2};

use super::annotation::{END, IN_PAWNS, settle_unit};
use super::comment::{self, End};
use super::debris::{self, Stray};
use super::latin_1::decode;
use super::movetext::MovetextReader;
use super::numbering::{NumberedPly, Numbering};
use super::ply;
use super::tag::{NoTag, Tag, starts_tag};
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::base::lines::count_line_ends;
use crate::chess::notation::moves;
use crate::chess::notation::nags::Nags;
use crate::chess::notation::result::{GameResult, names_forfeit};
use crate::chess::notation::signs::result_length;
use crate::simd::with_bit_instructions;

/// Of variations.
const MAX_NESTING: usize = 100;
/// Each tag may be compared with all before it.
const MAX_TAGS: usize = 256;
/// How much of a line is searched for a damaged tag. It keeps the scan of an endless line linear.
const LONGEST_DAMAGED_TAG: usize = 1024;
const UNCLOSED_COMMENT: &str = "a comment is never closed";
pub(crate) const STRAY_BRACE: &str = "a '}' closes nothing, and is left out";

/// The game that was scanned last. Its buffers serve for the next.
#[derive(Default)]
pub(crate) struct Scanner {
    pub tags: Vec<Tag>,
    /// Each with a space before it.
    pub moves: Vec<u8>,
    pub has_movetext: bool,
    pub has_number: bool,
    pub has_result: bool,
    /// Where that is.
    result_at: Range<usize>,
    pub fault: Option<Error>,
    /// Where the first `}` is that closes nothing.
    pub stray_brace: Option<usize>,
    /// The text is a cell of a table, where semicolons may split the moves.
    pub is_cell: bool,
    /// The comments are kept, and so are the NAGs, which stay among the moves.
    pub keeps_comments: bool,
    /// Those of the main line, each with the length of `moves` before it.
    comments: Vec<(usize, Range<usize>)>,
    last_tag_end: usize,
    /// Where in `moves` the latest `0-0` with no move number is.
    zeros_at: Option<usize>,
    numbering: Numbering,
    doubt: Option<Doubt>,
    movetext: MovetextReader,
}

/// A brace may be lost, so that moves were taken for a comment, or the reverse. The next move number
/// will show.
#[derive(Clone, Copy)]
struct Doubt {
    fault: &'static str,
    /// What is assumed if no number follows.
    is_likely: bool,
}

/// Bytes that end a word of movetext.
static ENDS_WORD: [bool; 256] = {
    let (mut table, mut blank, mut sign) = ([false; 256], 0, 0);
    while blank <= b' ' as usize {
        table[blank] = true;
        blank += 1;
    }
    while sign < ply::PUNCTUATION.len() {
        table[ply::PUNCTUATION[sign] as usize] = true;
        sign += 1;
    }
    table
};

impl Scanner {
    pub fn new(keeps_comments: bool) -> Self {
        Self { keeps_comments, ..Self::default() }
    }

    /// Reads one game, and returns its length. `None` if it goes on past the data.
    pub fn scan(&mut self, data: &[u8], at_end: bool) -> Option<usize> {
        self.tags.clear();
        self.moves.clear();
        self.comments.clear();
        (self.has_movetext, self.has_number, self.has_result, self.fault) =
            (false, false, false, None);
        (self.last_tag_end, self.zeros_at, self.stray_brace, self.numbering, self.doubt) =
            Default::default();
        let line_end = |from: usize| {
            memchr2(b'\n', b'\r', &data[from..])
                .map(|length| from + length)
                .or(at_end.then_some(data.len()))
        };
        // The bound on stray texts keeps the scan of an endless line of them linear.
        let (mut at, mut depth, mut strays) = (0, 0_usize, 0..MAX_TAGS);
        while let Some(&byte) = data.get(at) {
            if !self.has_movetext
                && self.may_be_debris(data, at)
                && strays.next().is_some()
                && let Some(end) = self.take_debris(data, at, at_end)?
            {
                at = end;
                continue;
            }
            match byte {
                0..=b' ' => at += 1,
                b'{' if self.has_result
                    && debris::lost_bracket(start_of_line(&data[at..], at_end)?) =>
                {
                    break;
                }
                b'{' => match comment::end(&data[at + 1..], at_end)? {
                    End::Closed(length) => {
                        self.keep_comment(at + 1..at + length, depth);
                        at += 1 + length;
                    }
                    End::Doubtful(length, last_ply) => {
                        let is_past = last_ply
                            .zip(self.numbering.next(&self.moves))
                            .is_some_and(|(last, next)| last < next);
                        if depth == 0 {
                            self.doubt =
                                Some(Doubt { fault: UNCLOSED_COMMENT, is_likely: !is_past });
                        }
                        self.keep_comment(at + 1..at + length, depth);
                        at += 1 + length;
                    }
                    End::Lost(length) => {
                        self.fail(|| error!(Malformed, "{UNCLOSED_COMMENT}"));
                        at += 1 + length;
                    }
                },
                b';' if self.is_cell && splits_moves(&data[at + 1..]) => at += 1,
                b';' => {
                    let start = at;
                    at = line_end(start)?;
                    self.keep_comment(start + 1..at, depth);
                }
                b'%' if starts_line(data, at) => at = line_end(at)?,
                0xc2 | 0xe2 | 0xef if gap_length(&data[at..]) > 0 => at += gap_length(&data[at..]),
                b')' if depth > 0 => (at, depth) = (at + 1, depth - 1),
                b')' => {
                    // Only one that doubles another is sure to have lost no opening.
                    if !self.has_result && !matches!(data[..at].trim_ascii_end(), [.., b')' | b'}'])
                    {
                        self.fail(|| error!(Malformed, "a ')' closes nothing"));
                    }
                    at += 1;
                }
                b'}' => {
                    self.stray_brace.get_or_insert(at);
                    if !self.moves.is_empty() {
                        self.doubt.get_or_insert(Doubt {
                            fault: "a '}' closes nothing",
                            is_likely: false,
                        });
                    }
                    at += 1;
                }
                _ if self.has_result => break,
                b'[' => match self.take_bracket(data, at, at_end)? {
                    Some(end) => at = self.take_ordinary_tags(data, end),
                    None => break,
                },
                b'(' => {
                    (at, depth, self.has_movetext) = (at + 1, depth + 1, true);
                    if depth > MAX_NESTING {
                        self.fail(|| {
                            error!(
                                OverLimit,
                                "variations are nested over the limit of {MAX_NESTING} levels"
                            )
                        });
                    }
                }
                _ if depth > 0 => at += word_length(&data[at..]),
                // A word may go on, and so may a result with spaces in it.
                _ if !at_end && data.len() - at < 16 => return None,
                // A tag may have lost its opening bracket.
                _ if !self.has_movetext
                    && byte.is_ascii_alphabetic()
                    && starts_line(data, at)
                    && start_of_line(&data[at..], at_end)?.trim_ascii_end().ends_with(b"\"]") =>
                {
                    match self.take_bracket(data, at, at_end)? {
                        Some(end) => at = end,
                        None => break,
                    }
                }
                b'1' if self.starts_over(data, at) => break,
                b'1' if self.take_ordinary_movetext(data, &mut at) => {}
                _ if self.moves.is_empty() || self.doubt.is_some() => {
                    self.follow_number(&data[at..]);
                    at = self.take_word(data, at);
                }
                _ => {
                    at = self
                        .take_ordinary_plies(data, at)
                        .unwrap_or_else(|| self.take_word(data, at))
                }
            }
        }
        if depth > 0 {
            self.fail(|| error!(Malformed, "a variation is never closed"));
        }
        if let Some(Doubt { fault, is_likely: true }) = self.doubt {
            self.fail(|| error!(Malformed, "{fault}"));
        }
        self.drop_double_forfeit(data);
        (at < data.len() || at_end).then_some(at)
    }

    /// Notes the number that the text starts with, if it is the game's first or settles a doubt.
    fn follow_number(&mut self, text: &[u8]) {
        let Some(stated) = NumberedPly::read(text) else { return };
        let expected = self.numbering.next(&self.moves);
        match self.doubt.take() {
            // Some write Black's number with one dot.
            Some(doubt)
                if expected
                    .map_or(doubt.is_likely, |ply| ply != stated && ply != stated.after(1)) =>
            {
                self.fail(|| error!(Malformed, "{}", doubt.fault));
            }
            _ if self.moves.is_empty() => self.numbering.first = Some(stated),
            _ => {}
        }
    }

    #[inline]
    fn keep_comment(&mut self, text: Range<usize>, depth: usize) {
        if self.keeps_comments && depth == 0 && !self.has_result {
            self.comments.push((self.moves.len(), text));
        }
    }

    /// Joins a word such as `$14` or `!?` to the move before it.
    fn keep_nags(&mut self, word: &[u8]) {
        if self.keeps_comments && !self.moves.is_empty() {
            Nags::read(&decode(word)).write("$", &mut self.moves);
        }
    }

    /// The value of the last tag of this name, without the space around it. `None` if that is empty.
    pub fn tag(&self, data: &[u8], name: &str) -> Option<String> {
        let tag = self.tags.iter().rfind(|tag| tag.is_named(data, name))?;
        Some(tag.text(data).trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// The text of its [`Comments`](super::annotation::Comments).
    pub fn comments(&self, data: &[u8]) -> String {
        if self.comments.is_empty() {
            return String::new();
        }
        let mut all = IN_PAWNS.to_owned();
        all.extend(self.tag(data, "TimeControl").unwrap_or_default().split(END));
        all.push(END);
        let (mut read, after_last) = (0, (self.moves.len(), 0..0));
        for (before, text) in self.comments.iter().chain([&after_last]) {
            let end = (*before).min(self.moves.len());
            all.extend(moves::words(&decode(&self.moves[read..end])).map(|_| END));
            read = end;
            let text = decode(&data[text.clone()]);
            if !text.trim().is_empty() {
                all.extend((!all.ends_with(END)).then_some(' '));
                all.extend(text.trim().split(['\r', END]));
            }
        }
        settle_unit(&mut all);
        all
    }

    /// What the tags and the word after the moves state together.
    pub fn result(&self, data: &[u8]) -> Option<GameResult> {
        let value =
            |name| self.tags.iter().rfind(|tag| tag.is_named(data, name)).map(|tag| &tag.value);
        let places = value("Result").into_iter().chain(self.has_result.then_some(&self.result_at));
        let results = places.filter_map(|place| GameResult::read(&data[place.clone()]));
        let result = results.reduce(GameResult::beside)?;
        let is_forfeit =
            value("Termination").is_some_and(|place| names_forfeit(&data[place.clone()]));
        Some(if is_forfeit { result.by_forfeit() } else { result })
    }

    /// Whether what was scanned is a game, and not a title, a rule or a second result.
    pub fn is_game(&self) -> bool {
        let starts_with_move =
            || moves::words(&decode(&self.moves)).next().is_some_and(moves::is_move);
        !self.tags.is_empty() || !self.moves.is_empty() && (self.has_number || starts_with_move())
    }

    #[inline]
    fn may_be_debris(&self, data: &[u8], at: usize) -> bool {
        let is_usual = match data[at..] {
            [0..=b' ' | b'[' | b';' | b'}', ..] | [b'1', b'.', b' ', ..] => true,
            [b'%', ..] => starts_line(data, at),
            _ => false,
        };
        !(is_usual || self.is_cell && at == 0)
    }

    /// Passes over what damage has left among the tags, and returns where that ends. The inner `None`
    /// is for any other text, and the outer one asks for more data.
    #[cold]
    fn take_debris(&mut self, data: &[u8], at: usize, at_end: bool) -> Option<Option<usize>> {
        let line = start_of_line(&data[at..], at_end)?;
        let text = &line[..debris::find_tag(line).unwrap_or(line.len())];
        let after = &data[at + text.len()..];
        let blanks =
            after.iter().take(LONGEST_DAMAGED_TAG).take_while(|byte| **byte <= b' ').count();
        let next = start_of_line(&after[blanks..], at_end)?;
        let mut before = data[..at].iter().rev().take(LONGEST_DAMAGED_TAG);
        let follows_tag =
            before.find(|byte| b"[]\n\r".contains(byte)).is_some_and(|byte| *byte > b' ');
        let stray = Stray { text, next, follows_tag };
        let is_new = |tag: Tag| {
            let name = &next[tag.name];
            name != b"Event" && self.tags.iter().all(|tag| data[tag.name.clone()] != *name)
        };
        let header_goes_on = starts_tag(next)
            && count_line_ends(&after[..blanks]) <= 1
            && Tag::read_damaged(next, 0, next.len()).is_some_and(|(tag, _)| is_new(tag));
        // With no tag so far, a line that is no move may be a title.
        let is_in_header = !self.tags.is_empty() || header_goes_on || debris::lost_bracket(line);
        if text.is_empty()
            || !is_in_header
            || !(stray.is_debris(header_goes_on) || debris::lost_bracket(line))
        {
            return Some(None);
        }
        let name = text.iter().position(u8::is_ascii_alphabetic).filter(|_| !follows_tag);
        let tag = name.and_then(|name| Tag::read_damaged(data, at + name, at + text.len()));
        // The first rank of a FEN that has lost its name is no name.
        let tag = tag.filter(|(tag, _)| data.get(tag.name.end) != Some(&b'/'));
        match tag.filter(|_| stray.has_part_of_tag() || debris::lost_bracket(line)) {
            Some((tag, end)) => return Some(self.take_tag(data, at, tag, end, true)),
            None if memchr_iter(b'/', text).count() >= 5 => self.fail(|| not_a_tag(text)),
            None => {}
        }
        Some(Some(at + text.len()))
    }

    /// Takes a tag, a command such as `[%clk 0:01]` or a heading, and returns where it ends, unless
    /// it starts the next game. The outer `None` asks for more data.
    fn take_bracket(&mut self, data: &[u8], at: usize, at_end: bool) -> Option<Option<usize>> {
        let (tag, is_damaged) = match Tag::read_ordinary(data, at)
            .map_or_else(|| Tag::read(data, at), Ok)
        {
            // Only what follows shows whether a tag ends in `\"]`.
            Ok((_, end)) if !at_end && data[end..].trim_ascii_start().is_empty() => return None,
            Ok(tag) => (Some(tag), false),
            Err(NoTag::CutOff) if !at_end => return None,
            Err(_) => {
                (Tag::read_damaged(data, at, at + start_of_line(&data[at..], at_end)?.len()), true)
            }
        };
        let Some((tag, end)) = tag else {
            let line = start_of_line(&data[at..], at_end)?;
            let closed = memchr(b']', line).map(|length| length + 1);
            if !line.starts_with(b"[%")
                && (self.has_movetext || !self.tags.is_empty() && line.contains(&b'/'))
            {
                self.fail(|| not_a_tag(line));
            }
            return Some(Some(at + closed.unwrap_or(line.len())));
        };
        Some(self.take_tag(data, at, tag, end, is_damaged))
    }

    /// Returns `end`, unless the tag from `at` to there starts the next game.
    fn take_tag(
        &mut self,
        data: &[u8],
        at: usize,
        tag: Tag,
        end: usize,
        is_damaged: bool,
    ) -> Option<usize> {
        let gap = &data[self.last_tag_end..at];
        let has_name = |earlier: &Tag| data[earlier.name.clone()] == data[tag.name.clone()];
        // `[Event Date "x"]` has lost its name, and is no second `Event`.
        let is_misnamed = is_damaged
            && count_line_ends(gap) <= 1
            && self.tags.iter().any(has_name)
            && !tag.is_named(data, "FEN");
        if self.has_movetext || !is_misnamed && self.starts_another(data, &tag, gap) {
            return None;
        } else if self.tags.len() == MAX_TAGS {
            self.fail(|| error!(OverLimit, "the game is over the limit of {MAX_TAGS} tags"));
        } else if !is_misnamed {
            self.tags.push(tag);
        }
        self.last_tag_end = end;
        Some(end)
    }

    /// Takes the game's ordinary tags on the lines after one that ends here, and returns where they end.
    fn take_ordinary_tags(&mut self, data: &[u8], start: usize) -> usize {
        if start != self.last_tag_end {
            return start;
        }
        with_bit_instructions(
            #[inline(always)]
            || {
                let mut at = start;
                while self.tags.len() < MAX_TAGS
                    && let [b'\n', ..] | [b'\r', b'\n', ..] = data[at..]
                    && let next = if data[at] == b'\n' { at + 1 } else { at + 2 }
                    && let Some((tag, end)) = Tag::read_ordinary(data, next)
                    && !self.starts_another(data, &tag, b"")
                {
                    self.tags.push(tag);
                    at = end;
                }
                self.last_tag_end = at;
            },
        );
        self.last_tag_end
    }

    /// Takes what is ordinary of the movetext after some tags, if it starts here with move 1, and moves past that.
    fn take_ordinary_movetext(&mut self, data: &[u8], at: &mut usize) -> bool {
        let text = &data[*at..];
        if self.has_movetext
            || self.tags.is_empty()
            || self.keeps_comments
            || !matches!(text, [b'1', b'.', b' ' | b'A'..=b'z', ..])
        {
            return false;
        }
        let read = with_bit_instructions(
            #[inline(always)]
            || self.movetext.read(text),
        );
        let Some((length, moves @ [_, ..])) = read else { return false };
        self.moves.extend_from_slice(moves);
        (self.has_movetext, self.has_number, *at) = (true, true, *at + length);
        self.numbering.first = Some(NumberedPly::white(1));
        true
    }

    /// Takes a run of ordinary plies, and returns where it ends.
    fn take_ordinary_plies(&mut self, data: &[u8], start: usize) -> Option<usize> {
        let end = with_bit_instructions(
            #[inline(always)]
            || {
                let mut at = start;
                while let Some(end) = self.take_ordinary_ply(data, at) {
                    at = end;
                }
                at
            },
        );
        self.has_movetext |= end > start;
        (end > start).then_some(end)
    }

    #[inline(always)]
    fn take_ordinary_ply(&mut self, data: &[u8], at: usize) -> Option<usize> {
        let text = data.get(at..)?;
        let word = ply::ordinary_move(text.first_chunk()?)?;
        // Eight bytes are copied with no call, and then cut.
        let spaced = u64::from_le_bytes(*text[word.start..].first_chunk()?) << 8 | u64::from(b' ');
        let kept = self.moves.len() + 1 + word.len();
        self.moves.extend_from_slice(&spaced.to_le_bytes());
        self.moves.truncate(kept);
        if text[word.end..].starts_with(b" {")
            && let Some(close) = ply::comment_end(text, word.end + 1)
        {
            self.keep_comment(at + word.end + 2..at + close, 0);
            return Some(at + close + 1);
        }
        Some(at + word.end)
    }

    /// Keeps the word if it is a move, and returns where it ends.
    fn take_word(&mut self, data: &[u8], at: usize) -> usize {
        let whole = &data[at..at + word_length(&data[at..])];
        let mut word = whole;
        self.has_movetext = true;
        // Before a move number, `N` marks a novelty and is no knight.
        if word == b"N" && matches!(data[at + 1..].trim_ascii_start(), [b'0'..=b'9', ..]) {
            return at + 1;
        } else if word == b"D" && !follows_number(data, at) {
            // A diagram. After a number it would be a foreign piece.
            return at + 1;
        } else if !word[0].is_ascii_alphabetic() {
            if let Some(length) = result_length(&data[at..]).or((word == b"0-0-1").then_some(5)) {
                (self.has_result, self.result_at) = (true, at..at + length);
                return at + length;
            }
            let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let dots = word[digits..].iter().take_while(|&&byte| byte == b'.').count();
            // Only a game of over 1,110 moves has a move number that looks the same.
            let is_short = self.moves.len() < 2 * 1110 * " e4".len();
            if is_short && is_numeric_move(&word[if dots > 0 { digits + dots } else { 0 }..]) {
                self.fail(|| {
                    let word = Quoted(&decode(whole)).to_string();
                    error!(
                        Malformed,
                        "{word} is in ICCF's numeric notation; write the moves in SAN or UCI"
                    )
                });
            } else if dots > 0 || (digits == word.len() && word[0] != b'0') {
                self.has_number |= digits > 0 && dots > 0;
                word = &word[digits + dots..];
            }
            // A judgement such as `+-` or `!?`, set off by a space. A figurine is none.
            let is_sign = word.iter().all(u8::is_ascii_punctuation);
            if matches!(word, [] | [b'$', ..]) || is_sign && !moves::is_move(&decode(word)) {
                self.keep_nags(word);
                return at + whole.len();
            } else if whole == b"0-0" && !follows_number(data, at) {
                self.zeros_at = Some(self.moves.len());
            }
        }
        self.moves.push(b' ');
        self.moves.extend_from_slice(word);
        at + whole.len()
    }

    /// A last `0-0` is castling, unless the tag says that it is the result.
    fn drop_double_forfeit(&mut self, data: &[u8]) {
        let says_so =
            |tag: &Tag| tag.is_named(data, "Result") && data[tag.value.clone()] == *b"0-0";
        if let Some(at) =
            self.zeros_at.filter(|at| at + " 0-0".len() == self.moves.len() && !self.has_result)
            && self.tags.iter().any(says_so)
        {
            self.moves.truncate(at);
        }
    }

    /// Whether this is move 1 of another game. After one ply it may still be Black's, as in `1. ... e5`.
    fn starts_over(&mut self, data: &[u8], at: usize) -> bool {
        let move_one = Some(NumberedPly::white(1));
        let plies = memchr_iter(b' ', &self.moves).take(2).count();
        self.has_movetext
            && NumberedPly::read(&data[at..]) == move_one
            && (plies == 2 || self.tags.is_empty() && starts_line(data, at))
            // A game that starts at move 0 has a move 1 of its own.
            && (plies == 0 || self.numbering.next(&self.moves) != move_one)
    }

    /// Whether a tag starts a new game, though the one before has no movetext.
    #[inline(always)]
    fn starts_another(&self, data: &[u8], tag: &Tag, gap: &[u8]) -> bool {
        let Some(first) = self.tags.first() else { return false };
        let name = &data[tag.name.clone()];
        let after_blank_line = gap.len() > 1 && count_line_ends(gap) > 1;
        let earlier = || self.tags.iter().find(|earlier| data[earlier.name.clone()] == *name);
        match name {
            b"Event" => after_blank_line || earlier().is_some(),
            b"FEN"
                if earlier()
                    .is_some_and(|fen| data[fen.value.clone()] != data[tag.value.clone()]) =>
            {
                true
            }
            _ => {
                name.first() == data.get(first.name.start)
                    && *name == data[first.name.clone()]
                    && self.tags.len() > 1
                    || after_blank_line && earlier().is_some()
            }
        }
    }

    #[cold]
    fn fail(&mut self, error: impl FnOnce() -> Error) {
        self.fault.get_or_insert_with(error);
    }
}

/// Such as `5254` for e2e4. It must not pass for a move number, which would leave a game with no moves.
fn is_numeric_move(word: &[u8]) -> bool {
    matches!(word.len(), 4 | 5) && word.iter().all(|digit| (b'1'..=b'8').contains(digit))
}

fn not_a_tag(line: &[u8]) -> Error {
    error!(Malformed, "{} is not a tag such as [Event \"name\"]", Quoted(&decode(line)))
}

/// The rest of the line, as far as a damaged tag may reach. `None` if more data is needed.
fn start_of_line(text: &[u8], at_end: bool) -> Option<&[u8]> {
    let near = &text[..text.len().min(LONGEST_DAMAGED_TAG)];
    let is_all = at_end || near.len() == LONGEST_DAMAGED_TAG;
    memchr2(b'\n', b'\r', near).map(|end| &near[..end]).or(is_all.then_some(near))
}

fn follows_number(data: &[u8], at: usize) -> bool {
    data[..at].trim_ascii_end().ends_with(b".")
}

fn starts_line(data: &[u8], at: usize) -> bool {
    matches!(data[..at].iter().rfind(|&&byte| byte != b' '), None | Some(b'\n' | b'\r'))
}

#[inline]
fn word_length(text: &[u8]) -> usize {
    1 + text[1..].iter().take_while(|&&byte| !ENDS_WORD[usize::from(byte)]).count()
}

/// The length of a space that is not ASCII, such as one of no width, or else 0.
fn gap_length(text: &[u8]) -> usize {
    let first = text[..text.len().min(4)]
        .utf8_chunks()
        .next()
        .and_then(|chunk| chunk.valid().chars().next());
    first.filter(|&c| moves::is_gap(c)).map_or(0, char::len_utf8)
}

/// Whether a semicolon before this text stands between moves, and starts no comment.
fn splits_moves(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    text.is_empty() || {
        let word = decode(&text[..word_length(text)]);
        word.chars().count() < 10 && word.contains(|c: char| c.is_ascii_digit())
            || moves::read(&word).is_none()
            || moves::is_move(&word)
    }
}
