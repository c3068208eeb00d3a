//! Some ordinary plies of a game at once. They are played first, and then their moves are counted in lanes.

use super::history::Stepper;
use super::rules::Played;
use super::turn::Turn;
use super::{Game, Variant};
use crate::Kernel;
use crate::chess::kernel::{Counts, MoveRun};
use crate::chess::notation::write::CastlingStyle;
use crate::chess::{Position, Report, Verdict};

/// The most plies in one.
pub(crate) const LONGEST: usize = MoveRun::MOST;

pub(crate) struct OrdinaryPly<'a> {
    /// As it stood before its move.
    pub game: &'a Game,
    pub report: Report,
    pub turn: Turn,
    /// Unless it is the stretch's last.
    pub verdict_after: Option<Verdict>,
}

/// Takes the next plies, up to the first that needs the careful code, and returns their number.
#[inline(always)]
pub(super) fn play(
    stepper: &mut Stepper<Position>,
    style: CastlingStyle,
    kernel: Kernel,
    mut visit: impl FnMut(OrdinaryPly),
) -> usize {
    if !stepper.is_ordinary() || stepper.state.position.unorthodox_rights().is_any() {
        return 0;
    }
    let (mut run, mut counts) = (MoveRun::new(), Counts::<LONGEST>::new());
    run.play(&stepper.state.position, stepper.text.rest());
    stepper.text.skip(run.length(run.len()));
    (0..run.len()).for_each(|ply| counts.set(ply, &run.after(ply)));
    counts.count(run.len(), kernel);
    for ply in 0..run.len() {
        let report = stepper.state.report_of(counts.get(ply));
        let game = Game(Variant::Standard(stepper.state.clone(), style));
        let Played { mv, after, resets_clock } = run.played(ply);
        stepper.advance_ordinarily(Played { mv: Some(mv), after, resets_clock });
        let next = (ply + 1 < run.len()).then(|| counts.get(ply + 1));
        let verdict_after = next.map(|(is_check, moves)| Verdict::new(is_check, moves));
        visit(OrdinaryPly { game: &game, report, turn: Turn(Some(mv)), verdict_after });
    }
    run.len()
}
