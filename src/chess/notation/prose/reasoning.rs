//! Takes a model's reasoning out of its text. What it thinks is never its answer.

/// The names of elements that hold reasoning, in lower case.
const ELEMENTS: [&str; 12] = [
    "think",
    "thinking",
    "thought",
    "thoughts",
    "reason",
    "reasoning",
    "rationale",
    "analysis",
    "scratchpad",
    "reflection",
    "seed:think",
    "inner_monologue",
];
/// Other marks that open and close it.
const PAIRS: [[&str; 2]; 4] = [
    ["<|begin_of_thought|>", "<|end_of_thought|>"],
    ["<|channel|>analysis", "<|channel|>final"],
    ["[think]", "[/think]"],
    ["◁think▷", "◁/think▷"],
];
/// A text that has more parts than this keeps only its last ones.
const MOST_PARTS: usize = 64;

/// The parts of the text outside its reasoning. A prompt may have opened the reasoning already, and a
/// text that is cut off never closes it.
pub(super) fn spoken_parts(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut open) = (Vec::new(), 0, None);
    let bytes = text.as_bytes();
    for at in (0..bytes.len()).filter(|&at| may_start_mark(&bytes[at..])) {
        let Some(Mark { name, opens, length }) = mark(&bytes[at..]) else { continue };
        match open {
            // Only its own closing mark ends reasoning, whatever is nested in it.
            Some(open_name) if opens || open_name != name => continue,
            Some(_) => {}
            None if opens => {
                parts.drain(..usize::from(parts.len() == MOST_PARTS));
                parts.push(&text[start..at]);
            }
            None => parts.clear(),
        }
        (open, start) = (opens.then_some(name), at + length);
    }
    parts.extend(open.is_none().then(|| &text[start..]));
    parts
}

#[inline]
fn may_start_mark(text: &[u8]) -> bool {
    matches!(text, [b'<' | b'[', b'/' | b'|' | b'A'..=b'Z' | b'a'..=b'z', ..] | [0xe2, 0x97, ..])
}

struct Mark {
    /// The same for the two marks of a pair.
    name: &'static str,
    opens: bool,
    length: usize,
}

/// The one that starts the text.
fn mark(text: &[u8]) -> Option<Mark> {
    let starts = |text: &[u8], word: &str| {
        text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
    };
    if text[0] != b'<' || text[1] == b'|' {
        return PAIRS.into_iter().find_map(|pair @ [name, _]| {
            let mark = pair.into_iter().find(|mark| starts(text, mark))?;
            Some(Mark { name, opens: mark == name, length: mark.len() })
        });
    }
    let opens = text[1] != b'/';
    let rest = &text[2 - usize::from(opens)..];
    let is_it = |name: &&str| rest.get(name.len()) == Some(&b'>') && starts(rest, name);
    let name = ELEMENTS.into_iter().find(is_it)?;
    Some(Mark { name, opens, length: text.len() - rest.len() + name.len() + 1 })
}
