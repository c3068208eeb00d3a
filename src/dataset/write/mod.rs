//! Answered rows to an output.
//!
//! A [`Format`] turns any chunk into a [`Part`], on any thread. An [`Output`] takes the parts in order.

mod batch;
mod choice;
mod columns;
mod compress;
mod csv;
mod encoder;
mod fen;
mod footer;
mod format;
mod guard;
mod json;
mod layout;
mod original;
mod output;
mod parquet;
mod sink;
mod table;
mod value;

pub(super) use format::{Format, Part, PartBuilder};
pub(super) use guard::check_destinations;
pub(super) use layout::{Layout, Values};
pub(super) use output::{Held, Output};
