//! Reads the messages of a call.
//!
//! tonic would take memory for a message as soon as its length is known. Here a message is read only
//! once the budget has room for it.

use std::sync::Arc;
use std::time::Instant;

use arrayvec::ArrayVec;
use bytes::Buf;
use futures_util::future::BoxFuture;
use tokio::time::sleep;
use tonic::Status;
use tonic::body::Body;

use super::responses::PREFIX_BYTES;
use crate::server::inflate::{Request, inflate};
use crate::server::inflow::Inflow;
use crate::server::link::Link;
use crate::server::shared::{RETRY_MEMORY, Room};
use crate::worker::Refusal;

/// Requests other than batches are tiny.
const MAX_SMALL_MESSAGE: usize = 4096;

pub(crate) struct Requests {
    inflow: Inflow,
    encoding: Option<http::HeaderValue>,
    are_batches: bool,
    count: u64,
    /// Whether the next message is compressed, and its length.
    prefix: ArrayVec<u8, PREFIX_BYTES>,
    message: Option<(Vec<u8>, Room)>,
    inflating: Option<BoxFuture<'static, Result<Request, Status>>>,
}

impl Requests {
    pub fn of_batches(link: &Arc<Link>, request: http::Request<Body>) -> Self {
        Self { are_batches: true, ..Self::of_small_messages(link, request) }
    }

    pub fn of_small_messages(link: &Arc<Link>, request: http::Request<Body>) -> Self {
        Self {
            encoding: request.headers().get("grpc-encoding").cloned(),
            inflow: Inflow::new(Arc::clone(link), request.into_body()),
            are_batches: false,
            count: 0,
            prefix: ArrayVec::new(),
            message: None,
            inflating: None,
        }
    }

    /// Whether a message has begun, and is not handed over yet.
    pub fn is_amid_message(&self) -> bool {
        !self.prefix.is_empty() || self.inflating.is_some()
    }

    /// The one message of a call that must have exactly one.
    pub async fn only(mut self) -> Result<Request, Status> {
        let wrong = |how_many| Status::unimplemented(format!("the call holds {how_many} request"));
        self.inflow.owed = Some(Instant::now());
        let request = self.next().await?.ok_or_else(|| wrong("no"))?;
        self.inflow.owed = Some(Instant::now());
        if self.inflow.fill(request.room.memory.bytes()).await? {
            return Err(wrong("more than one"));
        }
        Ok(request)
    }

    /// `None` once the client has sent all. The future may be dropped and made again.
    pub async fn next(&mut self) -> Result<Option<Request>, Status> {
        let inflating = match &mut self.inflating {
            Some(inflating) => inflating,
            None => match self.next_as_sent().await? {
                Some((flag, request)) if self.is_gzip(flag)? => {
                    let (server, limit) =
                        (Arc::clone(&self.inflow.link.server), self.limit(self.count - 1));
                    let most =
                        if self.are_batches { server.longest_batch() } else { MAX_SMALL_MESSAGE };
                    self.inflating.insert(Box::pin(inflate(server, request, most, limit)))
                }
                other => return Ok(other.map(|(_, request)| request)),
            },
        };
        let inflated = inflating.await;
        self.inflating = None;
        inflated.map(Some)
    }

    /// With the flag that says whether it is compressed.
    async fn next_as_sent(&mut self) -> Result<Option<(u8, Request)>, Status> {
        let cut_short = || Status::internal("the request ends within a message");
        while !self.prefix.is_full() {
            if !self.inflow.fill(0).await? {
                return if self.prefix.is_empty() { Ok(None) } else { Err(cut_short()) };
            }
            self.prefix.push(self.inflow.chunk.get_u8());
            self.inflow.owed.get_or_insert_with(Instant::now);
        }
        let (flag, length) = (self.prefix[0], (&self.prefix[1..]).get_u32() as usize);
        loop {
            let Some((message, _)) = &mut self.message else {
                self.limit(self.count)(length)?;
                match self.inflow.link.server.room_for(length, flag != 0) {
                    Some(room) => self.message = Some((Vec::with_capacity(length), room)),
                    None => sleep(RETRY_MEMORY).await,
                }
                self.inflow.owed = Some(Instant::now());
                continue;
            };
            self.inflow.append_to(message, length);
            if message.len() == length {
                break;
            } else if !self.inflow.fill(length).await? {
                return Err(cut_short());
            }
        }
        let (message, room) = self.message.take().expect("it was just filled");

        (self.prefix, self.inflow.owed, self.count) = (ArrayVec::new(), None, self.count + 1);
        Ok(Some((flag, Request { message: message.into(), room })))
    }

    /// What refuses a length that is too much for the message with this index.
    fn limit(&self, index: u64) -> impl Fn(usize) -> Result<(), Status> + Send + use<> {
        let (server, are_batches) = (Arc::clone(&self.inflow.link.server), self.are_batches);
        move |length| {
            if are_batches {
                return server.check_batch_length(format_args!("batch {index}"), length);
            } else if length <= MAX_SMALL_MESSAGE {
                return Ok(());
            }
            server.worker.metrics().count_refusal(Refusal::MessageSize);
            Err(Status::out_of_range(format!(
                "a request of this call is over the limit of {MAX_SMALL_MESSAGE} bytes"
            )))
        }
    }

    fn is_gzip(&self, flag: u8) -> Result<bool, Status> {
        match (flag, self.encoding.as_ref().map_or(&b"identity"[..], |name| name.as_bytes())) {
            (0, _) => Ok(false),
            (1, b"gzip") => Ok(true),
            (1, b"identity") => Err(Status::internal("a compressed message has no grpc-encoding")),
            (1, _) => Err(Status::unimplemented("this worker knows no grpc-encoding but gzip")),
            _ => Err(Status::internal(format!("a message's compressed flag is {flag}"))),
        }
    }
}

pub(crate) fn decode<M: prost::Message + Default>(request: Request) -> Result<M, Status> {
    M::decode(request.message).map_err(|cause| Status::invalid_argument(cause.to_string()))
}
