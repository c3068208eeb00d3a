//! Rules out a mate in up to three, board after board. Nearly every position has none, and that
//! takes less time to prove than a whole search takes to set up.

use super::last_move::can_mate;
use super::query::{Mate, MateQuery, MateStatus};
use super::sleep::Asleep;
use super::three_mover::ThreeMover;
use crate::base::search::pause;
use crate::chess::{Game, Position};

/// About a millisecond. A position that needs more is left to a search, which can pause.
const MOST_WORK: u32 = 8000;
const WORK_PER_STEP: u32 = 1000;

pub(crate) struct Sieve {
    /// One for each side, since a game's positions take turns, and each has its own killer moves.
    by_side: Box<[ThreeMover; 2]>,
    query: MateQuery,
    /// Since the last pause.
    work: u32,
}

impl Sieve {
    pub const MAX_MOVES: u32 = 3;

    /// `None` where the mate may be longer than it can tell.
    pub fn new(query: MateQuery) -> Option<Self> {
        let new = || Self { by_side: [ThreeMover::NEW; 2].into(), query, work: 0 };
        (1..=Self::MAX_MOVES).contains(&query.max_moves).then(new)
    }

    /// What a search would answer, if it is quickly clear that there is no mate.
    pub async fn rule_out(&mut self, game: &Game) -> Option<Mate> {
        if self.work > WORK_PER_STEP {
            self.work = 0;
            pause().await;
        }
        let (position, _) = game.standard("a mate search").ok()?;
        let has_none = if self.query.defending {
            position.move_list().iter().any(|&defence| self.has_none(&position.after(defence)))
        } else {
            self.has_none(&position)
        };
        has_none.then(|| Mate { status: MateStatus::None, ..Mate::unknown(self.query.max_moves) })
    }

    fn has_none(&mut self, position: &Position) -> bool {
        let Some(most_work) = MOST_WORK.checked_sub(self.work) else { return false };
        let own = &mut self.by_side[position.turn as usize];
        let has_none = match self.query.max_moves {
            1 => !can_mate(position),
            2 => !own.two_mover.mates(position, Asleep::NONE),
            _ => own.rules_out(position, most_work),
        };
        self.work += 8 + std::mem::take(&mut own.two_mover.work);
        has_none
    }
}
