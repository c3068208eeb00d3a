//! Whether our answers bear a row's claims out.

pub(super) mod claims;

use crate::chess::{BoardAnswer, Mate, MateStatus};
use claims::{Claim, Test};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Finding {
    Agrees,
    Unchecked,
    /// The mate is proven, but time ran out before its length or its key was.
    Mates,
    /// With what is true.
    Disagrees(String),
}

/// A claim with the answer to its test, if it had one.
pub(super) struct Tested<'a> {
    pub claim: &'a Claim,

    pub answer: Option<BoardAnswer<'a>>,
}

/// What all the claims of a row come to.
pub(super) struct Verified<'a> {
    /// The first that fails, or else one that is unchecked, or else the deepest.
    pub claim: &'a Claim,
    pub finding: Finding,
    /// The answer that the row may show as its own.
    pub answer: Option<BoardAnswer<'a>>,
    /// That answer does not show why the claim fails.
    pub needs_reason: bool,
}

impl<'a> Verified<'a> {
    pub fn new(claims: &[Tested<'a>]) -> Option<Self> {
        let findings: Vec<_> = claims.iter().map(Tested::finding).collect();
        let all = || claims.iter().zip(&findings);
        // `--max-depth` picks among the depths of a perft suite, and `expected` says which was checked.
        let is_left_out = |tested: &Tested| {
            matches!(tested.claim.test, Test::Perft { .. }) && tested.answer.is_none()
        };
        let (tested, finding) = (all()
            .find(|(_, finding)| matches!(finding, Finding::Disagrees(_))))
        .or_else(|| {
            all().find(|&(tested, finding)| *finding == Finding::Unchecked && !is_left_out(tested))
        })
        .or_else(|| all().find(|&(_, finding)| *finding == Finding::Mates))
        .or_else(|| all().rfind(|&(_, finding)| *finding == Finding::Agrees))
        .or_else(|| all().next())?;
        let own_answer = |tested: &Tested<'a>| tested.answer.filter(|_| tested.claim.is_own);
        let mate = own_answer(tested).and_then(|answer| answer.details()?.mate.as_ref());
        let is_unexplained = matches!((&tested.claim.test, mate), (Test::Mate { moves, .. }, Some(mate))
            if mate.mate_within.is_some() && mate.mate_in.is_none_or(|length| length == *moves));
        Some(Self {
            claim: tested.claim,
            finding: finding.clone(),
            answer: own_answer(tested).or_else(|| claims.iter().find_map(own_answer)),
            needs_reason: own_answer(tested).is_none() || is_unexplained,
        })
    }

    pub fn agrees(&self) -> Option<bool> {
        (!matches!(self.finding, Finding::Unchecked | Finding::Mates))
            .then(|| self.finding == Finding::Agrees)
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
        let finding = match &self.claim.test {
            Test::Refuted(why) => return Finding::Disagrees(why.clone()),
            Test::Impossible => None,
            Test::Proven => Some(Finding::Agrees),
            Test::Perft { nodes, .. } => {
                self.answer.and_then(|answer| answer.details()?.perft).map(|ours| {
                    if ours == *nodes {
                        Finding::Agrees
                    } else {
                        Finding::Disagrees(format!("the count is {ours}"))
                    }
                })
            }
            Test::Mate { moves, keys, .. } => self.answer.and_then(|answer| {
                Some(judge_mate(answer.details()?.mate.as_ref()?, *moves, keys))
            }),
        };
        match finding.unwrap_or(Finding::Unchecked) {
            Finding::Disagrees(truth) if !self.claim.after.is_empty() => {
                Finding::Disagrees(format!("after {} {truth}", self.claim.after))
            }
            finding => finding,
        }
    }
}

/// Even a search that ran out of time may have settled the claim.
fn judge_mate(mate: &Mate, moves: u32, keys: &[String]) -> Finding {
    let ours: Vec<_> = mate.keys.iter().map(|key| key.san.as_str()).collect();
    let stranger = keys.iter().find(|key| !ours.contains(&key.as_str()));
    Finding::Disagrees(match (mate.mate_in, mate.mate_within, stranger) {
        _ if mate.status == MateStatus::None => format!("there is no mate in {moves}"),
        (_, None, _) => return Finding::Unchecked,
        (Some(shortest), ..) if shortest != moves => format!("there is a mate in {shortest}"),
        (None, Some(length), _) if length < moves => {
            format!("there is a mate in {length} or fewer")
        }
        (Some(_), _, None) => return Finding::Agrees,
        (_, _, Some(key)) if mate.status == MateStatus::Found => {
            format!("the mate in {moves} starts with {}, not {key}", ours.join(" or "))
        }
        _ => return Finding::Mates,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_out_of_time_settles_what_it_can() {
        let judge = |mate_in, mate_within, claimed: &str| {
            let keys = vec![crate::chess::NamedMove {
                uci: "a1a6".into(),
                san: "Ra6".into(),
                generated: None,
            }];
            let mate = Mate {
                mate_in: Some(mate_in).filter(|&moves| moves > 0),
                mate_within,
                keys,
                ..Mate::unknown(0)
            };
            judge_mate(&mate, 9, &claimed.split_whitespace().map(String::from).collect::<Vec<_>>())
        };
        assert_eq!(judge(0, None, ""), Finding::Unchecked);
        assert_eq!(judge(0, Some(9), "Ra6"), Finding::Mates);
        assert_eq!(
            judge(0, Some(8), ""),
            Finding::Disagrees("there is a mate in 8 or fewer".into())
        );
        assert_eq!(judge(9, Some(9), "Ra6"), Finding::Agrees);
        assert_eq!(judge(9, Some(9), "Rb1"), Finding::Mates);
    }
}
