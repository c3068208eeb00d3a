//! Checks every answer: after the run a worker of our own answers each batch that came back, once.

use std::collections::BTreeMap;

use tonic::Status;

use super::corpus::Corpus;
use super::digests::Digests;
use crate::client::Remote;

/// A sound worker has one way to answer a batch. This bounds the memory for one that is not.
const MAX_VARIANTS: usize = 4;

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
            let right = corpus.judge(judge, place).await?;
            let right = right.ok_or_else(|| Status::internal("its time ran out"))?;
            wrong += variants
                .iter()
                .map(|(heard, times)| heard.differences(&right) * times)
                .sum::<u64>();
        }
        Ok(wrong)
    }
}
