//! How a game is said to have ended.

use super::signs::result_length;
use crate::chess::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GameResult {
    Win(Color),
    Draw,
}

impl GameResult {
    /// `None` for `*`, and for any text that is no win and no draw.
    pub fn read(text: &[u8]) -> Option<Self> {
        let text = text.trim_ascii();
        result_length(text).filter(|&length| length == text.len())?;
        let digits: Vec<u8> = text.iter().copied().filter(u8::is_ascii_digit).collect();
        let halves = text.iter().filter(|&&byte| byte == b'\xbd').count();
        match (&digits[..], halves) {
            (b"10", 0) => Some(Self::Win(Color::White)),
            (b"01", 0) => Some(Self::Win(Color::Black)),
            (b"1212" | b"0505" | b"12" | b"05", 0) | (b"", 1..) => Some(Self::Draw),
            _ => None,
        }
    }

    /// The one after a board's moves.
    pub fn at_end_of(board: &[u8]) -> Option<Self> {
        let last = board.trim_ascii().rsplit(u8::is_ascii_whitespace).next()?;
        Self::read(last).filter(|_| board.windows(5).any(|word| word == b"moves"))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Win(winner) => winner.pick("1-0", "0-1"),
            Self::Draw => "1/2-1/2",
        }
    }
}
