//! Asks a worker for the cooks and the duals of a mate that `queenside show` has found.

use std::time::{Duration, Instant};

use crate::chess::{Keys, Mate, MateQuery, MateStatus, Options};
use crate::client::Questions;
use crate::client::blocking::Client;
use crate::picture::solution::{Duals, Solution};

/// To rule out every other first move can take far longer than to find the shortest mate.
const COOK_TIME: Duration = Duration::from_secs(10);

pub(super) struct SoundnessCheck<'a> {
    pub client: &'a Client,
    pub fen: &'a str,
    pub options: Options,
    pub time_limit: Option<Duration>,
}

impl SoundnessCheck<'_> {
    fn search(
        &self,
        client: &Client,
        boards: Vec<String>,
        query: MateQuery,
    ) -> impl Iterator<Item = Option<Mate>> + use<> {
        let questions =
            Questions { options: self.options, mate: Some(query), ..Questions::default() };
        client.evaluate(boards, &questions).map(|answer| answer.ok()?.mate?.ok())
    }

    /// Adds the keys whose mate is longer than the shortest, but within `max_moves`.
    pub fn find_cooks(&self, solution: &mut Solution, max_moves: u32) {
        let client = self.client.with_time_limit(self.time_limit.unwrap_or(COOK_TIME));
        let query = MateQuery { keys: Keys::All, ..MateQuery::within(max_moves) };
        let mate = self.search(&client, vec![self.fen.into()], query).next().flatten();
        solution.may_have_other_keys =
            mate.as_ref().is_none_or(|mate| mate.status != MateStatus::Found);
        for key in mate.into_iter().flat_map(|mate| mate.keys) {
            if !solution.keys.contains(&key) {
                solution.keys.push(key);
            }
        }
    }

    /// Searches each of the attacker's later turns as a board of its own, until the time is up.
    pub fn find_duals(&self, solution: &mut Solution, key: &str, length: u32) {
        let (mut line, start) = (vec![key], Instant::now());
        let boards = solution.variations.iter().map(|variation| {
            line.truncate(1 + 2 * variation.depth as usize);
            line.extend([&*variation.defence.uci, &variation.answer.uci]);
            format!("{} moves {}", self.fen, line[..line.len() - 1].join(" "))
        });
        let mates = self.search(self.client, boards.collect(), MateQuery::within(length - 1));
        let in_time =
            mates.take_while(|_| self.time_limit.is_none_or(|limit| start.elapsed() < limit));
        solution.duals.fill(Duals::Unknown);
        for (duals, mate) in solution.duals.iter_mut().zip(in_time) {
            if let Some(Mate { status: MateStatus::Found, keys, .. }) = mate {
                *duals = Duals::Among(keys.into_iter().map(|key| key.san).collect());
            }
        }
    }
}
