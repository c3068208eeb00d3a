//! Replays several games at once, one in each lane.
//!
//! Within a game each move waits for the one before, so only the moves of different games can share a vector.
//! Games of like length are played side by side from the start position, and every board is recorded. A game
//! stops at its first move that is illegal or not ordinary SAN, and the careful code goes on from there.

mod orders;
mod play;
mod record;

use super::word::LEXICON;
use crate::Kernel;
use crate::chess::Color;
use crate::simd::{MAX_LANES, with_bit_instructions};
use orders::WriteOrders;
use play::Play;
pub(crate) use record::Replayed;
use record::{GameRecord, RECORD};

/// The rest of a longer game is left to the careful code.
const MOST_PLIES: usize = 512;

/// The buffers of a replay, which serve for the next.
#[derive(Default)]
pub(crate) struct Replayer {
    records: Vec<u64>,
    padded: Vec<u8>,
}

impl Replayer {
    /// Whether a game is worth a lane. Moves in UCI name no piece, and the portable kernel has one lane.
    pub fn takes(moves: &[u8], kernel: Kernel) -> bool {
        kernel != Kernel::PORTABLE
            && LEXICON.read(moves, Color::White).is_some_and(|(word, _)| word.role.is_some())
    }

    /// Plays each game's moves, and puts the result in the place that comes with them.
    pub fn play(&mut self, games: &mut [(&[u8], &mut Option<Replayed>)], kernel: Kernel) {
        let (Self { records, padded }, lanes, lexicon) = (self, kernel.lanes(), &*LEXICON);
        games.sort_unstable_by_key(|(moves, _)| moves.len());
        // Words are nearly always longer than this, and are written a block at a time, for both colours.
        let longest = games.last().map_or(0, |(moves, _)| moves.len() / 4).min(MOST_PLIES);
        let room = (longest + orders::BLOCK + 2).next_multiple_of(2);
        records.resize(records.len().max(room * RECORD * lanes), 0);
        for group in games.chunks_mut(lanes) {
            let mut words = [None; MAX_LANES];
            for (lane, (moves, _)) in group.iter().enumerate() {
                words[lane] = kernel.run(WriteOrders { lexicon, moves, padded, records, lane });
            }
            let stops = kernel.run(Play { records, games: group.len() });
            with_bit_instructions(
                #[inline(always)]
                || {
                    for (lane, (_, result)) in group.iter_mut().enumerate() {
                        let record = GameRecord { records: &records[lane..], lanes };
                        **result =
                            Some(record.replayed(stops[lane], words[lane] == Some(stops[lane])));
                    }
                },
            );
        }
    }
}
