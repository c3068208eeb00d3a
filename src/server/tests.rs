//! The one promise that a released worker cannot be made to show: a solver's panic costs one task.

use std::num::NonZeroUsize;
use std::time::Duration;

use super::{Access, Patience, Server};
use crate::client::{Credentials, Fleet, Pace, Remote};
use crate::wire::{BatchWriter, Limits, proto};
use crate::worker::{Config, Worker};
use crate::{Kernel, chess::Verdict};

const POISON: &str = "poison";

/// In this build, the solvers call it with each board.
pub fn panic_on_poison(board: &[u8]) {
    assert!(board != POISON.as_bytes(), "a poisoned board");
}

#[test]
fn a_panic_in_a_solver_costs_only_its_task() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let (threads, kernel, limits) = (NonZeroUsize::MIN, Kernel::default(), Limits::DEFAULT);
    let worker = Worker::start(Config { threads, kernel, limits, hash_mib: 1, cache_entries: 0 });
    let remote = runtime.block_on(async {
        let server = Server::new(worker.unwrap(), Access::default(), Patience::DEFAULT).await;
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        tokio::spawn(async move { server.run(listener, std::future::pending()).await });
        Remote::new(&address, &Credentials::new(None, None, None).unwrap()).unwrap()
    });
    let lost = |warning| panic!("{warning}");
    let fleet =
        Fleet::connect(runtime.handle(), &[remote], 1, Pace::Rows, Duration::ZERO, lost).unwrap();

    // The only thread must live to answer the second batch, whose tasks are slow ones.
    for perft_depth in [None, Some(2)] {
        let board_options = Some(proto::BoardOptions { perft_depth, ..Default::default() });
        let mut batch =
            BatchWriter::new(&proto::EvaluateRequest { board_options, ..Default::default() }, 0);
        ["startpos", POISON, "startpos"].iter().for_each(|board| batch.add_board(board.as_bytes()));
        let reply = fleet.submit(batch).wait(drop).unwrap();
        let verdicts = [0, 1, 2].map(|index| reply.board(index).verdict);
        assert_eq!(verdicts, [Some(Verdict::Safe), None, Some(Verdict::Safe)]);
        let error = reply.board(1).detail.and_then(|detail| detail.error.as_ref()).unwrap();
        assert_eq!(error.code(), proto::ErrorCode::Internal);
    }
}
