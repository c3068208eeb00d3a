//! Asks running workers about some boards and a count, from async code. It needs the feature `client`.
//!
//! `cargo run --example call -- 127.0.0.1:50051 127.0.0.1:50052`

use queenside::chess::MateQuery;
use queenside::client::{Client, Questions};
use queenside::queens::{CountQuery, Problem};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = Client::connect(std::env::args().skip(1)).await?;

    let mut questions = Questions::default();
    questions.mate = Some(MateQuery::within(2));
    let mut answers = client.evaluate(["startpos", "kbK5/pp6/1P6/8/8/8/8/R7 w"], &questions);
    while let Some(answer) = answers.next().await {
        let answer = answer?;
        let mate_in = answer.mate.transpose()?.and_then(|mate| mate.mate_in);
        println!("{}, mate in {mate_in:?}", answer.report?.verdict);
    }

    let counts = client.count_queens(&Problem::new(12)?, CountQuery::default()).await?;
    println!("{} solutions", counts.solutions);
    Ok(())
}
