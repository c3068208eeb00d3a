//! Keeps the pages of other sites from using a worker through their visitor's browser.

use std::net::IpAddr;

use http::request::Parts;
use http::uri::{Authority, Uri};
use http::{HeaderMap, HeaderValue, Method, StatusCode, Version, header};

use super::problem::Problem;
use super::response::set;
use crate::base::error::Quoted;

const ANY: &str = "*";

#[derive(Default)]
pub(crate) struct Guard {
    /// Those whose pages may read our answers.
    pub origins: Vec<String>,
    /// The names that a request may have for its host, beside those of loopback. `None` allows any.
    pub hosts: Option<Vec<String>>,
}

/// As a browser writes it: in lower case, with no path and no default port.
pub(crate) fn parse_origin(text: &str) -> Result<String, &'static str> {
    let origin = |uri: Uri| {
        let (scheme, authority) = (uri.scheme_str()?, uri.authority()?);
        let is_default =
            matches!((scheme, uri.port_u16()), ("http", Some(80)) | ("https", Some(443)));
        let host = if is_default { authority.host() } else { authority.as_str() };
        let is_bare = uri.path() == "/" && uri.query().is_none() && !host.contains(['*', '@']);
        is_bare.then(|| format!("{scheme}://{host}"))
    };
    match text.trim() {
        ANY => Ok(ANY.into()),
        text => (text.to_ascii_lowercase().parse().ok().and_then(origin))
            .ok_or("expected one such as https://example.com or http://localhost:3000, or *"),
    }
}

/// A port is dropped, since only the name can be turned against a worker.
pub(crate) fn parse_host(text: &str) -> Result<String, &'static str> {
    let authority = text.trim().parse::<Authority>().ok();
    let host = authority.as_ref().map(Authority::host);
    let host = host.filter(|&host| host == ANY || !host.is_empty() && !host.contains('*'));
    host.map(Into::into).ok_or("expected a name such as chess.example.com, or *")
}

/// Refuses a head that HTTP does not allow, or that is longer than `most` bytes. hyper tests the length
/// only while a head is incomplete.
pub(super) fn check_head(request: &Parts, most: usize) -> Result<(), Problem> {
    let headers = request.headers.iter().map(|(name, value)| name.as_str().len() + value.len());
    let target = request.uri.path_and_query().map_or(0, |target| target.as_str().len());
    if target + headers.sum::<usize>() > most {
        let detail = format!("the headers are over the limit of {most} bytes");
        return Err(Problem::new(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, detail));
    }
    let detail = match request.headers.get_all(header::HOST).iter().count() {
        0 if request.version == Version::HTTP_11 => "the header host is missing",
        2.. => "the header host comes twice",
        _ => return Ok(()),
    };
    Err(Problem::new(StatusCode::BAD_REQUEST, detail))
}

impl Guard {
    /// A foreign site can point its own name at 127.0.0.1, and is then the same origin as the worker.
    pub(super) fn check_host(&self, request: &Parts) -> Result<(), Problem> {
        let Some(allowed) = &self.hosts else { return Ok(()) };
        let in_header =
            || request.headers.get(header::HOST).map(|host| host.to_str().unwrap_or("?"));
        // Every browser names one.
        let Some(authority) = request.uri.authority().map(Authority::as_str).or_else(in_header)
        else {
            return Ok(());
        };
        let digits = authority.bytes().rev().take_while(u8::is_ascii_digit).count();
        let host = authority[..authority.len() - digits].strip_suffix(':').unwrap_or(authority);
        let address = || host.trim_matches(['[', ']']).parse::<IpAddr>();
        if host == "127.0.0.1"
            || host.eq_ignore_ascii_case("localhost")
            || address().is_ok_and(|address| address.to_canonical().is_loopback())
            || allowed.iter().any(|name| name == ANY || name.eq_ignore_ascii_case(host))
        {
            return Ok(());
        }
        let detail =
            format!("the host {} is not this worker's; allow it with --allow-host", Quoted(host));
        Err(Problem::new(StatusCode::FORBIDDEN, detail))
    }

    /// Lets a page of one of our origins read the response.
    pub(super) fn add_cors(&self, request: &Parts, headers: &mut HeaderMap) {
        if self.origins.is_empty() {
            return;
        }
        set(headers, header::VARY, "origin");
        let is_allowed = |origin: &&HeaderValue| {
            self.origins.iter().any(|allowed| allowed == ANY || allowed == *origin)
        };
        let Some(origin) = request.headers.get(header::ORIGIN).filter(is_allowed) else { return };
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
        if request.method == Method::OPTIONS {
            let known = "authorization, content-encoding, content-type, traceparent, tracestate";
            set(headers, header::ACCESS_CONTROL_ALLOW_HEADERS, known);
            set(headers, header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST");
            set(headers, header::ACCESS_CONTROL_MAX_AGE, "600");
        } else {
            set(headers, header::ACCESS_CONTROL_EXPOSE_HEADERS, "retry-after");
        }
    }
}
