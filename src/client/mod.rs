//! A client of one worker or a fleet. It cuts boards into batches, spreads them over the workers,
//! sends a lost batch again, and gives the answers in order.
//!
//! ```no_run
//! use queenside::client::{Client, Questions};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::connect(["127.0.0.1:50051", "127.0.0.1:50052"]).await?;
//! let mut answers = client.evaluate(["startpos moves f3 e5 g4 Qh4"], &Questions::default());
//! while let Some(answer) = answers.next().await {
//!     println!("{}", answer?.report?.verdict);
//! }
//! # Ok(()) }
//! ```
//!
//! [`Client::query`] asks in the words of `queenside eval`, with columns and conditions.
//!
//! Each request has gRPC streams of its own, so dropping it cancels its work and no other.
//! [`blocking::Client`] is the same for a program with no runtime.

mod answer;
mod answers;
pub mod blocking;
mod builder;
mod count;
mod dispatch;
mod error;
mod fleet;
#[cfg(feature = "server")]
mod local;
#[cfg(feature = "service")]
mod options;
mod order;
mod reply;
mod requests;

pub use crate::query::{Limits, Query, Questions};
pub use answer::Answer;
pub use answers::{Answers, Claimed, Iter, Scored, Task};
pub(crate) use blocking::network_runtime;
pub use builder::Builder;
pub(crate) use count::{Ledger, Outlook};
pub(crate) use dispatch::Dispatcher;
pub use error::ClientError;
pub use fleet::remote::Credentials;
pub(crate) use fleet::remote::{Remote, check_version, describe, promptly};
#[cfg(feature = "service")]
pub(crate) use local::InProcess;
#[cfg(feature = "service")]
pub(crate) use options::{MAX_THREADS, Workers, kernel_from_env};
pub(crate) use order::Ticket;
pub(crate) use reply::{Expected, Reply};
pub use requests::Client;
