//! A call's own deadline, from its `grpc-timeout` header.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use http::HeaderMap;
use tokio_stream::Stream;
use tonic::Status;

#[derive(Clone, Copy)]
pub(crate) struct Deadline(pub Option<Instant>);

impl Deadline {
    /// Of a call that arrives now.
    pub fn of(headers: &HeaderMap) -> Self {
        let time = headers.get("grpc-timeout").and_then(|value| read_timeout(value.to_str().ok()?));
        Self(time.and_then(|time| Instant::now().checked_add(time)))
    }

    pub fn check(self) -> Result<(), Status> {
        if self.0.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(too_late())
        } else {
            Ok(())
        }
    }

    pub async fn passed(self) -> Status {
        match self.0 {
            Some(deadline) => tokio::time::sleep_until(deadline.into()).await,
            None => std::future::pending().await,
        }
        too_late()
    }

    pub async fn limit<T>(
        self,
        answer: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        tokio::select! {
            biased;
            answer = answer => answer,
            status = self.passed() => Err(status),
        }
    }

    pub fn limit_stream<T>(
        self,
        messages: impl Stream<Item = Result<T, Status>>,
    ) -> impl Stream<Item = Result<T, Status>> {
        let end = futures_util::stream::iter(
            std::iter::once_with(move || self.check().err()).flatten().map(Err),
        );
        messages.take_until(self.passed()).chain(end)
    }
}

fn too_late() -> Status {
    Status::deadline_exceeded("the call's deadline passed")
}

fn read_timeout(text: &str) -> Option<Duration> {
    let (amount, unit) = text.split_at(text.len().checked_sub(1)?);
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(amount.parse().ok()?)
}
