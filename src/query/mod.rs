//! What is asked about boards.
//!
//! Every front spells a [`Query`]. [`Query::resolve`] turns it into the columns of the answer and the
//! [`Work`] that fills them. Nothing here knows a flag, a file or protobuf.

pub(crate) mod analysis;
mod candidate;
#[cfg(feature = "server")]
mod json;
mod limits;
mod needs;
mod parameters;
mod questions;
mod resolve;
mod selection;
mod table;
#[cfg(feature = "service")]
mod text;
#[cfg(feature = "server")]
mod whole;
mod work;
mod workload;

pub(crate) use candidate::Candidate;
#[cfg(feature = "server")]
pub(crate) use json::without_place;
pub use limits::Limits;
pub(crate) use limits::with_numeric_limits;
pub(crate) use needs::{Given, Grading, Spelling};
#[cfg(feature = "server")]
pub(crate) use parameters::PARAMETERS;
pub use parameters::Query;
pub use questions::Questions;
pub(crate) use resolve::QueryPlan;
pub(crate) use table::parameters;
#[cfg(feature = "service")]
pub(crate) use text::{FromTexts, Parameter, Parameters, Takes, from_one_text};
#[cfg(feature = "server")]
pub(crate) use whole::Whole;
pub(crate) use work::Work;
pub(crate) use workload::Workload;
