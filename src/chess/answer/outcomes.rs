//! The columns about how a game can still end, and about a mate's soundness.

use std::sync::LazyLock;

use super::facts::Facts;
use super::layers::Strings;
use crate::chess::game::Variant;
use crate::chess::helpmate::Proof;
use crate::chess::notation::result::GameResult;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::{Color, Column, Game, StatedResult, Verdict, Wdl};

/// By colour, whose helpmate the columns need.
pub(crate) fn sides_for(
    is_wanted: impl Fn(Column) -> bool,
    game: &Game,
    stated: Option<StatedResult>,
) -> [bool; 2] {
    Color::ALL.map(|color| {
        is_wanted(Column::CanMate)
            || is_wanted(Column::TimeoutResult) && color != game.turn()
            || is_wanted(color.pick(Column::WhiteHelpmate, Column::BlackHelpmate))
            || is_wanted(Column::ResultAgrees)
                && stated.is_some_and(|stated| {
                    stated.result == GameResult::Win(color) && !stated.was_drawn
                })
    })
}

/// The words come in no order, so four bytes are written with no branch, and then cut.
#[inline(always)]
pub(super) fn write_wdl(wdl: Option<Wdl>, out: &mut Vec<u8>) {
    static WORDS: LazyLock<[[u8; 4]; 3]> = LazyLock::new(|| {
        Wdl::ALL.map(|wdl| std::array::from_fn(|at| *wdl.name().as_bytes().get(at).unwrap_or(&0)))
    });
    let Some(wdl) = wdl else { return };
    let end = out.len() + wdl.name().len();
    out.extend_from_slice(&WORDS[wdl as usize]);
    out.truncate(end);
}

impl Facts<'_> {
    pub fn can_mate(&self, out: &mut Vec<u8>) {
        let word = match &self.findings.helpmates {
            None => "",
            Some([Proof::Unknown, _] | [_, Proof::Unknown]) => "unknown",
            Some([Proof::Line(_), Proof::Line(_)]) => "both",
            Some([Proof::Line(_), Proof::Cannot]) => "white",
            Some([Proof::Cannot, Proof::Line(_)]) => "black",
            Some([Proof::Cannot, Proof::Cannot]) => "neither",
        };
        out.extend_from_slice(word.as_bytes());
    }

    pub fn helpmate(&self, winner: Color, out: &mut Strings) {
        let proof = self.findings.helpmates.as_ref().map(|proofs| &proofs[winner as usize]);
        let (Some(Proof::Line(line)), Variant::Standard(_, style)) = (proof, &self.game.0) else {
            return;
        };
        for &mv in line {
            out.push(|out| write::uci(mv, *style, out));
        }
    }

    pub fn result_agrees(&self) -> Option<bool> {
        let (StatedResult { result, was_drawn }, report) =
            (self.context.result?, self.game.report());
        match result {
            GameResult::Contradictory => Some(false),
            GameResult::Forfeit(_) => Some(true),
            _ if was_drawn => Some(result == GameResult::Draw),
            _ if report.verdict == Verdict::Checkmate => {
                Some(result == GameResult::Win(!report.side_to_move))
            }
            GameResult::Draw => Some(true),
            GameResult::Win(winner) => match self.findings.helpmates.as_ref()?[winner as usize] {
                Proof::Line(_) => Some(true),
                Proof::Cannot => Some(false),
                Proof::Unknown => None,
            },
        }
    }

    pub fn timeout_result(&self) -> Option<&'static str> {
        let (report, winner) = (self.game.report(), !self.game.turn());
        report.outcome_result().or_else(|| {
            match self.findings.helpmates.as_ref()?[winner as usize] {
                Proof::Line(_) => Some(GameResult::Win(winner).words()),
                Proof::Cannot => Some(GameResult::Draw.words()),
                Proof::Unknown => None,
            }
        })
    }

    pub fn wdl(&self, out: &mut Vec<u8>) {
        write_wdl(self.findings.endgame.as_ref().map(|endgame| endgame.score.wdl()), out);
    }

    pub fn dtm(&self) -> Option<i64> {
        self.findings.endgame.as_ref()?.score.dtm().map(i64::from)
    }

    pub fn best_moves(&self, out: &mut Strings) {
        for &mv in self.findings.endgame.iter().flat_map(|endgame| &endgame.best_moves) {
            out.push(|out| write::uci(mv, CastlingStyle::of(false), out));
        }
    }

    pub fn played_wdl(&self, out: &mut Vec<u8>) {
        write_wdl(self.findings.endgame.as_ref().and_then(|endgame| endgame.played), out);
    }

    /// An empty list would say that there is none.
    pub fn duals(&self, out: &mut Strings) {
        match &self.findings.duals {
            None => {}
            Some(None) => _ = out.push(|out| out.extend_from_slice(b"unknown")),
            Some(Some(duals)) => duals.iter().for_each(|dual| {
                out.push(|out| out.extend(format!("{}:{}", dual.number, dual.uci).bytes()));
            }),
        }
    }

    pub fn first_dual(&self) -> Option<u32> {
        Some(self.findings.duals.as_ref()?.as_ref()?.first()?.number)
    }
}
