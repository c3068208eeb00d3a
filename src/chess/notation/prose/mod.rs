//! Finds the move in a longer text, such as a language model's answer.
//!
//! Reasoning is taken out, and the last clear answer in the rest wins. Where there is doubt, there is no
//! move: a guess would be graded as the answer.

mod mentions;
mod passages;
mod reasoning;

use mentions::{Mention, Mentions, is_among, without_marks, words};
use passages::{Kind, Passage, near, passages};

use super::moves;
use crate::chess::Size;

/// How much of a text's end is searched. It bounds the time and the memory for one answer.
const WINDOW: usize = 128 << 10;
/// What comes just before the move in a sentence that decides on it.
const DECISIONS: [[&str; 2]; 3] = [
    ["move answer choice pick", "is be"],
    ["i ll will would d", "play choose pick select recommend"],
    ["go", "with"],
];
/// In a sentence with one of these, a decision is about some other position, or is not final.
const CONDITIONS: &str = "if after then when later next unless maybe perhaps might could another other \
    alternative alternatively second last previous opponent";
/// After a move that has no marker, one of these takes it back.
const OBJECTIONS: &str = "but however wait although though fails loses blunder illegal";

/// What the search needs to know of the position.
pub(crate) trait Referee {
    type Move: PartialEq;

    fn size(&self) -> Size;
    fn legal_move(&self, word: &str) -> Option<Self::Move>;
    /// Whether the two can be played one after the other.
    fn is_reply(&self, first: &str, second: &str) -> bool;
    /// The number of plies before the position, by its move number.
    fn ply(&self) -> usize;
    /// Plays the moves from the usual start. It returns how many of them are legal, and how many lead
    /// to the position, if they do.
    fn replay<'a>(&self, moves: impl Iterator<Item = &'a str>) -> (usize, Option<usize>);
}

/// The one word that is to be graded.
pub(crate) fn find_move(text: &str, referee: &impl Referee) -> Option<String> {
    let (parts, reader) = (reasoning::spoken_parts(text), Reader(referee));
    if parts.iter().map(|part| part.len()).sum::<usize>() <= WINDOW {
        let spoken = parts.join("\n");
        return reader.clear_answer(&spoken).unwrap_or_else(|| reader.unmarked_answer(&spoken));
    }
    let last = parts.iter().rfind(|part| !part.trim().is_empty())?;
    // The start of the window is no first line.
    let within = |part: &str| reader.clear_answer(&format!("and so on\n{part}"));
    let from_end = within(&last[last.ceil_char_boundary(last.len().saturating_sub(WINDOW))..]);
    let from_marker = || {
        let markers = ["<answer>", "<move>", "\\boxed{"].map(|marker| last.rfind(marker));
        within(&format!("{}\nand so on", near(&last[markers.into_iter().max()??..])))
    };
    from_end.or_else(from_marker)?
}

/// The last run of two moves or more whose first one `starts_line`, outside any reasoning.
pub(crate) fn find_line(text: &str, starts_line: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let spoken = reasoning::spoken_parts(text).into_iter().rfind(|part| !part.trim().is_empty())?;
    let spoken = &spoken[spoken.ceil_char_boundary(spoken.len().saturating_sub(WINDOW))..];
    let words = spoken.split(|c: char| moves::is_gap(c) || "<>{}[]\"'`*:".contains(c));
    let words: Vec<_> = words.filter_map(|word| Some(moves::read(word)?.0)).collect();
    let line = words
        .rsplit(|word| !moves::is_move(word))
        .find(|run| run.len() > 1 && starts_line(run[0]))?;
    Some(line.iter().copied().map(String::from).collect())
}

struct Reader<'a, R>(&'a R);

impl<R: Referee> Reader<'_, R> {
    fn mentions(&self, text: &str) -> Mentions {
        Mentions::of(text, self.0.size())
    }

    fn are_same(&self, one: &str, other: &str) -> bool {
        without_marks(one) == without_marks(other)
            || self.0.legal_move(one).is_some_and(|mv| self.0.legal_move(other) == Some(mv))
    }

    /// `None` where nothing is set off as the answer. The inner `None` is an answer with no one move.
    fn clear_answer(&self, text: &str) -> Option<Option<String>> {
        let mut answers =
            passages(text).into_iter().filter_map(|passage| Some((passage, self.read(passage)?)));
        let (passage, last) = answers.next()?;
        let Some(last) = last else { return Some(None) };
        // A text may go on to show the opponent's reply in the same way.
        if passage.kind != Kind::Marker
            && self.0.legal_move(&last).is_none()
            && let Some((_, Some(first))) =
                answers.find(|(_, answer)| answer.as_ref() != Some(&last))
            && self.0.is_reply(&first, &last)
        {
            return Some(Some(first));
        }
        let later = self.decisions(&text[text.ceil_char_boundary(passage.end)..]).next_back();
        Some(later.is_none_or(|(other, _)| self.are_same(&other, &last)).then_some(last))
    }

    /// The same two kinds of `None`, for one passage.
    fn read(&self, Passage { kind, text, .. }: Passage) -> Option<Option<String>> {
        let Mentions { moves, is_line } = self.mentions(text);
        if moves.is_empty() || kind == Kind::Block && !is_line {
            return (kind == Kind::Marker).then_some(None);
        } else if is_line {
            let answer = self.of_line(text, &moves);
            return (answer.is_some() || kind != Kind::Block).then_some(answer);
        }
        let other = moves.iter().find(|mention| !self.are_same(&mention.text, &moves[0].text));
        let leads = moves[0].place <= 2
            && words(text).next().is_some_and(|first| !is_among(first, CONDITIONS));
        let inner = || {
            passages(text).into_iter().find(|passage| {
                passage.kind != Kind::Marker && passage.text.len() < text.trim().len()
            })
        };
        Some(match other {
            None => Some(self.best_spelling(&moves)),
            Some(other) if other.follows_or => None,
            Some(_) if leads => Some(self.best_spelling(&moves)),
            Some(_) => match inner().filter(|passage| self.mentions(passage.text).is_line) {
                Some(inner) => self.read(inner).flatten(),
                None => self.decisions(text).next_back().map(|(decided, _)| decided),
            },
        })
    }

    /// The first move. Of `queen to h5 (Qh5+)`, the written one has the marks.
    fn best_spelling(&self, moves: &[Mention]) -> String {
        let written = moves
            .iter()
            .find(|mention| !mention.is_spoken && self.are_same(&mention.text, &moves[0].text));
        written.unwrap_or(&moves[0]).text.clone()
    }

    /// The move of a text that has nothing but moves: its first, unless it repeats the game so far.
    fn of_line(&self, text: &str, moves: &[Mention]) -> Option<String> {
        let names = || moves.iter().map(|mention| mention.text.as_str());
        let [first, second, rest @ ..] = moves else { return Some(moves.first()?.text.clone()) };
        let joined = format!("{}{}", first.text, second.text);
        // `e2 e4` is one move where a piece can go from the one to the other.
        if rest.is_empty() && self.0.legal_move(&joined).is_some() {
            return Some(joined);
        }
        let (opening_plies, plies_to_here) = self.0.replay(names());
        // A puzzle's solution starts at move 1 too, but is no opening.
        let first_ply = first_ply(text).filter(|&ply| ply > 1 || opening_plies >= 2);
        let by_number = first_ply.and_then(|ply| self.0.ply().checked_sub(ply));
        if let Some(repeated) = by_number.filter(|&plies| plies > 0).or(plies_to_here) {
            return names().nth(repeated).map(Into::into);
        }
        let is_choice = !self.are_same(&first.text, &second.text)
            && self.0.legal_move(&second.text).is_some()
            && !self.0.is_reply(&first.text, &second.text);
        (!is_choice).then(|| self.best_spelling(moves))
    }

    /// The move of each sentence such as `I play Nf3`, with the text after that sentence's start.
    fn decisions<'t>(&self, text: &'t str) -> impl DoubleEndedIterator<Item = (String, &'t str)> {
        text.split_inclusive(['\n', '.', '!']).filter_map(move |sentence| {
            let all: Vec<_> = words(sentence).collect();
            let decides = |pair: &[&str; 2]| {
                DECISIONS
                    .iter()
                    .any(|[first, second]| is_among(pair[1], second) && is_among(pair[0], first))
            };
            let start = 2 + all.array_windows().position(decides)?;
            let moves = self.mentions(sentence).moves;
            let decided = moves.iter().position(|mention| (start..start + 2).contains(&mention.place))?;
            // In `White will play`, the text foresees a move and makes none.
            let is_foreseen = matches!(all[..start], [.., subject, verb, _] if is_among(verb, "will would") && !is_among(subject, "i we"));
            let is_final = !is_foreseen && !all[..start].iter().any(|word| is_among(word, CONDITIONS))
                && !sentence.contains('?')
                && !moves.get(decided + 1).is_some_and(|next| next.follows_or);
            let rest = &text[all[start].as_ptr().addr() - text.as_ptr().addr()..];
            is_final.then(|| (moves[decided].text.clone(), rest))
        })
    }

    /// With nothing set off, a text must be a line of moves, decide on one, or name only one.
    fn unmarked_answer(&self, text: &str) -> Option<String> {
        let Mentions { mut moves, is_line } = self.mentions(text);
        let objects = |word: &str| is_among(word, OBJECTIONS);
        if is_line {
            return self.of_line(text, &moves);
        } else if let Some((decided, rest)) = self.decisions(text).next_back()
            && !words(rest).any(objects)
        {
            return Some(decided);
        } else if moves.iter().any(|mention| !mention.is_spoken) {
            // Beside a written move, such words describe it or what follows it.
            moves.retain(|mention| !mention.is_spoken);
        }
        let last = moves.last()?;
        let is_only = moves.iter().all(|mention| self.are_same(&mention.text, &last.text));
        (is_only && !words(text).skip(last.place).any(objects)).then(|| self.best_spelling(&moves))
    }
}

/// The number of plies before a line that starts such as `12. e4` or `12... e5`.
fn first_ply(line: &str) -> Option<usize> {
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let number: u16 = line[..line.len() - rest.len()].parse().ok()?;
    let dots = &rest[..rest.find(char::is_alphanumeric)?];
    let is_blacks = dots.matches('.').count() > 1 || dots.contains('…');
    Some(2 * usize::from(number.checked_sub(1)?) + usize::from(is_blacks))
}
