//! Inflates gzip requests. A large one would hold up every call on its network thread, so it waits
//! for its memory, and then for its turn on a thread of its own.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::Semaphore;
use tonic::Status;

use super::shared::{Room, Shared};
use crate::worker::{SMALL, Worker};

/// A request's bytes, and the room that was found for them.
pub(crate) struct Request {
    pub message: Bytes,
    pub room: Room,
}

/// Compressed requests leave each other room to be inflated, so this wait ends unless the worker is full.
const PATIENCE: Duration = Duration::from_secs(10);

/// Parsing a request takes about its length again. So only as many are parsed or inflated at once as
/// half of the account for requests could hold.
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
            request.room.memory.resize(message.len());
            return Ok(Request { message: message.into(), ..request });
        }
    }
    // A gzip member ends in its length. That is too little for several members, or where it lies.
    let mut length =
        packed.last_chunk().map_or(0, |&end| u32::from_le_bytes(end) as usize).min(most);
    loop {
        let (mut memory, packed) =
            (server.find_room(length, &request.room.memory, PATIENCE).await?, packed.clone());
        let message = server.set_aside(move || unpack(&packed, length)).await??;
        if message.len() <= length || length == most {
            check(message.len())?;
            memory.resize(message.len());
            return Ok(Request { message: message.into(), room: memory.into() });
        }
        length = most;
    }
}

/// It stops one byte past `most`.
fn unpack(packed: &[u8], most: usize) -> Result<Vec<u8>, Status> {
    let (mut message, decoder) =
        (Vec::with_capacity(most + 1), flate2::bufread::MultiGzDecoder::new(packed));
    let read = decoder.take(most as u64 + 1).read_to_end(&mut message);
    read.map_err(|cause| Status::internal(format!("the request is not gzip: {cause}")))?;
    message.shrink_to_fit();
    Ok(message)
}
