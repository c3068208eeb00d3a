//! JSON Lines, or one JSON array. Empty values are left out.

use std::sync::Arc;

use memchr::memmem;

use super::encoder::{RowEncoder, TextFormat};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::rows::source::ColumnKind;
use crate::dataset::write::choice::Origin;
use crate::dataset::write::layout::{Layout, Values};
use crate::dataset::write::value::Value;
use crate::text::escape::json_string;

pub(crate) struct Json {
    layout: Arc<Layout>,
    /// For each column `,"name":`.
    keys: Vec<Vec<u8>>,
    is_array: bool,
}

impl Json {
    pub fn new(layout: Arc<Layout>, is_array: bool) -> Self {
        let keys = layout.columns.iter().map(|(name, _)| {
            let mut key = vec![b','];
            json_string(&mut key, name);
            key.push(b':');
            key
        });
        Self { keys: keys.collect(), layout, is_array }
    }

    fn in_array(&self, punctuation: &'static [u8]) -> &'static [u8] {
        if self.is_array { punctuation } else { b"" }
    }

    /// JSON has no schema, so extra keys go back among the others, unless one might clash.
    fn may_spread(&self, column: usize, object: &str) -> bool {
        matches!(&self.layout.columns[column].1, Origin::Theirs(theirs) if theirs.kind == ColumnKind::Extra)
            && !self.layout.is_named
            && self.keys.iter().all(|key| memmem::find(object.as_bytes(), &key[1..]).is_none())
    }
}

impl TextFormat for Json {
    fn header(&self) -> Vec<u8> {
        self.in_array(b"[").into()
    }

    fn separator(&self) -> &[u8] {
        self.in_array(b",")
    }

    fn footer(&self) -> Vec<u8> {
        self.in_array(b"\n]\n").into()
    }

    fn encoder(&self, chunk: &Chunk) -> Box<dyn RowEncoder + '_> {
        let mut values = Values::new(&self.layout, &chunk.source);
        Box::new(move |answer: &Answer, bytes: &mut Vec<u8>| {
            bytes.extend(self.is_array.then_some(b'\n'));
            let start = bytes.len();
            for column in 0..values.filled(answer) {
                match values.get(column, answer) {
                    value if value.is_empty() => {}
                    Value::Cell(Cell::Json(object)) if self.may_spread(column, object) => {
                        bytes.push(b',');
                        bytes.extend_from_slice(&object.as_bytes()[1..object.len() - 1]);
                    }
                    value => {
                        bytes.extend_from_slice(&self.keys[column]);
                        value.write_json(bytes);
                    }
                }
            }
            // The first value's comma becomes the brace.
            bytes.resize(bytes.len().max(start + 1), 0);
            bytes[start] = b'{';
            bytes.push(b'}');
            bytes.extend((!self.is_array).then_some(b'\n'));
        })
    }
}
