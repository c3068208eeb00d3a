//! What the steps of a ramp say about a worker's limit.

use std::time::Duration;

use super::Step;

/// In boards a second.
#[derive(Debug, PartialEq)]
pub(super) struct Limit {
    /// The rate of the last steps, if it held in those.
    pub proven: Option<f64>,
    /// The lowest rate above that which failed.
    pub failed: Option<f64>,
    /// A rate that failed, and one at least as high that held.
    pub disagreement: Option<(f64, f64)>,
}

impl Limit {
    pub fn of(steps: &[Step], max_p99: Duration) -> Self {
        let outcome = |step: &Step| Some((step.offered?, step.holds(max_p99)));
        Self::of_outcomes(&steps.iter().filter_map(outcome).collect::<Vec<_>>())
    }

    /// Each rate comes with whether it held.
    fn of_outcomes(outcomes: &[(f64, bool)]) -> Self {
        let rates = |held| outcomes.iter().filter(move |step| step.1 == held).map(|step| step.0);
        let proven = outcomes.last().filter(|step| step.1).map(|step| step.0);
        let extremes = rates(false).reduce(f64::min).zip(rates(true).reduce(f64::max));
        Self {
            proven,
            failed: rates(false).filter(|&rate| Some(rate) > proven).reduce(f64::min),
            disagreement: extremes.filter(|(failed, held)| failed <= held),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_between_the_proven_rate_and_the_next_that_failed() {
        let search = [(50.0, true), (75.0, true), (87.0, false), (81.0, false)];
        let limit = |proof: &[_]| Limit::of_outcomes(&[&search, proof].concat());
        let steady = Limit { proven: Some(60.0), failed: Some(81.0), disagreement: None };
        assert_eq!(limit(&[(60.0, true); 3]), steady);
        let disagreement = Some((60.0, 75.0));
        let noisy = Limit { proven: Some(38.0), failed: Some(60.0), disagreement };
        assert_eq!(limit(&[(60.0, true), (60.0, false), (38.0, true)]), noisy);
        assert_eq!(limit(&[(60.0, false)]), Limit { proven: None, ..noisy });
    }
}
