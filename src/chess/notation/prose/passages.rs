//! The passages of a text that are set off as its answer. Nothing here knows what a move is.

use super::mentions::{is_among, words};

/// How far the parts of a marker may be apart, and how long its passage may be.
pub(super) const REACH: usize = 4096;
/// A label is some of these words, and one of the next.
const QUALIFIERS: &str = "the my final best next chosen selected recommended suggested optimal correct \
    winning strongest make uci san in format notation chess is to play";
const NOUNS: &str = "answer move pick choice decision";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An element, a box, a JSON field or "final answer". It is the answer even if it holds no move.
    Marker,
    /// What follows a label such as `Move:`, which may also be a heading.
    Label,
    /// A code fence, or the first or last line. It may hold anything, and counts only if that is moves.
    Block,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Passage<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Where it ends in the whole text. A JSON field ends with its object.
    pub end: usize,
}

/// The last comes first, and an inner one before the one around it. One that holds a marker gives way to it.
pub(super) fn passages(text: &str) -> Vec<Passage<'_>> {
    let mut found = Finder { text, passages: Vec::new() };
    found.elements();
    found.boxes();
    found.json_fields();
    found.fences();
    found.final_answers();
    found.lines();
    let all = found.passages;
    let holds_marker = |outer: &&Passage| {
        let range = outer.text.as_bytes().as_ptr_range();
        let is_inside = |inner: &&Passage| {
            range.contains(&inner.text.as_ptr()) && inner.text.len() < outer.text.len()
        };
        all.iter().filter(is_inside).any(|inner| inner.kind == Kind::Marker)
    };
    let mut innermost: Vec<_> =
        all.iter().filter(|passage| !holds_marker(passage)).copied().collect();
    innermost.sort_by_key(|passage| (std::cmp::Reverse(passage.end), passage.text.len()));
    innermost
}

/// Whether the words name the answer, however they are joined: `Best move`, `final_answer`, `FinalMove`.
fn is_label(text: &str) -> bool {
    if text.len() > 64 || text.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let letters = text.chars().filter(|c| c.is_alphabetic()).collect::<String>().to_lowercase();
    let (mut rest, mut has_noun) = (letters.as_str(), false);
    let after =
        |rest: &str, list: &str| list.split(' ').find(|word| rest.starts_with(word)).map(str::len);
    while let Some(length) =
        after(rest, NOUNS).inspect(|_| has_noun = true).or(after(rest, QUALIFIERS))
    {
        rest = &rest[length..];
    }
    rest.is_empty() && has_noun
}

/// As much of the text's start as a marker reaches.
pub(super) fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH)]
}

/// The first line with content, past any that only lead up to it, such as `is:` or a fence.
fn first_line(text: &str) -> &str {
    let has_content = |line: &&str| {
        let is_bare_fence = line.trim_start().starts_with("```")
            && line.matches("```").count() == 1
            && !line.contains(|c: char| c.is_ascii_digit());
        words(line).any(|word| word != "is")
            && !line.trim_end_matches([' ', '*']).ends_with(':')
            && !is_bare_fence
    };
    near(text).lines().take(8).find(has_content).unwrap_or(&text[..0])
}

struct Finder<'a> {
    text: &'a str,
    passages: Vec<Passage<'a>>,
}

impl<'a> Finder<'a> {
    /// Only the last few of each kind can matter, and the bound keeps the search linear.
    const MOST: usize = 32;

    fn end_of(&self, part: &str) -> usize {
        part.as_ptr().addr() + part.len() - self.text.as_ptr().addr()
    }

    fn add(&mut self, kind: Kind, text: &'a str) {
        self.passages.push(Passage { kind, text, end: self.end_of(text) });
    }

    /// Such as `<answer>` and `<uci_move>`.
    fn elements(&mut self) {
        let text = self.text;
        let opened = text.rmatch_indices('<').filter_map(|(at, _)| {
            let length = text[at..].bytes().take(32).position(|byte| byte == b'>')?;
            let name = Some(&text[at + 1..at + length]).filter(|name| !name.starts_with('/'))?;
            is_label(name).then(|| (name, near(&text[at + length + 1..])))
        });
        for (name, rest) in opened.take(Self::MOST) {
            let is_tag = |at: usize| {
                rest.get(at..at + name.len()).is_some_and(|found| found.eq_ignore_ascii_case(name))
            };
            let mut tags = rest.match_indices('<').map(|(at, _)| at);
            match tags.find(|&at| is_tag(at + 1) || rest[at..].starts_with("</") && is_tag(at + 2))
            {
                Some(end) if rest[end..].starts_with("</") => {
                    self.passages.push(Passage {
                        kind: Kind::Marker,
                        text: &rest[..end],
                        end: self.end_of(&rest[..end]) + 1,
                    });
                }
                // A text may be cut off before the closing tag, or may only speak of the tag.
                _ => self.add(Kind::Block, first_line(rest)),
            }
        }
    }

    fn boxes(&mut self) {
        for (at, opening) in self.text.rmatch_indices("\\boxed{").take(Self::MOST) {
            let (rest, mut depth) = (near(&self.text[at + opening.len()..]), 1);
            let end = rest.find(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            });
            self.add(Kind::Marker, &rest[..end.unwrap_or(rest.len())]);
        }
    }

    /// Such as `"move": "e4"`, in JSON or as Python prints it. Objects in a list are only candidates.
    fn json_fields(&mut self) {
        let text = self.text;
        let fields = text.rmatch_indices(':').filter_map(|(at, _)| {
            let quote = text[..at].chars().next_back().filter(|c| matches!(c, '"' | '\''))?;
            let key = text[..at - 1].rsplit(quote).next().filter(|key| is_label(key))?;
            Some((&text[..at - 1 - key.len()], near(&text[at + 1..]).trim_start()))
        });
        for (before, rest) in fields.take(Self::MOST) {
            let object = before.rsplit_once('{').filter(|(_, inside)| !inside.contains('}'));
            let is_listed =
                object.is_some_and(|(outside, _)| outside.trim_end().ends_with(['[', ',']));
            let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
            if let Some((value, after)) = quote.and_then(|quote| rest[1..].split_once(quote))
                && !is_listed
            {
                let end = self.end_of(value) + after.find('}').unwrap_or(0);
                self.passages.push(Passage { kind: Kind::Marker, text: value, end });
            }
        }
    }

    /// Models lose a fence now and then, so the text between any two may be fenced.
    fn fences(&mut self) {
        let mut parts = self.text.rsplit("```").take(Self::MOST).enumerate().peekable();
        while let Some((from_end, part)) = parts.next() {
            let is_language =
                |(first, _): &(&str, &str)| first.trim().chars().all(|c| c.is_ascii_lowercase());
            let inside = part.split_once('\n').filter(is_language).map_or(part, |(_, rest)| rest);
            if parts.peek().is_some() && (from_end > 0 || self.text.matches("```").count() % 2 == 1)
            {
                self.add(Kind::Block, near(inside));
            }
        }
    }

    fn final_answers(&mut self) {
        const PHRASE: &str = "final answer";
        // This changes no byte's place.
        let lower = self.text.to_ascii_lowercase();
        for (at, _) in lower.rmatch_indices(PHRASE).take(Self::MOST) {
            let rest = &self.text[at + PHRASE.len()..];
            let introduces = rest.trim_start_matches(['*', '_', ' ']).starts_with([':', '：']);
            let is_stated = words(near(rest)).next().is_some_and(|word| word == "is");
            if introduces
                || is_stated
                || rest.lines().next().is_some_and(|line| words(line).count() == 0)
                    && !rest.starts_with('.')
            {
                self.add(if introduces { Kind::Marker } else { Kind::Label }, first_line(rest));
            }
            // As in `Nf3 is my final answer`.
            let sentence = self.text[..at].rsplit(['\n', '.']).next().unwrap_or_default();
            if words(sentence).rev().nth(1).is_some_and(|word| is_among(word, "is as")) {
                self.add(Kind::Label, near(sentence));
            }
        }
    }

    /// Lines that start with a label, and the first and the last line.
    fn lines(&mut self) {
        let text = self.text;
        let labelled = text.lines().rev().filter_map(|line| {
            let (label, _) = line.split_once([':', '=', '：']).or_else(|| {
                line.split_once(' ').filter(|(word, _)| is_among(word, "bestmove make_move"))
            })?;
            let start = label.as_ptr().addr() + label.len() - text.as_ptr().addr();
            let is_json = label.ends_with(['"', '\'']);
            (is_label(label) && !is_json).then(|| first_line(&text[start..]))
        });
        labelled.take(Self::MOST).for_each(|value| self.add(Kind::Label, value));

        let filled = || text.lines().filter(|line| words(line).next().is_some());
        // One of several short lines, or one with a bullet, is an item of a list.
        let is_item = |line: &str| {
            line.trim_start().starts_with(['-', '•']) || line.trim_start().starts_with("* ")
        };
        let is_listed = |line: &str, other: &str| {
            is_item(line)
                || words(other).count() <= 2
                    && other.contains(|c: char| c.is_ascii_digit())
                    && !other.contains(':')
        };
        for (line, other) in
            [(filled().next(), filled().nth(1)), (filled().next_back(), filled().nth_back(1))]
        {
            if let Some(line) = line.filter(|line| !is_listed(line, other.unwrap_or_default())) {
                self.add(Kind::Block, near(line));
            }
        }
    }
}
