//! Logs, traces and metrics.

mod metrics;
mod setup;
mod spans;

pub(crate) use metrics::{Metrics, Refusal, TaskKind};
pub(crate) use setup::{Installed, LogFormat, install};
pub(crate) use spans::{Ration, adopt_parent, rationed_span};
