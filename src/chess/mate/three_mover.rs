//! Rules out a mate in three, for a position from a game.
//!
//! There nearly any defence holds. So one and the same is played against every attack that allows it,
//! with no move generated and no table, and that lets [sleep sets](super::sleep) drop most second moves.

use super::order::{self, CounterMoves, Defences, Stage};
use super::sleep::Refuted;
use super::two_mover::TwoMover;
use crate::chess::position::movegen::MoveList;
use crate::chess::{Move, Position};

pub(super) struct ThreeMover {
    pub two_mover: TwoMover,
    killer: Option<Move>,
    counters: CounterMoves,
}

impl ThreeMover {
    pub const NEW: Self =
        Self { two_mover: TwoMover::NEW, killer: None, counters: CounterMoves::NONE };

    /// True if there is none. It gives up once the two-mover's work has reached `most_work`.
    pub fn rules_out(&mut self, position: &Position, most_work: u32) -> bool {
        let (mut attacks, mut refuted) = (MoveList::new(), Refuted::default());
        // What is refuted early sleeps the most, and forcing moves cost the most to try.
        order::forcing_first(position, None, &mut attacks);
        attacks.iter().all(|&attack| self.refutes(position, attack, &mut refuted, most_work))
    }

    fn refutes(
        &mut self,
        before: &Position,
        attack: Move,
        refuted: &mut Refuted,
        most_work: u32,
    ) -> bool {
        let (position, counter) = (before.after(attack), self.counters.to(attack));
        let two_mover = &mut self.two_mover;
        let mut holds = |defence: Move, after: &Position| {
            let asleep = refuted.asleep(before, [attack, defence], after);
            let holds = two_mover.work < most_work && !two_mover.mates(after, asleep);
            if holds {
                refuted.add(before, attack, defence);
            }
            holds
        };
        let known = [self.killer, *counter];
        let mut legal =
            known.into_iter().flatten().filter_map(|mv| Some((mv, position.try_after(mv)?)));
        if legal.next().is_some_and(|(defence, after)| holds(defence, &after)) {
            return true;
        }
        let mut can_move = false;
        for defence in Defences::default().fill(&position, Stage::All, known) {
            can_move = true;
            if holds(defence, &position.after(defence)) {
                *counter = Some(defence);
                if !position.is_check() {
                    self.killer = Some(defence);
                }
                return true;
            }
        }
        !can_move && !position.is_check()
    }
}
