//! The parts that an [`Array`](super::array::Array) is built from, each laid out as Arrow lays it out.
//!
//! A layer is a sequence of values. One of variable length has offsets into the layer below it: one
//! for the start of each value, and one for the end of the last.

use std::ops::Range;

use bytemuck::{Pod, pod_collect_to_vec, try_cast_vec};

/// A function that appends a buffer to a message, which saves a copy.
pub(crate) type Append<'a> = &'a dyn Fn(&mut Vec<u8>);

pub(crate) trait Layer: Sized {
    fn len(&self) -> usize;

    fn extend_from(&mut self, other: &Self, range: Range<usize>);

    /// Adds this many zeros or empty lists, which stand in the place of nulls.
    fn push_empty(&mut self, count: usize);

    /// The length of its buffers.
    fn bytes(&self) -> usize;

    /// Its buffers from the outermost in, with numbers in little-endian order.
    fn for_each_buffer(&self, visit: &mut dyn FnMut(Append));

    /// The reverse, for buffers that nobody vouches for.
    fn read(buffers: &mut dyn Iterator<Item = Vec<u8>>) -> Option<Self>;
}

impl<T: Pod> Layer for Vec<T> {
    #[inline(always)]
    fn len(&self) -> usize {
        Vec::len(self)
    }
    #[inline]
    fn extend_from(&mut self, other: &Self, range: Range<usize>) {
        self.extend_from_slice(&other[range]);
    }
    #[inline]
    fn push_empty(&mut self, count: usize) {
        self.resize(Vec::len(self) + count, T::zeroed());
    }
    fn bytes(&self) -> usize {
        size_of_val(&self[..])
    }
    fn for_each_buffer(&self, visit: &mut dyn FnMut(Append)) {
        visit(&|out| {
            let start = Vec::len(out);
            out.extend_from_slice(bytemuck::cast_slice(self));
            swap_unless_little_endian::<T>(&mut out[start..]);
        });
    }
    fn read(buffers: &mut dyn Iterator<Item = Vec<u8>>) -> Option<Self> {
        let mut bytes =
            buffers.next().filter(|bytes| bytes.len().is_multiple_of(size_of::<T>()))?;
        swap_unless_little_endian::<T>(&mut bytes);
        Some(try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| pod_collect_to_vec(&bytes)))
    }
}

fn swap_unless_little_endian<T>(numbers: &mut [u8]) {
    if cfg!(target_endian = "big") {
        numbers.chunks_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
}

/// Lists of the values of another layer.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    pub offsets: Vec<i32>,
    pub items: T,
}

pub(crate) type Strings = Lists<Vec<u8>>;

impl<T: Layer> Lists<T> {
    /// Adds a list of what `fill` appends. False if that is nothing.
    #[inline(always)]
    pub fn push(&mut self, fill: impl FnOnce(&mut T)) -> bool {
        let start = self.items.len();
        fill(&mut self.items);
        self.offsets.push(self.items.len() as i32);
        self.items.len() > start
    }

    #[inline(always)]
    pub fn range(&self, index: usize) -> Range<usize> {
        self.offsets[index] as usize..self.offsets[index + 1] as usize
    }
}

impl Strings {
    #[inline]
    pub fn push_all(&mut self, texts: impl IntoIterator<Item: AsRef<str>>) {
        for text in texts {
            self.push(|out| out.extend_from_slice(text.as_ref().as_bytes()));
        }
    }

    /// Whether they have only characters that a FEN, a move or a name may have.
    pub fn are_plain(&self) -> bool {
        let is_allowed = |byte: u8| {
            let is_in = |first: u8, last: u8| byte.wrapping_sub(first) <= last - first;
            let is_mark = b" #+-.=_".iter().fold(false, |found, &mark| found | (byte == mark));
            is_in(b'a', b'z') | is_in(b'A', b'Z') | is_in(b'/', b':') | is_mark
        };
        // The loop never stops early, so that it is vectorised.
        self.items.iter().fold(true, |all, &byte| all & is_allowed(byte))
    }

    pub fn are_utf8(&self) -> bool {
        let is_cut_well =
            |text: &str| self.offsets.iter().all(|&at| text.is_char_boundary(at as usize));
        str::from_utf8(&self.items).is_ok_and(is_cut_well)
    }

    /// Adds strings that all have the same width, from their text with nothing between them.
    #[inline(always)]
    pub fn push_each(&mut self, width: i32, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.items.len() as i32;
        write(&mut self.items);
        let count = (self.items.len() as i32 - start) / width;
        // Eight at a time, and then cut, since the end of a loop over each would be mispredicted.
        let end = self.offsets.len() + count as usize;
        let mut block: [i32; 8] = std::array::from_fn(|place| start + (place as i32 + 1) * width);
        self.offsets.extend_from_slice(&block);
        while self.offsets.len() < end {
            block = block.map(|offset| offset + 8 * width);
            self.offsets.extend_from_slice(&block);
        }
        self.offsets.truncate(end);
    }
}

impl<T: Layer> Layer for Lists<T> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    fn extend_from(&mut self, other: &Self, range: Range<usize>) {
        let (start, end) = (other.offsets[range.start], other.offsets[range.end]);
        let shift = self.items.len() as i32 - start;
        self.offsets
            .extend(other.offsets[range.start + 1..=range.end].iter().map(|end| end + shift));
        self.items.extend_from(&other.items, start as usize..end as usize);
    }

    #[inline]
    fn push_empty(&mut self, count: usize) {
        self.offsets.resize(self.offsets.len() + count, self.items.len() as i32);
    }

    fn bytes(&self) -> usize {
        self.offsets.bytes() + self.items.bytes()
    }

    fn for_each_buffer(&self, visit: &mut dyn FnMut(Append)) {
        self.offsets.for_each_buffer(visit);
        self.items.for_each_buffer(visit);
    }

    fn read(buffers: &mut dyn Iterator<Item = Vec<u8>>) -> Option<Self> {
        let (offsets, items) = (Vec::<i32>::read(buffers)?, T::read(buffers)?);
        let ascend = offsets
            .iter()
            .zip(offsets.get(1..)?)
            .fold(true, |all, (start, end)| all & (start <= end));
        let span = (offsets[0], usize::try_from(*offsets.last()?).ok()?);
        (ascend && span == (0, items.len())).then_some(Self { offsets, items })
    }
}

/// The entries of maps from a string to a list of strings.
#[derive(Clone, Debug)]
pub(crate) struct Entries {
    pub keys: Strings,
    pub lists: Lists<Strings>,
}

impl Layer for Entries {
    #[inline(always)]
    fn len(&self) -> usize {
        self.keys.len()
    }

    fn extend_from(&mut self, other: &Self, range: Range<usize>) {
        self.keys.extend_from(&other.keys, range.clone());
        self.lists.extend_from(&other.lists, range);
    }

    fn push_empty(&mut self, count: usize) {
        self.keys.push_empty(count);
        self.lists.push_empty(count);
    }

    fn bytes(&self) -> usize {
        self.keys.bytes() + self.lists.bytes()
    }

    fn for_each_buffer(&self, visit: &mut dyn FnMut(Append)) {
        self.keys.for_each_buffer(visit);
        self.lists.for_each_buffer(visit);
    }

    fn read(buffers: &mut dyn Iterator<Item = Vec<u8>>) -> Option<Self> {
        let entries = Self { keys: Layer::read(buffers)?, lists: Layer::read(buffers)? };
        (entries.keys.len() == entries.lists.len()).then_some(entries)
    }
}
