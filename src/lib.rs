//! Fast, exact answers about chess boards and the N-Queens problem.
//!
//! This library is the solver core of the `queenside` gRPC worker. With `default-features = false`
//! the crate is only this core, and builds in seconds.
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

pub mod chess;
mod error;
pub mod queens;
mod search;
mod simd;
mod spelling;

pub use error::{Error, ErrorKind};
pub use search::Effort;
pub use simd::{Kernel, UnknownKernel};

// Imports point one way: cli; load, dataset and spread; client and server; worker; wire; the core.
#[cfg(feature = "service")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "service")]
mod client;
#[cfg(feature = "service")]
mod dataset;
#[cfg(feature = "_fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(feature = "service")]
mod human;
#[cfg(feature = "service")]
mod load;
#[cfg(feature = "service")]
mod picture;
#[cfg(feature = "service")]
mod server;
#[cfg(feature = "service")]
mod spread;
#[cfg(feature = "service")]
mod state_file;
#[cfg(feature = "service")]
mod telemetry;
#[cfg(feature = "service")]
mod wire;
#[cfg(feature = "service")]
mod worker;
