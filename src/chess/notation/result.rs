//! How a game is said to have ended.

use super::signs::result_length;
use crate::chess::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GameResult {
    Win(Color),
    /// A win that was not decided on the board, as when the opponent is absent or has cheated.
    Forfeit(Color),
    Draw,
    /// The game states two results that differ.
    Contradictory,
}

impl GameResult {
    /// The value of a tag or a cell. `None` for `*`, and for any text that is no win and no draw.
    pub fn read(text: &[u8]) -> Option<Self> {
        let text = text.trim_ascii();
        match text {
            b"1-0" => return Some(Self::Win(Color::White)),
            b"0-1" => return Some(Self::Win(Color::Black)),
            b"+/-" | b"+-" | b"+--" | b"1F-0F" => return Some(Self::Forfeit(Color::White)),
            b"-/+" | b"-+" | b"--+" | b"0F-1F" => return Some(Self::Forfeit(Color::Black)),
            _ => {}
        }
        let (score, remark) = text.split_at(result_length(text)?);
        let remark = remark.trim_ascii();
        let is_forfeit = remark.eq_ignore_ascii_case(b"ff") || names_forfeit(remark);
        let result = Self::read_score(score).filter(|_| remark.is_empty() || is_forfeit)?;
        Some(if is_forfeit { result.by_forfeit() } else { result })
    }

    /// A word that [`result_length`] has measured.
    fn read_score(score: &[u8]) -> Option<Self> {
        let digits: Vec<u8> = score.iter().copied().filter(u8::is_ascii_digit).collect();
        let halves = score.iter().filter(|&&byte| byte == b'\xbd').count();
        match (&digits[..], halves) {
            _ if score == b"+:-" => Some(Self::Forfeit(Color::White)),
            _ if score == b"-:+" => Some(Self::Forfeit(Color::Black)),
            (b"10", 0) => Some(Self::Win(Color::White)),
            (b"01", 0) => Some(Self::Win(Color::Black)),
            (b"1212" | b"0505" | b"12" | b"05", 0) | (b"", 1..) => Some(Self::Draw),
            _ => None,
        }
    }

    /// What the words after a board's moves state.
    pub fn at_end_of(board: &[u8]) -> Option<Self> {
        let words = board.rsplit(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let scores = words.take_while(|word| result_length(word) == Some(word.len()));
        let result = scores.filter_map(Self::read_score).reduce(Self::beside);
        result.filter(|_| board.windows(5).any(|word| word == b"moves"))
    }

    /// What a game states with both of these.
    pub fn beside(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            _ if self.by_forfeit() == other.by_forfeit() => self.by_forfeit(),
            _ => Self::Contradictory,
        }
    }

    pub fn by_forfeit(self) -> Self {
        if let Self::Win(winner) = self { Self::Forfeit(winner) } else { self }
    }

    /// The words that state it after a board's moves.
    pub fn words(self) -> &'static str {
        match self {
            Self::Win(winner) => winner.pick("1-0", "0-1"),
            Self::Forfeit(winner) => winner.pick("+:-", "-:+"),
            Self::Draw => "1/2-1/2",
            Self::Contradictory => "1-0 0-1",
        }
    }
}

/// Whether a game's `Termination` or status says that it was forfeited. "Time forfeit" does not: a
/// player who cannot mate does not win on time.
pub(crate) fn names_forfeit(termination: &[u8]) -> bool {
    const WORDS: [&str; 9] = [
        "forfeit",
        "infraction",
        "abandon",
        "default",
        "walkover",
        "cheat",
        "nostart",
        "death",
        "emergency",
    ];
    if matches!(termination, b"Normal" | b"Time forfeit") {
        return false;
    }
    let text = String::from_utf8_lossy(termination).to_ascii_lowercase();
    // Chess.com's sentences start with the winner's name, which may hold any word.
    let reason = text.split_once(" won ").map_or(&*text, |(_, reason)| reason);
    !reason.contains("time") && WORDS.iter().any(|word| reason.contains(word))
}
