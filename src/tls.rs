//! What every use of rustls shares.

use std::sync::Arc;

use tokio_rustls::rustls::crypto::{CryptoProvider, ring};

#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but aws-lc would add minutes to every install"
)]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}
