//! The one promise that a released worker cannot be made to show: a solver's panic costs one task.

use std::num::NonZeroUsize;

use super::{Config, Server};
use crate::ErrorKind;
use crate::chess::Verdict;
use crate::client::{Client, Questions};
use crate::worker::POISON;

#[tokio::test]
async fn a_panic_in_a_solver_costs_only_its_task() {
    let server = Server::new(Config { threads: NonZeroUsize::MIN, ..Config::default() }).unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(server.serve(listener, std::future::pending()));
    let client = Client::connect([address]).await.unwrap();

    // The only thread must live to answer the second batch, whose tasks are slow ones.
    for perft_depth in [None, Some(2)] {
        let questions = Questions { perft_depth, ..Questions::default() };
        let mut answers = client.evaluate(["startpos", POISON, "startpos"], &questions);
        for expected in [Ok(Verdict::Safe), Err(ErrorKind::Internal), Ok(Verdict::Safe)] {
            let report = answers.next().await.unwrap().unwrap().report;
            assert_eq!(report.map(|report| report.verdict).map_err(|error| error.kind()), expected);
        }
    }
}
