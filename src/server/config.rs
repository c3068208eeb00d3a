//! How a worker is set up.

use std::num::NonZeroUsize;
use std::time::Duration;

use super::access::Access;
use crate::Kernel;
use crate::base::search::{HASH_MIB, every_core};
use crate::query::Limits;
use crate::worker::{Settings, TraceParent};

/// How a worker is set up. `Config::default()` has the defaults of `queenside serve`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// CPU threads, which the worker starts beside the runtime's own.
    pub threads: NonZeroUsize,
    /// The instruction set to use.
    pub kernel: Kernel,
    /// What the worker accepts.
    pub limits: Limits,
    /// The hash table for mate search, in MiB a thread.
    pub hash_mib: usize,
    /// How many N-Queens counts are remembered.
    pub cache_entries: usize,
    /// How long accepted work may take after the signal to stop.
    pub grace: Duration,
    /// How long a client may owe a read, a first call or a unary request.
    pub stall_timeout: Duration,
    /// Who may call.
    pub access: Access,
    /// Joins the worker's spans to its callers' traces. It depends on the program's exporter.
    pub trace_parent: Option<TraceParent>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            threads: every_core(),
            kernel: Kernel::default(),
            limits: Limits::default(),
            hash_mib: HASH_MIB,
            cache_entries: 4096,
            grace: Duration::from_secs(10),
            stall_timeout: Duration::from_secs(30),
            access: Access::default(),
            trace_parent: None,
        }
    }
}

impl Config {
    /// For a worker in its caller's process, which takes as long as it is asked to.
    pub(crate) fn embedded(threads: NonZeroUsize, kernel: Kernel) -> Self {
        let limits = Limits {
            max_task_time: None,
            max_queens: crate::queens::MAX_COUNTED,
            ..Limits::DEFAULT
        };
        Self { threads, kernel, limits, ..Self::default() }
    }

    pub(crate) fn settings(&self) -> Settings {
        let Self { threads, kernel, limits, hash_mib, cache_entries, trace_parent, .. } = *self;
        Settings { threads, kernel, limits, hash_mib, cache_entries, trace_parent }
    }
}
