//! The way from the targets in `fuzz/` to the private parsers. Each function panics at a fault.

mod calls;
mod games;

use std::io::{Cursor, Read};

use bytes::Bytes;
use prost::Message;

use crate::Kernel;
use crate::base::search::without_pausing;
use crate::client::Ledger;
use crate::dataset::describe_rows;
use crate::queens::{CountQuery, Problem};
use crate::query::Limits;
use crate::wire::{Batch, Texts, proto};

pub use calls::{condition, grpc_stream, http_body};
pub use games::pgn;

/// Gives at most some bytes at each read, as a pipe may.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

pub fn file(bytes: &[u8]) {
    let rows =
        |step, piece| describe_rows(Box::new(Trickle(Cursor::new(bytes.into()), step)), piece);
    let whole = rows(usize::MAX, usize::MAX);
    assert_eq!(whole, rows(1 + bytes.len() / 7, usize::MAX));
    assert_eq!(whole, rows(usize::MAX, 1));
}

pub fn request(bytes: &[u8]) {
    let read = Batch::read(Bytes::copy_from_slice(bytes), &Limits::DEFAULT);
    let Ok(mut batch) = read else { return };
    let _ = batch.prepare(&Limits::DEFAULT, Kernel::PORTABLE);
    let strings = |texts: &Texts| -> Result<Vec<_>, _> {
        (0..texts.spans.len()).map(|index| String::from_utf8(texts.get(index).into())).collect()
    };
    let [boards, played, keys] = [&batch.boards, &batch.played, &batch.answer_keys].map(strings);
    let queens: Result<Vec<_>, _> =
        (0..batch.queens_count()).map(|index| without_pausing(batch.queens_task(index))).collect();
    // A bad task fails alone here, where prost would refuse the whole request.
    let (Ok(boards), Ok(played), Ok(keys), Ok(queens)) = (boards, played, keys, queens) else {
        return;
    };
    let stock = proto::EvaluateRequest::decode(bytes).expect("prost reads it too");
    assert_eq!((stock.batch_id, stock.skip_cache), (batch.id, batch.work.skip_cache));
    assert_eq!((stock.boards, stock.played, stock.answer_keys), (boards, played, keys));
    assert_eq!(stock.queens, queens);
}

pub fn checkpoint(bytes: &[u8]) {
    // A fuzzer would never get the checksum right.
    let crc32 = crate::store::state_file::crc32(bytes);
    let head = format!(r#"{{"format":"queenside-checkpoint","version":1,"crc32":{crc32},"state":"#);
    let problem = Problem::new(16).expect("a small N");
    let ledger = Ledger::new(&problem, CountQuery::default()).expect("a plain count");
    for text in [bytes, &[head.as_bytes(), bytes, b"}"].concat()] {
        if let Ok(restored) = crate::store::checkpoint::decode(ledger.clone(), text) {
            assert_eq!(restored.first_gap([].into_iter()).is_none(), restored.is_complete());
            assert!((0.0..=1.0).contains(&restored.share()));
        }
    }
}
