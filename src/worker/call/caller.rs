//! Who waits for a call's answers, and for how long.

use std::time::Instant;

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

impl Shape {
    pub fn method(self) -> &'static str {
        match self {
            Self::Unary => "Evaluate",
            Self::Stream => "EvaluateStream",
            Self::Local => "local",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Caller {
    pub id: CallId,
    pub shape: Shape,
    pub arrived: Instant,
    pub deadline: Option<Instant>,
}

impl Caller {
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The share of its time that it has spent, where all its work is lost at the end of that.
    pub fn spent(&self, now: Instant) -> Option<f64> {
        let time = self.deadline.filter(|_| self.shape == Shape::Unary)? - self.arrived;
        Some((now - self.arrived).div_duration_f64(time))
    }
}
