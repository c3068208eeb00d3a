//! The values of one column for consecutive rows, laid out as an Arrow array is.

use std::ops::Range;

use super::layers::{Append, Entries, Layer, Lists, Strings};
use super::value::{Attacks, Seconds, Times, Value, Words, as_str};

/// The types that a column may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ColumnType {
    /// Only characters that a FEN, a move or a name may have, so that no format need escape them.
    Text,
    /// Any UTF-8, such as a comment.
    FreeText,
    Number,
    /// A number that may not fit a signed 64-bit integer.
    Count,
    /// A hash, which is written as 16 hex digits.
    Key,
    Seconds,
    Flag,
    Words,
    MoveIds,
    Nags,
    Times,
    Attacks,
}

impl ColumnType {
    /// As Arrow writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text | Self::FreeText => "string",
            Self::Number => "int64",
            Self::Count | Self::Key => "uint64",
            Self::Seconds => "double",
            Self::Flag => "bool8",
            Self::Words => "list<string>",
            Self::MoveIds | Self::Nags => "list<uint16>",
            Self::Times => "list<double>",
            Self::Attacks => "map<string, list<string>>",
        }
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::Words | Self::MoveIds | Self::Nags | Self::Times | Self::Attacks)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub kind: ColumnType,
    /// A bit for each row, from the lowest of each byte, which is set where the row has a value.
    pub validity: Vec<u8>,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub(crate) enum Values {
    Text(Strings),
    Number(Vec<i64>),
    /// Counts, keys, or the bits of seconds.
    Unsigned(Vec<u64>),
    /// A byte for each, as in Arrow's `bool8`.
    Flag(Vec<u8>),
    Words(Lists<Strings>),
    Numbers(Lists<Vec<u16>>),
    /// The bits of seconds, with NaN for a time that is missing.
    Times(Lists<Vec<u64>>),
    Attacks(Box<Lists<Entries>>),
}

/// Evaluates the same code for the layer of any type of values.
macro_rules! with_layer {
    ($values:expr, $layer:ident => $code:expr) => {
        match $values {
            Values::Text($layer) => $code,
            Values::Number($layer) => $code,
            Values::Unsigned($layer) => $code,
            Values::Flag($layer) => $code,
            Values::Words($layer) => $code,
            Values::Numbers($layer) => $code,
            Values::Times($layer) => $code,
            Values::Attacks($layer) => $code,
        }
    };
}

impl Values {
    /// Appends a value of their type, which is no list of numbers and no map. False for `None`.
    #[inline]
    pub fn push(&mut self, value: Option<Value>) -> bool {
        match (self, value) {
            (Self::Text(out), Some(Value::Text(text))) => out.push_all([text]),
            (Self::Number(out), Some(Value::Number(number))) => out.push(number),
            (
                Self::Unsigned(out),
                Some(Value::Count(bits) | Value::Key(bits) | Value::Seconds(Seconds(bits))),
            ) => out.push(bits),
            (Self::Flag(out), Some(Value::Flag(flag))) => out.push(flag.into()),
            (Self::Words(out), Some(Value::Words(words))) => {
                _ = out.push(|out| out.push_all(words.iter()))
            }
            (Self::Times(out), Some(Value::Times(Times(bits)))) => {
                _ = out.push(|out| out.extend_from_slice(bits))
            }
            (values, None) => with_layer!(values, layer => layer.push_empty(1)),
            _ => unreachable!("a column has one type"),
        }
        value.is_some()
    }
}

impl Array {
    /// With room for this many rows, of about this many bytes each.
    pub fn with_capacity(kind: ColumnType, rows: usize, row_bytes: usize) -> Self {
        fn lists<T>(lists: usize, items: T) -> Lists<T> {
            let mut offsets = Vec::with_capacity(lists + 1);
            offsets.push(0);
            Lists { offsets, items }
        }
        let bytes = rows * row_bytes;
        let strings = |strings, bytes| lists(strings, Vec::with_capacity(bytes));
        let values = match kind {
            ColumnType::Text | ColumnType::FreeText => Values::Text(strings(rows, bytes)),
            ColumnType::Number => Values::Number(Vec::with_capacity(rows)),
            ColumnType::Count | ColumnType::Key | ColumnType::Seconds => {
                Values::Unsigned(Vec::with_capacity(rows))
            }
            ColumnType::Flag => Values::Flag(Vec::with_capacity(rows)),
            ColumnType::Words => Values::Words(lists(rows, strings(bytes / 8, bytes / 2))),
            ColumnType::MoveIds | ColumnType::Nags => {
                Values::Numbers(lists(rows, Vec::with_capacity(bytes / 2)))
            }
            ColumnType::Times => Values::Times(lists(rows, Vec::with_capacity(bytes / 8))),
            ColumnType::Attacks => {
                let (keys, targets) =
                    (strings(bytes / 32, bytes / 16), strings(bytes / 8, bytes / 4));
                Values::Attacks(
                    lists(rows, Entries { keys, lists: lists(bytes / 32, targets) }).into(),
                )
            }
        };
        Self { kind, validity: Vec::with_capacity(rows.div_ceil(8)), values }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        with_layer!(&self.values, layer => layer.len())
    }

    /// The length of its buffers.
    pub fn bytes(&self) -> usize {
        self.validity.len() + with_layer!(&self.values, layer => layer.bytes())
    }

    /// Notes whether the row, which is the next, has a value.
    #[inline(always)]
    pub fn set_validity(&mut self, row: usize, is_valid: bool) {
        if row.is_multiple_of(8) {
            self.validity.push(0);
        }
        self.validity[row / 8] |= u8::from(is_valid) << (row % 8);
    }

    /// The same for this many rows after the last, before their values are added.
    pub fn extend_validity(&mut self, rows: usize, is_valid: bool) {
        let (start, end) = (self.len(), self.len() + rows);
        (start..end.min(start.next_multiple_of(8)))
            .for_each(|row| self.set_validity(row, is_valid));
        self.validity.resize(end.div_ceil(8), if is_valid { u8::MAX } else { 0 });
        if let Some(last) = self.validity.last_mut().filter(|_| end % 8 > 0) {
            *last &= !(u8::MAX << (end % 8));
        }
    }

    #[inline]
    pub fn push(&mut self, value: Option<Value>) {
        self.set_validity(self.len(), value.is_some());
        self.values.push(value);
    }

    pub fn push_nulls(&mut self, rows: usize) {
        self.extend_validity(rows, false);
        with_layer!(&mut self.values, layer => layer.push_empty(rows));
    }

    /// The array must be one of numbers.
    #[inline]
    pub fn extend_numbers(&mut self, numbers: impl ExactSizeIterator<Item = i64>) {
        self.extend_validity(numbers.len(), true);
        let Values::Number(out) = &mut self.values else { unreachable!("it holds numbers") };
        out.extend(numbers);
    }

    /// The other array must be of the same type.
    pub fn extend_from(&mut self, other: &Self, rows: Range<usize>) {
        for (own, row) in (self.len()..).zip(rows.clone()) {
            self.set_validity(own, other.has(row));
        }
        match (&mut self.values, &other.values) {
            (Values::Text(ours), Values::Text(other)) => ours.extend_from(other, rows),
            (Values::Number(ours), Values::Number(other)) => ours.extend_from(other, rows),
            (Values::Unsigned(ours), Values::Unsigned(other)) => ours.extend_from(other, rows),
            (Values::Flag(ours), Values::Flag(other)) => ours.extend_from(other, rows),
            (Values::Words(ours), Values::Words(other)) => ours.extend_from(other, rows),
            (Values::Numbers(ours), Values::Numbers(other)) => ours.extend_from(other, rows),
            (Values::Times(ours), Values::Times(other)) => ours.extend_from(other, rows),
            (Values::Attacks(ours), Values::Attacks(other)) => ours.extend_from(other, rows),
            _ => unreachable!("a column has one type"),
        }
    }

    #[inline(always)]
    pub fn has(&self, row: usize) -> bool {
        self.validity[row / 8] >> (row % 8) & 1 != 0
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<Value<'_>> {
        self.has(row).then(
            #[inline(always)]
            || match &self.values {
                Values::Text(strings) => Value::Text(as_str(&strings.items[strings.range(row)])),
                Values::Number(numbers) => Value::Number(numbers[row]),
                Values::Unsigned(numbers) => match self.kind {
                    ColumnType::Key => Value::Key(numbers[row]),
                    ColumnType::Seconds => Value::Seconds(Seconds(numbers[row])),
                    _ => Value::Count(numbers[row]),
                },
                Values::Flag(flags) => Value::Flag(flags[row] != 0),
                Values::Words(lists) => Value::Words(Words::of(&lists.items, lists.range(row))),
                Values::Numbers(lists) => match self.kind {
                    ColumnType::Nags => Value::Nags(&lists.items[lists.range(row)]),
                    _ => Value::MoveIds(&lists.items[lists.range(row)]),
                },
                Values::Times(lists) => Value::Times(Times(&lists.items[lists.range(row)])),
                Values::Attacks(maps) => {
                    let Range { start, end } = maps.range(row);
                    Value::Attacks(Attacks {
                        entries: &maps.items,
                        start: start as u32,
                        end: end as u32,
                    })
                }
            },
        )
    }

    /// A value of [`ColumnType::Text`], without the check that making a `str` of it takes.
    #[inline(always)]
    pub fn text(&self, row: usize) -> Option<&[u8]> {
        let (text, offsets) = self.texts(row..row + 1)?;
        self.has(row).then(|| &text[offsets[0] as usize..offsets[1] as usize])
    }

    /// All the text of a column of our own texts, and where each of these rows starts in it and the last ends.
    #[inline(always)]
    pub fn texts(&self, rows: Range<usize>) -> Option<(&[u8], &[i32])> {
        let (Values::Text(strings), ColumnType::Text) = (&self.values, self.kind) else {
            return None;
        };
        Some((&strings.items, &strings.offsets[rows.start..=rows.end]))
    }

    /// The validity, and then the buffers of the values.
    pub fn for_each_buffer(&self, visit: &mut dyn FnMut(Append)) {
        visit(&|out| out.extend_from_slice(&self.validity));
        with_layer!(&self.values, layer => layer.for_each_buffer(visit));
    }

    /// The reverse. `None` unless the buffers are sound, and hold this many rows.
    pub fn read(kind: ColumnType, rows: usize, buffers: Vec<Vec<u8>>) -> Option<Self> {
        let buffers = &mut buffers.into_iter();
        let validity = buffers.next().filter(|bits| bits.len() == rows.div_ceil(8))?;
        let values = match kind {
            ColumnType::Text | ColumnType::FreeText => Values::Text(Layer::read(buffers)?),
            ColumnType::Number => Values::Number(Layer::read(buffers)?),
            ColumnType::Count | ColumnType::Key | ColumnType::Seconds => {
                Values::Unsigned(Layer::read(buffers)?)
            }
            ColumnType::Flag => Values::Flag(Layer::read(buffers)?),
            ColumnType::Words => Values::Words(Layer::read(buffers)?),
            ColumnType::MoveIds | ColumnType::Nags => Values::Numbers(Layer::read(buffers)?),
            ColumnType::Times => Values::Times(Layer::read(buffers)?),
            ColumnType::Attacks => Values::Attacks(Box::new(Layer::read(buffers)?)),
        };
        let is_sound = match &values {
            Values::Text(strings) if kind == ColumnType::FreeText => strings.are_utf8(),
            Values::Text(strings) | Values::Words(Lists { items: strings, .. }) => {
                strings.are_plain()
            }
            Values::Attacks(maps) => {
                maps.items.keys.are_plain() && maps.items.lists.items.are_plain()
            }
            _ => true,
        };
        Some(Self { kind, validity, values })
            .filter(|array| is_sound && array.len() == rows && buffers.len() == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_from_outside_are_checked() {
        let read = |rows: &[i32], words: &[i32], text: &str| {
            let bytes =
                |numbers: &[i32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
            Array::read(ColumnType::Words, 2, vec![vec![1], bytes(rows), bytes(words), text.into()])
        };
        let sound = read(&[0, 2, 2], &[0, 2, 5], "e4Nf3").unwrap();
        assert_eq!(
            format!("{:?}", [sound.get(0), sound.get(1)]),
            r#"[Some(Words(["e4", "Nf3"])), None]"#
        );
        for (rows, words, text) in [
            (&[0, 2][..], &[0, 2, 5][..], "e4Nf3"),
            (&[0, 3, 2], &[0, 2, 5], "e4Nf3"),
            (&[-1, 2, 2], &[0, 2, 5], "e4Nf3"),
            (&[0, 2, 2], &[0, 2, 6], "e4Nf3"),
            (&[0, 2, 2], &[], ""),
            (&[0, 2, 2], &[0, 2, 5], "e4\",3"),
        ] {
            assert!(read(rows, words, text).is_none(), "{rows:?} {words:?} {text}");
        }
    }
}
