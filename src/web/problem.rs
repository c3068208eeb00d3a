//! Why a request is refused, as the problem details of RFC 9457.

use http::{StatusCode, header};
use serde_json::{Value, json};
use tonic::{Code, Status};

use super::response::{self, Response, set};

/// A message may quote a part of the request.
const MAX_DETAIL_CHARACTERS: usize = 600;

pub(super) struct Problem {
    pub status: StatusCode,
    detail: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl AsRef<str>) -> Self {
        let mut characters = detail.as_ref().chars();
        let mut detail: String = characters.by_ref().take(MAX_DETAIL_CHARACTERS).collect();
        detail.extend(characters.next().map(|_| '…'));
        Self { status, detail }
    }

    fn json(&self) -> Value {
        let (status, title) = (self.status.as_u16(), self.status.canonical_reason());
        json!({ "type": "about:blank", "title": title, "status": status, "detail": self.detail })
    }

    pub fn into_response(self) -> Response {
        let mut response =
            response::whole("application/problem+json", format!("{}\n", self.json()));
        *response.status_mut() = self.status;
        let headers = response.headers_mut();
        match self.status {
            StatusCode::UNAUTHORIZED => set(headers, header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                set(headers, header::RETRY_AFTER, "1");
            }
            _ => {}
        }
        response
    }

    /// The end of a stream that failed. It has an `error` too, for a caller that takes it for a row.
    pub fn into_last_line(self) -> Vec<u8> {
        let mut line = self.json();
        line["error"] = format!("the rows end early: {}", self.detail).into();
        format!("{line}\n").into()
    }
}

impl From<Status> for Problem {
    fn from(status: Status) -> Self {
        let code = match status.code() {
            // To gRPC, a body that is cut short or is no gzip is an internal error.
            Code::InvalidArgument | Code::Unimplemented | Code::Cancelled | Code::Internal => {
                StatusCode::BAD_REQUEST
            }
            Code::Unauthenticated => StatusCode::UNAUTHORIZED,
            Code::Aborted => StatusCode::REQUEST_TIMEOUT,
            Code::OutOfRange => StatusCode::PAYLOAD_TOO_LARGE,
            Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(code, status.message())
    }
}
