//! Reads the members of a gzip file. Tapes and block devices pad it with zeros, which `gzip` allows and
//! `flate2` takes for a damaged member.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

/// `None` after the last member.
pub(super) struct Members<R>(Option<GzDecoder<BufReader<R>>>);

impl<R: Read> Members<R> {
    pub fn new(stream: R) -> Self {
        Self(Some(GzDecoder::new(BufReader::with_capacity(32 << 10, stream))))
    }
}

impl<R: Read> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let is_last = !skip_zeros(member.get_mut())?;
            self.0 = self
                .0
                .take()
                .filter(|_| !is_last)
                .map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Whether anything follows them.
fn skip_zeros(stream: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = stream.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => stream.consume(zeros),
        }
    }
}
