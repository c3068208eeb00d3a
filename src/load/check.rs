//! Checks every answer, without slowing the run: each is boiled down to a number, and after the run a
//! worker of our own answers each batch that came back, once.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use prost::Message;
use tonic::Status;

use super::corpus::Corpus;
use crate::chess::{Column, Flag};
use crate::client::{BoardAnswer, Remote, Reply};
use crate::wire::proto;

/// A sound worker has one way to answer a batch. This bounds the memory for one that is not.
const MAX_VARIANTS: usize = 4;

/// For each board of a batch, all that was said of it.
#[derive(PartialEq)]
pub(super) struct Digests(Vec<u64>);

impl Digests {
    /// `None` if time ran out for a task, so that its answer depends on the worker's speed.
    pub fn of(corpus: &Corpus, reply: &Reply) -> Option<Self> {
        let mut digests = Vec::with_capacity(reply.board_count());
        for index in 0..reply.board_count() {
            digests.push(if corpus.has_plies() {
                let mut plies = (0..).map_while(|ply| reply.ply(index, ply));
                plies.try_fold(0_u64, |sum, ply| {
                    Some(sum.wrapping_mul(0x1_0000_01b3) ^ digest(ply)?)
                })?
            } else {
                digest(reply.board(index))?
            });
        }
        Some(Self(digests))
    }

    fn differences(&self, other: &Self) -> u64 {
        self.0.iter().zip(&other.0).filter(|(a, b)| a != b).count() as u64
    }
}

#[inline(always)]
fn digest(answer: BoardAnswer) -> Option<u64> {
    let verdict = answer.verdict.map_or(0, |verdict| verdict as u64 + 1);
    let side = answer.side_to_move.map_or(0, |side| side as u64 + 1);
    let report = u64::from(answer.legal_moves) << 8 | verdict << 2 | side;
    if answer.detail.is_none() && !answer.has_columns() {
        return Some(report);
    }
    let mut detail = answer.detail.cloned().unwrap_or_default();
    let code = detail.error.take().map(|error| error.code());
    let is_unknown =
        detail.mate.as_ref().is_some_and(|mate| mate.status() == proto::MateStatus::Unknown);
    // An error's words may differ between versions, and the oldest worker gives no `mate_within`.
    detail.mate.iter_mut().for_each(|mate| mate.mate_within = mate.proven_length());
    let mut hasher = DefaultHasher::new();
    (report, code, detail.encode_to_vec()).hash(&mut hasher);
    Column::ALL.iter().for_each(|&column| answer.value(column).hash(&mut hasher));
    (!is_unknown && code != Some(proto::ErrorCode::TimedOut)).then(|| hasher.finish())
}

/// By a batch's place in the corpus: each way in which it was answered, and how often.
#[derive(Default)]
pub(super) struct Heard {
    answers: BTreeMap<usize, Vec<(Digests, u64)>>,
    /// Boards that are sure to be wrong in one of two answers.
    contradictions: u64,
}

impl Heard {
    pub fn note(&mut self, place: usize, digests: Digests) {
        let variants = self.answers.entry(place).or_default();
        if let Some((_, times)) = variants.iter_mut().find(|(known, _)| *known == digests) {
            *times += 1;
        } else if variants.len() < MAX_VARIANTS {
            variants.push((digests, 1));
        } else {
            self.contradictions += digests.differences(&variants[0].0);
        }
    }

    /// The number of boards that were answered otherwise than the `judge` answers them.
    pub async fn count_wrong(&self, corpus: &Corpus, judge: &Remote) -> Result<u64, Status> {
        let mut wrong = self.contradictions;
        for (&place, variants) in &self.answers {
            let message = corpus.message_without_time_limit(place);
            let (mut exchange, mut reply) =
                (judge.exchange(message, 1).await?, corpus.blank_reply());
            while !reply.absorb(exchange.response().await?)? {}
            let right =
                Digests::of(corpus, &reply).ok_or_else(|| Status::internal("its time ran out"))?;
            wrong += variants
                .iter()
                .map(|(heard, times)| heard.differences(&right) * times)
                .sum::<u64>();
        }
        Ok(wrong)
    }
}
