//! Streams two batches to a running worker, with the client that `tonic-prost-build` generates.
//!
//! `cargo run --example call -- http://127.0.0.1:50051`

#[allow(dead_code, clippy::all, reason = "generated")]
mod proto {
    tonic::include_proto!("queenside.v1");
}

use proto::evaluator_service_client::EvaluatorServiceClient;
use proto::{EvaluateRequest, QueensTask};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).unwrap_or("http://127.0.0.1:50051".into());
    let channel = tonic::transport::Endpoint::new(url)?.connect().await?;

    let boards = vec!["startpos".into(), "startpos moves f3 e5 g4 Qh4".into()];
    let queens = vec![QueensTask { n: Some(12), ..Default::default() }];
    let batches = tokio_stream::iter([
        EvaluateRequest { batch_id: 1, queens, ..Default::default() },
        EvaluateRequest { batch_id: 2, boards, ..Default::default() },
    ]);

    let mut client = EvaluatorServiceClient::new(channel);
    let mut responses = client.evaluate_stream(batches).await?.into_inner();
    while let Some(response) = responses.message().await? {
        let batch = response.batch_id;
        for results in &response.boards {
            for (index, verdict) in (results.first_index..).zip(results.verdicts()) {
                println!("batch {batch}, board {index}: {verdict:?}");
            }
        }
        for result in &response.queens {
            println!("batch {batch}, N = {}: {:?}", result.n, result.solution_count);
        }
    }
    Ok(())
}
