//! What is found out about a position beyond what its board shows.

use std::sync::Arc;

use crate::Error;
use crate::chess::endgame::Endgame;
use crate::chess::helpmate::Proof;
use crate::chess::mate::Dual;
use crate::chess::pgn::annotation::{Annotated, Comments, Place};
use crate::chess::{Mate, MateStatus, NamedMove};

/// The results of the analyses that ran on one position, and what its game says about it.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub mate: Option<Mate>,
    pub played_mate_in: Option<u32>,
    /// The inner `None` says that time ran out before they were known.
    pub duals: Option<Option<Vec<Dual>>>,
    /// By colour.
    pub helpmates: Option<[Proof; 2]>,
    pub endgame: Option<Endgame>,
    pub perft: Option<u64>,
    pub divide: Vec<(NamedMove, u64)>,
    /// The text of its game's comments, where the rows are plies.
    pub comments: Option<(Arc<str>, Place)>,
    pub error: Option<Error>,
}

/// What the comment after a move says. A text is empty where the comment has none.
#[derive(Clone, Debug)]
pub(crate) struct Annotation {
    pub comment: String,
    pub clock_seconds: Option<f64>,
    pub eval: String,
}

impl Findings {
    pub const NONE: &'static Self = &Self {
        mate: None,
        played_mate_in: None,
        duals: None,
        helpmates: None,
        endgame: None,
        perft: None,
        divide: Vec::new(),
        comments: None,
        error: None,
    };

    pub fn annotated(&self) -> Option<Annotated<'_>> {
        self.comments
            .as_ref()
            .map(|(all, place)| Annotated { comments: Comments(all), place: *place })
    }

    /// What the comment after the played move says, if there is one.
    pub fn annotation(&self) -> Option<Annotation> {
        let annotated = self.annotated().filter(|annotated| !annotated.played().0.is_empty())?;
        let (comment, clock_seconds) = (annotated.played(), annotated.clock());
        let eval = comment.eval().unwrap_or_default().into();
        Some(Annotation { comment: comment.0.into(), clock_seconds, eval })
    }

    /// The value of the column `mate_status`.
    pub fn mate_status(&self) -> Option<&'static str> {
        let mate = self.mate.as_ref()?;
        let may_be_shorter = mate.status == MateStatus::Found && mate.mate_in.is_none();
        Some(if may_be_shorter { "proven" } else { mate.status.name() })
    }

    /// The word for them in the metrics.
    pub fn result(&self) -> &'static str {
        self.error.as_ref().map(|error| error.kind().name()).or(self.mate_status()).unwrap_or("ok")
    }
}
