//! N, the side of a board: its limits, and its spelling.

use crate::Error;
use crate::base::error::{Quoted, error};

/// The largest N whose count is sure to fit 64 bits.
pub const MAX_COUNTED: u32 = 28;

/// The largest N of any problem. One solution of it fits a gRPC response.
pub const MAX_N: u32 = 1_000_000;

/// Reads an N as people and spreadsheets write it, such as `8` or `8.0`.
pub(crate) fn read_n(text: &str) -> Result<u32, Error> {
    let whole = text
        .split_once('.')
        .filter(|(_, zeros)| zeros.bytes().all(|byte| byte == b'0'))
        .map_or(text, |(whole, _)| whole);
    whole.parse().map_err(|cause: std::num::ParseIntError| match cause.kind() {
        std::num::IntErrorKind::PosOverflow => {
            error!(OverLimit, "N is {}, over the limit of {MAX_N}", Quoted(text))
        }
        _ => error!(Malformed, "N is {}, expected a whole number from 0", Quoted(text)),
    })
}
