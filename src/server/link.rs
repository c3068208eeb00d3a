//! What a call knows of its connection.

use std::sync::atomic::AtomicBool;

use tokio_util::sync::CancellationToken;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Admitted,
    /// Over the limit: every call is refused.
    Surplus,
    /// In this process, which may be suspended for any time.
    Trusted,
}

pub(super) struct Link {
    pub standing: Standing,
    /// Cancelling it closes the connection at once.
    pub cut: CancellationToken,
    pub used: AtomicBool,
}
