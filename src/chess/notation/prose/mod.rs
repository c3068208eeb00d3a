//! Finds the move in a longer text, such as a language model's answer.
//!
//! Prose names squares as well as moves, and a square looks like a pawn's move. The words around it
//! tell them apart. Where they leave a doubt, there is no move: a guess would be graded as the answer.

use super::moves::{self, MoveText, Token};
use crate::chess::Size;

/// After one of these, or before one of the next, a square is only a place.
const BEFORE_PLACE: [&str; 13] = [
    "on",
    "at",
    "from",
    "to",
    "the",
    "of",
    "square",
    "squares",
    "attacks",
    "attacking",
    "defends",
    "defending",
    "controls",
];
const AFTER_PLACE: [&str; 3] = ["square", "squares", "diagonal"];
/// Between a piece and its target.
const LINKS: [&str; 5] = ["to", "x", "takes", "captures", "times"];
const PIECES: [(&str, &str); 6] =
    [("king", "K"), ("queen", "Q"), ("rook", "R"), ("bishop", "B"), ("knight", "N"), ("pawn", "")];

/// A move that a text names.
#[derive(Debug)]
struct Mention {
    text: String,
    /// It is in several words, such as `queen to h5`.
    is_spoken: bool,
    follows_or: bool,
}

/// The one word that is to be graded. `legal` gives the move that a word is, if it is a legal one.
pub(crate) fn find_move<M: PartialEq>(
    text: &str,
    size: Size,
    legal: impl Fn(&str) -> Option<M>,
) -> Option<String> {
    let (answer, is_marked) =
        marked_answer(text, size).map_or((text, false), |answer| (answer, true));
    let (mut mentions, is_line) = mentions(answer, size);
    if !is_marked && mentions.iter().any(|mention| !mention.is_spoken) {
        // Beside a written move, such words describe it or what follows it.
        mentions.retain(|mention| !mention.is_spoken);
    }
    // `e2 e4` is one move, and no line, where a piece can go from the one to the other.
    if let [from, to] = &mentions[..]
        && let joined = format!("{}{}", from.text, to.text)
        && is_line
        && legal(&joined).is_some()
    {
        return Some(joined);
    }
    let first = mentions.first()?;
    let meant = legal(&first.text);
    let is_same = |own: &Mention| {
        bare(&own.text) == bare(&first.text) || meant.is_some() && legal(&own.text) == meant
    };
    let other = mentions.iter().find(|own| !is_same(own));
    let is_answer = other.is_none_or(|other| is_line || is_marked && !other.follows_or);
    // Of `queen to h5 (Qh5+)`, the written move has the marks.
    let written = || mentions.iter().find(|own| !own.is_spoken && is_same(own));
    is_answer.then(|| written().unwrap_or(first).text.clone())
}

/// What the last element, box or final answer holds.
fn marked_answer(text: &str, size: Size) -> Option<&str> {
    // This changes no byte's place.
    let lower = text.to_ascii_lowercase();
    let last = |within: &str, opening: &str| within.rfind(opening).map(|at| at + opening.len());
    let names_move = |part: &str| !mentions(part, size).0.is_empty();
    let mut found = Vec::new();
    for (opening, closing) in [("<answer>", "</answer>"), ("<move>", "</move>")] {
        let end = lower.rfind(closing);
        found.extend(
            end.and_then(|end| {
                last(&lower[..end], opening).map(|start| (start, &text[start..end]))
            }),
        );
        // A text may be cut off before the closing tag, or may only speak of the tag.
        let unclosed = last(&lower, opening).filter(|&start| Some(start) > end);
        found.extend(
            unclosed
                .map(|start| (start, first_line(&text[start..])))
                .filter(|(_, rest)| names_move(rest)),
        );
    }
    found.extend(last(&lower, "\\boxed{").map(|start| (start, within_braces(&text[start..]))));
    found.extend(last(&lower, "final answer").and_then(|start| {
        let rest = first_line(&text[start..]);
        let introduces = text[start..].trim_start_matches(['*', '_', ' ']).starts_with(':');
        // As in `Nf3 is my final answer`.
        let before = text[..start].rsplit(['\n', '.']).next().filter(|before| names_move(before));
        if introduces || names_move(rest) {
            Some((start, rest))
        } else {
            before.map(|before| (start, before))
        }
    }));
    found.into_iter().max_by_key(|&(start, _)| start).map(|(_, answer)| answer)
}

/// With any lines before it that only lead up to it, such as `is:` or a fence.
fn first_line(text: &str) -> &str {
    let has_content =
        |line: &&str| words(line).any(|word| word != "is") && !line.trim_end().ends_with(':');
    text.lines().find(has_content).unwrap_or_default()
}

/// Up to the brace that closes one before the text.
fn within_braces(text: &str) -> &str {
    let mut depth = 1;
    let end = text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    });
    &text[..end.unwrap_or(text.len())]
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| c.is_whitespace() || ",;:()[]{}<>\"'`*_$\\|~“”‘’«»—→".contains(c);
    let trimmed = text.split(is_gap).map(|word| word.trim_end_matches(['.', '…']));
    trimmed.filter(|word| word.contains(char::is_alphanumeric))
}

/// With whether the text has nothing but moves and their numbers.
fn mentions(text: &str, size: Size) -> (Vec<Mention>, bool) {
    // Two blanks stand before the words, and one after them.
    let words: Vec<_> = ["", ""].into_iter().chain(words(text)).chain([""]).collect();
    let is_any = |word: &str, all: &[&str]| all.iter().any(|own| own.eq_ignore_ascii_case(word));
    let (mut mentions, mut is_line) = (Vec::<Mention>::new(), true);
    for &[earlier, before, word, after] in words.array_windows() {
        let Some((name, Token::Move(mv))) =
            moves::read(word).filter(|_| !matches!(word, "00" | "000" | "OO"))
        else {
            is_line &= moves::read(word).is_none() || word.parse::<u16>().is_ok();
            continue;
        };
        let follows_or = before.eq_ignore_ascii_case("or");
        let mover = if is_any(before, &LINKS) { earlier } else { before };
        let is_en_passant_field =
            is_any(earlier, &["w", "b"]) && before.chars().all(|c| "KQkq".contains(c));
        if !mv.is_on(size)
            || is_any(after, &AFTER_PLACE)
            || is_square(name, &mv) && is_en_passant_field
        {
            is_line = false;
        } else if !is_square(name, &mv) {
            mentions.push(Mention { text: name.into(), is_spoken: false, follows_or });
        } else if let Some(letter) = piece_letter(mover) {
            mentions.push(Mention { text: format!("{letter}{name}"), is_spoken: true, follows_or });
        } else if is_any(before, &LINKS) && moves::is_move(earlier) && earlier.len() == 2 {
            // As in `e2 to e4`, whose first square is no move of its own.
            mentions.pop_if(|latest| latest.text == earlier);
            mentions.push(Mention {
                text: format!("{earlier}{name}"),
                is_spoken: true,
                follows_or,
            });
        } else if !is_any(before, &BEFORE_PLACE) && !is_any(before, &LINKS) {
            mentions.push(Mention { text: name.into(), is_spoken: false, follows_or });
        }
    }
    (mentions, is_line)
}

fn bare(name: &str) -> &str {
    name.trim_end_matches(['+', '#', '!', '?'])
}

fn is_square(name: &str, mv: &MoveText) -> bool {
    matches!(mv, MoveText::Normal(_))
        && bare(name).get(1..).is_some_and(|rank| rank.parse::<u8>().is_ok())
}

/// From its name or its letter.
fn piece_letter(word: &str) -> Option<&'static str> {
    let is_it = |(name, letter): &(&str, &str)| {
        name.eq_ignore_ascii_case(word) || !word.is_empty() && *letter == word
    };
    PIECES.into_iter().find(is_it).map(|(_, letter)| letter)
}
