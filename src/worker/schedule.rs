//! Which work comes next. Calls take turns, and within a call new slow tasks take turns with old ones.
//!
//! This is plain data with no threads and no clock; the pool calls it under its lock.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::boards::chunk_end;
use super::job::Job;
use super::outbox::Outbox;
use super::slow::SlowTask;
use crate::search::Strand;

/// A turn on a thread for a call's slow tasks.
pub(super) enum Turn {
    Begin(Arc<Job>, usize),
    Resume(Arc<SlowTask>, Strand),
    /// Add a strand to a task.
    Help(Arc<SlowTask>),
}

pub(super) struct Schedule {
    threads: usize,
    /// For each call with plain boards waiting: its batches, oldest first. The front call is next.
    quick: VecDeque<VecDeque<Cursor>>,
    slow: VecDeque<SlowCall>,
}

/// A batch, and its first task that nobody has taken.
struct Cursor {
    job: Arc<Job>,
    next: usize,
}

pub(super) struct SlowCall {
    outbox: Arc<Outbox>,
    waiting: VecDeque<Cursor>,
    /// Tasks that were begun and are not over.
    begun: usize,
    /// Those of them that outlasted their first turn.
    long: Vec<LongTask>,
    parked: VecDeque<(Arc<SlowTask>, Strand)>,
    began_last: bool,
}

struct LongTask {
    task: Arc<SlowTask>,
    strands: usize,
    /// A strand has ended, so another would find nothing to do.
    exhausted: bool,
}

impl Schedule {
    pub fn new(threads: usize) -> Self {
        Self { threads, quick: VecDeque::new(), slow: VecDeque::new() }
    }

    pub fn add(&mut self, job: &Arc<Job>) {
        let cursor = || Cursor { job: Arc::clone(job), next: 0 };
        if job.quick_boards() > 0 {
            match self.quick.iter_mut().find(|call| Arc::ptr_eq(&call[0].job.outbox, &job.outbox)) {
                Some(call) => call.push_back(cursor()),
                None => self.quick.push_back([cursor()].into()),
            }
        }
        if job.slow_tasks() > 0 {
            match self.slow_call(&job.outbox) {
                Some(call) => call.waiting.push_back(cursor()),
                None => self.slow.push_front(SlowCall::new(cursor())),
            }
        }
    }

    /// Takes out a call's work, for the caller to drop outside the lock.
    pub fn remove(&mut self, outbox: &Arc<Outbox>) -> impl Sized + use<> {
        let quick = self.quick.iter().position(|call| Arc::ptr_eq(&call[0].job.outbox, outbox));
        let slow = self.slow.iter().position(|call| Arc::ptr_eq(&call.outbox, outbox));
        (quick.and_then(|at| self.quick.remove(at)), slow.and_then(|at| self.slow.remove(at)))
    }

    pub fn has_chunk(&self) -> bool {
        self.quick.iter().any(|call| call[0].job.outbox.has_space())
    }

    pub fn next_chunk(&mut self) -> Option<(Arc<Job>, Range<usize>)> {
        let at = self.quick.iter().position(|call| call[0].job.outbox.has_space())?;
        let mut call = self.quick.remove(at)?;
        let Cursor { job, next } = call.pop_front()?;
        let end = chunk_end(&job, next);
        if end < job.quick_boards() {
            call.push_front(Cursor { job: Arc::clone(&job), next: end });
        }
        if !call.is_empty() {
            self.quick.push_back(call);
        }
        Some((job, next..end))
    }

    pub fn has_turn(&self) -> bool {
        self.slow.iter().any(|call| call.has_turn(self.threads))
    }

    pub fn next_turn(&mut self) -> Option<Turn> {
        let at = self.slow.iter().position(|call| call.has_turn(self.threads))?;
        let mut call = self.slow.remove(at)?;
        let turn = call.next_turn(self.threads);
        self.slow.push_back(call);
        turn
    }

    /// Another task of the same call, for a turn whose task ended early.
    pub fn next_task_of(&mut self, outbox: &Arc<Outbox>) -> Option<Turn> {
        let threads = self.threads;
        self.slow_call(outbox).filter(|call| call.may_begin(threads))?.begin()
    }

    /// Keeps a strand whose turn is over. It comes back where its call was cancelled.
    pub fn park(&mut self, task: Arc<SlowTask>, strand: Strand) -> Option<Strand> {
        let Some(call) = self.slow_call(&task.job().outbox) else { return Some(strand) };
        if !call.long.iter().any(|long| Arc::ptr_eq(&long.task, &task)) {
            call.long.push(LongTask { task: Arc::clone(&task), strands: 1, exhausted: false });
        }
        call.parked.push_back((task, strand));
        None
    }

    /// Notes that a strand is gone, or that a task needed none. True if its task has no other.
    pub fn strand_ended(&mut self, outbox: &Arc<Outbox>, task: Option<&Arc<SlowTask>>) -> bool {
        let Some(call) = self.slow_call(outbox) else { return false };
        if let Some(at) =
            call.long.iter().position(|long| task.is_some_and(|task| Arc::ptr_eq(&long.task, task)))
        {
            call.long[at].exhausted = true;
            call.long[at].strands -= 1;
            if call.long[at].strands > 0 {
                return false;
            }
            call.long.remove(at);
        }
        call.begun -= 1;
        self.slow.retain(|call| call.begun > 0 || !call.waiting.is_empty());
        true
    }

    pub fn long_tasks(&mut self, outbox: &Arc<Outbox>) -> Vec<Arc<SlowTask>> {
        self.slow_call(outbox)
            .into_iter()
            .flat_map(|call| &call.long)
            .map(|long| Arc::clone(&long.task))
            .collect()
    }

    fn slow_call(&mut self, outbox: &Arc<Outbox>) -> Option<&mut SlowCall> {
        self.slow.iter_mut().find(|call| Arc::ptr_eq(&call.outbox, outbox))
    }
}

impl SlowCall {
    fn new(first: Cursor) -> Self {
        let outbox = Arc::clone(&first.job.outbox);
        Self {
            outbox,
            waiting: [first].into(),
            begun: 0,
            long: Vec::new(),
            parked: VecDeque::new(),
            began_last: false,
        }
    }

    /// A few more tasks than threads let a short task pass long ones. Many more would only spread
    /// each task's time limit thinner.
    fn may_begin(&self, threads: usize) -> bool {
        !self.waiting.is_empty() && self.begun < 2 * threads && self.outbox.has_space()
    }

    fn has_turn(&self, threads: usize) -> bool {
        !self.parked.is_empty()
            || self.may_begin(threads)
            || self.long.iter().any(|long| long.wants_help(threads))
    }

    fn next_turn(&mut self, threads: usize) -> Option<Turn> {
        self.began_last = self.may_begin(threads) && (self.parked.is_empty() || !self.began_last);
        if self.began_last {
            self.begin()
        } else if let Some((task, strand)) = self.parked.pop_front() {
            Some(Turn::Resume(task, strand))
        } else {
            let long = self.long.iter_mut().find(|long| long.wants_help(threads))?;
            long.strands += 1;
            Some(Turn::Help(Arc::clone(&long.task)))
        }
    }

    /// Begins the oldest task, but lets a batch with nothing running pass one that has a long task.
    fn begin(&mut self) -> Option<Turn> {
        let is_running = |cursor: &Cursor| {
            self.long.iter().any(|long| Arc::ptr_eq(long.task.job(), &cursor.job))
        };
        let at = self.waiting.iter().position(|cursor| !is_running(cursor)).unwrap_or(0);
        let cursor = self.waiting.get_mut(at)?;
        let turn = Turn::Begin(Arc::clone(&cursor.job), cursor.next);
        cursor.next += 1;
        if cursor.next == cursor.job.slow_tasks() {
            self.waiting.remove(at);
        }
        self.begun += 1;
        Some(turn)
    }
}

impl LongTask {
    fn wants_help(&self, threads: usize) -> bool {
        !self.exhausted && self.strands < threads
    }
}
