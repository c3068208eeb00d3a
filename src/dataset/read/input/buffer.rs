//! The part of a stream that was read and is not used yet.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};

use super::stream::Stream;

pub(crate) struct Buffer {
    stream: Stream,
    /// What was put back, and is read before the stream.
    put_back: Option<File>,
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    pub at_end: bool,
    /// A failure to read, which is reported after the data before it is used.
    pub failure: Option<String>,
}

impl Buffer {
    pub fn new(stream: Stream) -> Self {
        let (put_back, bytes, failure) = Default::default();
        Self { stream, put_back, bytes, start: 0, end: 0, at_end: false, failure }
    }

    /// Until the end, a last CR is held back, so that no CRLF is ever cut in two.
    pub fn data(&self) -> &[u8] {
        let data = &self.bytes[self.start..self.end];
        data.strip_suffix(b"\r").filter(|_| !self.at_end).unwrap_or(data)
    }

    pub fn consume(&mut self, bytes: usize) {
        self.start += bytes;
    }

    /// Reads once, so that rows from a slow pipe are answered as they come.
    pub fn fill(&mut self, most: usize) {
        self.bytes.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        self.bytes.resize(self.bytes.len().max(self.end + most), 0);
        let room = &mut self.bytes[self.end..self.end + most];
        let read = match &mut self.put_back {
            Some(file) => file.read(room),
            None => self.stream.read(room),
        };
        match read {
            Ok(0) => self.at_end = self.put_back.take().is_none(),
            Ok(count) => self.end += count,
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => self.failure = Some(cause.to_string()),
        }
    }

    /// Makes what was just written to the file the next to be read.
    pub fn put_back(&mut self, mut file: File) -> io::Result<()> {
        file.write_all(&self.bytes[self.start..self.end])?;
        if let Some(mut later) = self.put_back.take() {
            io::copy(&mut later, &mut file)?;
        }
        file.rewind()?;
        (self.put_back, self.start, self.at_end) = (Some(file), self.end, false);
        Ok(())
    }
}
