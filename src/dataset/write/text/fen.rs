//! One position on each line, as FEN or as EPD.

use super::encoder::{RowEncoder, TextFormat};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::chunk::Chunk;
use crate::text::escape::printable;

pub(crate) struct Fen {
    /// EPD has the clocks as operations.
    pub as_epd: bool,
    /// A row with no position is left out, unless it is among the rejects, where it is a comment.
    pub is_rejects: bool,
}

impl TextFormat for Fen {
    fn encoder(&self, _chunk: &Chunk) -> Box<dyn RowEncoder + '_> {
        Box::new(|answer: &Answer, bytes: &mut Vec<u8>| {
            let fields = answer.fen().filter(|_| self.as_epd).and_then(|fen| {
                let (rest, move_number) = fen.rsplit_once(' ')?;
                Some((rest.rsplit_once(' ')?, move_number))
            });
            match (fields, answer.fen()) {
                (Some(((position, halfmoves), move_number)), _) => {
                    bytes.extend(
                        format!("{position} hmvc {halfmoves}; fmvn {move_number};").bytes(),
                    );
                }
                (None, Some(fen)) => bytes.extend_from_slice(fen.as_bytes()),
                (None, None) if self.is_rejects => {
                    let why = answer.error.as_ref().map_or("no position", |error| error.message());
                    bytes.extend(
                        format!("# row {}: {}", answer.number, printable(why, 1000)).bytes(),
                    );
                }
                (None, None) => return,
            }
            bytes.push(b'\n');
        })
    }
}
