//! gRPC's health protocol. A worker serves until it is told to stop.

use std::sync::Arc;

use bytes::Bytes;
use tokio_stream::{Stream, StreamExt};
use tonic::Status;

use super::requests::{Requests, decode};
use super::responses::encode;
use crate::server::shared::Shared;
use crate::wire::SERVICE;
use crate::wire::health::health_check_response::ServingStatus;
use crate::wire::health::{HealthCheckRequest, HealthCheckResponse, HealthListResponse};

/// The empty name is the whole worker's.
const SERVICES: [&str; 2] = ["", SERVICE];

fn state_of(server: &Shared, service: &str) -> HealthCheckResponse {
    let status = match (SERVICES.contains(&service), server.draining.is_cancelled()) {
        (false, _) => ServingStatus::ServiceUnknown,
        (true, false) => ServingStatus::Serving,
        (true, true) => ServingStatus::NotServing,
    };
    HealthCheckResponse { status: status.into() }
}

pub(crate) async fn check(server: &Shared, requests: Requests) -> Result<Bytes, Status> {
    let HealthCheckRequest { service } = decode(requests.only().await?)?;
    let known = Some(state_of(server, &service))
        .filter(|state| state.status() != ServingStatus::ServiceUnknown);
    known.as_ref().map(encode).ok_or_else(|| Status::not_found("this worker has no such service"))
}

pub(crate) async fn list(server: &Shared, requests: Requests) -> Result<Bytes, Status> {
    requests.only().await?;
    let statuses = SERVICES.map(|service| (service.into(), state_of(server, service))).into();
    Ok(encode(&HealthListResponse { statuses }))
}

/// It ends as the worker stops, so that it does not keep its connection open.
pub(crate) async fn watch(
    server: Arc<Shared>,
    requests: Requests,
) -> Result<impl Stream<Item = Result<Bytes, Status>>, Status> {
    let HealthCheckRequest { service } = decode(requests.only().await?)?;
    let first = state_of(&server, &service);
    let change = futures_util::stream::once(async move {
        server.draining.cancelled().await;
        Some(state_of(&server, &service)).filter(|&last| last != first)
    });
    let states = tokio_stream::once(Some(first)).chain(change);
    Ok(states.filter_map(|state| Some(Ok(encode(&state?)))))
}
