//! The tasks of a batch, before they are read.

use std::ops::Range;

use bytes::Bytes;

/// Slices of one buffer, in ascending order. The buffer may be a message, or an Arrow array's.
#[derive(Debug, Default)]
pub(crate) struct Texts {
    pub buffer: Bytes,
    pub spans: Vec<Range<u32>>,
}

impl Texts {
    pub fn one(text: Vec<u8>) -> Self {
        Self { spans: std::iter::once(0..text.len() as u32).collect(), buffer: text.into() }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let span = &self.spans[index];
        &self.buffer[span.start as usize..span.end as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct TextsBuilder {
    buffer: Vec<u8>,
    pub spans: Vec<Range<u32>>,
}

impl TextsBuilder {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { buffer: Vec::with_capacity(bytes), spans: Vec::with_capacity(bytes / 48) }
    }

    /// Returns the text's index.
    #[inline]
    pub fn push(&mut self, text: &[u8]) -> usize {
        let start = self.buffer.len() as u32;
        self.buffer.extend_from_slice(text);
        self.spans.push(start..self.buffer.len() as u32);
        self.spans.len() - 1
    }

    /// See [`add_boards`](super::BatchBuilder::add_boards).
    #[cfg(feature = "service")]
    #[inline]
    pub fn push_all(&mut self, text: &[u8], ends: impl ExactSizeIterator<Item = [u32; 2]>) {
        let base = self.buffer.len() as u32;
        let mut start = base;
        self.buffer.extend_from_slice(text);
        self.spans
            .extend(ends.map(|[end, next]| std::mem::replace(&mut start, base + next)..base + end));
    }

    pub fn finish(self) -> Texts {
        Texts { buffer: self.buffer.into(), spans: self.spans }
    }
}
