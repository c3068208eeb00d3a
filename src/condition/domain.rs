//! The values that one of our columns can have. A condition that seeks any other is a slip, which would
//! keep no row, or every row.

use crate::chess::Coord;
use crate::chess::answer::column::Domain;
use crate::chess::notation::moves::{self, MoveText, NormalMove, Token};

impl Domain {
    pub fn has(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Words(words) => words().contains(&text),
            Self::Material => is_material(text),
            Self::Square => text.parse::<Coord>().is_ok_and(|square| square.to_string() == text),
            Self::Uci => text == "0000" || is_uci(text),
            Self::San => moves::is_move(text) && !is_uci(text) && !text.contains(['0', '!', '?']),
            Self::Fen(fields) => text.split(' ').count() == *fields,
        }
    }

    /// The rest of a sentence that starts "its values are".
    pub fn describe(&self) -> String {
        match self {
            Self::Any => "any".into(),
            Self::Words(words) => words().join(", "),
            Self::Material => "White's pieces, v and Black's, with their kings and in the order \
                KQRBNP, such as KRPvKR"
                .into(),
            Self::Square => "squares, such as e4".into(),
            Self::Uci => "moves in UCI, such as g1f3".into(),
            Self::San => "moves in SAN, such as Nf3 or O-O".into(),
            Self::Fen(fields) => {
                format!("{fields} fields of a FEN; is_position takes any notation")
            }
        }
    }
}

/// The lone-king puzzle has one king, so only a text with none is taken for a slip.
fn is_material(text: &str) -> bool {
    let is_army = |letters: &str| {
        let others = letters.strip_prefix('K').unwrap_or(letters);
        "QRBNP".chars().fold(others, |rest, letter| rest.trim_start_matches(letter)).is_empty()
    };
    text.contains('K')
        && text.split_once('v').is_some_and(|(white, black)| is_army(white) && is_army(black))
}

fn is_uci(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    let token = moves::read(text).map(|(_, token)| token);
    is_plain && matches!(token, Some(Token::Move(MoveText::Normal(NormalMove { role: None, .. }))))
}
