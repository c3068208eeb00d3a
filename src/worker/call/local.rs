//! The typed way in, for a caller in the worker's own process. It needs no runtime.
//!
//! Its batches meet the same limits, admission and memory budget as any other caller's. But where
//! the worker is overloaded they wait, since there is no other worker to go to.

use std::collections::VecDeque;

use super::Call;
use crate::wire::{Batch, Form, Refused, Response};

/// Dropping it cancels all its work.
pub(crate) struct LocalCall {
    call: Call,
    /// The caller bounds these, by how many batches it keeps open.
    waiting: VecDeque<Result<Batch, Refused>>,
}

impl LocalCall {
    pub(in crate::worker) fn new(call: Call) -> Self {
        Self { call, waiting: VecDeque::new() }
    }

    /// Its responses will have the next `batch_index`, from 0.
    pub fn push(&mut self, batch: Batch) {
        let checked = self.call.check(Batch { form: Form::Typed, ..batch });
        self.waiting.push_back(checked);
        self.submit_waiting();
    }

    /// It is not woken for a part of a batch, nor once an overloaded worker has room again. So a caller
    /// drops the future and asks again several times a second, which loses nothing.
    pub async fn next(&mut self) -> Response {
        self.submit_waiting();
        self.call.responses.next().await.expect("only a unary call overflows")
    }

    /// Answers a batch on the calling thread, where it needs no turn and no room. It must ask for no analysis.
    #[cfg(feature = "service")]
    pub fn answer_here(self, batch: Batch) -> Result<Vec<Response>, crate::Error> {
        use crate::worker::tasks::{boards, kinds, slow::SlowTask};

        let Self { mut call, .. } = self;
        let batch =
            call.check(Batch { form: Form::Typed, ..batch }).map_err(|refused| refused.error)?;
        let memory = call.context.memory.traffic.overdraw(batch.weight());
        let (job, mut responses) = (call.open_job(batch, memory), Vec::new());
        let mut collect =
            || responses.extend(std::iter::from_fn(|| Some(call.responses.outbox.take()?.0)));
        if let Some(job) = &job {
            let mut start = 0;
            while start < job.quick_boards() {
                start = boards::answer_chunk(job, start..boards::chunk_end(job, start));
            }
            let numbers = kinds::slow_tasks(&job.batch).flat_map(|(_, numbers)| numbers);
            for task in numbers.filter_map(|number| SlowTask::begin(job.clone(), number)) {
                let mut fiber = task.fund_fiber();
                // A game stops only where its answers fill the outbox.
                while let Some(stopped) = task.run(fiber, true, |_| false) {
                    fiber = stopped;
                    collect();
                }
                task.finish(Ok(()));
            }
        }
        collect();
        Ok(responses)
    }

    /// See [`Call::report_progress`].
    pub fn report_progress(&self) {
        self.call.report_progress();
    }

    fn submit_waiting(&mut self) {
        while self.call.accepts_requests()
            && let Some(next) = self.waiting.pop_front()
        {
            let nothing = self.call.context.memory.traffic.overdraw(0);
            match next {
                Ok(batch) => match self.call.find_room(&batch, nothing) {
                    Ok(memory) => _ = self.call.start(batch, memory),
                    Err(_) => return self.waiting.push_front(Ok(batch)),
                },
                Err(refused) => self.call.refuse(refused),
            }
        }
    }
}
