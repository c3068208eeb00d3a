//! Promise 13 of docs/service.md: gRPC and protobuf as their specifications have them.

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use prost::Message;
use tonic::Code;
use tonic::codec::CompressionEncoding;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_client::HealthClient};
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tower::ServiceExt;

use crate::support::grpc::*;
use crate::support::{CHECK, Worker};

const EVALUATE: &str = "/queenside.v1.EvaluatorService/Evaluate";
const GRPC: (&str, &str) = ("content-type", "application/grpc");

/// The HTTP status, any gRPC status, and the body.
async fn post(
    worker: &Worker,
    path: &str,
    headers: &[(&str, &str)],
    body: &[u8],
) -> (u16, Option<Code>, Bytes) {
    let request = headers
        .iter()
        .fold(http::Request::post(path), |request, (name, value)| request.header(*name, *value));
    let request = request.body(tonic::body::Body::new(Full::new(Bytes::from(body.to_vec()))));
    let (head, body) = worker.channel().await.oneshot(request.unwrap()).await.unwrap().into_parts();
    let body = body.collect().await.unwrap();
    let status = tonic::Status::from_header_map(body.trailers().unwrap_or(&head.headers));
    (head.status.as_u16(), status.map(|status| status.code()), body.to_bytes())
}

fn framed(flag: u8, message: &[u8]) -> Vec<u8> {
    [&[flag][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

#[tokio::test(flavor = "multi_thread")]
async fn gzip_requests_are_held_to_the_limit_after_inflating() {
    let worker = Worker::start("--max-message-bytes 100000");
    let mut client = worker.client().await.send_compressed(CompressionEncoding::Gzip);
    assert_eq!(ask(&mut client, boards(&[CHECK; 2000])).await.verdicts().len(), 2000);
    let (responses, status) =
        exchange(&mut client, vec![boards(&[CHECK]), boards(&[CHECK; 4000])]).await;
    assert_eq!(
        (responses[0].verdicts(), status.unwrap().code()),
        (vec![Verdict::Check], Code::OutOfRange)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_not_one_grpc_message_gets_its_status() {
    let (worker, request) = (Worker::start(""), boards(&[CHECK]).encode_to_vec());
    let one = framed(0, &request);
    for content_type in ["application/json", "application/grpc-web"] {
        assert_eq!(post(&worker, EVALUATE, &[("content-type", content_type)], &one).await.0, 415);
    }
    assert_eq!(post(&worker, "/", &[], b"").await.0, 415);
    for (header, body, code) in [
        (("grpc-encoding", "identity"), one.clone(), Code::Ok),
        (("grpc-encoding", "gzip"), one.clone(), Code::Ok),
        (("grpc-encoding", "identity"), one.repeat(2), Code::Unimplemented),
        (("grpc-encoding", "identity"), Vec::new(), Code::Unimplemented),
        (("grpc-encoding", "identity"), one[..9].into(), Code::Internal),
        (("grpc-encoding", "identity"), framed(1, &request), Code::Internal),
        (("grpc-encoding", "gzip"), framed(1, &request), Code::Internal),
        (("grpc-encoding", "snappy"), framed(1, &request), Code::Unimplemented),
    ] {
        let (status, found, _) = post(&worker, EVALUATE, &[GRPC, header], &body).await;
        assert_eq!((status, found), (200, Some(code)), "{header:?} {body:?}");
    }
}

#[test]
fn http_1_gets_415_with_a_hint() {
    use std::io::Write;
    let worker = Worker::start("");
    for head in [
        "GET / HTTP/1.1",
        "POST /v1/evaluate HTTP/1.1\r\ncontent-type: application/json",
        &format!("POST {EVALUATE} HTTP/1.1\r\ncontent-type: application/grpc"),
    ] {
        let mut socket = std::net::TcpStream::connect(&worker.address).unwrap();
        write!(socket, "{head}\r\nhost: localhost\r\nconnection: close\r\n\r\n").unwrap();
        let response = std::io::read_to_string(socket).unwrap();
        assert!(response.starts_with("HTTP/1.1 415") && response.contains("--http-listen"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn groups_are_unknown_fields_and_packed_numbers_are_like_others() {
    let worker = Worker::start("");
    let send = async |message: &[u8]| post(&worker, EVALUATE, &[GRPC], &framed(0, message)).await;
    // Group 15 holds a number and group 14.
    assert_eq!(send(&[0x7b, 8, 1, 0x73, 0x74, 0x7c]).await.1, Some(Code::Unimplemented));
    for broken in [&[0x7b, 8, 1][..], &[0x7b, 0x74], &[0x7c], &[0, 0]] {
        assert_eq!(send(broken).await.1, Some(Code::InvalidArgument), "{broken:?}");
    }

    let field = |number: u8, bytes: &[u8]| [&[number << 3 | 2, bytes.len() as u8], bytes].concat();
    let page = Some(queens_task::Goal::List(QueensList { page_size: 1, start_after: None }));
    let task = QueensTask { n: Some(1), goal: page, ..Default::default() }.encode_to_vec();
    let two_to_the_32 = [0x80, 0x80, 0x80, 0x80, 0x10];
    for (columns, is_sound) in [
        (field(1, &[0]), true),
        (vec![8, 0], true),
        (field(1, &two_to_the_32), false),
        ([&[8][..], &two_to_the_32].concat(), false),
    ] {
        // A second `list` merges into the first.
        let task = [task.clone(), field(task[2] >> 3, &field(2, &columns))].concat();
        let response = EvaluateResponse::decode(&send(&field(4, &task)).await.2[5..]).unwrap();
        assert_eq!(response.queens[0].error.is_none(), is_sound, "{response:?}");
    }
}

#[derive(Message)]
struct HealthList {
    #[prost(btree_map = "string, message", tag = "1")]
    statuses: std::collections::BTreeMap<String, HealthCheckResponse>,
}

#[tokio::test(flavor = "multi_thread")]
async fn health_lists_its_services_and_watches_unknown_ones() {
    let worker = Worker::start("");
    let listed = post(&worker, "/grpc.health.v1.Health/List", &[GRPC], &framed(0, b"")).await.2;
    let statuses = HealthList::decode(&listed[5..]).unwrap().statuses;
    assert!(statuses.keys().eq(["", "queenside.v1.EvaluatorService"]));
    assert!(statuses.values().all(|state| state.status() == ServingStatus::Serving));

    let mut health = HealthClient::new(worker.channel().await);
    let other = HealthCheckRequest { service: "other".into() };
    assert_eq!(health.check(other.clone()).await.unwrap_err().code(), Code::NotFound);
    let long = HealthCheckRequest { service: "x".repeat(5000) };
    let refusal = health.check(long).await.unwrap_err();
    assert_eq!(refusal.message(), "a request of this call is over the limit of 4096 bytes");
    let state = health.watch(other).await.unwrap().into_inner().message().await.unwrap();
    assert_eq!(state.unwrap().status(), ServingStatus::ServiceUnknown);
}

#[tokio::test(flavor = "multi_thread")]
async fn reflection_goes_on_after_an_unknown_symbol() {
    let worker = Worker::start("");
    let requests = ["no.Such", "queenside.v1.Limits"].map(|symbol| ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::FileContainingSymbol(symbol.into())),
    });
    let mut client = ServerReflectionClient::new(worker.channel().await);
    let mut responses =
        client.server_reflection_info(tokio_stream::iter(requests)).await.unwrap().into_inner();
    let mut next =
        async || responses.message().await.unwrap().and_then(|response| response.message_response);
    assert!(
        matches!(next().await, Some(MessageResponse::ErrorResponse(error)) if error.error_code == 5)
    );
    assert!(
        matches!(next().await, Some(MessageResponse::FileDescriptorResponse(files)) if files.file_descriptor_proto.len() == 2)
    );
    assert_eq!(next().await, None);
}

/// The status of a call that sends these bytes, and then nothing more.
async fn stall(worker: &Worker, path: &str, timeout: &str, bytes: Vec<u8>) -> Code {
    use tokio_stream::StreamExt;
    let frames =
        tokio_stream::once(Ok::<_, tonic::Status>(hyper::body::Frame::data(Bytes::from(bytes))));
    let body = http_body_util::StreamBody::new(frames.chain(tokio_stream::pending()));
    let request = http::Request::post(path).header(GRPC.0, GRPC.1).header("grpc-timeout", timeout);
    // A tonic channel would enforce the deadline itself.
    let socket = tokio::net::TcpStream::connect(&worker.address).await.unwrap();
    let (executor, socket) =
        (hyper_util::rt::TokioExecutor::new(), hyper_util::rt::TokioIo::new(socket));
    let (mut sender, connection) =
        hyper::client::conn::http2::handshake(executor, socket).await.unwrap();
    tokio::spawn(connection);
    let request = request.uri(format!("http://{}{path}", worker.address)).body(body).unwrap();
    let (head, body) = sender.send_request(request).await.unwrap().into_parts();
    let body = body.collect().await.unwrap_or_default();
    tonic::Status::from_header_map(body.trailers().unwrap_or(&head.headers)).unwrap().code()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_that_stalls_anywhere_in_a_message_is_aborted() {
    let (worker, message) = (Worker::start("--stall-timeout 300ms"), framed(0, b"\x12\x018"));
    for sent in [1, 4, 6, message.len() + 2] {
        let bytes = message.repeat(2)[..sent].to_vec();
        assert_eq!(
            stall(&worker, &format!("{EVALUATE}Stream"), "30S", bytes).await,
            Code::Aborted,
            "{sent}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_call_keeps_its_deadline() {
    let worker = Worker::start("");
    for path in [
        "/grpc.health.v1.Health/Check",
        "/queenside.v1.EvaluatorService/GetInfo",
        "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    ] {
        assert_eq!(
            stall(&worker, path, "100m", Vec::new()).await,
            Code::DeadlineExceeded,
            "{path}"
        );
    }
    let (watch, timeout) = ("/grpc.health.v1.Health/Watch", ("grpc-timeout", "300m"));
    let (_, status, states) = post(&worker, watch, &[GRPC, timeout], &framed(0, b"")).await;
    assert!(status == Some(Code::DeadlineExceeded) && !states.is_empty());
}

/// By each thread's CPU time, which a busy machine does not change.
#[tokio::test(flavor = "multi_thread")]
async fn a_large_request_is_not_inflated_on_the_network_thread() {
    let worker = Worker::start("");
    // One long board, which is refused at once, leaves little to do but inflate.
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, &boards(&[&CHECK.repeat(200_000)]).encode_to_vec())
        .unwrap();
    let (body, gzip) =
        (framed(1, &encoder.finish().unwrap()).repeat(20), ("grpc-encoding", "gzip"));
    assert_eq!(
        post(&worker, &format!("{EVALUATE}Stream"), &[GRPC, gzip], &body).await.1,
        Some(Code::Ok)
    );
    let (network, all) = (worker.process.first_thread_ticks("network"), worker.process.cpu_ticks());
    assert!(2 * network < all, "{network} of {all}");
}
