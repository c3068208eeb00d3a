//! The fields of the contract that no promise is about, and the cache.

use crate::support::grpc::queens_task::Goal;
use crate::support::grpc::*;
use crate::support::{CHECK, START, Worker};

fn task(n: u32, goal: Goal) -> QueensTask {
    QueensTask { n: Some(n), goal: Some(goal), ..Default::default() }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_unary_call_answers_in_task_order() {
    let worker = Worker::start("");
    let texts: Vec<_> = (0..5000).map(|index| if index % 7 == 0 { CHECK } else { START }).collect();
    let response = ask(
        &mut worker.client().await,
        EvaluateRequest { queens: counts(&[13, 1, 8]).queens, ..boards(&texts) },
    )
    .await;
    let moves = response
        .boards
        .iter()
        .flat_map(|run| run.legal_move_counts.iter().copied().zip(run.sides_to_move()));
    assert!(moves.eq(texts.iter().map(|&text| if text == CHECK {
        (4, Color::Black)
    } else {
        (20, Color::White)
    })));
    assert!(response.queens.iter().map(QueensResult::solution_count).eq([73_712, 1, 92]));
}

#[tokio::test(flavor = "multi_thread")]
async fn queens_tasks_have_every_goal() {
    let worker = Worker::start("");
    let shard = |index, scheme: &str| {
        Goal::Count(QueensCount {
            unique: false,
            shard: Some(Shard { index, count: 2, scheme: scheme.into() }),
        })
    };
    let page = |start_after| Goal::List(QueensList { page_size: 3, start_after });
    let clash = vec![Cell { row: 0, column: 0 }, Cell { row: 2, column: 2 }];
    let queens = vec![
        task(8, Goal::Count(QueensCount { unique: true, shard: None })),
        task(8, shard(0, "")),
        task(8, shard(1, "rows-1")),
        task(6, page(None)),
        task(6, page(Some(Solution { columns: vec![3, 0, 4, 1, 5, 2] }))),
        task(3, Goal::Any(QueensAny {})),
        QueensTask { n: Some(8), placed: clash.clone(), ..Default::default() },
        task(8, shard(2, "")),
        task(8, shard(0, "other-9")),
    ];
    let results = ask(&mut worker.client().await, EvaluateRequest { queens, ..Default::default() })
        .await
        .queens;
    assert_eq!((results[0].solution_count, results[0].unique_count), (Some(92), Some(12)));
    assert_eq!(
        (results[1].solution_count() + results[2].solution_count(), &*results[1].shard_scheme),
        (92, "rows-1")
    );
    assert_eq!(
        [3, 4, 5].map(|at| (results[at].solutions.len(), results[at].more_solutions)),
        [(3, true), (1, false), (0, false)]
    );
    assert_eq!((results[6].solution_count, &results[6].conflict), (Some(0), &clash));
    assert_eq!(
        [7, 8].map(|at| results[at].error.as_ref().unwrap().code()),
        [ErrorCode::Malformed, ErrorCode::Unsupported]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_batch_reports_progress_that_never_falls() {
    let worker = Worker::start("");
    let request = EvaluateRequest { task_timeout: millis(3300), ..counts(&[21]) };
    let (responses, _) = exchange(&mut worker.client().await, vec![request]).await;
    let fractions: Vec<_> =
        responses.iter().filter_map(|response| Some(response.progress?.fraction)).collect();
    assert!(fractions.len() >= 2 && fractions.is_sorted() && fractions[0] < 1.0, "{fractions:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn counts_are_remembered_up_to_a_bound() {
    let worker = Worker::start("--cache-entries 2");
    let mut client = worker.client().await;
    for (n, skip_cache, cached) in [
        (8, false, false),
        (8, false, true),
        (8, true, false),
        (9, false, false),
        (10, false, false),
        (8, false, false),
    ] {
        assert_eq!(
            ask(&mut client, EvaluateRequest { skip_cache, ..counts(&[n]) }).await.queens[0].cached,
            cached,
            "N = {n}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_count_in_flight_is_shared_and_outlives_the_caller_that_began_it() {
    let worker = Worker::start("");
    let mut client = worker.client().await;
    let mut first = Stream::with(&mut client, counts(&[17])).await;
    first.requests.send(counts(&[1])).await.unwrap();
    first.completion().await;
    let mut second = Stream::with(&mut client, counts(&[17])).await;
    worker.await_metric("cache_hits", |hits| hits == 1);
    assert_eq!(worker.metric("queue_depth"), 2, "the count was not in flight");
    drop(first);
    let result = second.completion().await.queens.remove(0);
    assert_eq!(worker.metric("tasks_total"), 2, "the first caller got its answer");
    assert_eq!((result.solution_count, result.cached), (Some(95_815_104), true));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_of_one_thread_answers_short_batches_where_it_reads_them() {
    let worker = Worker::start("--threads 1");
    let mut client = worker.client().await;
    let batch = |rows: usize| boards(&[CHECK, START, "junk", START].repeat(rows / 4));
    let (responses, status) = exchange(&mut client, vec![batch(1000); 200]).await;
    assert!(status.is_none() && responses.len() == 200);
    let verdicts = [Verdict::Check, Verdict::Safe, Verdict::Error, Verdict::Safe];
    assert!(
        responses.iter().all(|own| own.batch_complete && own.verdicts() == verdicts.repeat(250))
    );
    assert_eq!(worker.process.first_thread_ticks("solver-0"), 0);

    let (responses, _) = exchange(&mut client, vec![batch(10_000)]).await;
    assert!(responses.iter().flat_map(EvaluateResponse::verdicts).eq(verdicts.repeat(2500)));
}
