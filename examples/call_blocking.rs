//! Judges each line of standard input on running workers, with no runtime. It needs the feature `client`.
//!
//! `echo startpos | cargo run --example call_blocking -- 127.0.0.1:50051`

use queenside::client::Questions;
use queenside::client::blocking::Client;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = Client::connect(std::env::args().skip(1))?;
    let boards = std::io::read_to_string(std::io::stdin())?;
    for answer in client.evaluate(boards.lines(), &Questions::default()) {
        match answer?.report {
            Ok(report) => println!("{} with {} moves", report.verdict, report.legal_moves),
            Err(error) => println!("{}: {error}", error.kind()),
        }
    }
    Ok(())
}
