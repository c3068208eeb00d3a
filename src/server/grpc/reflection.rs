//! gRPC's reflection protocol, whose two versions are the same on the wire.
//!
//! tonic's service ends a stream at the first unknown name, and sends no file's imports. So it is
//! asked one question at a time.

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use prost::Message;
use prost_types::FileDescriptorProto;
use tokio_stream::Stream;
use tonic::Status;
use tonic::body::Body;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::{ErrorResponse, ServerReflectionRequest, ServerReflectionResponse};
use tower::util::BoxCloneSyncService;

use super::requests::{Requests, decode};
use super::responses::framed;
use crate::server::lease::Lease;
use crate::server::shared::Shared;
use crate::wire;

pub(crate) const PATHS: [&str; 2] = [
    "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
];

type Stock = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Infallible>;

static STOCK: std::sync::LazyLock<Stock> = std::sync::LazyLock::new(|| {
    let service = tonic_reflection::server::Builder::configure()
        .register_encoded_file_descriptor_set(wire::DESCRIPTORS)
        .register_encoded_file_descriptor_set(wire::health::DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET);
    Stock::new(service.build_v1().expect("build.rs wrote the descriptors"))
});

/// It ends as the worker stops.
pub(crate) fn serve(
    server: Arc<Shared>,
    requests: Requests,
) -> Result<impl Stream<Item = Result<Bytes, Status>>, Status> {
    let start = (Lease::take(&server)?, server, requests);
    Ok(futures_util::stream::unfold(start, async |(lease, server, mut requests)| {
        let request = server.draining.run_until_cancelled(requests.next()).await?.transpose()?;
        let response = match request.and_then(decode) {
            Ok(request) => Ok(respond(request).await.encode_to_vec()),
            Err(status) => Err(status),
        };
        let framed =
            response.map(|response| lease.cover(framed(0, |bytes| bytes.extend(response))));
        Some((framed, (lease, server, requests)))
    }))
}

async fn respond(request: ServerReflectionRequest) -> ServerReflectionResponse {
    let mut answer = ask(request.message_request.clone()).await;
    if let MessageResponse::FileDescriptorResponse(response) = &mut answer {
        let (files, mut next) = (&mut response.file_descriptor_proto, 0);
        while let Some(Ok(file)) =
            files.get(next).map(|file| FileDescriptorProto::decode(&file[..]))
        {
            for import in file.dependency {
                let more = ask(Some(MessageRequest::FileByFilename(import))).await;
                if let MessageResponse::FileDescriptorResponse(more) = more {
                    files.extend(more.file_descriptor_proto);
                }
            }
            next += 1;
        }
    }
    ServerReflectionResponse {
        valid_host: request.host.clone(),
        original_request: Some(request),
        message_response: Some(answer),
    }
}

async fn ask(message_request: Option<MessageRequest>) -> MessageResponse {
    let request = ServerReflectionRequest { host: String::new(), message_request };
    let answer = async {
        let mut stock = ServerReflectionClient::new(STOCK.clone());
        let responses = stock.server_reflection_info(tokio_stream::once(request)).await?;
        let response = responses.into_inner().message().await?;
        response.and_then(|response| response.message_response).ok_or(Status::internal("no answer"))
    };
    answer.await.unwrap_or_else(|status| {
        let (error_code, error_message) = (status.code().into(), status.message().into());
        MessageResponse::ErrorResponse(ErrorResponse { error_code, error_message })
    })
}
