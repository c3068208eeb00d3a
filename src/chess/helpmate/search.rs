//! Settles who can mate, from the cheapest means to the dearest.

use std::sync::{Arc, Mutex};

use super::explore::{Explorer, Outcome};
use super::net::{is_hopeless, lacks_material};
use super::rollout::Rollouts;
use crate::base::search::{Fiber, Search, lock, pause};
use crate::chess::mate::can_mate;
use crate::chess::{Color, Move, Position};
use crate::simd::with_bit_instructions;

/// In plies of rollouts: before every position is visited, and after those have filled the memory.
const FIRST_WORK: u64 = 1_000;
const LAST_WORK: u64 = 1_000_000;

/// What is known of one side.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Proof {
    /// It has mated after these moves.
    Line(Vec<Move>),
    Cannot,
    #[default]
    Unknown,
}

pub(crate) struct HelpmateSearch {
    position: Position,
    /// By colour, whether it is asked about.
    sides: [bool; 2],
    memory: usize,
    proofs: Mutex<[Proof; 2]>,
}

impl HelpmateSearch {
    /// Enough for two million positions, which take a few seconds.
    pub const MEMORY: usize = 256 << 20;

    pub(super) fn new(position: Position, sides: [bool; 2], memory: usize) -> Arc<Self> {
        Arc::new(Self { position, sides, memory, proofs: Mutex::default() })
    }

    /// By colour, so far.
    pub fn proofs(&self) -> [Proof; 2] {
        lock(&self.proofs).clone()
    }

    async fn run(&self) {
        let mut open = Vec::new();
        // A hard side must not keep the time from an easy one.
        for winner in Color::ALL.into_iter().filter(|&color| self.sides[color as usize]) {
            let mut rollouts = Rollouts::new(winner);
            match self.at_once(winner, &mut rollouts) {
                Proof::Unknown => open.push((winner, rollouts)),
                proof => lock(&self.proofs)[winner as usize] = proof,
            }
        }
        for (winner, mut rollouts) in open {
            let proof = self.at_length(winner, &mut rollouts).await;
            lock(&self.proofs)[winner as usize] = proof;
        }
    }

    fn at_once(&self, winner: Color, rollouts: &mut Rollouts) -> Proof {
        let position = &self.position;
        if position.is_mated() {
            return if position.turn == winner { Proof::Cannot } else { Proof::Line(Vec::new()) };
        } else if position.turn == winner && can_mate(position) {
            return self.finish(Vec::new(), winner);
        } else if lacks_material(position, winner) {
            return Proof::Cannot;
        }
        // Nearly every position has a mate, and two games cost less than a proof that it has none.
        if rollouts.play(position, true) || rollouts.play(position, true) {
            return self.finish(std::mem::take(&mut rollouts.line), winner);
        } else if is_hopeless(position, winner) {
            return Proof::Cannot;
        }
        self.roll_out(winner, rollouts, FIRST_WORK)
    }

    fn roll_out(&self, winner: Color, rollouts: &mut Rollouts, work: u64) -> Proof {
        let end = rollouts.work + work;
        while rollouts.work < end {
            if rollouts.play(&self.position, false) {
                return self.finish(std::mem::take(&mut rollouts.line), winner);
            }
        }
        Proof::Unknown
    }

    async fn at_length(&self, winner: Color, rollouts: &mut Rollouts) -> Proof {
        let mut explorer = Explorer::new(self.position, winner, self.memory);
        loop {
            pause().await;
            match explorer.step(rollouts) {
                Some(Outcome::Found(line)) => return self.finish(line, winner),
                Some(Outcome::Exhausted) => return Proof::Cannot,
                Some(Outcome::OutOfMemory) => break,
                None => {}
            }
        }
        drop(explorer);
        for _ in 0..LAST_WORK / FIRST_WORK {
            pause().await;
            if let line @ Proof::Line(_) = self.roll_out(winner, rollouts, FIRST_WORK) {
                return line;
            }
        }
        Proof::Unknown
    }

    /// Replays a line that ends a move before the mate, and adds that move.
    fn finish(&self, mut line: Vec<Move>, winner: Color) -> Proof {
        let mate = with_bit_instructions(
            #[inline(always)]
            || {
                let position = line.iter().try_fold(
                    self.position,
                    #[inline(always)]
                    |before, &mv| replay(&before, mv),
                )?;
                let gives_check = |mv: &Move| position.after(*mv).is_check();
                let mut checks = position.move_list().into_iter().filter(gives_check);
                checks.find(|&mv| position.turn == winner && position.after(mv).is_mated())
            },
        );
        line.push(mate.expect("the line is a helpmate"));
        Proof::Line(line)
    }
}

/// `None` unless the move is legal.
#[inline(always)]
fn replay(position: &Position, mv: Move) -> Option<Position> {
    let mut after = *position;
    // The quick way knows no castling and no en passant.
    position.try_after(mv).or_else(|| after.play(mv).ok().map(|()| after))
}

impl Search for HelpmateSearch {
    fn fiber(self: Arc<Self>) -> Fiber {
        Fiber::new(async move { self.run().await })
    }

    fn progress(&self) -> f64 {
        lock(&self.proofs).iter().filter(|proof| **proof != Proof::Unknown).count() as f64 / 2.0
    }
}
