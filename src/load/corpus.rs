//! The batches to send, encoded once.

use bytes::Bytes;
use tonic::Status;

use super::digests::Digests;
use super::json::{self, Digester};
use super::protocol::Protocol;
use crate::Error;
use crate::chess::{Options, Position};
use crate::client::{Expected, Remote, Reply, promptly};
use crate::dataset::BoardText;
use crate::query::{Limits, Query};
use crate::wire::BatchBuilder;

const LONGEST_GAME: usize = 120;

pub(crate) struct Corpus {
    batches: Vec<Bytes>,
    expected: Expected,
    pub(super) batch_boards: usize,
    pub(super) protocol: Protocol,
    digester: Digester,
}

impl Corpus {
    /// The boards go round until every batch is full. Those of Chess960 have batches of their own.
    pub fn new(
        boards: &[BoardText],
        batch_boards: usize,
        query: &Query,
        protocol: Protocol,
    ) -> Result<Self, Error> {
        let (mut random, mut batches, mut expected) =
            (fastrand::Rng::with_seed(1), Vec::new(), Expected::default());
        for chess960 in [false, true] {
            let boards: Vec<_> = boards.iter().filter(|board| board.chess960 == chess960).collect();
            let query = Query { chess960, skip_cache: true, ..query.clone() };
            let plan = query.resolve()?;
            for first in (0..boards.len()).step_by(batch_boards) {
                let mut batch = BatchBuilder::new(plan.work.clone(), 0);
                for BoardText { text, .. } in boards.iter().cycle().skip(first).take(batch_boards) {
                    batch.add_board(text);
                    if query.grade {
                        batch.add_played(
                            claim(text, &plan.work.questions.options, &mut random).as_bytes(),
                        );
                    }
                }
                let batch = batch.finish();
                expected = Expected::of(&batch);
                batches.push(match protocol {
                    Protocol::Grpc => batch.encode(),
                    Protocol::Http => json::request(&batch, &query, &plan.schema),
                });
            }
        }
        Ok(Self { expected, batches, batch_boards, protocol, digester: Digester::default() })
    }

    /// Checks that a worker is there, and gives its limits.
    pub async fn meet(&self, remote: &Remote) -> Result<Limits, Status> {
        if self.protocol == Protocol::Http {
            return promptly(json::limits(remote)).await;
        }
        Ok(remote.info().await?.limits.unwrap_or_default().into())
    }

    pub fn check_fits(&self, limits: Limits) -> Result<(), Error> {
        let bytes = self.batches.iter().map(Bytes::len).max().unwrap_or(0);
        Limits::check("--batch is", self.batch_boards, "max_batch_tasks", limits.max_batch_tasks)?;
        let what = "a batch's length in bytes is";
        Limits::check(what, bytes, "max_message_bytes", limits.max_message_bytes)
    }

    /// Which of the batches is sent as the one with this number.
    pub(super) fn place(&self, number: u64) -> usize {
        number as usize % self.batches.len()
    }

    pub(super) fn message(&self, place: usize) -> Bytes {
        self.batches[place].clone()
    }

    /// Asks a worker for a batch's answers, with no time limit.
    pub(super) async fn judge(
        &self,
        judge: &Remote,
        place: usize,
    ) -> Result<Option<Digests>, Status> {
        let message = &self.batches[place];
        if self.protocol == Protocol::Http {
            let response = json::evaluate(judge, json::without_time_limit(message)).await?;
            return json::digests(&response, self.batch_boards, self.expected.plies);
        }
        // A later field overrides an earlier one. This is field 5, with a time of zero, which is none.
        let message = [&message[..], &[5 << 3 | 2, 4, 1 << 3, 0, 2 << 3, 0]].concat();
        let (mut exchange, mut reply) =
            (judge.exchange(message.into(), 1).await?, self.blank_reply());
        while !reply.absorb(exchange.response().await?)? {}
        Ok(self.digests(&reply))
    }

    pub(super) fn blank_reply(&self) -> Reply {
        Reply::new(self.expected)
    }

    pub(super) fn digests(&self, reply: &Reply) -> Option<Digests> {
        Digests::of(reply, self.expected.plies)
    }

    pub(super) fn digests_of_json(&self, response: &[u8]) -> Result<Option<Digests>, Status> {
        self.digester.digests(response, self.batch_boards, self.expected.plies)
    }
}

/// Mostly a legal move, as a good model would answer.
fn claim(board: &[u8], options: &Options, random: &mut fastrand::Rng) -> String {
    let position = crate::chess::Game::read(board, options).and_then(|game| game.position());
    let legal = position
        .ok()
        .and_then(|position| Some(position.san(random.choice(position.legal_moves())?)));
    legal.filter(|_| random.u8(..5) > 0).unwrap_or("Nf3".into())
}

/// Positions from random games, or with `as_games` whole games. They are the same in every run.
pub(crate) fn random_boards(count: usize, as_games: bool) -> Vec<BoardText> {
    let (mut random, mut boards) = (fastrand::Rng::with_seed(1), Vec::new());
    while boards.len() < count {
        let (mut position, mut game) = (Position::START, String::from("startpos moves"));
        for _ in 0..LONGEST_GAME {
            boards.extend((!as_games).then(|| position.to_string().into_bytes()));
            let Some(next) = random.choice(position.legal_moves()) else { break };
            game.extend([" ", &position.san(next)]);
            position.play_unchecked(next);
        }
        boards.extend(as_games.then(|| game.into_bytes()));
    }
    random.shuffle(&mut boards);
    boards.into_iter().map(|text| BoardText { text, chess960: false }).collect()
}
