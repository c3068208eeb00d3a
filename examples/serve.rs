//! Serves a worker inside this program, until Ctrl-C. It needs the feature `server`.
//!
//! `cargo run --example serve -- 127.0.0.1:50051`

use queenside::server::{Config, Server};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:50051".into());
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("listening on {}", listener.local_addr()?);

    let mut config = Config::default();
    config.limits.max_mate_moves = 8;
    let shutdown = async { drop(tokio::signal::ctrl_c().await) };
    Server::new(config)?.serve(listener, shutdown).await;
    Ok(())
}
