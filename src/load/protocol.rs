//! How a load test reaches its workers.

use std::sync::Arc;

use tokio::runtime::Runtime;

use crate::client::{ClientError, Remote};
use crate::server::{Config, Front, Grpc, Server};
use crate::web::Web;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    Grpc,
    /// JSON over HTTP/1.1, which has only unary calls.
    Http,
}

impl Protocol {
    /// Starts a worker in this process, which takes calls on `runtime`.
    pub fn embed(self, config: Config, runtime: &Runtime) -> Result<Remote, ClientError> {
        let server = Server::new(config).map_err(ClientError::Refused)?;
        let front: Arc<dyn Front> =
            if self == Self::Http { Arc::new(Web::default()) } else { Arc::new(Grpc) };
        Ok(Remote::in_process(server.in_process(front, runtime.handle().clone())))
    }
}
