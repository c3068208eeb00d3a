//! x
pub mod chess;
mod error;
pub mod queens;
mod search;
mod simd;

pub use error::{Error, ErrorKind};
pub use search::Effort;
pub use simd::{Kernel, UnknownKernel};
