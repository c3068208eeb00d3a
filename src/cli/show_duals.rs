//! Asks a worker for the duals at each of the attacker's later turns in a solution.

use std::time::{Duration, Instant};

use crate::chess::{MateQuery, MateStatus};
use crate::client::Questions;
use crate::client::blocking::Client;
use crate::picture::solution::{Duals, Solution};

/// Each turn is searched as a board of its own. Those that `time_limit` leaves no time for stay unknown.
pub(super) fn find(
    client: &Client,
    fen: &str,
    questions: &Questions,
    solution: &mut Solution,
    time_limit: Option<Duration>,
) {
    let Some(length @ 2..) = solution.length() else { return };
    let boards: Vec<_> = solution.turns().map(|moves| format!("{fen} moves {moves}")).collect();
    let questions = Questions {
        options: questions.options,
        mate: Some(MateQuery::within(length - 1)),
        ..Questions::default()
    };
    let start = Instant::now();
    let answers = client
        .evaluate(boards, &questions)
        .take_while(|_| time_limit.is_none_or(|limit| start.elapsed() < limit));
    solution.set_duals(answers.map(
        |answer| match answer.ok().and_then(|answer| answer.mate?.ok()) {
            Some(mate) if mate.status == MateStatus::Found => {
                Duals::Among(mate.keys.into_iter().map(|key| key.san).collect())
            }
            _ => Duals::Unknown,
        },
    ));
}
