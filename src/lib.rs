//! Fast, exact answers about chess boards and the N-Queens problem.
//!
//! | feature | gives |
//! |---|---|
//! | none | The solver core: [`chess`] and [`queens`]. It builds in seconds |
//! | `serde` | `Serialize` and `Deserialize` for the core's values |
//! | `client` | `client`, which calls a worker or a fleet, and `proto` |
//! | `server` | `server`, a worker to serve on your own listener, and `proto` |
//! | `service` (default) | All of those, and the `queenside` program |
//! | `python` | The extension in the Python wheel, which only maturin builds |
//!
//! ```
//! use queenside::chess::{self, Options, Verdict};
//! use queenside::{Effort, queens};
//!
//! let boards = ["3k4/8/1B6/8/8/8/8/4K3 b - - 0 1", "startpos moves e2e4"];
//! let reports: Vec<_> = chess::evaluate_all(&boards, &Options::default()).collect::<Result<_, _>>()?;
//! assert_eq!((reports[0].verdict, reports[1].legal_moves), (Verdict::Check, 20));
//!
//! assert_eq!(queens::count(8, Effort::default())?, 92);
//! # Ok::<(), queenside::Error>(())
//! ```

// The service's hooks into the core have no caller without it.
#![cfg_attr(not(feature = "service"), allow(dead_code, unused_imports))]

mod base;
pub mod chess;
pub mod queens;
mod simd;

pub use base::error::{Error, ErrorKind};
pub use base::search::Effort;
pub use simd::{Kernel, UnknownKernel};

#[cfg(feature = "_wire")]
mod condition;
#[cfg(feature = "_wire")]
mod net;
#[cfg(feature = "_wire")]
mod query;
#[cfg(feature = "_wire")]
mod text;
#[cfg(feature = "_wire")]
mod wire;

#[cfg(feature = "_wire")]
pub use wire::proto;

#[cfg(feature = "client")]
pub mod client;
#[cfg(feature = "server")]
pub mod server;
#[cfg(feature = "server")]
mod worker;

#[cfg(feature = "service")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "service")]
mod dataset;
#[cfg(feature = "_fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(feature = "service")]
mod load;
#[cfg(feature = "service")]
mod picture;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "service")]
mod store;
#[cfg(feature = "service")]
mod telemetry;
#[cfg(feature = "service")]
mod web;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
