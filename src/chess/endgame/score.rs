//! The value of a position with best play, in one byte.

use std::hint::select_unpredictable;

use crate::base::spelling::named_enum;

named_enum! {
    /// The result for the side to move, with best play.
    pub Wdl, "a result of best play" {
        /// It mates by force.
        Win = "win",
        /// Neither side can force a mate.
        Draw = "draw",
        /// It is mated by force.
        Loss = "loss",
    }
}

/// The result for the side to move, and its distance to mate. A greater score is better for that side.
// Below a draw the byte is the opponent's moves to mate. Above it, the byte's complement is the
// opponent's moves before it is mated. The longest mate with five pieces, in 127 moves, just fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score(pub(super) u8);

impl Score {
    pub(super) const MATED: Self = Self(0);
    pub(super) const DRAW: Self = Self(128);

    /// Win, draw or loss.
    #[inline]
    pub fn wdl(self) -> Wdl {
        Wdl::ALL[usize::from(self <= Self::DRAW) + usize::from(self < Self::DRAW)]
    }

    /// Plies to mate: positive if the side to move mates, negative if it is mated, 0 at checkmate, and
    /// `None` for a draw.
    #[inline]
    pub fn dtm(self) -> Option<i32> {
        let (to_win, to_lose) = (2 * i32::from(!self.0) + 1, -2 * i32::from(self.0));
        (self != Self::DRAW).then_some(select_unpredictable(self > Self::DRAW, to_win, to_lose))
    }

    /// The length of the side to move's mate.
    pub(crate) fn moves_to_win(self) -> Option<u8> {
        (self > Self::DRAW).then(|| !self.0 + 1)
    }

    /// The length of the opponent's mate.
    pub(crate) fn moves_to_lose(self) -> Option<u8> {
        (self < Self::DRAW).then_some(self.0)
    }

    /// The result of a move that leaves the opponent with this score.
    pub(super) fn wdl_for_mover(self) -> Wdl {
        Wdl::ALL[Wdl::Loss as usize - self.wdl() as usize]
    }

    /// The score of a move that leaves the opponent with this one. It is only for finding the best move: a mate
    /// in 128 comes out as a draw, but no position of five pieces has that as its best.
    #[inline(always)]
    pub(super) fn for_mover(self) -> Self {
        Self(if self < Self::DRAW { !self.0 } else { self.0.wrapping_neg() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_into_the_longest_loss_wins() {
        let scores = [Score(127), Score::DRAW, Score(129)];
        assert_eq!(scores.map(Score::dtm), [Some(-254), None, Some(253)]);
        assert_eq!(scores.map(Score::wdl_for_mover), [Wdl::Win, Wdl::Draw, Wdl::Loss]);
        assert_eq!(scores.map(Score::moves_to_lose), [Some(127), None, None]);
    }
}
