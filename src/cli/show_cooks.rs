//! Asks a worker whether a problem has a second key, whose mate is longer but within the depth.

use std::time::Duration;

use crate::chess::{Keys, MateQuery, MateStatus};
use crate::client::Questions;
use crate::client::blocking::Client;
use crate::picture::solution::Solution;

/// To rule out every other first move can take far longer than to find the shortest mate.
const USUAL_TIME: Duration = Duration::from_secs(10);

pub(super) fn find(
    client: &Client,
    fen: &str,
    questions: &Questions,
    solution: &mut Solution,
    time_limit: Option<Duration>,
) {
    let Some(MateQuery { max_moves, .. }) = questions.mate else { return };
    if solution.length().is_none_or(|length| length >= max_moves) {
        return;
    }
    let questions = Questions {
        options: questions.options,
        mate: Some(MateQuery { keys: Keys::All, ..MateQuery::within(max_moves) }),
        ..Questions::default()
    };
    let client = client.with_time_limit(time_limit.unwrap_or(USUAL_TIME));
    let answer = client.evaluate([fen.to_owned()], &questions).next();
    let mate = answer.and_then(|answer| answer.ok()?.mate?.ok());
    let are_all = mate.as_ref().is_some_and(|mate| mate.status == MateStatus::Found);
    solution.add_keys(mate.into_iter().flat_map(|mate| mate.keys), are_all);
}
