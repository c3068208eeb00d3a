//! Scores a claimed move, or a claimed line, against the right one.

use super::Game;
use super::grade::Grade;
use crate::Error;
use crate::base::error::error;
use crate::chess::Verdict;
use crate::chess::notation::{moves, prose};
use crate::chess::pgn::cell::CellReader;

/// Each move looks for a repetition among all before it, so a longer key could hold up other boards.
const MAX_PLIES: usize = 1024;

/// The legal moves that are said to be right, from some position.
pub(crate) struct AnswerKey {
    /// The game before each of the moves, and that move in UCI.
    plies: Vec<(Game, String)>,
}

impl AnswerKey {
    /// The text is moves, movetext or a list. `None` if it has no move.
    pub fn read(text: &str, start: &Game) -> Result<Option<Self>, Error> {
        let explain =
            |error: Error| Error::new(error.kind(), format!("in the answer key, {error}"));
        let (mut reader, mut game, mut plies) = (CellReader::default(), start.clone(), Vec::new());
        for word in moves::words(&reader.read(text).map_err(explain)?.moves) {
            if plies.len() == MAX_PLIES {
                return Err(error!(
                    OverLimit,
                    "the answer key is over the limit of {MAX_PLIES} plies"
                ));
            }
            let before = game.clone();
            game.play(word).map_err(explain)?;
            let uci = before.grade(word).played.map(|played| played.uci());
            plies.push((before, uci.unwrap_or_default()));
        }
        Ok((!plies.is_empty()).then_some(Self { plies }))
    }

    /// How many of the claimed moves are right, up to the first that is not. A move is right if it is the
    /// key's, or if it mates at once, since a puzzle's last move may be any mate.
    pub fn plies_right(&self, claimed: &[impl AsRef<str>]) -> u32 {
        let mut right = 0;
        for ((game, uci), claim) in self.plies.iter().zip(claimed) {
            match game.grade(claim.as_ref()).played {
                Some(played) if played.uci() == *uci => right += 1,
                Some(played) if played.verdict() == Verdict::Checkmate => return right + 1,
                _ => break,
            }
        }
        right
    }
}

impl Game {
    /// Judges the first move of a claim that may be a line, and returns each of its moves. With
    /// `extracts`, the line may be anywhere in a longer text.
    pub(crate) fn grade_line(&self, claim: &str, extracts: bool) -> (Grade, Vec<String>) {
        let mut reader = CellReader::default();
        let bare = claim.trim_matches(|c: char| c.is_whitespace() || "\"'`*.".contains(c));
        let line = reader.read(bare).map(|game| game.moves).unwrap_or_default();
        let words: Vec<_> = moves::words(&line).map(String::from).collect();
        if words.len() > 1 && words.iter().all(|word| moves::is_move(word)) {
            return (self.grade(&words[0]), words);
        }
        let grade = if extracts { self.grade_extracted(claim) } else { self.grade(claim) };
        let Some(played) = &grade.played else { return (grade, Vec::new()) };
        let starts_line =
            |word: &str| self.grade(word).played.is_some_and(|first| first.turn.0 == played.turn.0);
        let line = extracts.then(|| prose::find_line(claim, starts_line)).flatten();
        let line = line.unwrap_or_else(|| vec![played.uci()]);
        (grade, line)
    }
}
