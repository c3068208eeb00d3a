//! The bytes of a request, which its client must send at a fair pace.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http_body_util::BodyExt;
use tokio::time::timeout;
use tonic::Status;
use tonic::body::Body;

use super::link::{Link, TICK};
use super::status::went_away;

/// A client owes this much of a message within the stall timeout.
const PACE: usize = 64 << 10;

pub(crate) struct Inflow {
    pub link: Arc<Link>,
    pub body: Body,
    /// Read from the body, and not used yet.
    pub chunk: Bytes,
    /// Since when the client owes more.
    pub owed: Option<Instant>,
}

impl Inflow {
    pub fn new(link: Arc<Link>, body: Body) -> Self {
        Self { link, body, chunk: Bytes::new(), owed: None }
    }

    /// Waits until there is something in the chunk, for a call that holds this many bytes. False at
    /// the end of the body.
    pub async fn fill(&mut self, held: usize) -> Result<bool, Status> {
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

    /// Moves the chunk to a message, as far as that stays within `length`.
    pub fn append_to(&mut self, message: &mut Vec<u8>, length: usize) {
        let (before, more) = (message.len(), self.chunk.len().min(length - message.len()));
        message.extend_from_slice(&self.chunk.split_to(more));
        if message.len() / PACE > before / PACE {
            self.owed = Some(Instant::now());
        }
    }
}
