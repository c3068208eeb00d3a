//! The headers that every response has.

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, header};
use http_body_util::Full;
use tonic::body::Body;

pub(super) type Response = http::Response<Body>;

pub(super) const JSON: &str = "application/json";
pub(super) const JSON_LINES: &str = "application/x-ndjson";

pub(super) fn whole(content_type: &'static str, bytes: impl Into<Bytes>) -> Response {
    with_type(content_type, Body::new(Full::new(bytes.into())))
}

/// A body may repeat a user's text, so no browser may take it for another type.
pub(super) fn with_type(content_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    set(response.headers_mut(), header::CONTENT_TYPE, content_type);
    set(response.headers_mut(), header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    response
}

pub(super) fn set(headers: &mut HeaderMap, name: header::HeaderName, value: &'static str) {
    headers.insert(name, HeaderValue::from_static(value));
}
