//! The scheduler and the pool, with no socket.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::FutureExt;
use tracing::Span;

use super::call::caller::{CallId, Caller, Method};
use super::call::job::Job;
use super::call::outbox::Outbox;
use super::context::Context;
use super::metrics::TaskLabel;
use super::schedule::gate::Gate;
use super::schedule::slow_call::Assignment;
use super::schedule::{Schedule, Turn};
use super::spans::Traced;
use super::tasks::slow::SlowTask;
use super::{LocalCall, Settings, Worker};
use crate::base::search::Fiber;
use crate::chess::{Column, MateQuery, Value, Verdict};
use crate::query::{Limits, Questions, Work as Asked};
use crate::wire::proto::queens_task::Goal;
use crate::wire::{Batch, BatchBuilder, Response, proto};
use crate::{ErrorKind, Kernel};

const THREADS: usize = 2;

fn settings() -> Settings {
    let (threads, kernel) = (NonZeroUsize::new(THREADS).unwrap(), Kernel::default());
    let limits = Limits { max_memory_mib: Some(512), ..Limits::DEFAULT };
    Settings { threads, kernel, limits, hash_mib: 1, cache_entries: 0, trace_parent: None }
}

fn boards(count: usize, questions: Questions) -> Bytes {
    let mut batch = BatchBuilder::new(Asked { questions, ..Asked::default() }, 0);
    (0..count).for_each(|_| _ = batch.add_board(b"startpos"));
    batch.finish().encode()
}

fn endless_perft() -> Questions {
    Questions { perft_depth: Some(12), ..Questions::default() }
}

fn queens(task: proto::QueensTask) -> Bytes {
    Batch::of_queens(&task, None).encode()
}

fn count(n: u32) -> Bytes {
    queens(proto::QueensTask { n: Some(n), ..Default::default() })
}

fn stream(id: u64) -> Caller {
    Caller {
        id: CallId(id),
        method: Method::EvaluateStream,
        arrived: Instant::now(),
        deadline: None,
    }
}

struct Bench {
    context: Arc<Context>,
    schedule: Schedule,
    calls: [Arc<Outbox>; 8],
    batches: u64,
}

impl Bench {
    fn new() -> Self {
        Self::with(settings())
    }

    fn with_little_memory() -> Self {
        let limits = Limits { max_memory_mib: Some(48), ..Limits::DEFAULT };
        Self::with(Settings { limits, ..settings() })
    }

    fn with(settings: Settings) -> Self {
        let context = Arc::new(Context::new(settings).unwrap());
        let open = |id| Arc::new(Outbox::new(stream(id as u64), Arc::clone(&context.memory)));
        let (calls, schedule) =
            (std::array::from_fn(open), Schedule::new(THREADS, 256, &context.memory));
        Self { context, schedule, calls, batches: 0 }
    }

    fn add(&mut self, call: usize, request: Bytes) {
        let mut batch = Batch::read(request, &Limits::DEFAULT).unwrap();
        batch.prepare(&Limits::DEFAULT, Kernel::default()).unwrap();
        let (context, outbox) = (Arc::clone(&self.context), Arc::clone(&self.calls[call]));
        let (batch, parent) =
            ((batch, context.memory.backlog.overdraw(0)), Traced::new(Span::none(), None));
        self.batches += 1;
        self.schedule.add(&Job::open(batch, self.batches, context, outbox, &parent).unwrap());
    }

    fn chunks(&mut self) -> Vec<(u64, usize)> {
        let chunks = std::iter::from_fn(|| self.schedule.quick.next_chunk());
        chunks.map(|(job, boards)| (job.outbox.caller.id.0, boards.len())).collect()
    }

    /// Takes a turn that outlasts its time. Returns whether it began a task, and the task.
    fn take_turn(&mut self) -> (bool, Arc<SlowTask>) {
        let Turn { label, call, work, .. } = self.schedule.next_turn().unwrap();
        let call = self.schedule.scheduler(label).call_mut(call).unwrap();
        match work {
            Assignment::Run(task, fiber) => {
                call.park(Arc::clone(&task), fiber);
                (false, task)
            }
            Assignment::Begin(job, number) => {
                let task = SlowTask::begin(job, number).unwrap();
                if task.footprint.is_heavy() {
                    call.hold(Arc::clone(&task));
                } else {
                    call.park(Arc::clone(&task), task.fund_fiber());
                }
                (true, task)
            }
        }
    }

    /// How many of these turns each call gets.
    fn shares(&mut self, turns: usize) -> [usize; 8] {
        let mut shares = [0; 8];
        (0..turns).for_each(|_| shares[self.take_turn().1.job().outbox.caller.id.0 as usize] += 1);
        shares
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
        bench.calls[0].post(Response::to(0, bench.batches));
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
    let begun = (0..40).filter(|_| bench.take_turn().0).count();
    assert_eq!(begun, 2 * THREADS);
    bench.add(1, boards(1, endless_perft()));
    assert_eq!(bench.shares(4)[..2], [2, 2]);
}

#[test]
fn calls_beyond_the_threads_share_one_turn_in_eight_and_another_kind_waits_for_none() {
    let mut bench = Bench::new();
    (0..6).for_each(|call| bench.add(call, boards(1, endless_perft())));
    assert_eq!(bench.shares(64), [28, 28, 2, 2, 2, 2, 0, 0]);
    // The least served is the first of the queue.
    bench.add(6, boards(1, endless_perft()));
    assert_eq!(bench.shares(16)[2..], [0, 0, 0, 0, 2, 0]);
    bench
        .add(7, boards(1, Questions { mate: Some(MateQuery::within(20)), ..Questions::default() }));
    assert_eq!(bench.shares(16)[7], 8);
}

#[test]
fn a_large_task_starts_only_with_a_place_and_its_memory() {
    let mut bench = Bench::new();
    let solvers = bench.context.memory.solvers.clone();
    let taken = solvers.overdraw(solvers.capacity() - (8 << 20));
    let goal = Some(Goal::Any(proto::QueensAny {}));
    let one = queens(proto::QueensTask { n: Some(1_000_000), goal, ..Default::default() });
    (0..3).for_each(|call| bench.add(call, one.clone()));
    assert_eq!((bench.shares(3)[..3].to_vec(), bench.schedule.has_turn()), (vec![1, 1, 1], false));
    drop(taken);
    assert_eq!(bench.shares(16)[..3], [8, 8, 0]);
    assert_eq!(solvers.used(), 2 * 19_000_000);
}

#[test]
fn searches_leave_room_to_build_any_table() {
    let memory = Context::new(settings()).unwrap().memory;
    let mut searches = Vec::new();
    while memory.room_for_search() >= 1 << 20 {
        searches.push(memory.solvers.overdraw(1 << 20));
    }
    assert!((41..44).contains(&(memory.solvers.room() >> 20)), "{}", memory.solvers.room());
    let pawns = ["8/8/8/8/1p6/8/P7/K6k w", "k7/8/8/8/8/8/PP6/K7 w"];
    std::thread::scope(|scope| {
        let score = |fen: &str| memory.endgames.score(&fen.parse().unwrap()).unwrap().unwrap();
        let builds = pawns.map(|fen| scope.spawn(move || score(fen)));
        while !builds.iter().all(|build| build.is_finished()) {
            assert!(memory.endgames.store.bytes() <= memory.solvers.room());
            std::thread::sleep(Duration::from_millis(1));
        }
    });
}

#[test]
fn a_build_waits_for_a_search_that_has_taken_its_room() {
    let mut bench = Bench::with_little_memory();
    let memory = Arc::clone(&bench.context.memory);
    let goal = Some(Goal::Any(proto::QueensAny {}));
    bench.add(0, queens(proto::QueensTask { n: Some(1_000_000), goal, ..Default::default() }));
    assert_eq!((bench.shares(2)[0], memory.solvers.used()), (2, 19_000_000));

    let tables = memory.endgames.clone();
    let inquiry = tables.inquiry(&"k7/8/8/8/8/8/8/1BNK4 w".parse().unwrap()).unwrap();
    let mut row = Fiber::new(async move { _ = tables.answer(inquiry).await.unwrap() });
    for _ in 0..100 {
        assert!(!row.step() && memory.endgames.store.bytes() <= memory.solvers.room());
    }
    drop(bench.schedule.remove(CallId(0)));
    assert!((0..100_000).any(|_| row.step()));
}

#[test]
fn a_task_never_waits_for_its_own_memory_to_build_its_table() {
    let mut bench = Bench::with_little_memory();
    let columns = [Column::Wdl, Column::CanMate].into_iter().collect();
    let questions = Questions { columns, ..Questions::default() };
    bench.add(0, typed(&["k7/8/8/8/8/8/8/1BNK4 w"], questions).encode());
    let task = bench.take_turn().1;
    let (fiber, started) = (task.fund_fiber(), Instant::now());
    assert!(bench.context.memory.solvers.room() < 6 << 20);
    assert!(task.run(fiber, true, |now| (now - started).as_secs() > 20).is_none());
    assert!(bench.context.memory.endgames.store.bytes() > 5 << 20);
}

#[test]
fn the_freshest_call_goes_first_once_the_oldest_would_be_late() {
    let (now, second) = (Instant::now(), Duration::from_secs(1));
    for (time, order) in [(10_000, [1, 2, 3]), (40, [3, 2, 1])] {
        let mut gate = Gate::new(1);
        for id in 0..4 {
            let arrived = now - second * (13 - id);
            let deadline = Some(arrived + second * time);
            gate.enter(Caller { method: Method::Evaluate, arrived, deadline, ..stream(id.into()) });
        }
        let next = |()| {
            let running = gate.admitted().next().unwrap();
            gate.leave(running);
            gate.admitted().next().unwrap().0
        };
        assert_eq!([(); 3].map(next), order);
    }
}

#[test]
fn no_work_starts_after_its_deadline() {
    let mut bench = Bench::new();
    let late = Caller { deadline: Some(Instant::now()), ..stream(0) };
    bench.calls[0] = Arc::new(Outbox::new(late, Arc::clone(&bench.context.memory)));
    bench.add(0, boards(1, Questions::default()));
    bench.add(0, count(8));
    assert!(!bench.schedule.quick.has_chunk() && !bench.schedule.has_turn());
}

/// Each piece of it, up to the search, is a millisecond or a few.
#[test]
fn setting_up_a_huge_task_pauses() {
    let (mut bench, n) = (Bench::new(), 340_002);
    let columns = (1..n).step_by(2).chain((0..n).step_by(2));
    let placed = (0..n - 2).zip(columns).map(|(row, column)| proto::Cell { row, column }).collect();
    let goal = Some(Goal::Any(proto::QueensAny {}));
    bench.add(0, queens(proto::QueensTask { n: Some(n), placed, goal, ..Default::default() }));
    let task = bench.take_turn().1;
    let (mut fiber, mut steps) = (Some(task.fund_fiber()), 0);
    while let Some(next) = fiber.and_then(|fiber| task.run(fiber, true, |_| true)) {
        (fiber, steps) = (Some(next), steps + 1);
    }
    assert!(steps > 400, "{steps}");
}

#[test]
fn a_new_batch_passes_one_that_has_a_long_task() {
    let mut bench = Bench::new();
    bench.add(0, boards(50, endless_perft()));
    let first = bench.take_turn().1.job().id;
    bench.add(0, boards(1, endless_perft()));
    let next = std::iter::repeat_with(|| bench.take_turn()).find(|&(began, _)| began);
    assert_ne!(next.unwrap().1.job().id, first);
}

#[test]
fn idle_threads_join_a_task_and_the_last_one_out_finishes_it() {
    let mut bench = Bench::new();
    bench.add(0, boards(1, endless_perft()));
    let task = bench.take_turn().1;
    let running = [(); THREADS].map(|()| bench.schedule.next_turn().unwrap().work);
    assert!(running.iter().all(|work| matches!(work, Assignment::Run(..))));
    assert!(!bench.schedule.has_turn(), "more fibers than threads");
    let scheduler = bench.schedule.scheduler(TaskLabel::Perft);
    assert_eq!(
        [(); THREADS].map(|()| scheduler.fiber_ended(CallId(0), Some(task.id()))),
        [false, true]
    );
    assert!(!bench.schedule.has_slow_tasks());
}

#[test]
fn a_cancelled_call_leaves_nothing_behind() {
    let mut bench = Bench::new();
    bench.add(0, boards(1, Questions::default()));
    bench.add(0, boards(9, endless_perft()));
    bench.take_turn();
    drop(bench.schedule.remove(CallId(0)));
    assert!(!bench.schedule.quick.has_chunk() && !bench.schedule.has_slow_tasks());
    assert_eq!(bench.context.memory.solvers.used(), 0);
}

/// With the tests of how short a step is, this is the promise that work stops within 100 ms.
#[test]
fn no_thread_takes_a_second_step_after_a_cancellation() {
    let worker = Worker::start(settings()).unwrap();
    let mate = Questions { mate: Some(MateQuery::within(20)), ..Questions::default() };
    for message in [boards(3, endless_perft()), boards(3, mate), count(22)] {
        let mut call = worker.open(Method::EvaluateStream, None, ("", None));
        let outbox = Arc::clone(&call.responses.outbox);
        let steps = || outbox.steps.load(Ordering::SeqCst);
        let wait_until = |holds: &dyn Fn() -> bool| {
            let mut tries = (0..60_000).inspect(|_| std::thread::sleep(Duration::from_millis(1)));
            assert!(tries.any(|_| holds()));
        };
        call.submit(Batch::read(message, &Limits::DEFAULT), worker.memory().traffic.overdraw(0))
            .unwrap();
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
    let mut batch = BatchBuilder::new(Asked { questions, ..Asked::default() }, 0);
    batch.add_board(format!("startpos moves {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(5000)).as_bytes());
    bench.add(0, batch.finish().encode());
    bench.take_turn();
    let Assignment::Run(task, fiber) = bench.schedule.next_turn().unwrap().work else { panic!() };
    let fiber = task.run(fiber, true, |_| false).expect("it stops before its end");
    bench.schedule.scheduler(TaskLabel::Game).call_mut(CallId(0)).unwrap().park(task, fiber);
    assert!(!bench.schedule.has_turn());
    while bench.calls[0].take().is_some() {}
    assert!(bench.schedule.has_turn());
}

fn typed(boards: &[&str], questions: Questions) -> Batch {
    let mut batch = BatchBuilder::new(Asked { questions, ..Asked::default() }, 0);
    boards.iter().for_each(|board| _ = batch.add_board(board.as_bytes()));
    batch.finish()
}

/// With no runtime.
fn next_response(call: &mut LocalCall) -> Response {
    let mut tries = (0..60_000).inspect(|_| std::thread::sleep(Duration::from_millis(1)));
    tries.find_map(|_| call.next().now_or_never()).unwrap()
}

#[test]
fn a_local_call_takes_boards_and_gives_columns_within_the_limits() {
    let worker = Worker::start(settings()).unwrap();
    let mut call = worker.open_local();
    let columns = [Column::MoveIds].into_iter().collect();
    call.push(typed(
        &["junk", "7k/8/8/8/8/8/8/K5R1 b"],
        Questions { columns, ..Default::default() },
    ));
    let run = next_response(&mut call).typed.runs.remove(0);
    assert_eq!(run.verdicts, [None, Some(Verdict::Safe)]);
    assert_eq!(run.columns.get(Column::MoveIds, 1), Some(Value::MoveIds(&[63 + 64 * 55])));

    call.push(typed(&["startpos"], Questions { perft_depth: Some(21), ..Default::default() }));
    let refusal = next_response(&mut call);
    assert_eq!((refusal.batch_index, refusal.error.unwrap().kind()), (1, ErrorKind::OverLimit));
}

#[test]
fn a_local_call_waits_for_memory_and_gives_it_back_when_dropped() {
    let worker = Worker::start(settings()).unwrap();
    let (memory, mut call) = (worker.memory(), worker.open_local());
    let (unused, others) = (memory.reserved(), memory.traffic.overdraw(memory.traffic.capacity()));
    call.push(typed(&["startpos"; 20_000], Questions::default()));
    assert!(call.next().now_or_never().is_none() && memory.is_short());
    drop(others);
    assert!(!next_response(&mut call).typed.runs.is_empty());

    call.push(typed(&["startpos"], endless_perft()));
    drop(call);
    let mut tries = (0..60_000).inspect(|_| std::thread::sleep(Duration::from_millis(1)));
    assert!(tries.any(|_| worker.is_idle() && memory.reserved() == unused));
}
