//! Answered rows to an output.
//!
//! A [`Format`] turns any chunk into a [`Part`], on any thread. An [`Output`] takes the parts in order.

mod arrow;
mod choice;
mod columns;
mod format;
mod guard;
mod layout;
mod output;
mod pandas;
mod parquet;
mod selection;
mod sink;
mod text;
mod value;

#[cfg(feature = "python")]
pub(super) use arrow::nearest::with_nearest_types;
#[cfg(feature = "python")]
pub(crate) use arrow::typed::{data_type, to_arrow};
pub(crate) use columns::describe_columns;
pub(super) use format::{Format, Part, PartBuilder};
pub(super) use guard::check_destinations;
pub(super) use layout::{Layout, Values, unknown_names};
pub(super) use output::{Held, Output};
