//! Mate in two, where a search spends most of its time.
//!
//! Each defence that holds against one attack is tried against all the rest [at once](super::analogy).
//! That leaves a few checks and captures to be played one by one.

use arrayvec::ArrayVec;

use super::analogy;
use super::last_move::{can_mate, can_mate_inline};
use super::order::CounterMoves;
use super::sleep::Asleep;
use crate::chess::position::movegen::{ByPiece, PieceMoves};
use crate::chess::{Move, Position};
use crate::simd::with_bit_instructions;

/// With fewer attacks left than this, it is cheaper to try each.
const WORTH_AN_ANALOGY: u32 = 5;
const MAX_ANALOGIES: usize = 5;

/// It remembers the moves that worked last, since the next position is much like this one.
pub(super) struct TwoMover {
    key: Option<Move>,
    /// The defence that met the most attacks at once, the last that held, and the last for each attack.
    widest: Option<Move>,
    killer: Option<Move>,
    counters: CounterMoves,
    /// About how many positions were tried.
    pub work: u32,
}

/// How an attack turns out.
pub(super) enum Outcome {
    Wins,
    HeldBy(Move),
    Stalemate,
}

impl TwoMover {
    pub const NEW: Self =
        Self { key: None, widest: None, killer: None, counters: CounterMoves::NONE, work: 0 };

    /// Whether the side to move mates in at most two.
    pub fn mates(&mut self, position: &Position, asleep: Asleep) -> bool {
        with_bit_instructions(
            #[inline(always)]
            || self.find_key(position, asleep),
        )
        .inspect(|&key| self.key = Some(key))
        .is_some()
    }

    /// Whether the attack mates, at once or after any defence.
    pub fn wins(&mut self, position: &Position, attack: Move) -> bool {
        matches!(self.outcome(position, attack), Outcome::Wins)
    }

    #[inline(always)]
    fn find_key(&mut self, position: &Position, asleep: Asleep) -> Option<Move> {
        // The attacks that are not refuted yet, and their number.
        let (mut open, mut left) = (ByPiece::new(), 0);
        position.for_each_piece(
            #[inline(always)]
            |moves| {
                let targets = moves.targets & !asleep.targets_from(moves.from);
                left += targets.len();
                open.push(PieceMoves { targets, ..moves });
            },
        );
        self.work += 4;
        let (mut tried, mut most_refuted) = (ArrayVec::<Move, MAX_ANALOGIES>::new(), 0);
        let (mut defence, mut first) = (self.widest, self.key);
        loop {
            if left >= WORTH_AN_ANALOGY
                && let Some(defence) = defence.take()
                && !tried.iter().any(|mv| mv.is(Some(defence)))
                && tried.try_push(defence).is_ok()
                && analogy::refute(position, defence, &mut open)
            {
                let refuted = left - open.iter().map(|moves| moves.targets.len()).sum::<u32>();
                left -= refuted;
                if refuted > most_refuted {
                    (most_refuted, self.widest) = (refuted, Some(defence));
                }
            }
            let (mut key, attacks) = (None, take_next(&mut open, first.take())?);
            left -= 1;
            attacks.for_each(
                #[inline(always)]
                |attack| match self.outcome(position, attack) {
                    Outcome::Wins => key = Some(attack),
                    Outcome::HeldBy(holding) => defence = Some(holding),
                    Outcome::Stalemate => {}
                },
            );
            if key.is_some() {
                return key;
            }
        }
    }

    /// Nearly always a defence that held a moment ago holds again, and no move is generated.
    #[inline(never)]
    fn outcome(&mut self, position: &Position, attack: Move) -> Outcome {
        with_bit_instructions(
            #[inline(always)]
            || {
                let position = position.after(attack);
                let counter = self.counters.to(attack);
                for known in [*counter, self.killer.filter(|mv| !mv.is(*counter))] {
                    self.work += 1;
                    if let Some(defence) = known
                        && let Some(after) = position.try_after(defence)
                        && !can_mate_inline(&after)
                    {
                        *counter = known;
                        return Outcome::HeldBy(defence);
                    }
                }
                self.try_every_defence(&position, attack)
            },
        )
    }

    /// Nearly any defence holds, so to rate them would cost more than it saves. Captures go first, and the king.
    #[inline(never)]
    fn try_every_defence(&mut self, position: &Position, attack: Move) -> Outcome {
        let (mut pieces, is_check) = (ByPiece::new(), position.is_check());
        position.list_by_piece(&mut pieces);
        for wanted in [position.theirs(), !position.theirs()] {
            for moves in pieces.iter().rev() {
                let mut holding = None;
                PieceMoves { targets: moves.targets & wanted, ..*moves }.for_each(|defence| {
                    if holding.is_none() {
                        self.work += 1;
                        holding = Some(defence).filter(|&mv| !can_mate(&position.after(mv)));
                    }
                });
                if let Some(defence) = holding {
                    *self.counters.to(attack) = holding;
                    if !is_check {
                        self.killer = holding;
                    }
                    return Outcome::HeldBy(defence);
                }
            }
        }
        if is_check || !pieces.is_empty() { Outcome::Wins } else { Outcome::Stalemate }
    }
}

/// One piece's move to one square, which is four moves where it promotes. `first` goes first, if it is open.
#[inline(always)]
fn take_next(open: &mut ByPiece, first: Option<Move>) -> Option<PieceMoves> {
    let has = |moves: &PieceMoves, mv: Move| moves.from == mv.from && moves.targets.contains(mv.to);
    let (at, to) =
        match first.and_then(|mv| Some((open.iter().position(|moves| has(moves, mv))?, mv.to))) {
            Some(found) => found,
            None => {
                let at = open.iter().rposition(|moves| moves.targets.is_any())?;
                open.truncate(at + 1);
                (at, open[at].targets.first()?)
            }
        };
    open[at].targets ^= to.bit();
    Some(PieceMoves { targets: to.bit(), ..open[at] })
}
