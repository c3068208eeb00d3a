//! Inflates gzip requests. A large one would hold up every call on its network thread, so it gets a
//! thread of its own, and waits its turn for that.

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::sync::Semaphore;
use tonic::Status;

use super::shared::Shared;
use super::status::exhausted;
use crate::worker::{Refusal, Reservation, SMALL, Worker};

/// A request's bytes, and the room that was found for them.
pub(crate) struct Request {
    pub message: Bytes,
    pub memory: Reservation,
}

pub(crate) const RETRY_MEMORY: Duration = Duration::from_millis(10);
/// The requests that wait behind this one hold memory too, so it cannot wait for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// A request's size is unknown until it is inflated. So only as many are at once as half of the account
/// for requests could hold.
pub(crate) fn places(worker: &Worker) -> Semaphore {
    let (settings, memory) = (worker.settings(), worker.memory());
    let fitting = memory.largest_request() / (settings.limits.max_message_bytes as usize).max(1);
    Semaphore::new(fitting.clamp(1, settings.threads.get()))
}

/// `check` refuses a length that is over a limit, and every length over `most`.
pub(crate) async fn inflate(
    server: Arc<Shared>,
    mut request: Request,
    most: usize,
    check: impl Fn(usize) -> Result<(), Status>,
) -> Result<Request, Status> {
    let packed = request.message.clone();
    if packed.len() <= SMALL {
        let message = unpack(&packed, SMALL)?;
        if message.len() <= SMALL {
            check(message.len())?;
            request.memory.resize(message.len());
            return Ok(Request { message: message.into(), ..request });
        }
    }
    let place = Arc::clone(&server.inflaters).acquire_owned().await;
    let unpacking = tokio::task::spawn_blocking(move || (unpack(&packed, most), place));
    let (message, _place) = unpacking.await.map_err(|cause| Status::internal(cause.to_string()))?;
    let (message, start) = (message?, Instant::now());
    check(message.len())?;
    drop(request);
    while start.elapsed() < LONGEST_WAIT {
        match server.worker.memory().for_request(message.len()) {
            Some(memory) => return Ok(Request { message: message.into(), memory }),
            None => tokio::time::sleep(RETRY_MEMORY).await,
        }
    }
    server.worker.metrics().count_refusal(Refusal::Overloaded);
    Err(exhausted("the worker is overloaded: it has no memory for the inflated request".into()))
}

/// It stops one byte past `most`.
fn unpack(packed: &[u8], most: usize) -> Result<Vec<u8>, Status> {
    let (mut message, decoder) = (Vec::new(), flate2::bufread::MultiGzDecoder::new(packed));
    let read = decoder.take(most as u64 + 1).read_to_end(&mut message);
    read.map_err(|cause| Status::internal(format!("the request is not gzip: {cause}")))?;
    message.shrink_to_fit();
    Ok(message)
}
