//! Reads the messages of a call.
//!
//! tonic would take memory for a message as soon as its length is known. Here a message is read only
//! once the budget has room for it.

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arrayvec::ArrayVec;
use bytes::{Buf, Bytes};
use http_body_util::BodyExt;
use tokio::time::{sleep, timeout};
use tonic::Status;
use tonic::body::Body;

use super::link::{Link, TICK};
use super::responses::PREFIX_BYTES;
use crate::worker::{Refusal, Request, Reservation};

/// Requests other than batches are tiny.
const MAX_SMALL_MESSAGE: u32 = 4096;
/// A client owes this much of a message within the stall timeout.
const PACE: usize = 64 << 10;
const RETRY_MEMORY: Duration = Duration::from_millis(10);

pub(super) struct Requests {
    link: Arc<Link>,
    body: Body,
    /// Read from the body, and not used yet.
    chunk: Bytes,
    encoding: Option<http::HeaderValue>,
    /// `None` where the messages are not batches.
    max_batch_bytes: Option<u32>,
    count: u64,
    /// Whether the next message is compressed, and its length.
    prefix: ArrayVec<u8, PREFIX_BYTES>,
    message: Option<(Vec<u8>, Reservation)>,
    /// Since when the client owes more.
    owed: Option<Instant>,
}

impl Requests {
    pub fn of_batches(link: &Arc<Link>, request: http::Request<Body>) -> Self {
        let max_batch_bytes = Some(link.server.worker.settings().limits.max_message_bytes);
        Self { max_batch_bytes, ..Self::of_small_messages(link, request) }
    }

    pub fn of_small_messages(link: &Arc<Link>, request: http::Request<Body>) -> Self {
        Self {
            link: Arc::clone(link),
            encoding: request.headers().get("grpc-encoding").cloned(),
            body: request.into_body(),
            chunk: Bytes::new(),
            max_batch_bytes: None,
            count: 0,
            prefix: ArrayVec::new(),
            message: None,
            owed: None,
        }
    }

    /// Whether a message has its memory, and is not whole yet.
    pub fn is_amid_message(&self) -> bool {
        self.message.is_some()
    }

    /// The one message of a call that must have exactly one.
    pub async fn only(mut self) -> Result<Request, Status> {
        let wrong = |how_many| Status::unimplemented(format!("the call holds {how_many} request"));
        self.owed = Some(Instant::now());
        let request = self.next().await?.ok_or_else(|| wrong("no"))?;
        self.owed = Some(Instant::now());
        if self.fill(request.memory.bytes()).await? {
            return Err(wrong("more than one"));
        }
        Ok(request)
    }

    /// `None` once the client has sent all. The future may be dropped and made again.
    pub async fn next(&mut self) -> Result<Option<Request>, Status> {
        let cut_short = || Status::internal("the request ends within a message");
        while !self.prefix.is_full() {
            if !self.fill(0).await? {
                return if self.prefix.is_empty() { Ok(None) } else { Err(cut_short()) };
            }
            self.prefix.push(self.chunk.get_u8());
        }
        let (flag, length) = (self.prefix[0], (&self.prefix[1..]).get_u32() as usize);
        loop {
            let Some((message, _)) = &mut self.message else {
                self.check_length(length)?;
                match self.link.server.worker.memory().for_request(length) {
                    Some(memory) => self.message = Some((Vec::with_capacity(length), memory)),
                    None => sleep(RETRY_MEMORY).await,
                }
                self.owed = Some(Instant::now());
                continue;
            };
            let (before, more) = (message.len(), self.chunk.len().min(length - message.len()));
            message.extend_from_slice(&self.chunk.split_to(more));
            if message.len() == length {
                break;
            } else if message.len() / PACE > before / PACE {
                self.owed = Some(Instant::now());
            }
            if !self.fill(length).await? {
                return Err(cut_short());
            }
        }
        let (message, memory) = self.message.take().expect("it was just filled");
        let message = self.inflate(flag, message)?.into();
        (self.prefix, self.owed, self.count) = (ArrayVec::new(), None, self.count + 1);
        Ok(Some(Request { message, memory }))
    }

    /// Waits until there is something in the chunk. False at the end of the body.
    async fn fill(&mut self, held: usize) -> Result<bool, Status> {
        while self.chunk.is_empty() {
            // Even an empty slice keeps its connection's buffer.
            self.chunk = Bytes::new();
            let frame = match self.owed {
                None => self.body.frame().await,
                Some(since) => match timeout(TICK / 2, self.body.frame()).await {
                    Ok(frame) => frame,
                    Err(_) => {
                        self.link.check_stall(since, held, "sent no whole request")?;
                        continue;
                    }
                },
            };
            let Some(frame) = frame else { return Ok(false) };
            self.chunk = frame.map_err(|_| went_away())?.into_data().unwrap_or_default();
            if let Some(since) = self.owed.filter(|_| self.chunk.len() < PACE / 64) {
                self.link.check_stall(since, held, "sent no whole request")?;
            }
        }
        Ok(true)
    }

    fn max_bytes(&self) -> u32 {
        self.max_batch_bytes.unwrap_or(MAX_SMALL_MESSAGE)
    }

    fn check_length(&self, length: usize) -> Result<(), Status> {
        let (worker, index, limit) = (&self.link.server.worker, self.count, self.max_bytes());
        let fits = match self.max_batch_bytes {
            _ if length <= limit as usize => {
                worker.memory().check_request(length).map_err(Status::from)
            }
            Some(_) => Err(Status::out_of_range(format!(
                "batch {index} is over the limit max_message_bytes = {limit}"
            ))),
            None => Err(Status::out_of_range(format!(
                "a request of this call is over the limit of {limit} bytes"
            ))),
        };
        fits.inspect_err(|_| worker.metrics().count_refusal(Refusal::MessageSize))
    }

    fn inflate(&self, flag: u8, message: Vec<u8>) -> Result<Vec<u8>, Status> {
        match (flag, self.encoding.as_ref().map_or(&b"identity"[..], |name| name.as_bytes())) {
            (0, _) => Ok(message),
            (1, b"gzip") => {
                let (mut inflated, most) = (Vec::new(), u64::from(self.max_bytes()) + 1);
                let read = flate2::bufread::MultiGzDecoder::new(&message[..])
                    .take(most)
                    .read_to_end(&mut inflated);
                read.map_err(|cause| {
                    Status::internal(format!("the request is not gzip: {cause}"))
                })?;
                inflated.shrink_to_fit();
                self.check_length(inflated.len()).map(|()| inflated)
            }
            (1, b"identity") => Err(Status::internal("a compressed message has no grpc-encoding")),
            (1, _) => Err(Status::unimplemented("this worker knows no grpc-encoding but gzip")),
            _ => Err(Status::internal(format!("a message's compressed flag is {flag}"))),
        }
    }
}

pub(super) fn went_away() -> Status {
    Status::cancelled("the client went away")
}

pub(super) fn decode<M: prost::Message + Default>(request: Request) -> Result<M, Status> {
    M::decode(request.message).map_err(|cause| Status::invalid_argument(cause.to_string()))
}
