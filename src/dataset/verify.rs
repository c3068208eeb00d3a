//! Whether our answers bear a row's claims out.

use super::claims::{Claim, Test};
use crate::chess::MateStatus;
use crate::wire::{convert, proto};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Finding {
    Agrees,
    Unchecked,
    /// With what is true.
    Disagrees(String),
}

/// A claim with the answer to its test, if it had one.
pub(super) struct Tested<'a> {
    pub claim: &'a Claim,
    /// The test is of the position that the row's other columns describe.
    pub is_own: bool,
    pub detail: Option<&'a proto::BoardDetail>,
}

/// What all the claims of a row come to.
pub(super) struct Verified<'a> {
    /// The first that fails, or else one that is unchecked, or else the deepest.
    pub claim: &'a Claim,
    pub finding: Finding,
    /// The answer that the row may show as its own.
    pub detail: Option<&'a proto::BoardDetail>,
    /// That answer does not show why the claim fails.
    pub needs_reason: bool,
}

impl<'a> Verified<'a> {
    pub fn new(claims: &[Tested<'a>]) -> Option<Self> {
        let findings: Vec<_> = claims.iter().map(Tested::finding).collect();
        let all = || claims.iter().zip(&findings);
        // `--max-depth` picks among the depths of a perft suite, and `expected` says which was checked.
        let is_left_out = |tested: &Tested| {
            matches!(tested.claim.test, Test::Perft { .. }) && tested.detail.is_none()
        };
        let (tested, finding) = (all()
            .find(|(_, finding)| matches!(finding, Finding::Disagrees(_))))
        .or_else(|| {
            all().find(|&(tested, finding)| *finding == Finding::Unchecked && !is_left_out(tested))
        })
        .or_else(|| all().rfind(|&(_, finding)| *finding == Finding::Agrees))
        .or_else(|| all().next())?;
        let own = |tested: &Tested<'a>| tested.detail.filter(|_| tested.is_own);
        let is_about_keys = matches!(&tested.claim.test, Test::Mate { moves, .. } if own(tested).and_then(|detail| detail.mate.as_ref()).is_some_and(|mate| mate.mate_in == *moves));
        Some(Self {
            claim: tested.claim,
            finding: finding.clone(),
            detail: own(tested).or_else(|| claims.iter().find_map(own)),
            needs_reason: own(tested).is_none() || is_about_keys,
        })
    }

    pub fn agrees(&self) -> Option<bool> {
        (self.finding != Finding::Unchecked).then(|| self.finding == Finding::Agrees)
    }

    /// The claim, and what is true instead.
    pub fn objection(&self) -> Option<String> {
        let Finding::Disagrees(truth) = &self.finding else { return None };
        Some(format!("{}, but {truth}", self.claim.text))
    }

    pub fn expected(&self) -> String {
        self.objection().filter(|_| self.needs_reason).unwrap_or_else(|| self.claim.text.clone())
    }
}

impl Tested<'_> {
    fn finding(&self) -> Finding {
        let truth = match &self.claim.test {
            Test::Refuted(why) => return Finding::Disagrees(why.clone()),
            Test::Impossible => None,
            Test::Perft { nodes, .. } => self
                .detail
                .and_then(|detail| detail.perft_nodes)
                .map(|ours| (ours != *nodes).then(|| format!("the count is {ours}"))),
            Test::Mate { moves, keys, .. } => {
                self.detail.and_then(|detail| true_mate(detail.mate.as_ref()?, *moves, keys))
            }
        };
        match truth {
            None => Finding::Unchecked,
            Some(None) => Finding::Agrees,
            Some(Some(truth)) if self.claim.after.is_empty() => Finding::Disagrees(truth),
            Some(Some(truth)) => Finding::Disagrees(format!("after {} {truth}", self.claim.after)),
        }
    }
}

/// What is true, if the claim is not. The outer `None` is where time ran out.
fn true_mate(mate: &proto::MateResult, moves: u32, keys: &[String]) -> Option<Option<String>> {
    let ours: Vec<_> = mate.keys.iter().map(|key| key.san.as_str()).collect();
    Some(match convert::mate_status(mate.status())? {
        MateStatus::Unknown => return None,
        MateStatus::None => Some(format!("there is no mate in {moves}")),
        MateStatus::Found if mate.mate_in != moves => {
            Some(format!("there is a mate in {}", mate.mate_in))
        }
        MateStatus::Found => (keys.iter().find(|key| !ours.contains(&key.as_str())))
            .map(|key| format!("the mate in {moves} starts with {}, not {key}", ours.join(" or "))),
    })
}
