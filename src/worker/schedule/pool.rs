//! The CPU threads.
//!
//! Quick boards come first, and cut a slow task's turn short. So that a flood of them cannot starve
//! the slow tasks, a thread that has done only boards for a while gives those one whole turn. A
//! thread with nothing to do helps to build an endgame table that some task waits for.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::slow_call::Assignment;
use super::{Schedule, Turn};
use crate::Error;
use crate::base::error::error;
use crate::base::search::lock;
use crate::chess::endgame::Store;
use crate::worker::call::caller::CallId;
use crate::worker::call::job::{Job, guarded};
use crate::worker::tasks::boards::answer_chunk;
use crate::worker::tasks::slow::SlowTask;
use crate::worker::usage::{Timesheet, Usage};

const TURN: Duration = Duration::from_millis(2);
const LONGEST_STARVATION: Duration = Duration::from_millis(8);
/// How often an idle thread looks at tasks that wait for memory or for a place.
const RECHECK: Duration = Duration::from_millis(20);
/// The same while a table is being built.
const RECHECK_BUILD: Duration = Duration::from_millis(1);
/// How long a helper stays awake for a build's next phase.
const BETWEEN_PHASES: Duration = Duration::from_micros(100);

pub(crate) struct Pool {
    threads: usize,
    tables: Arc<Store>,
    state: Mutex<State>,
    work_arrived: Condvar,
    /// Quick boards are waiting, and no thread is free for them.
    boards_waiting: AtomicBool,
}

struct State {
    schedule: Schedule,
    /// What cancelled calls left. Freeing it takes too long for a network thread.
    garbage: Vec<Box<dyn Send>>,
    sleeping: usize,
    timesheet: Timesheet,
    stopped: bool,
}

impl Pool {
    pub fn start(
        threads: NonZeroUsize,
        schedule: Schedule,
        tables: Arc<Store>,
    ) -> Result<Arc<Self>, Error> {
        let (garbage, timesheet) = (Vec::new(), Timesheet::new(threads.get()));
        let state = Mutex::new(State { schedule, garbage, sleeping: 0, timesheet, stopped: false });
        let pool = Arc::new(Self {
            threads: threads.get(),
            tables,
            state,
            work_arrived: Condvar::new(),
            boards_waiting: AtomicBool::new(false),
        });
        for number in 0..threads.get() {
            let shared = Arc::clone(&pool);
            if let Err(cause) = std::thread::Builder::new()
                .name(format!("solver-{number}"))
                .spawn(move || shared.work())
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

    /// Answers quick boards on this thread. From the first that lacks its table, they become slow tasks.
    pub fn answer_chunk(&self, job: &Arc<Job>, boards: Range<usize>) {
        let missed = answer_chunk(job, boards.clone())..boards.end;
        if !missed.is_empty() {
            let mut state = lock(&self.state);
            state.schedule.add_missed(job, missed);
            self.announce(state);
        }
    }

    /// Looks again at work that was passed over.
    pub fn wake(&self) {
        self.announce(lock(&self.state));
    }

    pub fn cancel(&self, call: CallId) {
        let mut state = lock(&self.state);
        if let Some(removed) = state.schedule.remove(call) {
            state.garbage.push(Box::new(removed));
            self.announce(state);
        }
    }

    pub fn is_idle(&self) -> bool {
        let state = lock(&self.state);
        state.sleeping == self.threads && state.garbage.is_empty()
    }

    pub fn usage(&self) -> Usage {
        Usage { threads: self.threads, busy: lock(&self.state).timesheet.busy(Instant::now()) }
    }

    pub fn inspect<T>(&self, look: impl FnOnce(&Schedule) -> T) -> T {
        look(&lock(&self.state).schedule)
    }

    /// Wakes one thread if there is work. That thread wakes the next, if there is more.
    fn announce(&self, state: MutexGuard<'_, State>) {
        let has_chunk = state.schedule.quick.has_chunk();
        self.boards_waiting.store(has_chunk && state.sleeping == 0, Ordering::Relaxed);
        if state.sleeping > 0
            && (has_chunk || !state.garbage.is_empty() || state.schedule.has_turn())
        {
            drop(state);
            self.work_arrived.notify_one();
        }
    }

    fn work(&self) {
        let (mut last_turn, mut may_help) = (Instant::now(), true);
        let mut state = lock(&self.state);
        while !state.stopped {
            let starved = last_turn.elapsed() > LONGEST_STARVATION && state.schedule.has_turn();
            let is_building = self.tables.claimed() > 0;
            if let Some(garbage) = state.garbage.pop() {
                self.announce(state);
                drop(garbage);
            } else if !starved && let Some((job, boards)) = state.schedule.quick.next_chunk() {
                self.announce(state);
                self.answer_chunk(&job, boards);
            } else if let Some(turn) = state.schedule.next_turn() {
                self.announce(state);
                if is_building {
                    self.work_arrived.notify_one();
                }
                self.take_turn(turn, starved);
                last_turn = Instant::now();
            } else if is_building && may_help {
                self.announce(state);
                may_help = self.help_to_build();
            } else {
                self.count_sleepers(&mut state, 1);
                let longest = match state.schedule.has_slow_tasks() {
                    true if is_building => RECHECK_BUILD,
                    true => RECHECK,
                    false => Duration::MAX,
                };
                let woken = self.work_arrived.wait_timeout(state, longest);
                state = woken.unwrap_or_else(PoisonError::into_inner).0;
                (last_turn, may_help) = (self.count_sleepers(&mut state, -1), true);
                continue;
            }
            state = lock(&self.state);
        }
    }

    /// Returns the time.
    fn count_sleepers(&self, state: &mut State, change: isize) -> Instant {
        let now = Instant::now();
        state.sleeping = state.sleeping.strict_add_signed(change);
        state.timesheet.set_awake(self.threads - state.sleeping, now);
        now
    }

    /// For one turn. False once other threads hold all the work.
    fn help_to_build(&self) -> bool {
        let start = Instant::now();
        let mut last_step = start;
        while start.elapsed() < TURN && !self.boards_waiting.load(Ordering::Relaxed) {
            // After a panic the build starts afresh, until a task that waits for it gets the error.
            if guarded(|| self.tables.help()) == Ok(true) {
                last_step = Instant::now();
            } else if last_step.elapsed() > BETWEEN_PHASES {
                return false;
            }
        }
        true
    }

    /// Works on one call's slow tasks until the turn is over. Tiny tasks share a turn.
    fn take_turn(&self, turn: Turn, starved: bool) {
        let Turn { label, call, is_admitted, mut work } = turn;
        let end = Instant::now() + TURN;
        let is_over =
            |now: Instant| now >= end || (!starved && self.boards_waiting.load(Ordering::Relaxed));
        loop {
            let running = match work {
                Assignment::Run(task, fiber) => Some((task, fiber)),
                Assignment::Begin(job, number) => match SlowTask::begin(job, number) {
                    Some(task) if task.footprint.is_heavy() => {
                        if let Some(call) =
                            lock(&self.state).schedule.scheduler(label).call_mut(call)
                        {
                            call.hold(task);
                        }
                        return;
                    }
                    task => task.map(|task| (Arc::clone(&task), task.fund_fiber())),
                },
            };
            let mut ended = None;
            if let Some((task, fiber)) = running {
                if let Some(fiber) = task.run(fiber, is_admitted, is_over) {
                    // Where the call was cancelled, the fiber is dropped after the lock.
                    if let Some(call) = lock(&self.state).schedule.scheduler(label).call_mut(call) {
                        call.park(task, fiber);
                    }
                    return;
                }
                ended = Some(task);
            }
            let mut state = lock(&self.state);
            let scheduler = state.schedule.scheduler(label);
            let was_last = scheduler.fiber_ended(call, ended.as_ref().map(|task| task.id()));
            let next = if is_over(Instant::now()) { None } else { scheduler.next_task_of(call) };
            drop(state);
            if let Some(task) = ended.filter(|_| was_last) {
                task.finish(Ok(()));
            }
            let Some(next) = next else { return };
            work = next;
        }
    }
}
