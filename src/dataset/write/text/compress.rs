//! Compresses each part of an output as a frame of its own. Frames can be made in parallel, and a
//! partial file can be cut back to the end of any.

use std::io::{self, Write};

use crate::dataset::destination::Compression;

pub(crate) fn compress(bytes: Vec<u8>, compression: Compression) -> io::Result<Vec<u8>> {
    match compression {
        Compression::None => Ok(bytes),
        Compression::Gzip => {
            let mut encoder =
                flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3));
            encoder.write_all(&bytes).and_then(|()| encoder.finish())
        }
        Compression::Zstd => {
            let mut encoder = zstd::bulk::Compressor::new(1)?;
            encoder.include_checksum(true).and_then(|()| encoder.compress(&bytes))
        }
    }
}
