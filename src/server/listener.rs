//! Where connections come from: a TCP port or a Unix socket.

use std::io;
use std::time::Duration;

use tokio::net::TcpListener;

use crate::net::socket::{Socket, unix_path};

pub(crate) enum Listener {
    Tcp(TcpListener),
    #[cfg(unix)]
    Unix(unix::SocketFile),
}

impl Listener {
    /// `address` is `host:port` or `unix:PATH`.
    pub async fn bind(address: &str) -> io::Result<Self> {
        match unix_path(address) {
            #[cfg(unix)]
            Some(path) => unix::SocketFile::bind(path.as_ref()).await.map(Self::Unix),
            _ => TcpListener::bind(address).await.map(Self::Tcp),
        }
    }

    /// As a client names it.
    pub fn address(&self) -> io::Result<String> {
        Ok(match self {
            Self::Tcp(listener) => listener.local_addr()?.to_string(),
            #[cfg(unix)]
            Self::Unix(file) => format!("unix:{}", file.path.display()),
        })
    }

    /// Whether it is a TCP port that only this machine can reach.
    pub fn is_loopback(&self) -> bool {
        matches!(self, Self::Tcp(listener)
            if listener.local_addr().is_ok_and(|address| address.ip().to_canonical().is_loopback()))
    }

    /// Whether another machine may be able to reach it.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Tcp(_)) && !self.is_loopback()
    }

    /// Outlasts errors such as running out of file descriptors.
    pub(super) async fn accept(&self) -> Socket {
        loop {
            match self.try_accept().await {
                Ok(socket) => return socket,
                Err(cause) => {
                    tracing::warn!(%cause, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
            }
        }
    }

    async fn try_accept(&self) -> io::Result<Socket> {
        Ok(match self {
            Self::Tcp(listener) => {
                let (socket, _) = listener.accept().await?;
                let _ = socket.set_nodelay(true);
                Box::new(socket)
            }
            #[cfg(unix)]
            Self::Unix(file) => Box::new(file.listener.accept().await?.0),
        })
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::FileTypeExt;
    use std::path::{Path, PathBuf};
    use std::{fs, io};

    use tokio::net::{UnixListener, UnixStream};

    /// Dropping it removes the file.
    pub(crate) struct SocketFile {
        pub listener: UnixListener,
        pub path: PathBuf,
    }

    impl SocketFile {
        /// It takes the place of a socket that a killed worker left, and of no other file.
        pub async fn bind(path: &Path) -> io::Result<Self> {
            let is_refused = |cause: io::Error| cause.kind() == io::ErrorKind::ConnectionRefused;
            match fs::symlink_metadata(path).map(|file| file.file_type().is_socket()) {
                _ if path.as_os_str().is_empty() => return Err(io::Error::other("it has no path")),
                Ok(false) => return Err(io::Error::other("a file that is no socket is there")),
                Ok(true) if UnixStream::connect(path).await.is_err_and(is_refused) => {
                    fs::remove_file(path)?;
                }
                _ => {}
            }
            Ok(Self { listener: UnixListener::bind(path)?, path: path.into() })
        }
    }

    impl Drop for SocketFile {
        fn drop(&mut self) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
