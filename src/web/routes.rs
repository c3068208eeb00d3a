//! Admits a request, before any of its body is read, and hands it to its route.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::request::Parts;
use http::{Method, Request, StatusCode, header};
use hyper::body::Body as _;
use tonic::Status;
use tonic::body::Body;
use tracing::Span;

use super::guard::{Guard, check_head};
use super::problem::Problem;
use super::response::{JSON, Response, set, whole};
use super::{body, describe, evaluate, picture};
use crate::base::error::Quoted;
use crate::server::{Front, Inflow, Link};
use crate::wire::SERVICE;

pub(crate) const EVALUATE: &str = "/v1/evaluate";
pub(crate) const INFO: &str = "/v1/info";

const SCRIPT: &str = "text/javascript; charset=utf-8";

/// The page may load only its own script and style, and call only its worker.
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

#[derive(Default)]
pub(crate) struct Web(pub Guard);

impl Front for Web {
    fn respond(
        self: Arc<Self>,
        link: Arc<Link>,
        request: Request<Body>,
    ) -> BoxFuture<'static, Response> {
        Box::pin(async move {
            let (Self(guard), (request, body)) = (&*self, request.into_parts());
            let head = check_head(&request, link.server.connection_buffer());
            let mut inflow = Inflow::new(Arc::clone(&link), body);
            let mut span = Span::none();
            let outcome = match head.and_then(|()| guard.check_host(&request)) {
                Ok(()) => route(&request, &mut inflow, &mut span).await,
                Err(problem) => Err(problem),
            };
            let mut response = outcome.unwrap_or_else(|problem| {
                if problem.status != StatusCode::REQUEST_TIMEOUT {
                    body::discard(inflow.body);
                }
                problem.into_response()
            });
            let (path, has_tls) = (request.uri.path(), link.server.access.has_tls());
            span.record("http.request.method", request.method.as_str())
                .record("http.response.status_code", i64::from(response.status().as_u16()))
                .record("http.route", path)
                .record("url.path", path)
                .record("url.scheme", if has_tls { "https" } else { "http" });
            guard.add_cors(&request, response.headers_mut());
            if request.method == Method::HEAD {
                let length = std::mem::take(response.body_mut()).size_hint().lower();
                response.headers_mut().insert(header::CONTENT_LENGTH, length.into());
            }
            response
        })
    }

    fn expects_http1(&self) -> bool {
        true
    }
}

enum Route {
    Evaluate,
    Info,
    Picture,
    Health,
    /// The same for every caller, so it needs no token. It has its type and its text.
    File(&'static str, &'static str),
}

impl Route {
    fn at(path: &str) -> Option<Self> {
        Some(match path {
            EVALUATE => Self::Evaluate,
            INFO => Self::Info,
            "/v1/board.svg" => Self::Picture,
            "/healthz" => Self::Health,
            "/openapi.json" => Self::File(JSON, &describe::OPENAPI),
            "/" => Self::File("text/html; charset=utf-8", include_str!("page/index.html")),
            "/page.css" => Self::File("text/css; charset=utf-8", include_str!("page/page.css")),
            "/page.js" => Self::File(SCRIPT, include_str!("page/page.js")),
            "/board.js" => Self::File(SCRIPT, include_str!("page/board.js")),
            "/queens.js" => Self::File(SCRIPT, include_str!("page/queens.js")),
            "/worker.js" => Self::File(SCRIPT, include_str!("page/worker.js")),
            "/elements.js" => Self::File(SCRIPT, include_str!("page/elements.js")),
            _ => return None,
        })
    }
}

/// A route that opens a call puts that call's span into `span`.
async fn route(request: &Parts, inflow: &mut Inflow, span: &mut Span) -> Result<Response, Problem> {
    let (link, path) = (&inflow.link, request.uri.path());
    let Some(route) = Route::at(path) else { return not_found(path) };
    let is_post = matches!(route, Route::Evaluate);
    match request.method {
        Method::POST if is_post => {}
        Method::GET | Method::HEAD if !is_post => {}
        _ => return Ok(allowing(if is_post { "POST" } else { "GET, HEAD" }, request)),
    }
    if !matches!(route, Route::Health | Route::File(..)) {
        link.admit(&request.headers)?;
    }
    match route {
        Route::Evaluate if request.uri.query().is_some_and(|query| !query.is_empty()) => Err(
            Problem::new(StatusCode::BAD_REQUEST, "options go in the body, and not in the query"),
        ),
        Route::Evaluate => evaluate::respond(&request.headers, inflow, span).await,
        Route::Info => Ok(whole(JSON, describe::info(link.server.worker.settings()))),
        Route::Picture => Box::pin(picture::respond(link, request, span)).await,
        Route::Health => {
            let (status, text) = link.server.health();
            let mut response = whole("text/plain", text);
            *response.status_mut() = status;
            Ok(response)
        }
        Route::File(content_type, text) => {
            let mut response = whole(content_type, text);
            set(response.headers_mut(), header::CONTENT_SECURITY_POLICY, PAGE_POLICY);
            set(response.headers_mut(), header::CACHE_CONTROL, "no-cache");
            Ok(response)
        }
    }
}

fn not_found(path: &str) -> Result<Response, Problem> {
    if path.starts_with("/grpc.") || path.trim_start_matches('/').starts_with(SERVICE) {
        let hint = "this is the worker's port for HTTP and JSON; gRPC is on that of --listen";
        return Ok(Status::unimplemented(hint).into_http());
    }
    let detail = format!("there is no route {}; /openapi.json lists them", Quoted(path));
    Err(Problem::new(StatusCode::NOT_FOUND, detail))
}

/// The answer to `OPTIONS`, or to a method that the route does not take.
fn allowing(methods: &'static str, request: &Parts) -> Response {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::NO_CONTENT;
    if request.method != Method::OPTIONS {
        let detail = format!("{} takes only {methods}", request.uri.path());
        response = Problem::new(StatusCode::METHOD_NOT_ALLOWED, detail).into_response();
    }
    set(response.headers_mut(), header::ALLOW, methods);
    response
}
