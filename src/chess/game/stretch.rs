//! Some ordinary plies of a game at once. They are played first, and then their moves are counted in lanes.

use arrayvec::ArrayVec;

use super::history::Stepper;
use super::turn::Turn;
use super::{Game, Variant};
use crate::Kernel;
use crate::chess::kernel::Counts;
use crate::chess::notation::write::CastlingStyle;
use crate::chess::{Position, Report};
use crate::simd::with_bit_instructions;

const PLIES: usize = 16;

pub(crate) struct Stretch {
    /// Each game as it stood before its move.
    plies: ArrayVec<(Game, Turn), PLIES>,
    counts: Counts<PLIES>,
    kernel: Kernel,
}

impl Stretch {
    pub fn new(kernel: Kernel) -> Self {
        Self { plies: ArrayVec::new(), counts: Counts::new(), kernel }
    }

    pub(super) fn clear(&mut self) {
        self.plies.clear();
    }

    /// Takes the next plies, up to the first that needs the careful code.
    pub(super) fn play(&mut self, stepper: &mut Stepper<Position>, style: CastlingStyle) {
        if !stepper.is_ordinary() || stepper.state.position.unorthodox_rights().is_any() {
            return;
        }
        with_bit_instructions(
            #[inline(always)]
            || {
                while !self.plies.is_full()
                    && let Some(played) = stepper.text.play_ordinary(&stepper.state.position)
                {
                    self.counts.set(self.plies.len(), &stepper.state.position);
                    self.plies.push((
                        Game(Variant::Standard(stepper.state.clone(), style)),
                        Turn(played.mv),
                    ));
                    stepper.advance_ordinarily(played);
                }
            },
        );
        self.counts.count(self.plies.len(), self.kernel);
    }

    pub fn is_full(&self) -> bool {
        self.plies.is_full()
    }

    pub fn len(&self) -> usize {
        self.plies.len()
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (&Game, Turn, Report)> {
        self.plies.iter().enumerate().filter_map(|(index, (game, turn))| {
            let Variant::Standard(state, _) = &game.0 else { return None };
            Some((game, *turn, state.report_of(self.counts.get(index))))
        })
    }
}
