//! The columns that list a game's moves. A [`Game`] keeps none of them, so they are played again.

use super::facts::Facts;
use super::layers::Strings;
use crate::chess::game::main_line::{MainLine, Step};
use crate::chess::pgn::game::PgnGame;
use crate::chess::{Game, Size};

impl Facts<'_> {
    pub fn game_uci(&self, out: &mut Strings) {
        if self.options.size != Size::STANDARD {
            let plies = Game::plies(self.text, self.options).into_iter().flatten();
            return out.push_all(plies.filter_map(|ply| Some(ply.played?.ok()?.uci())));
        }
        self.for_each_move(
            #[inline(always)]
            |step| {
                _ = out.push(
                    #[inline(always)]
                    |out| step.write_uci(out),
                )
            },
        );
    }

    pub fn game_san(&self, out: &mut Strings) {
        self.for_each_move(
            #[inline(always)]
            |step| {
                _ = out.push(
                    #[inline(always)]
                    |out| step.write_san(out),
                )
            },
        );
    }

    pub fn game_movetext(&self, out: &mut Vec<u8>) {
        let start = out.len();
        self.for_each_move(
            #[inline(always)]
            |step| {
                let is_first = out.len() == start;
                out.extend((!is_first).then_some(b' '));
                step.write_numbered(is_first, out);
            },
        );
    }

    pub fn game_plies(&self) -> Option<u32> {
        if self.context.is_ply { self.context.game_plies } else { Some(self.game.plies_played()) }
    }

    /// The row has a position, so its text is sound. A board of another size has no main line.
    #[inline(always)]
    fn for_each_move(&self, visit: impl FnMut(&Step)) {
        if self.game.plies_played() == 0 {
            return;
        }
        let pgn = &mut None;
        let line = MainLine::read(self.text, self.options).or_else(|error| {
            let pgn = pgn.insert(PgnGame::read(self.text, false).ok_or(error)??);
            MainLine::read(&pgn.board, &pgn.options(self.options))
        });
        _ = line.and_then(
            #[inline(always)]
            |line| line.for_each(visit),
        );
    }
}
