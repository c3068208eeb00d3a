//! What part of a claimed move's cell is sent to be graded.

use serde_json::Value;

use crate::chess::notation::moves;
use crate::chess::pgn::cell::CellReader;
use crate::chess::{AnswerKey, Game, Options};
use crate::dataset::options::Extract;

/// A longer answer is not one move, so it need not travel.
const MAX_CLAIM_BYTES: usize = 4096;

/// What the assistant says last, if the cell is a chat message or a list of those.
#[inline]
pub(super) fn last_answer(cell: &str) -> Option<String> {
    let values =
        Some(cell).filter(|cell| cell.starts_with(['[', '{']) && cell.contains("\"role\""))?;
    let values = serde_json::Deserializer::from_str(values)
        .into_iter()
        .collect::<Result<Vec<Value>, _>>()
        .ok()?;
    let messages = values[0].as_array().unwrap_or(&values);
    let mut roles = messages.iter().map(|message| message["role"].as_str());
    roles.clone().all(|role| role.is_some()).then_some(())?;
    let last = roles.rposition(|role| matches!(role, Some("assistant" | "model")));
    Some(match last.map_or(&Value::Null, |last| &messages[last]["content"]) {
        // Parts with no `text` hold reasoning, pictures or calls of tools.
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        content => content.as_str().unwrap_or_default().into(),
    })
}

#[inline]
pub(super) fn claim_in<'a>(cell: &'a str, extract: Option<&Extract>) -> &'a str {
    match extract {
        None if cell.len() > MAX_CLAIM_BYTES => "",
        None | Some(Extract::BuiltIn) => cell,
        Some(Extract::Pattern(pattern)) => {
            let Some(found) = pattern.captures_iter(cell).last() else { return "" };
            // Only a pattern with no group gives the whole match.
            let mut groups = found.iter().skip(usize::from(found.len() > 1));
            groups.find_map(|group| group).map_or("", |group| group.as_str())
        }
    }
}

/// An answer key for a board whose text ends in one move. A key that starts with that move loses it,
/// unless all of the key can be played after it, as a recapture of the same name can.
pub(super) fn key_after_move(board: &[u8], options: &Options, key: &str) -> String {
    let shorter = || {
        let (mut plies, mut reader) = (Game::plies(board, options).ok()?, CellReader::default());
        let (before, after, line) = (plies.next()?, plies.next()?, reader.read(key).ok()?.moves);
        let (first, rest) = moves::split_word(&line);
        let is_played = before.game.grade(first).played?.uci() == before.played?.ok()?.uci();
        (is_played && AnswerKey::read(key, &after.game).is_err()).then(|| rest.to_owned())
    };
    shorter().unwrap_or_else(|| key.into())
}
