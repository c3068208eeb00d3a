//! The line that `queenside eval` ends with.

use std::time::Duration;

use crate::chess::MoveStatus;
use crate::dataset::{Plan, Tally};
use crate::text::human::{self, counted, grouped};

pub(super) fn summary(tally: &Tally, plan: &Plan, time: Duration) -> String {
    let verdicts = tally.verdicts.into_iter().zip(["safe", "check", "checkmate", "stalemate"]);
    let mut parts: Vec<_> = verdicts
        .filter(|&(rows, _)| rows > 0)
        .map(|(rows, name)| format!("{} {name}", grouped(rows)))
        .collect();
    parts.extend((tally.counts > 0).then(|| counted(tally.counts, "count")));
    // With `--where`, most of the rows that are left out have no verdict to count.
    let selects = !plan.filter.conditions.is_empty();
    let of_kept = if selects { std::mem::take(&mut parts) } else { Vec::new() };
    parts.push(counted(tally.errors, "error"));
    let rows = if plan.questions.plies && selects {
        counted(tally.rows, "game")
    } else if plan.questions.plies {
        format!("{} of {}", counted(tally.plies, "position"), counted(tally.rows, "game"))
    } else {
        counted(tally.rows, "row")
    };
    let mut text = format!("{} in {}: {}", rows, human::time(time.as_secs_f64()), parts.join(", "));
    if plan.verify.is_some() {
        let [agree, disagree, unchecked] =
            [tally.agree, tally.disagree, tally.rows - tally.agree - tally.disagree].map(grouped);
        text += &format!("; {agree} agree, {disagree} disagree, {unchecked} unchecked");
        if tally.mates_proven > 0 {
            text += &format!(
                ", of which {} with the mate proven but not its length",
                grouped(tally.mates_proven)
            );
        }
    }
    if selects {
        let unit = if plan.questions.plies { "of their positions, " } else { "" };
        text += &format!("; {unit}{} kept", grouped(tally.kept));
        if !of_kept.is_empty() {
            text += &format!(": {}", of_kept.join(", "));
        }
    }
    if let graded @ 1.. = tally.statuses.iter().sum::<u64>() {
        let names = MoveStatus::ALL.map(MoveStatus::name).into_iter().chain(["mate"]);
        let share = |(moves, name): (&u64, &str)| {
            format!("{:.1}% {name}", 100.0 * *moves as f64 / graded as f64)
        };
        let shares: Vec<_> =
            tally.statuses.iter().chain([&tally.mating]).zip(names).map(share).collect();
        text += &format!("; of {}, {}", counted(graded, "move"), shares.join(", "));
    }
    if let scored @ 1.. = tally.scored.iter().sum::<u64>() {
        let share = 100.0 * tally.scored[1] as f64 / scored as f64;
        text += &format!("; of {} with a key, {share:.1}% right", grouped(scored));
    }
    if !selects && !plan.filter.keeps_every_row() {
        text += &format!("; {} kept", grouped(tally.kept));
    }
    text
}
