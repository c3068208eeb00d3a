//! Writes the messages and the status of a call.

use std::convert::Infallible;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Response, header};
use http_body_util::StreamBody;
use hyper::body::Frame;
use tokio_stream::{Stream, StreamExt};
use tonic::Status;
use tonic::body::Body;

/// Whether a message is compressed, and its length.
pub(crate) const PREFIX_BYTES: usize = 5;

/// A message after its prefix. It is about `size` long.
pub(crate) fn framed(size: usize, write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(PREFIX_BYTES + size);
    bytes.extend([0; PREFIX_BYTES]);
    write(&mut bytes);
    let length = (bytes.len() - PREFIX_BYTES) as u32;
    bytes[1..PREFIX_BYTES].copy_from_slice(&length.to_be_bytes());
    bytes
}

pub(crate) fn encode(message: &impl prost::Message) -> Bytes {
    framed(0, |bytes| bytes.extend(message.encode_to_vec())).into()
}

/// The messages are framed. The first error is the call's status.
pub(crate) fn stream(
    messages: impl Stream<Item = Result<Bytes, Status>> + Send + 'static,
) -> Response<Body> {
    let frames = messages.chain(tokio_stream::once(Err(Status::ok("")))).map(|message| {
        Ok::<_, Infallible>(message.map_or_else(|end| Frame::trailers(trailers(&end)), Frame::data))
    });
    with_headers(Response::new(Body::new(StreamBody::new(frames))))
}

pub(crate) fn once(message: Bytes) -> Response<Body> {
    stream(tokio_stream::once(Ok(message)))
}

/// Only a status with no headers before it lets a stock client send the call again by itself.
pub(crate) fn refusal(status: Status) -> Response<Body> {
    with_headers(status.into_http())
}

fn with_headers(mut response: Response<Body>) -> Response<Body> {
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    headers.insert("grpc-accept-encoding", HeaderValue::from_static("gzip"));
    response
}

fn trailers(status: &Status) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    status.add_header(&mut trailers).expect("a message is percent-encoded");
    trailers
}
