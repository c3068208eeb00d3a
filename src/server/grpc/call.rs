//! `Evaluate` and `EvaluateStream`.

use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use tokio::task::yield_now;
use tokio::time::sleep_until;
use tokio_stream::{Stream, StreamExt};
use tonic::{Code, Status};

use super::requests::Requests;
use super::responses::{self, PREFIX_BYTES};
use crate::server::driver::Driver;
use crate::server::inflate::Request;
use crate::server::lease::Lease;
use crate::server::shared::LINGER;
use crate::server::status::shutting_down;
use crate::wire::{Batch, MAX_RESPONSE_BYTES, Response};
use crate::worker::Placement;

/// Dropping the future cancels the call.
pub(super) async fn unary(mut driver: Driver, requests: Requests) -> Result<Bytes, Status> {
    let too_large = || {
        let advice = "use EvaluateStream, or a smaller batch";
        Status::out_of_range(format!(
            "the response is over the limit of {MAX_RESPONSE_BYTES} bytes (4 MiB); {advice}"
        ))
    };
    let answer = async |driver: &mut Driver| {
        submit(driver, requests.only().await?)?;
        Some(encode(&driver.lease, driver.response(too_large).await?))
            .filter(|framed| framed.len() <= PREFIX_BYTES + MAX_RESPONSE_BYTES)
            .ok_or_else(too_large)
    };
    driver.in_time(answer).await
}

/// Dropping the responses cancels the call.
pub(super) fn stream(
    driver: Driver,
    requests: Requests,
) -> impl Stream<Item = Result<Bytes, Status>> {
    let lease = Arc::clone(&driver.lease);
    let responses = driver.stream(|driver| Box::pin(feed(driver, requests)));
    responses.map(move |response| Ok(encode(&lease, response?)))
}

/// Submits a stream's batches while it has room, and ends once all that it accepted is answered.
async fn feed(driver: &mut Driver, mut requests: Requests) -> Result<(), Status> {
    let (server, opened) = (Arc::clone(&driver.link.server), driver.call.arrived());
    // A stream that crossed the worker's goodbye on the wire gets a moment to send.
    let mut draining = pin!(async {
        server.draining.cancelled().await;
        sleep_until((opened + LINGER).into()).await;
    });
    let ending = loop {
        let may_read = requests.is_amid_message() || driver.call.accepts_requests();
        tokio::select! {
            biased;
            () = &mut draining => break Err(shutting_down()),
            () = driver.tick_is_due() => driver.tick()?,
            request = requests.next(), if may_read => match request {
                Ok(Some(request)) => match submit(driver, request) {
                    Err(status) => break Err(status),
                    Ok(Placement::NetworkThreadForChunk) => yield_now().await,
                    Ok(_) => {}
                },
                Ok(None) => break Ok(()),
                Err(status) if status.code() == Code::Aborted => return Err(status),
                Err(status) => break Err(status),
            },
            () = driver.call.changed(), if !may_read => {}
        }
    };
    driver.settle().await.and(ending)
}

fn submit(driver: &mut Driver, request: Request) -> Result<Placement, Status> {
    let batch = Batch::read(request.message, &driver.link.server.worker.settings().limits);
    driver.submit(batch, request.room.memory)
}

fn encode(lease: &Arc<Lease>, response: Response) -> Bytes {
    lease.cover(responses::framed(response.size(), |bytes| response.encode(bytes)))
}
