//! Many games that each take one move at a time, as an environment for reinforcement learning.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use super::encoding::Encoding;
use super::sample::Samples;
use super::timeline::Timeline;
use crate::Error;
use crate::base::error::error;
use crate::base::search::lock;
use crate::base::spelling::named_enum;
use crate::chess::kernel::MoveSets;
use crate::chess::notation::Clocks;
use crate::chess::notation::write::CastlingStyle;
use crate::chess::{Color, Move, Position, Snapshot};
use crate::simd::stores::Stores;

/// A thread is started only for this many bytes of planes and masks, which take longer than its start.
const BYTES_PER_THREAD: usize = 1 << 20;

named_enum! {
    /// Why an episode is over. It is the first of these that holds.
    pub(crate) End, "an end of a game" {
        Checkmate = "checkmate",
        InsufficientMaterial = "insufficient_material",
        Stalemate = "stalemate",
        FiftyMoves = "fifty_moves",
        ThreefoldRepetition = "threefold_repetition",
        MaxPlies = "max_plies",
    }
}

struct Episode {
    timeline: Timeline,
    /// The moves since its reset, which leave out any past that it started with.
    steps: u32,
    /// As of its last observation.
    end: Option<End>,
}

impl Episode {
    fn new(timeline: Timeline) -> Self {
        Self { timeline, steps: 0, end: None }
    }

    fn start() -> Self {
        Self::new(Timeline::new((Position::START, Clocks::START), CastlingStyle::Orthodox))
    }

    fn find_end(&self, can_move: bool, max_plies: u32) -> Option<End> {
        let position = self.timeline.sample().position;
        Some(match () {
            _ if !can_move && position.is_check() => End::Checkmate,
            _ if position.is_insufficient_material() => End::InsufficientMaterial,
            _ if !can_move => End::Stalemate,
            _ if self.timeline.clocks.halfmoves >= 100 => End::FiftyMoves,
            _ if self.timeline.repetitions >= 3 => End::ThreefoldRepetition,
            _ if self.steps >= max_plies => End::MaxPlies,
            _ => return None,
        })
    }
}

/// Room for what the games show. Each slice has a row for every game.
pub(crate) struct Observations<'a> {
    pub planes: &'a mut [u8],
    pub masks: &'a mut [u8],
}

pub(crate) struct SelfPlay {
    episodes: Vec<Episode>,
    encoding: Encoding,
    max_plies: u32,
    threads: NonZeroUsize,
}

impl SelfPlay {
    pub fn new(games: usize, encoding: Encoding, max_plies: u32, threads: NonZeroUsize) -> Self {
        Self {
            episodes: (0..games).map(|_| Episode::start()).collect(),
            encoding,
            max_plies,
            threads,
        }
    }

    /// Starts each of these games again, from a position or from the usual start. After an error none has changed.
    pub fn reset(
        &mut self,
        starts: &[(usize, Option<&Snapshot>)],
        out: Observations,
    ) -> Result<(), Error> {
        let lacks_king =
            |start: &Snapshot| Color::ALL.iter().any(|&side| start.position().king(side).is_none());
        if let Some(index) = starts.iter().position(|(_, start)| start.is_some_and(lacks_king)) {
            return Err(error!(IllegalPosition, "board {index}: a game needs both kings"));
        }
        for &(game, start) in starts {
            self.episodes[game] =
                start.map(Timeline::of_snapshot).map_or_else(Episode::start, Episode::new);
        }
        self.advance_and_observe(|_, _| {}, out);
        Ok(())
    }

    /// Plays one action in each game. A game that is over ignores its action, and starts again. After an
    /// error none has changed.
    pub fn step(&mut self, actions: &[i64], out: Observations) -> Result<(), Error> {
        let mut moves: Vec<Option<Move>> = Vec::with_capacity(actions.len());
        for (index, (episode, &action)) in self.episodes.iter().zip(actions).enumerate() {
            let find = || self.encoding.legal_move(&episode.timeline.sample(), action);
            let illegal = || {
                let fen = episode.timeline.to_snapshot().fen();
                error!(IllegalMove, "game {index}: the action {action} is not legal in {fen}")
            };
            moves.push(episode.end.is_none().then(|| find().ok_or_else(illegal)).transpose()?);
        }
        let advance = |index: usize, episode: &mut Episode| match moves[index] {
            Some(mv) => {
                episode.timeline.play(Some(mv));
                episode.steps += 1;
            }
            None => *episode = Episode::start(),
        };
        self.advance_and_observe(advance, out);
        Ok(())
    }

    pub fn ends(&self) -> impl Iterator<Item = Option<End>> {
        self.episodes.iter().map(|episode| episode.end)
    }

    pub fn positions(&self) -> impl Iterator<Item = Snapshot> {
        self.episodes.iter().map(|episode| episode.timeline.to_snapshot())
    }

    /// The threads last for one call, so an environment still works after a fork.
    fn advance_and_observe(
        &mut self,
        advance: impl Fn(usize, &mut Episode) + Sync,
        out: Observations,
    ) {
        let (encoding, max_plies, block) = (self.encoding, self.max_plies, MoveSets::MOST);
        let bytes = out.planes.len() + out.masks.len();
        let (threads, stores) =
            (self.threads.get().min(bytes / BYTES_PER_THREAD), Stores::for_output(bytes));
        let planes = out.planes.chunks_mut(block * encoding.plane_bytes());
        let masks = out.masks.chunks_mut(block * encoding.actions().len());
        let blocks = Mutex::new(self.episodes.chunks_mut(block).zip(planes.zip(masks)).enumerate());
        let take = || lock(&blocks).next();
        let work = || {
            let mut words = Vec::new();
            while let Some((number, (episodes, (planes, masks)))) = take() {
                words.clear();
                episodes.iter_mut().for_each(|episode| episode.timeline.prefetch());
                for (index, episode) in (number * block..).zip(&mut *episodes) {
                    advance(index, episode);
                    episode.timeline.pack(encoding.has_history(), &mut words);
                }
                let samples = Samples { words: &words, have_history: encoding.has_history() };
                let mut can_move = [true; MoveSets::MOST];
                encoding.write_planes(samples, planes, stores);
                encoding.write_masks(samples, masks, stores, |index| can_move[index] = false);
                let masks = masks.chunks_exact_mut(encoding.actions().len());
                for ((episode, can_move), mask) in episodes.iter_mut().zip(can_move).zip(masks) {
                    episode.end = episode.find_end(can_move, max_plies);
                    // Any action will do, and a policy must not meet an empty mask.
                    episode.end.inspect(|_| mask.fill(1));
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..threads {
                // A thread that cannot start leaves its share to the others.
                _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }
}
