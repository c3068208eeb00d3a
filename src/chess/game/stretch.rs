//! Some ordinary plies of a game at once. They are played first, and then their moves are counted in lanes.

use super::history::Stepper;
use super::rules::Played;
use super::turn::Turn;
use super::{Game, Variant};
use crate::Kernel;
use crate::chess::kernel::{Counts, MoveRun};
use crate::chess::notation::write::{CastlingStyle, ShortText};
use crate::chess::{Position, Report, Verdict};

/// The most plies in one.
pub(crate) const LONGEST: usize = MoveRun::MOST;

pub(crate) struct OrdinaryPly<'a> {
    /// As it stood before its move.
    pub game: &'a Game,
    pub report: Report,
    pub turn: Turn,
    pub verdict_after: Verdict,
    /// The move's name, where its text settles that.
    pub san: Option<ShortText>,
}

/// Takes the next plies, up to the first that needs the careful code, and returns their number.
#[inline(always)]
pub(super) fn play(
    stepper: &mut Stepper<Position>,
    style: CastlingStyle,
    kernel: Kernel,
    few_pieces: usize,
    mut visit: impl FnMut(OrdinaryPly),
) -> usize {
    let is_endgame = |position: &Position| position.occupied().len() as usize <= few_pieces;
    let start = &stepper.state.position;
    if !stepper.is_ordinary() || start.unorthodox_rights().is_any() || is_endgame(start) {
        return 0;
    }
    let (mut run, mut counts) = (MoveRun::new(), Counts::<{ LONGEST + 8 }>::new());
    let text = stepper.text.rest();
    run.play(&stepper.state.position, text);
    let mut plies = run.len();
    while plies > 0 && is_endgame(&run.after(plies - 1)) {
        plies -= 1;
    }
    stepper.text.skip(run.length(plies));
    let positions = if plies == 0 { 0 } else { plies + 1 };
    (0..positions).for_each(|ply| counts.set(ply, &run.after(ply)));
    counts.count(positions, kernel);
    for ply in 0..plies {
        let report = stepper.state.report_of(counts.get(ply));
        let game = Game(Variant::Standard(stepper.state.clone(), style));
        let Played { mv, after, resets_clock } = run.played(ply);
        stepper.advance_ordinarily(Played { mv: Some(mv), after, resets_clock });
        let (checks, replies) = counts.get(ply + 1);
        let san = run.san(ply, text, checks).filter(|_| replies > 0);
        let verdict_after = Verdict::new(checks, replies);
        visit(OrdinaryPly { game: &game, report, turn: Turn(Some(mv)), verdict_after, san });
    }
    plies
}
