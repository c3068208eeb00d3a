//! A response as the bytes of an `EvaluateResponse`.

use prost::Message;

use super::fields::{put_delimited, put_message, put_varint};
use super::results::EncodedRun;
use crate::chess::GamePart;
use crate::wire::proto;
use crate::wire::response::{Answers, Response};

impl Response {
    /// Puts the answers in task order, and joins the runs that touch.
    pub fn encode(self, message: &mut Vec<u8>) {
        let header = proto::EvaluateResponse {
            batch_id: self.batch_id,
            batch_index: self.batch_index,
            batch_complete: self.complete,
            progress: self.progress.map(|fraction| proto::Progress { fraction }),
            error: self.error.as_ref().map(Into::into),
            warning: self.warning.unwrap_or_default(),
            plan: self.plan.map(|plan| *plan),
            ..Default::default()
        };
        message.extend(header.encode_to_vec());
        let Answers { mut runs, mut queens } = self.encoded;
        runs.sort_unstable_by_key(|run| (run.game.map(|game| game.index), run.first_index));
        for runs in runs.chunk_by_mut(EncodedRun::is_joined_by) {
            match runs[0].game {
                None => put_message(message, 2, |results| EncodedRun::encode(runs, results)),
                Some(GamePart { index, is_last }) => put_message(message, 8, |game| {
                    game.push(1 << 3);
                    put_varint(game, index as u64);
                    put_message(game, 2, |results| EncodedRun::encode(runs, results));
                    game.extend([3 << 3, is_last.into()]);
                }),
            }
        }
        queens.sort_unstable_by_key(|&(index, _)| index);
        queens.iter().for_each(|(_, result)| put_delimited(message, 3, result));
    }
}
