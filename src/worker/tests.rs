//! The scheduler and the pool, with no socket.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use tracing::Span;

use super::context::Context;
use super::job::Job;
use super::outbox::{CallId, Outbox};
use super::schedule::{Schedule, Turn};
use super::slow::SlowTask;
use super::{Settings, Worker};
use crate::Kernel;
use crate::chess::MateQuery;
use crate::wire::{Batch, BatchWriter, Limits, Questions, Response, proto};

const THREADS: usize = 2;

fn settings() -> Settings {
    let (threads, kernel) = (NonZeroUsize::new(THREADS).unwrap(), Kernel::default());
    let limits = Limits::DEFAULT;
    Settings { threads, kernel, limits, hash_mib: 1, cache_entries: 0, trace_parent: None }
}

fn boards(count: usize, questions: Questions) -> Bytes {
    let mut batch = BatchWriter::new(&questions.to_request(None), 0);
    (0..count).for_each(|_| batch.add_board(b"startpos"));
    batch.into_message()
}

fn endless_perft() -> Questions {
    Questions { perft_depth: Some(12), ..Questions::default() }
}

struct Bench {
    context: Arc<Context>,
    schedule: Schedule,
    calls: [Arc<Outbox>; 2],
    batches: u64,
}

impl Bench {
    fn new() -> Self {
        let context = Arc::new(Context::new(settings()).unwrap());
        let calls = [0, 1].map(|id| Arc::new(Outbox::new(CallId(id))));
        Self { context, schedule: Schedule::new(THREADS), calls, batches: 0 }
    }

    fn add(&mut self, call: usize, request: Bytes) {
        let batch = Batch::read(request, &Limits::DEFAULT, Kernel::default()).unwrap();
        let (context, outbox) = (Arc::clone(&self.context), Arc::clone(&self.calls[call]));
        self.batches += 1;
        self.schedule.add(&Job::open(batch, self.batches, context, outbox, &Span::none()).unwrap());
    }

    fn chunks(&mut self) -> Vec<(u64, usize)> {
        let chunks = std::iter::from_fn(|| self.schedule.next_chunk());
        chunks.map(|(job, boards)| (job.outbox.call.0, boards.len())).collect()
    }

    /// Takes a turn that outlasts its time. Returns what kind it was, and its task.
    fn take_turn(&mut self) -> (&'static str, Arc<SlowTask>) {
        let (kind, task) = match self.schedule.next_turn().unwrap() {
            Turn::Begin(job, number) => ("begin", SlowTask::begin(job, number).unwrap()),
            Turn::Resume(task, _) => ("resume", task),
            Turn::Help(task) => ("help", task),
        };
        assert!(self.schedule.park(Arc::clone(&task), task.strand()).is_none());
        (kind, task)
    }
}

#[test]
fn calls_take_turns_by_the_chunk() {
    let mut bench = Bench::new();
    bench.add(0, boards(5000, Questions::default()));
    bench.add(1, boards(2100, Questions::default()));
    assert_eq!(bench.chunks(), [(0, 2048), (1, 2048), (0, 2048), (1, 52), (0, 904)]);
}

#[test]
fn a_call_that_is_not_read_is_passed_over_until_it_is() {
    let mut bench = Bench::new();
    while bench.calls[0].accepts_answers() {
        bench.batches += 1;
        bench.calls[0].post(Response { batch_index: bench.batches, ..Default::default() });
    }
    bench.add(0, boards(1, Questions::default()));
    bench.add(0, boards(1, endless_perft()));
    bench.add(1, boards(2, Questions::default()));
    assert_eq!((bench.chunks(), bench.schedule.has_turn()), (vec![(1, 2)], false));
    bench.calls[0].take();
    assert_eq!((bench.chunks(), bench.schedule.has_turn()), (vec![(0, 1)], true));
}

#[test]
fn a_call_runs_a_few_tasks_at_once_and_shares_turns_with_another() {
    let mut bench = Bench::new();
    bench.add(0, boards(50, endless_perft()));
    let begun = (0..40).filter(|_| bench.take_turn().0 == "begin").count();
    assert_eq!(begun, 2 * THREADS);
    bench.add(1, boards(1, endless_perft()));
    let calls: Vec<_> = (0..4).map(|_| bench.take_turn().1.job().outbox.call.0).collect();
    assert_eq!(calls, [1, 0, 1, 0]);
}

#[test]
fn a_new_batch_passes_one_that_has_a_long_task() {
    let mut bench = Bench::new();
    bench.add(0, boards(50, endless_perft()));
    let first = bench.take_turn().1.job().id;
    bench.add(0, boards(1, endless_perft()));
    let next = std::iter::repeat_with(|| bench.take_turn()).find(|(kind, _)| *kind == "begin");
    assert_ne!(next.unwrap().1.job().id, first);
}

#[test]
fn idle_threads_join_a_task_and_the_last_one_out_finishes_it() {
    let mut bench = Bench::new();
    bench.add(0, boards(1, endless_perft()));
    let task = bench.take_turn().1;
    assert!(matches!(bench.schedule.next_turn(), Some(Turn::Resume(..))));
    assert!(matches!(bench.schedule.next_turn(), Some(Turn::Help(_))));
    assert!(!bench.schedule.has_turn(), "more strands than threads");
    let ends = [(); THREADS].map(|()| bench.schedule.strand_ended(CallId(0), Some(task.id())));
    assert_eq!(ends, [false, true]);
    assert!(bench.schedule.long_tasks(CallId(0)).is_empty());
}

#[test]
fn a_cancelled_call_leaves_nothing_behind() {
    let mut bench = Bench::new();
    bench.add(0, boards(1, Questions::default()));
    bench.add(0, boards(9, endless_perft()));
    let task = bench.take_turn().1;
    drop(bench.schedule.remove(CallId(0)));
    assert!(!bench.schedule.has_chunk() && !bench.schedule.has_turn());
    assert!(bench.schedule.park(Arc::clone(&task), task.strand()).is_some());
}

/// With the tests of how short a step is, this is the promise that work stops within 100 ms.
#[test]
fn no_thread_takes_a_second_step_after_a_cancellation() {
    let worker = Worker::start(settings()).unwrap();
    let mate = Questions { mate: Some(MateQuery::within(20)), ..Questions::default() };
    let count = proto::QueensTask { n: Some(22), ..Default::default() };
    let count = BatchWriter::of_queens(&count, None).into_message();
    for request in [boards(3, endless_perft()), boards(3, mate), count] {
        let mut call = worker.open(Span::none());
        let outbox = Arc::clone(&call.outbox);
        let steps = || outbox.steps.load(Ordering::SeqCst);
        let wait_until = |holds: &dyn Fn() -> bool| {
            let mut tries = (0..60_000).inspect(|_| std::thread::sleep(Duration::from_millis(1)));
            assert!(tries.any(|_| holds()));
        };
        call.submit(request);
        wait_until(&|| steps() > 200);
        drop(call);
        let when_cancelled = steps();
        // Every task holds the outbox.
        wait_until(&|| Arc::strong_count(&outbox) == 1);
        assert!(steps() - when_cancelled <= THREADS);
    }
}

#[test]
fn a_game_waits_while_its_client_does_not_read() {
    let (mut bench, questions) =
        (Bench::new(), Questions { plies: true, explain: true, ..Questions::default() });
    let mut batch = BatchWriter::new(&questions.to_request(None), 0);
    batch.add_board(format!("startpos moves {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(5000)).as_bytes());
    bench.add(0, batch.into_message());
    let Some(Turn::Begin(job, number)) = bench.schedule.next_turn() else { panic!("no task") };
    let task = SlowTask::begin(job, number).unwrap();
    let strand = task.run(task.strand(), |_| false).expect("it stops before its end");
    assert!(bench.schedule.park(task, strand).is_none());
    assert!(!matches!(bench.schedule.next_turn(), Some(Turn::Resume(..))));
    while bench.calls[0].take().is_some() {}
    assert!(matches!(bench.schedule.next_turn(), Some(Turn::Resume(..))));
}
