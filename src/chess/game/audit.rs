//! What a game's text shows beyond its last position. It takes a replay of its own, move by move.

use super::Game;
use crate::chess::Options;
use crate::chess::notation::result::GameResult;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Audit {
    /// Up to the first move that cannot be played.
    pub plies_played: u32,
    pub false_marks: u32,
    /// Some position was a draw that needs no claim, so the game ended there.
    pub was_drawn: bool,
}

impl Audit {
    /// `None` where the text has no position to start from.
    pub fn of(text: &[u8], options: &Options) -> Option<Self> {
        // An odd position is no bad move.
        let options = Options { strict: false, ..*options };
        let mut plies = Game::plies(text, &options).ok()?.without_history();
        let (mut audit, mut game) = (Self::default(), Game::START);
        while let Some(step) = plies.step(&mut game) {
            audit.was_drawn |= game.is_drawn_without_claim();
            let Some(Ok(turn)) = step else { break };
            audit.plies_played += 1;
            audit.false_marks += turn.false_marks(&game, plies.marks());
        }
        Some(audit)
    }

    /// Those of all the moves that led to the game. Where there are none, `audit` is not called.
    pub fn false_marks_of(game: &Game, audit: impl FnOnce() -> Option<Self>) -> Option<u32> {
        if game.plies_played() == 0 { Some(0) } else { Some(audit()?.false_marks) }
    }
}

/// A game's stated result, and what the way to its last position says about that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StatedResult {
    pub result: GameResult,
    /// Fivefold repetition or 75 moves ended the game, in its last position or earlier.
    pub was_drawn: bool,
}

impl StatedResult {
    pub fn new(result: GameResult, game: &Game, audit: impl FnOnce() -> Option<Audit>) -> Self {
        let was_drawn = game.is_drawn_without_claim()
            || game.plies_played() > 0 && audit().is_some_and(|audit| audit.was_drawn);
        Self { result, was_drawn }
    }
}
