//! Connections, as both a client and a server need them.

pub(crate) mod socket;
pub(crate) mod tls;
