//! Load over HTTP and JSON: its requests, its calls, and the digests of its rows.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use bytes::Bytes;
use http::{Method, Request, StatusCode, header};
use http_body_util::{BodyExt, Full, Limited};
use serde_json::{Map, Value, json};
use tonic::body::Body;
use tonic::{Code, Status};

use super::digests::Digests;
use crate::base::search::lock;
use crate::chess::Column;
use crate::client::{Remote, check_version};
use crate::query::{Limits, Query};
use crate::web::{EVALUATE, INFO};
use crate::wire::{Batch, Texts, broken};

/// Twice what a worker gathers.
const MAX_RESPONSE_BYTES: usize = 128 << 20;
const MAX_REMEMBERED_ROWS: usize = 1 << 20;

/// It asks for what the same batch gets over gRPC.
pub(super) fn request(batch: &Batch, query: &Query, schema: &[Column]) -> Bytes {
    let is_wanted =
        |column: &&Column| **column != Column::Input && (**column != Column::Row || query.plies);
    let strings = |texts: &Texts| -> Value {
        (0..texts.spans.len()).map(|index| String::from_utf8_lossy(texts.get(index))).collect()
    };
    let request = json!({
        "boards": strings(&batch.boards),
        "grade": query.grade.then(|| strings(&batch.played)),
        "columns": schema.iter().filter(is_wanted).collect::<Vec<_>>(),
        "chess960": query.chess960,
        "mate": query.mate,
        "perft": query.perft,
        "no_perft_hash": query.no_perft_hash,
        "plies": query.plies,
        "task_timeout": query.task_timeout.map(|time| time.as_secs_f64()),
    });
    let mut request = request.as_object().cloned().unwrap_or_default();
    request.retain(|_, value| !matches!(value, Value::Null | Value::Bool(false)));
    Value::from(request).to_string().into()
}

pub(super) fn without_time_limit(request: &[u8]) -> Bytes {
    let mut request: Value = serde_json::from_slice(request).unwrap_or_default();
    request["task_timeout"] = Value::Null;
    request.to_string().into()
}

pub(super) async fn evaluate(remote: &Remote, request: Bytes) -> Result<Bytes, Status> {
    call(remote, Method::POST, EVALUATE, request).await
}

/// The count, or the code of its error.
pub(super) async fn count(remote: &Remote, n: u32) -> Result<Result<u64, String>, Status> {
    let request = json!({ "queens": [n], "skip_cache": true }).to_string();
    let row = parse(&evaluate(remote, request.into()).await?)?["queens"][0].clone();
    let count = row["solutions"].as_u64().unwrap_or(u64::MAX);
    Ok(row["error_code"].as_str().map_or(Ok(count), |code| Err(code.into())))
}

/// Those that decide whether a batch fits.
pub(super) async fn limits(remote: &Remote) -> Result<Limits, Status> {
    let info = parse(&call(remote, Method::GET, INFO, Bytes::new()).await?)?;
    check_version(info["version"].as_str().unwrap_or_default())?;
    let limit = |name| info["limits"][name].as_u64().map_or(u32::MAX, |limit| limit as u32);
    let (max_batch_tasks, max_message_bytes) =
        (limit("max_batch_tasks"), limit("max_message_bytes"));
    Ok(Limits { max_batch_tasks, max_message_bytes, ..Limits::DEFAULT })
}

/// A refusal has the code that it would have over gRPC, so that reports can be compared.
async fn call(remote: &Remote, method: Method, path: &str, body: Bytes) -> Result<Bytes, Status> {
    let request = Request::builder()
        .method(method)
        .uri(path)
        .header(header::CONTENT_TYPE, "application/json");
    let request = request.body(Body::new(Full::new(body))).expect("its parts are ours");
    let (response, body) = remote.send(request).await?.into_parts();
    let body = Limited::new(body, MAX_RESPONSE_BYTES).collect().await;
    let body = body.map_err(|cause| Status::unavailable(cause.to_string()))?.to_bytes();
    let code = match response.status {
        StatusCode::OK => return Ok(body),
        StatusCode::UNSUPPORTED_MEDIA_TYPE => {
            return Err(Status::unimplemented(
                "it takes no JSON there; name the address of --http-listen",
            ));
        }
        StatusCode::BAD_REQUEST => Code::InvalidArgument,
        StatusCode::UNAUTHORIZED => Code::Unauthenticated,
        StatusCode::FORBIDDEN => Code::PermissionDenied,
        StatusCode::REQUEST_TIMEOUT => Code::Aborted,
        StatusCode::PAYLOAD_TOO_LARGE => Code::OutOfRange,
        StatusCode::TOO_MANY_REQUESTS => Code::ResourceExhausted,
        StatusCode::BAD_GATEWAY | StatusCode::SERVICE_UNAVAILABLE | StatusCode::GATEWAY_TIMEOUT => {
            Code::Unavailable
        }
        _ => Code::Unknown,
    };
    let problem = parse(&body).unwrap_or_default();
    Err(Status::new(
        code,
        problem["detail"].as_str().map_or(response.status.to_string(), Into::into),
    ))
}

fn parse(body: &[u8]) -> Result<Value, Status> {
    serde_json::from_slice(body)
        .map_err(|cause| Status::data_loss(format!("the response is not JSON: {cause}")))
}

/// To parse a response takes far longer than a worker needs to write it. But the same ones come again
/// and again, so each is known by its length and checksum.
#[derive(Default)]
pub(super) struct Digester(Mutex<HashMap<(usize, u32), Digests>>);

impl Digester {
    /// `None` if time ran out for a task.
    pub fn digests(
        &self,
        response: &[u8],
        boards: usize,
        plies: bool,
    ) -> Result<Option<Digests>, Status> {
        let key = (response.len(), crate::store::state_file::crc32(response));
        if let Some(known) = lock(&self.0).get(&key) {
            return Ok(Some(known.clone()));
        }
        let digests = digests(response, boards, plies)?;
        let mut remembered = lock(&self.0);
        if remembered.len() * boards < MAX_REMEMBERED_ROWS {
            remembered.extend(digests.clone().map(|digests| (key, digests)));
        }
        Ok(digests)
    }
}

pub(super) fn digests(
    response: &[u8],
    boards: usize,
    plies: bool,
) -> Result<Option<Digests>, Status> {
    #[derive(serde::Deserialize)]
    struct Rows {
        boards: Vec<Map<String, Value>>,
    }
    let rows: Rows =
        serde_json::from_slice(response).map_err(|_| broken("a response with no rows"))?;
    let games = rows.boards.chunk_by(|a, b| plies && a.get("row") == b.get("row"));
    let digests: Vec<_> = games.map(digest).collect();
    if digests.len() != boards {
        return Err(broken("rows that do not fit their boards"));
    }
    Ok(digests.into_iter().collect::<Option<_>>().map(Digests))
}

fn digest(rows: &[Map<String, Value>]) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    for (name, value) in rows.iter().flatten() {
        match (name.as_str(), value.as_str()) {
            ("mate_status", Some("unknown")) | ("error_code", Some("timed_out")) => return None,
            // An error's words may differ between versions.
            ("error", _) => {}
            _ => (name, value).hash(&mut hasher),
        }
    }
    Some(hasher.finish())
}
