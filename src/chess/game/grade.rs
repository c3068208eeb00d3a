//! Judges a move that someone claims.

use super::rules::{CoordMove, Rules};
use super::turn::{Effects, Turn, generated};
use super::{Game, Variant};
use crate::base::spelling::named_enum;
use crate::chess::notation::marks::Marks;
use crate::chess::notation::moves::{self, Token};
use crate::chess::notation::refusal::{Fault, Refusal};
use crate::chess::notation::{prose, write};
use crate::chess::{Move, Position, Report, Size, Verdict};

/// A longer text is more than a move with marks around it.
const LONGEST_LONE_MOVE: usize = 256;

/// A legal move with the position that it is made in. It may be a pass in a game that has them.
#[derive(Clone, Debug)]
pub struct PlayedMove {
    pub(crate) before: Game,
    pub(crate) turn: Turn,
}

named_enum! {
    /// What a claimed move turns out to be.
    #[non_exhaustive]
    pub MoveStatus, "the status of a move" {
        /// It names exactly one legal move.
        Legal = "legal",
        /// It reads as a move that cannot be made.
        Illegal = "illegal",
        /// It could be several moves, as a promotion that names no piece could.
        Ambiguous = "ambiguous",
        /// It is no move, a pass, or more than one move.
        Unreadable = "unreadable",
    }
}

/// The judgement of a claimed move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grade {
    /// What the claim is.
    pub status: MoveStatus,
    /// The move, where it is legal.
    pub played: Option<PlayedMove>,
    /// The reason, where it is illegal.
    pub fault: Option<Fault>,
    pub(crate) marks: Marks,
}

impl Game {
    /// Judges one claimed move, such as a language model's answer. Space, quotes, backticks, `**`, a
    /// move number, a full stop and marks such as `#!?` may surround it.
    ///
    /// ```
    /// use queenside::chess::{Game, MoveStatus, Options, Verdict};
    ///
    /// let game = Game::read("startpos moves f3 e5 g4", &Options::default())?;
    /// let played = game.grade("**2... Qh4!**").played.unwrap();
    /// assert_eq!((played.san().as_str(), played.verdict()), ("Qh4#", Verdict::Checkmate));
    /// assert_eq!(game.grade("Qh5").status, MoveStatus::Illegal);
    /// # Ok::<(), queenside::Error>(())
    /// ```
    pub fn grade(&self, claim: &str) -> Grade {
        let found = self.find(claim);
        let status = match found {
            Ok(_) => MoveStatus::Legal,
            Err(Refusal::Illegal(_)) => MoveStatus::Illegal,
            Err(Refusal::Ambiguous(_) | Refusal::NoPromotion) => MoveStatus::Ambiguous,
            Err(Refusal::Unreadable | Refusal::NeedsUci | Refusal::ForeignLetter) => {
                MoveStatus::Unreadable
            }
        };
        let fault = if let Err(Refusal::Illegal(fault)) = found { Some(fault) } else { None };
        let (mv, marks) = found.ok().unzip();
        let played = mv.map(|mv| PlayedMove { before: self.clone(), turn: Turn(Some(mv)) });
        Grade { status, played, fault, marks: marks.unwrap_or_default() }
    }

    fn find(&self, claim: &str) -> Result<(CoordMove, Marks), Refusal> {
        match &self.0 {
            Variant::Standard(state, _) => find(&state.position, claim),
            Variant::Sized(state) => find(&state.position, claim),
        }
    }

    /// Judges the move in a longer text. Reasoning such as `<think>` is left out, and the last clear
    /// answer wins: a marker such as `<answer>`, a code fence, a label such as `Move:`, a JSON field, or a
    /// move alone on the first or last line. Where there is doubt, it is unreadable.
    ///
    /// ```
    /// use queenside::chess::{Game, Options};
    ///
    /// let game = Game::read("startpos moves f3 e5 g4", &Options::default())?;
    /// let grade = game.grade_extracted("d5 is solid, but I see more.\nFinal answer: Qh4");
    /// assert_eq!(grade.played.unwrap().san(), "Qh4#");
    /// # Ok::<(), queenside::Error>(())
    /// ```
    pub fn grade_extracted(&self, text: &str) -> Grade {
        let alone = self.grade(if text.len() <= LONGEST_LONE_MOVE { text } else { "" });
        if alone.status != MoveStatus::Unreadable {
            return alone;
        }
        prose::find_move(text, self).map_or(alone, |claim| self.grade(&claim))
    }
}

impl Grade {
    /// How many of the claim's `x`, `+` and `#` are untrue, where it is legal. `+` on a mate is true.
    pub fn false_marks(&self) -> Option<u32> {
        self.played.as_ref().map(|played| played.turn.false_marks(&played.before, self.marks))
    }
}

impl prose::Referee for Game {
    type Move = CoordMove;

    fn size(&self) -> Size {
        match &self.0 {
            Variant::Standard(..) => Size::STANDARD,
            Variant::Sized(state) => state.position.size(),
        }
    }

    fn legal_move(&self, word: &str) -> Option<CoordMove> {
        self.find(word).ok().map(|(mv, _)| mv)
    }

    fn is_reply(&self, first: &str, second: &str) -> bool {
        let mut game = self.clone();
        game.play(first).is_ok() && game.find(second).is_ok()
    }

    fn ply(&self) -> usize {
        let Variant::Standard(state, _) = &self.0 else { return 0 };
        2 * state.clocks.move_number.saturating_sub(1) as usize + state.position.turn().pick(0, 1)
    }

    fn replay<'a>(&self, moves: impl Iterator<Item = &'a str>) -> (usize, Option<usize>) {
        let (mut position, mut plies, mut plies_to_here) = (Position::START, 0, None);
        let here = self.standard_position().filter(|&here| *here != position);
        for name in moves {
            let Ok(mv) = position.parse_move(name) else { break };
            (position, plies) = (position.after(mv), plies + 1);
            plies_to_here = (here == Some(&position)).then_some(plies).or(plies_to_here);
        }
        (plies, plies_to_here)
    }
}

fn find(position: &impl Rules, claim: &str) -> Result<(CoordMove, Marks), Refusal> {
    let is_around = |c: char| moves::is_gap(c) || "\"'`*_“”‘’«»".contains(c);
    let words = claim.split(is_around).filter(|word| !word.is_empty());
    let is_number = |word: &&str| word.parse::<u16>().is_ok() && !word.starts_with('0');
    // In `N f3` the letter is a knight as likely as a novelty.
    let mut tokens = words.skip_while(is_number).filter_map(|word| match word {
        "N" => Some((word, Token::Unreadable)),
        _ => moves::read(word),
    });
    match (tokens.next(), tokens.next()) {
        (Some((word, token @ Token::Move(text))), None) if text.is_on(position.size()) => {
            Ok((position.play_text(&text)?.mv, Marks::of(word, &token, claim)))
        }
        _ => Err(Refusal::Unreadable),
    }
}

impl PlayedMove {
    /// Such as `g1f3`, or `0000` for a pass.
    pub fn uci(&self) -> String {
        write::to_string(|out| self.turn.write_uci(&self.before, out))
    }

    /// Such as `Nf3`, or `--` for a pass. Empty on a board that is not 8 by 8.
    pub fn san(&self) -> String {
        write::to_string(|out| self.turn.write_san(&self.before, out))
    }

    /// The move, to play on a [`Position`]. `None` for a pass, and on a board that is not 8 by 8.
    pub fn to_move(&self) -> Option<Move> {
        Some(generated(self.before.standard_position()?, self.turn.0?))
    }

    /// The piece that moves, what it captures, and the like. `None` for a pass.
    pub fn effects(&self) -> Option<Effects> {
        self.turn.effects(&self.before)
    }

    /// The report after the move, with its draws and its [outcome](Report::outcome).
    pub fn report(&self) -> Report {
        self.turn.report(&self.before)
    }

    /// The verdict after the move.
    pub fn verdict(&self) -> Verdict {
        self.turn.verdict(&self.before)
    }
}
