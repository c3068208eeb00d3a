//! Inflates gzip requests. A large one would hold up every call on its network thread, so it gets a
//! thread of its own, and waits its turn for that.

use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::Semaphore;
use tonic::Status;

use super::shared::Shared;
use crate::worker::{Reservation, SMALL, Worker};

/// A request's bytes, and the room that was found for them.
pub(crate) struct Request {
    pub message: Bytes,
    pub memory: Reservation,
}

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
    let (message, _place) = server.set_aside(move || unpack(&packed, most)).await?;
    let message = message?;
    check(message.len())?;
    drop(request);
    Ok(Request { memory: server.find_room(message.len()).await?, message: message.into() })
}

/// It stops one byte past `most`.
fn unpack(packed: &[u8], most: usize) -> Result<Vec<u8>, Status> {
    let (mut message, decoder) = (Vec::new(), flate2::bufread::MultiGzDecoder::new(packed));
    let read = decoder.take(most as u64 + 1).read_to_end(&mut message);
    read.map_err(|cause| Status::internal(format!("the request is not gzip: {cause}")))?;
    message.shrink_to_fit();
    Ok(message)
}
