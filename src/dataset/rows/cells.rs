//! The values of an input's own columns. Each keeps the type that it was read with.

use std::ops::Range;

use arrow_array::RecordBatch;

use super::arrow::ArrowValue;
use crate::base::lines::count_line_ends;
use crate::simd::first_place;
use crate::text::escape::{is_plain_json, json_string, put_start};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cell<'a> {
    Null,
    Text(&'a str),
    /// A value of a JSON input that is neither a string nor null, on one line.
    Json(&'a str),
    Tags(Tags<'a>),
    /// A value of a Parquet input that is neither text nor null.
    Arrow(ArrowValue<'a>),
}

/// Names and values, each followed by a line end, which neither can hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tags<'a>(pub &'a str);

impl<'a> Tags<'a> {
    #[inline]
    pub fn append(packed: &mut String, name: &str, value: &str) {
        for part in [name, value] {
            packed.push_str(part);
            packed.push('\n');
        }
    }

    /// The same for a name and a value that may have line ends. An empty value is left out.
    pub fn append_any(packed: &mut String, name: &str, value: &str) {
        if !value.is_empty() {
            Self::append(
                packed,
                &name.replace('\n', " "),
                &value.replace("\r\n", " ").replace('\n', " "),
            );
        }
    }

    /// Whether JSON has nothing to escape in them.
    pub fn are_plain(self) -> bool {
        is_plain_json(self.0, |byte| byte == b'\n')
    }

    /// A JSON object, for [plain](Self::are_plain) ones. CSV writes each quote twice.
    #[inline]
    pub fn write_plain<const N: usize>(self, quote: &[u8; N], out: &mut Vec<u8>) {
        out.push(b'{');
        for (name, value) in self.places() {
            for (part, after) in [(name, b':'), (value, b',')] {
                out.extend_from_slice(quote);
                put_start(out, &self.0.as_bytes()[part.start..], part.len());
                out.extend_from_slice(quote);
                out.push(after);
            }
        }
        out.truncate(out.len() - usize::from(!self.0.is_empty()));
        out.push(b'}');
    }

    /// The value of the last tag of this name.
    #[inline]
    pub fn get(self, name: &str) -> Option<&'a str> {
        self.iter().filter(|&(tag, _)| tag == name).last().map(|(_, value)| value)
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
        self.places().map(move |(name, value)| (&self.0[name], &self.0[value]))
    }

    /// Where each name and its value lie.
    #[inline(always)]
    fn places(self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + Clone {
        let mut start = 0;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let bytes = self.0.as_bytes();
                let name = start..start + first_place(&bytes[start..], b'\n')?;
                let end = name.end + 1 + first_place(&bytes[name.end + 1..], b'\n')?;
                start = end + 1;
                Some((name.clone(), name.end + 1..end))
            },
        )
    }
}

impl<'a> Cell<'a> {
    pub fn of_arrow(batch: &'a RecordBatch, column: usize, row: usize) -> Self {
        ArrowValue::at(batch.column(column), batch.schema_ref().field(column), row)
            .map_or(Self::Null, Self::from)
    }

    pub fn write_json(self, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.extend_from_slice(b"null"),
            Self::Text(text) => json_string(out, text),
            Self::Json(json) => out.extend_from_slice(json.as_bytes()),
            Self::Arrow(value) => value.write_json(out),
            Self::Tags(tags) if tags.are_plain() => tags.write_plain(b"\"", out),
            Self::Tags(tags) => {
                out.push(b'{');
                for (index, (name, value)) in tags.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    json_string(out, name);
                    out.push(b':');
                    json_string(out, value);
                }
                out.push(b'}');
            }
        }
    }

    /// As a format with no types shows it. Where that is not at hand, `scratch` holds it.
    #[inline]
    pub fn text<'b>(self, scratch: &'b mut Vec<u8>) -> &'b str
    where
        'a: 'b,
    {
        scratch.clear();
        match self {
            Self::Null => return "",
            Self::Text(text) | Self::Json(text) => return text,
            Self::Arrow(value) if value.is_non_finite() => return "",
            Self::Arrow(value) => value.write_text(scratch),
            Self::Tags(_) => self.write_json(scratch),
        }
        str::from_utf8(scratch).unwrap_or_default()
    }
}

impl<'a> From<ArrowValue<'a>> for Cell<'a> {
    fn from(value: ArrowValue<'a>) -> Self {
        value.as_str().map_or(Self::Arrow(value), Self::Text)
    }
}

/// The cells of a text, in one buffer, row after row.
#[derive(Debug, Default)]
pub(crate) struct Cells {
    text: String,
    ends: Vec<End>,
    /// How many cells have a line end after them.
    lines: usize,
}

#[derive(Clone, Copy, Debug)]
struct End {
    /// Where the next cell starts, which is this much after the text of this one.
    next: u32,
    gap: u8,
    form: Form,
}

/// One of consecutive lines of a text: where it ends, and where the next starts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Line {
    pub end: u32,
    pub next: u32,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Null,
    Text,
    Json,
    Tags,
}

impl Cells {
    pub fn with_capacity(bytes: usize, cells: usize) -> Self {
        Self { text: String::with_capacity(bytes), ends: Vec::with_capacity(cells), lines: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, cell: Cell) {
        let (text, form) = match cell {
            Cell::Null => ("", Form::Null),
            Cell::Text(text) => (text, Form::Text),
            Cell::Json(json) => (json, Form::Json),
            Cell::Tags(tags) => (tags.0, Form::Tags),
            Cell::Arrow(_) => unreachable!("Arrow values stay in their batch"),
        };
        if !text.is_empty() {
            self.text.push_str(text);
        }
        self.ends.push(End { next: self.text.len() as u32, gap: 0, form });
    }

    /// Adds a cell for each line of the text, with one copy. No line has a control character.
    pub fn push_lines(&mut self, text: &str, lines: &[Line]) {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.lines += lines.len();
        let end = |&Line { end, next }| End {
            next: start + next,
            gap: (next - end) as u8,
            form: Form::Text,
        };
        self.ends.extend(lines.iter().map(end));
    }

    /// Where a cell lies in the [text](Self::text).
    #[inline(always)]
    pub fn range(&self, index: usize) -> Range<usize> {
        let (start, End { next, gap, .. }) =
            (index.checked_sub(1).map_or(0, |before| self.ends[before].next), self.ends[index]);
        start as usize..next as usize - usize::from(gap)
    }

    /// Whether no cell has a quote, a line end or this delimiter. Then none has tags either.
    pub fn are_bare(&self, delimiter: u8) -> bool {
        let text = self.text.as_bytes();
        memchr::memchr2(delimiter, b'"', text).is_none()
            && count_line_ends(text) == self.lines as u64
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Cell<'_> {
        let text = &self.text[self.range(index)];
        match self.ends[index].form {
            Form::Null => Cell::Null,
            Form::Text => Cell::Text(text),
            Form::Json => Cell::Json(text),
            Form::Tags => Cell::Tags(Tags(text)),
        }
    }

    /// All the cells, with at most a line end between two.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    pub fn clear(&mut self) {
        self.ends.clear();
        self.text.clear();
        self.lines = 0;
    }
}
