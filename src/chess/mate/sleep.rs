//! Sleep sets, as in partial-order reduction: two attacks that commute are tried in one order only.
//!
//! Say the attack `c` is refuted by the defence `d`. If a later attack `a` is met by `d` too, then `a d c`
//! need not be tried: it reaches the position of `c d a`, which is known to be no win. That holds
//! wherever none of the three moves gets in another's way.

use arrayvec::ArrayVec;

use crate::chess::position::attacks;
use crate::chess::{Bitboard, Move, Position, Square};

/// Of some attacks, the targets from each square.
type Attacks = [Bitboard; 64];

/// The attacks of one position that are refuted so far, by the first few defences that did it.
#[derive(Default)]
pub(super) struct Refuted(ArrayVec<(Move, Attacks), 4>);

/// The attacks that need not be tried in a position.
#[derive(Clone, Copy)]
pub(super) struct Asleep<'a> {
    attacks: &'a Attacks,
    targets: Bitboard,
}

impl Asleep<'_> {
    pub const NONE: Self = Self { attacks: &[Bitboard::EMPTY; 64], targets: Bitboard::EMPTY };

    #[inline(always)]
    pub fn targets_from(self, from: Square) -> Bitboard {
        self.attacks[from.index()] & self.targets
    }
}

impl Refuted {
    #[inline(always)]
    pub fn add(&mut self, position: &Position, attack: Move, defence: Move) {
        if position.special_targets(attack.role).contains(attack.to) {
            return;
        }
        let known = self.0.iter().position(|(known, _)| known.is(Some(defence)));
        if known.is_none() && self.0.is_full() {
            return;
        }
        let at = known.unwrap_or_else(|| {
            self.0.push((defence, [Bitboard::EMPTY; 64]));
            self.0.len() - 1
        });
        self.0[at].1[attack.from.index()] |= attack.to.bit();
    }

    /// Those that sleep in the position `after` this attack and this defence.
    #[inline(always)]
    pub fn asleep(
        &self,
        position: &Position,
        [attack, defence]: [Move; 2],
        after: &Position,
    ) -> Asleep<'_> {
        let Some((_, earlier)) = self.0.iter().find(|(known, _)| known.is(Some(defence))) else {
            return Asleep::NONE;
        };
        let path = attacks::between(attack.from, attack.to) | attack.from.bit() | attack.to.bit();
        let special = position.special_targets(attack.role) | after.special_targets(attack.role);
        // A defence that goes to a defender's square castles, which moves more than one piece.
        let commutes =
            !(path | position.theirs()).contains(defence.to) & !special.contains(attack.to);
        Asleep {
            attacks: earlier,
            targets: !(path | defence.to.bit()) & Bitboard::ALL.only_if(commutes),
        }
    }
}
