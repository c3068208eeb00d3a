//! One call to a worker in this process. It cannot be lost, and its answers come as they are.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_channel::Receiver;

use super::error::ClientError;
use super::fleet::remote::describe;
use super::order::Order;
use crate::worker::{PROGRESS_INTERVAL, Worker};

#[cfg(feature = "service")]
#[derive(Clone)]
pub(crate) struct InProcess(pub(super) Arc<Worker>);

#[cfg(feature = "service")]
impl InProcess {
    /// Answers a batch that asks for no analysis on the calling thread.
    pub fn answer_here(&self, batch: crate::wire::Batch) -> Result<super::Reply, ClientError> {
        let mut reply = super::Reply::new(super::Expected::of(&batch));
        for response in self.0.open_local().answer_here(batch).map_err(ClientError::Refused)? {
            let added = reply.add(response.typed, response.complete);
            added.map_err(|fault| ClientError::Unavailable(describe(&fault)))?;
        }
        Ok(reply)
    }
}

/// Answers the queue's batches, at most `window` at once. Dropping the future cancels them.
pub(super) async fn answer_all(worker: Arc<Worker>, queue: Receiver<Order>, window: usize) {
    let (mut call, mut open, mut count) = (worker.open_local(), BTreeMap::<u64, Order>::new(), 0);
    let mut ticks = tokio::time::interval(PROGRESS_INTERVAL / 5);
    loop {
        tokio::select! {
            biased;
            response = call.next() => {
                let index = response.batch_index;
                let outcome = (open[&index].absorb_typed(response))
                    .unwrap_or_else(|fault| Some(Err(ClientError::Unavailable(describe(&fault)))));
                if let Some(outcome) = outcome {
                    open.remove(&index).expect("it is open").finish(outcome);
                }
            }
            Ok(mut order) = queue.recv(), if open.len() < window => {
                call.push(order.hand_over());
                open.insert(count, order);
                count += 1;
            }
            _ = ticks.tick() => call.report_progress(),
        }
    }
}
