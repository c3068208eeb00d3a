//! Connections, as both a client and a server need them.

#[cfg(feature = "service")]
pub(crate) mod secrets;
pub(crate) mod socket;
pub(crate) mod tls;
pub(crate) mod watched;
