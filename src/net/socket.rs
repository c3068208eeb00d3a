//! A connection of any kind, and the addresses of Unix sockets.

use tokio::io::{AsyncRead, AsyncWrite};

pub(crate) trait Duplex: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Duplex for T {}

/// TCP, a Unix socket, or TLS over either. As one type, they share one copy of HTTP's code.
pub(crate) type Socket = Box<dyn Duplex>;

/// The path in `unix:PATH`, or in `unix:///PATH` as gRPC also writes it.
pub(crate) fn unix_path(address: &str) -> Option<&str> {
    address.strip_prefix("unix://").or(address.strip_prefix("unix:"))
}

#[cfg(feature = "client")]
pub(crate) async fn connect_unix(path: String) -> std::io::Result<Socket> {
    #[cfg(unix)]
    return Ok(Box::new(tokio::net::UnixStream::connect(path).await?));
    #[cfg(not(unix))]
    Err(std::io::Error::other(format!("this system has no Unix socket such as {path}")))
}
