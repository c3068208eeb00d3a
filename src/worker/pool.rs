//! The CPU threads.
//!
//! Plain boards come first, and cut a slow task's turn short. So that a flood of them cannot starve
//! the slow tasks, a thread that has done only boards for a while gives those one whole turn.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::boards::answer_chunk;
use super::job::Job;
use super::outbox::CallId;
use super::schedule::{Schedule, Turn};
use super::slow::SlowTask;
use crate::Error;
use crate::error::error;
use crate::search::lock;

const TURN: Duration = Duration::from_millis(2);
const LONGEST_STARVATION: Duration = Duration::from_millis(8);

pub(super) struct Pool {
    state: Mutex<State>,
    work_arrived: Condvar,
    /// Plain boards are waiting, and no thread is free for them.
    boards_waiting: AtomicBool,
}

struct State {
    schedule: Schedule,
    sleeping: usize,
    stopped: bool,
}

impl Pool {
    pub fn start(threads: NonZeroUsize) -> Result<Arc<Self>, Error> {
        let state = Mutex::new(State {
            schedule: Schedule::new(threads.get()),
            sleeping: 0,
            stopped: false,
        });
        let pool = Arc::new(Self {
            state,
            work_arrived: Condvar::new(),
            boards_waiting: AtomicBool::new(false),
        });
        for number in 0..threads.get() {
            let own = Arc::clone(&pool);
            if let Err(cause) = std::thread::Builder::new()
                .name(format!("solver-{number}"))
                .spawn(move || own.work())
            {
                pool.stop();
                return Err(error!(Internal, "cannot start {threads} threads: {cause}"));
            }
        }
        Ok(pool)
    }

    /// Each thread ends after the turn that it is in.
    pub fn stop(&self) {
        lock(&self.state).stopped = true;
        self.work_arrived.notify_all();
    }

    pub fn submit(&self, job: Arc<Job>) {
        let mut state = lock(&self.state);
        state.schedule.add(&job);
        // The batch's span ends with its last task, on the thread that ran it.
        drop(job);
        self.announce(state);
    }

    /// Looks again at work that was passed over.
    pub fn wake(&self) {
        self.announce(lock(&self.state));
    }

    pub fn cancel(&self, call: CallId) {
        let removed = lock(&self.state).schedule.remove(call);
        drop(removed);
    }

    pub fn long_tasks(&self, call: CallId) -> Vec<Arc<SlowTask>> {
        lock(&self.state).schedule.long_tasks(call)
    }

    /// Wakes one thread if there is work. That thread wakes the next, if there is more.
    fn announce(&self, state: MutexGuard<'_, State>) {
        let has_chunk = state.schedule.has_chunk();
        self.boards_waiting.store(has_chunk && state.sleeping == 0, Ordering::Relaxed);
        if state.sleeping > 0 && (has_chunk || state.schedule.has_turn()) {
            drop(state);
            self.work_arrived.notify_one();
        }
    }

    fn work(&self) {
        let mut last_turn = Instant::now();
        let mut state = lock(&self.state);
        while !state.stopped {
            let starved = state.schedule.has_turn() && last_turn.elapsed() > LONGEST_STARVATION;
            if !starved && let Some((job, boards)) = state.schedule.next_chunk() {
                self.announce(state);
                answer_chunk(&job, boards);
            } else if let Some(turn) = state.schedule.next_turn() {
                self.announce(state);
                self.take_turn(turn, starved);
                last_turn = Instant::now();
            } else {
                state.sleeping += 1;
                state = self.work_arrived.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.sleeping -= 1;
                last_turn = Instant::now();
                continue;
            }
            state = lock(&self.state);
        }
    }

    /// Works on one call's slow tasks until the turn is over. Tiny tasks share a turn.
    fn take_turn(&self, mut turn: Turn, starved: bool) {
        let end = Instant::now() + TURN;
        let is_over =
            |now: Instant| now >= end || (!starved && self.boards_waiting.load(Ordering::Relaxed));
        loop {
            let (call, task, strand) = match turn {
                Turn::Begin(job, number) => (job.outbox.call, SlowTask::begin(job, number), None),
                Turn::Resume(task, strand) => (task.job().outbox.call, Some(task), Some(strand)),
                Turn::Help(task) => (task.job().outbox.call, Some(task), None),
            };
            if let Some(task) = &task
                && let Some(strand) = task.run(strand.unwrap_or_else(|| task.strand()), is_over)
            {
                let cancelled = lock(&self.state).schedule.park(Arc::clone(task), strand);
                return drop(cancelled);
            }
            let mut state = lock(&self.state);
            let was_last = state.schedule.strand_ended(call, task.as_ref().map(|task| task.id()));
            let next =
                if is_over(Instant::now()) { None } else { state.schedule.next_task_of(call) };
            drop(state);
            if let Some(task) = task.filter(|_| was_last) {
                task.finish(Ok(()));
            }
            match next {
                Some(next) => turn = next,
                None => return,
            }
        }
    }
}
