//! Who waits for a call's answers, and for how long.

use std::time::{Duration, Instant};

use crate::wire;

/// Tells the calls of a worker apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CallId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Its answers are of use only once they are all there.
    Unary,
    Stream,
    /// A stream within this process. Its caller looks at an incomplete batch only now and then.
    Local,
}

/// How a call came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Evaluate,
    EvaluateStream,
    Json,
    JsonLines,
    Picture,
    Local,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Evaluate => "Evaluate",
            Self::EvaluateStream => "EvaluateStream",
            Self::Json | Self::JsonLines => "POST /v1/evaluate",
            Self::Picture => "GET /v1/board.svg",
            Self::Local => "local",
        }
    }

    /// Its full name, where it is a method of the gRPC service.
    pub fn rpc_name(self) -> Option<&'static str> {
        match self {
            Self::Evaluate => wire::EVALUATE.strip_prefix('/'),
            Self::EvaluateStream => wire::EVALUATE_STREAM.strip_prefix('/'),
            _ => None,
        }
    }

    pub fn shape(self) -> Shape {
        match self {
            Self::Evaluate | Self::Json | Self::Picture => Shape::Unary,
            Self::EvaluateStream | Self::JsonLines => Shape::Stream,
            Self::Local => Shape::Local,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Caller {
    pub id: CallId,
    pub method: Method,
    pub arrived: Instant,
    pub deadline: Option<Instant>,
}

impl Caller {
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The share of its time that it has spent, where all its work is lost at the end of that.
    /// `patience` is a guess at that time, for a caller that states none.
    pub fn spent(&self, now: Instant, patience: Option<Duration>) -> Option<f64> {
        let stated = self.deadline.map(|deadline| deadline - self.arrived);
        let time = stated.or(patience).filter(|_| self.method.shape() == Shape::Unary)?;
        Some((now - self.arrived).div_duration_f64(time))
    }
}
