//! JSON Lines. Empty values are left out.

use std::sync::Arc;

use super::Encoder;
use super::layout::{Layout, Origin, Value, Values};
use crate::dataset::answer::Answer;
use crate::dataset::chunk::ColumnKind;
use crate::dataset::escape::json_string;

pub(super) struct Jsonl {
    values: Values,
    /// For each column `,"name":`, and whether it holds the extra keys.
    keys: Vec<(Vec<u8>, bool)>,
}

impl Jsonl {
    pub fn new(layout: Arc<Layout>) -> Self {
        let keys = layout.columns.iter().map(|(name, origin)| {
            let mut key = vec![b','];
            json_string(&mut key, name);
            key.push(b':');
            (key, matches!(origin, Origin::Theirs(ColumnKind::Extra)))
        });
        Self { keys: keys.collect(), values: Values::new(layout) }
    }
}

impl Encoder for Jsonl {
    fn add(&mut self, answer: &Answer, bytes: &mut Vec<u8>) {
        let (start, keys) = (bytes.len(), &self.keys);
        self.values.each_leading(answer, |column, value| {
            let (key, is_extra) = &keys[column];
            match value {
                Value::Null | Value::Text("") => return,
                // JSON Lines has no schema, so extra keys go back among the others, unless one might clash.
                Value::Json(object)
                    if *is_extra
                        && !keys.iter().any(|(key, _)| {
                            memchr::memmem::find(object.as_bytes(), &key[1..]).is_some()
                        }) =>
                {
                    bytes.push(b',');
                    return bytes.extend_from_slice(&object.as_bytes()[1..object.len() - 1]);
                }
                _ => bytes.extend_from_slice(key),
            }
            match value {
                Value::Null | Value::False => bytes.extend_from_slice(b"false"),
                Value::True => bytes.extend_from_slice(b"true"),
                Value::Number(number) => {
                    bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes())
                }
                Value::Word(text) | Value::Text(text) => json_string(bytes, text),
                Value::Json(json) => bytes.extend_from_slice(json.as_bytes()),
                Value::Words(words) => {
                    for (index, word) in words.split(' ').enumerate() {
                        bytes.push(if index == 0 { b'[' } else { b',' });
                        json_string(bytes, word);
                    }
                    bytes.push(b']');
                }
            }
        });
        // The row's number always comes first, and its comma becomes the brace.
        bytes[start] = b'{';
        bytes.extend_from_slice(b"}\n");
    }
}
