//! One value of an output, before any format has spelled it.

use crate::chess;
use crate::dataset::rows::cells::Cell;
use crate::text::values::{write_json, write_plain_json, write_text};

#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    /// A text of ours that has no character which any format would escape.
    Plain(&'a [u8]),
    Ours(chess::Value<'a>),
    Cell(Cell<'a>),
}

impl<'a> Value<'a> {
    pub const NULL: Self = Self::Cell(Cell::Null);

    /// Whether JSON leaves it out.
    #[inline]
    pub fn is_empty(self) -> bool {
        match self {
            Self::Cell(Cell::Null | Cell::Text("")) => true,
            Self::Cell(Cell::Arrow(value)) => value.is_non_finite(),
            _ => false,
        }
    }

    #[inline]
    pub fn write_json(self, out: &mut Vec<u8>) {
        match self {
            Self::Plain(text) => write_plain_json(text, out),
            Self::Ours(value) => write_json(value, out),
            Self::Cell(cell) => cell.write_json(out),
        }
    }

    /// As a format with no types shows it. Where that is not at hand, `scratch` holds it.
    #[inline]
    pub fn to_text<'b>(self, scratch: &'b mut Vec<u8>) -> &'b str
    where
        'a: 'b,
    {
        scratch.clear();
        match self {
            Self::Plain(text) => return str::from_utf8(text).unwrap_or_default(),
            Self::Ours(chess::Value::Text(text)) => return text,
            Self::Cell(cell) => return cell.text(scratch),
            Self::Ours(attacks @ chess::Value::Attacks(_)) => write_json(attacks, scratch),
            Self::Ours(value) => write_text(value, scratch),
        }
        str::from_utf8(scratch).unwrap_or_default()
    }

    /// One of our own columns has no cells.
    pub fn into_ours(self) -> Option<chess::Value<'a>> {
        match self {
            Self::Plain(text) => str::from_utf8(text).ok().map(chess::Value::Text),
            Self::Ours(value) => Some(value),
            Self::Cell(_) => None,
        }
    }
}
