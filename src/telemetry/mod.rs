//! The program's log, and its export of traces. The library installs neither.

mod export;
mod http;
mod parent;
mod settings;
mod setup;

pub(crate) use parent::adopt_parent;
pub(crate) use setup::{Installed, LogFormat, install};
