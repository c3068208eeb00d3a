//! CSV and its kin: cells split by commas, semicolons, tabs or bars.

pub(super) mod record;
pub(super) mod rows;
mod skipper;
