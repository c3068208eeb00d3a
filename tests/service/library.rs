//! The public client and server, in this process and against the program.

use std::time::Duration;

use queenside::ErrorKind;
use queenside::chess::{Game, MateQuery, MateSolver, Options};
use queenside::client::{Client, ClientError, Credentials, Questions, blocking};
use queenside::queens::{CountQuery, Problem};
use queenside::server::{Config, Server};
use rustix::process::Signal;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use crate::support::{CHECK, MATE_IN_2, START, Worker, eventually};

fn asking(change: impl FnOnce(&mut Questions)) -> Questions {
    let mut questions = Questions::default();
    change(&mut questions);
    questions
}

async fn serve(config: Config) -> (String, oneshot::Sender<()>, tokio::task::JoinHandle<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, (stop, stopped)) = (listener.local_addr().unwrap(), oneshot::channel());
    let serving = Server::new(config).unwrap().serve(listener, async { drop(stopped.await) });
    (address.to_string(), stop, tokio::spawn(serving))
}

#[tokio::test]
async fn answers_are_those_of_the_core_and_no_task_outlives_its_owner() {
    let (address, stop, serving) = serve(Config::default()).await;
    let client = Client::connect([address]).await.unwrap();
    let query = MateQuery::within(2);
    let questions =
        asking(|q| (q.fen, q.explain, q.mate, q.perft_depth) = (true, true, Some(query), Some(2)));
    let boards = [MATE_IN_2, "junk", CHECK, "8/8/8/8/8/8/P7/8 w"];
    let answers: Vec<_> = client.evaluate(boards, &questions).collect().await;
    assert_eq!(answers.len(), boards.len());
    for (board, answer) in boards.into_iter().zip(answers) {
        let (game, answer) = (Game::read(board, &Options::default()), answer.unwrap());
        assert_eq!(answer.report, game.clone().map(|game| game.report()));
        let (game, effort) = (game.ok(), Default::default());
        assert_eq!(answer.fen, game.as_ref().map(Game::fen));
        assert_eq!(answer.explanation, game.as_ref().map(Game::explain));
        assert_eq!(answer.perft, game.as_ref().map(|game| game.perft(2, effort)));
        assert_eq!(answer.mate, game.map(|game| MateSolver::default().solve(&game, query, effort)));
    }

    let six = Problem::new(6).unwrap();
    assert_eq!(client.count_queens(&six, CountQuery::default()).await.unwrap().solutions, 4);
    assert_eq!(
        client.list_queens(&six, 3, None).await.ok(),
        six.list(3, None, Default::default()).ok()
    );
    assert_eq!(client.solve_queens(&Problem::new(3).unwrap()).await, Ok(None));

    drop(client);
    stop.send(()).unwrap();
    serving.await.unwrap();
    let metrics = tokio::runtime::Handle::current().metrics();
    let ended = async {
        while metrics.num_alive_tasks() > 0 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(4), ended).await.expect("a task is left");
}

#[tokio::test]
async fn a_stream_is_answered_as_it_comes_and_limits_cost_only_what_breaks_them() {
    let mut config = Config::default();
    (config.limits.max_message_bytes, config.limits.max_batch_tasks) = (500, 3);
    config.access.require_token("open sesame");
    let (address, _stop, _) = serve(config).await;
    assert!(matches!(Client::connect([&address]).await, Err(ClientError::Unavailable(_))));
    assert!(matches!(Client::connect(["ftp://x"]).await, Err(ClientError::Invalid(_))));
    let credentials = Credentials::default().token("open sesame").unwrap();
    let client = Client::builder().credentials(credentials).connect([address]).await.unwrap();

    let (boards, queue) = mpsc::channel(1);
    let mut answers = client.evaluate_stream(ReceiverStream::new(queue), &Questions::default());
    for (board, moves) in [(START.to_owned(), Ok(20)), ("x".repeat(600), Err(ErrorKind::OverLimit))]
    {
        boards.send(board).await.unwrap();
        let report = answers.next().await.unwrap().unwrap().report;
        assert_eq!(report.map(|report| report.legal_moves).map_err(|error| error.kind()), moves);
    }
    drop(boards);
    assert!(answers.next().await.is_none());

    let many = client.evaluate([START, "startpos"].repeat(50), &Questions::default());
    assert_eq!(many.filter(Result::is_ok).collect::<Vec<_>>().await.len(), 100);
    let too_deep = client.evaluate([START; 9], &asking(|q| q.perft_depth = Some(99)));
    assert!(matches!(too_deep.collect::<Vec<_>>().await[..], [Err(ClientError::Refused(_))]));
    let hasty = client.with_time_limit(Duration::from_millis(10));
    let answer = hasty.evaluate([START], &asking(|q| q.perft_depth = Some(12))).next().await;
    assert_eq!(answer.unwrap().unwrap().perft.unwrap().unwrap_err().kind(), ErrorKind::TimedOut);
}

#[tokio::test(flavor = "multi_thread")]
async fn dropping_a_request_cancels_it_and_no_other() {
    let worker = Worker::start("");
    let client = Client::connect([&worker.address]).await.unwrap();
    let start = |client: Client, n| {
        let problem = Problem::new(n).unwrap();
        tokio::spawn(async move { client.count_queens(&problem, CountQuery::default()).await })
    };
    let mut endless = client.evaluate([START; 5], &asking(|q| q.perft_depth = Some(12)));
    assert!(tokio::time::timeout(Duration::from_millis(1), endless.next()).await.is_err());
    worker.await_metric("queue_depth", |depth| depth == 5);
    let kept = start(client.clone(), 22);
    worker.await_metric("queue_depth", |depth| depth > 5);
    drop(endless);
    worker.await_metric("queue_depth", |depth| (1..=2).contains(&depth));
    assert!(!kept.is_finished());
    kept.abort();
    worker.assert_goes_idle();
    drop(client);
    worker.await_metric("connections", |open| open == 0);
}

#[test]
fn a_blocking_client_fails_over_gives_up_and_comes_back() {
    let (mut first, mut second) = (Worker::start(""), Worker::start(""));
    let builder = Client::builder().retry_for(Duration::from_millis(200));
    let client: blocking::Client =
        builder.connect_blocking([&first.address, &second.address]).unwrap();
    let boards = || (0..300_000).map(|index| if index % 7 == 0 { CHECK } else { START });
    let mut count = 0;
    for (board, answer) in boards().zip(client.evaluate(boards(), &Questions::default())) {
        assert_eq!(
            answer.unwrap().report.unwrap().legal_moves,
            if board == CHECK { 4 } else { 20 }
        );
        count += 1;
        if count == 50_000 {
            assert!(first.metric("tasks_total") > 0);
            first.process.signal(Signal::KILL);
        }
    }
    assert_eq!((count, first.process.exit_code()), (300_000, None));

    second.process.signal(Signal::KILL);
    second.process.exit_code();
    let ask = || client.evaluate([START], &Questions::default()).next().unwrap();
    assert!(matches!(ask(), Err(ClientError::Unavailable(_))));
    let _again = Worker::start(&format!("--listen {}", second.address));
    eventually(|| ask().is_ok());
}
