//! The columns that list a game's moves.

use super::facts::Facts;
use super::layers::Strings;
use crate::chess::game::main_line::MainLine;
use crate::chess::pgn::game::PgnGame;
use crate::chess::{Game, Size};

impl Facts<'_> {
    pub fn game_uci(&self, out: &mut Strings) {
        if self.options.size != Size::STANDARD {
            let plies = Game::plies(self.text, self.options).into_iter().flatten();
            return out.push_all(plies.filter_map(|ply| Some(ply.played?.ok()?.uci())));
        }
        self.with_line(|line| {
            line.moves.iter().for_each(|noted| _ = out.push(|out| line.write_uci(noted, out)))
        });
    }

    pub fn game_san(&self, out: &mut Strings) {
        self.with_line(|line| {
            line.moves.iter().for_each(|noted| _ = out.push(|out| noted.san.write(out)))
        });
    }

    pub fn game_movetext(&self, out: &mut Vec<u8>) {
        self.with_line(|line| line.write_movetext(out));
    }

    pub fn game_plies(&self) -> Option<u32> {
        if self.context.is_ply { self.context.game_plies } else { Some(self.game.plies_played()) }
    }

    /// A game that was read without its line is read again.
    fn with_line(&self, visit: impl FnOnce(&MainLine)) {
        if let Some(line) = self.line {
            visit(line);
        } else if self.game.plies_played() > 0
            && let Ok((_, line)) = PgnGame::read_line(self.text, self.options, true)
        {
            visit(&line);
        }
    }
}
