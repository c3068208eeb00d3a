//! What a game's text shows beyond its last position. It takes a replay of its own, move by move.

use super::Game;
use crate::chess::Options;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Audit {
    /// Up to the first move that cannot be played.
    pub plies_played: u32,
    pub false_marks: u32,
}

impl Audit {
    /// `None` where the text has no position to start from.
    pub fn of(text: &[u8], options: &Options) -> Option<Self> {
        // An odd position is no bad move.
        let options = Options { strict: false, ..*options };
        let mut plies = Game::plies(text, &options).ok()?.without_history();
        let (mut audit, mut game) = (Self::default(), Game::START);
        while let Some(Some(Ok(turn))) = plies.step(&mut game) {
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
