//! Whether a side can still mate, by any series of legal moves. Such a series is a helpmate.
//!
//! "Can" is a line that was replayed. "Cannot" is the argument of `reach` and `net`, or a visit to every
//! position that the argument leaves open. All the other modules only guess where to look first.

mod dice;
mod explore;
mod net;
mod novelty;
mod plan;
mod reach;
mod rollout;
mod scoring;
mod search;
mod steps;
#[cfg(test)]
mod tests;
mod visited;

use std::sync::Arc;

use super::notation::write;
use super::{Color, Game, Move, NamedMove};
use crate::{Effort, Error};
pub(crate) use search::{HelpmateSearch, Proof};

/// Whether one side can still mate, if both sides play for that.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Helpmate {
    /// It has mated after these moves. They need not be the fewest, and are none if it has mated already.
    Found(Vec<NamedMove>),
    /// No series of legal moves lets it mate.
    Impossible,
    /// The time or the memory ran out first.
    Unknown,
}

impl Game {
    /// Whether `winner` can mate by any series of legal moves, as the Laws ask when a flag falls. Clocks
    /// and repetition are ignored. Only on an 8 by 8 board. It uses one thread, and at most 256 MiB.
    ///
    /// ```
    /// use queenside::Effort;
    /// use queenside::chess::{Color, Game, Helpmate, Options};
    ///
    /// let game = Game::read("2b1k3/8/8/1p1p1p1p/1P1P1P1P/8/8/2B1K3 w", &Options::default())?;
    /// assert_eq!(game.helpmate(Color::White, Effort::default())?, Helpmate::Impossible);
    /// # Ok::<(), queenside::Error>(())
    /// ```
    pub fn helpmate(&self, winner: Color, effort: Effort) -> Result<Helpmate, Error> {
        let search =
            self.helpmate_search(Color::ALL.map(|color| color == winner), HelpmateSearch::MEMORY)?;
        // Running out of time is part of the result.
        let _ = effort.threads(1).complete(&search);
        let (mut position, style) = self.standard("a helpmate")?;
        let mut name = |&mv: &Move| {
            let after = position.after(mv);
            write::name(&std::mem::replace(&mut position, after), mv, style)
        };
        Ok(match &search.proofs()[winner as usize] {
            Proof::Line(line) => Helpmate::Found(line.iter().map(&mut name).collect()),
            Proof::Cannot => Helpmate::Impossible,
            Proof::Unknown => Helpmate::Unknown,
        })
    }

    /// For those `sides`, by colour, that are asked about.
    pub(crate) fn helpmate_search(
        &self,
        sides: [bool; 2],
        memory: usize,
    ) -> Result<Arc<HelpmateSearch>, Error> {
        Ok(HelpmateSearch::new(self.standard("a helpmate")?.0, sides, memory))
    }
}
