//! What part of a claimed move's cell is sent to be graded.

use serde_json::Value;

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
