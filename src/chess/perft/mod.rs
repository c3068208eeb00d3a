//! Perft: the number of move sequences of a given length, in all and for each first move.

mod counter;
mod table;

use std::sync::{Arc, Mutex};

use super::NamedMove;
use super::hash_table::Buckets;
use super::notation::write::{self, CastlingStyle};
use super::position::Position;
use super::types::moves::Move;
use crate::base::error::error;
use crate::base::search::{Fiber, Search, lock, pause};
use crate::{Effort, Error, Kernel};
use counter::{Counter, TOO_MANY};
use table::PerftTable;

/// Bounds the memory of the walk.
pub(crate) const MAX_DEPTH: u32 = 64;
/// A subtree is left to one thread once it is this shallow, or this small a share of the whole.
const UNIT_DEPTH: u32 = 4;
const UNIT_SHARE: f64 = 1.0 / 2000.0;
/// Bounds the memory of the subtrees that wait.
const MOST_REGROUPED: usize = 2500;

pub(crate) struct Perft {
    position: Position,
    style: CastlingStyle,
    kernel: Kernel,
    table: Option<PerftTable>,
    /// None at depth 0.
    first_moves: Vec<Move>,
    state: Mutex<State>,
}

struct State {
    /// The subtrees that nobody has started, walked depth first so that they stay few.
    waiting: Vec<Subtree>,
    running: usize,
    /// By the place of the first move.
    counts: Vec<u64>,
    share_done: f64,
}

#[derive(Clone, Copy)]
struct Subtree {
    position: Position,
    depth: u32,
    /// The place of the first move that leads to it. The root has none until it is split.
    first: usize,
    /// Its share of the whole, if all siblings were of one size.
    share: f64,
}

impl Subtree {
    fn children(self, moves: &[Move]) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        let share = self.share / moves.len() as f64;
        moves.iter().map(move |&mv| Self {
            position: self.position.after(mv),
            depth: self.depth - 1,
            share,
            ..self
        })
    }

    /// The grandchildren, with those of one reply side by side, where that suits the table.
    ///
    /// Most entries are of positions two plies from the end, which meet again when the side that has
    /// just moved plays its moves in another order. Those meetings come soon after each other, and so
    /// in a small table, if that side's moves are the ones that vary fastest.
    fn regrouped(self, moves: &[Move]) -> Option<Vec<Self>> {
        if self.depth.is_multiple_of(2) {
            return None;
        }
        let mut grandchildren = Vec::new();
        for child in self.children(moves) {
            let replies = child.position.move_list();
            if replies.is_empty() || grandchildren.len() + replies.len() > MOST_REGROUPED {
                return None;
            }
            grandchildren.extend(child.children(&replies));
        }
        grandchildren.sort_by_key(|grandchild| grandchild.position.theirs().0);
        Some(grandchildren)
    }
}

impl Perft {
    /// The memory for a count that shares none.
    pub fn own_memory(depth: u32, effort: Effort) -> Result<Option<Arc<Buckets>>, Error> {
        let bytes = effort.perft_hash_bytes();
        let new = || Buckets::new(bytes.min(PerftTable::useful_bytes(depth))).map(Arc::new);
        (bytes > 0 && depth >= table::LEAST_DEPTH).then(new).transpose()
    }

    pub(super) fn new(
        (position, style): (Position, CastlingStyle),
        depth: u32,
        kernel: Kernel,
        memory: Option<&Arc<Buckets>>,
    ) -> Result<Arc<Self>, Error> {
        if depth > MAX_DEPTH {
            return Err(error!(
                OverLimit,
                "a perft depth of {depth} is over the limit of {MAX_DEPTH}"
            ));
        }
        let first_moves = if depth == 0 { Vec::new() } else { position.move_list().to_vec() };
        let root = Subtree { position, depth, first: 0, share: 1.0 };
        let waiting = root.children(&first_moves).enumerate().rev();
        let waiting = waiting.map(|(first, child)| Subtree { first, ..child }).collect();
        let counts = if depth == 0 { vec![1] } else { vec![0; first_moves.len()] };
        let state = Mutex::new(State { waiting, running: 0, counts, share_done: 0.0 });
        let table = memory.filter(|_| depth >= table::LEAST_DEPTH);
        let table = table.map(|memory| PerftTable::new(Arc::clone(memory), depth));
        Ok(Arc::new(Self { position, style, kernel, table, first_moves, state }))
    }

    pub fn is_complete(&self) -> bool {
        let state = lock(&self.state);
        state.waiting.is_empty() && state.running == 0
    }

    /// The count, once it is complete.
    pub fn nodes(&self) -> Result<u64, Error> {
        let sum = lock(&self.state).counts.iter().copied().fold(0, u64::saturating_add);
        let too_many = || error!(OverLimit, "the perft count does not fit 64 bits");
        Some(sum).filter(|&sum| sum != TOO_MANY).ok_or_else(too_many)
    }

    /// Each first move with its count, sorted by its UCI name.
    pub fn divide(&self) -> Vec<(NamedMove, u64)> {
        let names = self.first_moves.iter().map(|&mv| write::name(&self.position, mv, self.style));
        let mut moves: Vec<_> = names.zip(lock(&self.state).counts.clone()).collect();
        moves.sort_unstable_by(|(a, _), (b, _)| a.uci.cmp(&b.uci));
        moves
    }

    /// Splits under the lock, so that no fiber finds the pile empty while more is to come.
    fn take(&self) -> Option<Subtree> {
        let mut state = lock(&self.state);
        loop {
            let subtree = state.waiting.pop()?;
            let is_large = subtree.depth > UNIT_DEPTH && subtree.share > UNIT_SHARE;
            match is_large.then(|| subtree.position.move_list()) {
                Some(moves) if !moves.is_empty() => {
                    let children = subtree.children(&moves).rev();
                    match self.table.as_ref().and_then(|_| subtree.regrouped(&moves)) {
                        Some(grandchildren) => state.waiting.extend(grandchildren),
                        None => state.waiting.extend(children),
                    }
                }
                _ => {
                    state.running += 1;
                    return Some(subtree);
                }
            }
        }
    }

    fn settle(&self, subtree: Subtree, count: u64) {
        let mut state = lock(&self.state);
        let sum = state.counts[subtree.first].saturating_add(count);
        if sum == TOO_MANY {
            state.waiting.clear();
        }
        state.counts[subtree.first] = sum;
        state.running -= 1;
        state.share_done += subtree.share;
    }
}

impl Search for Perft {
    fn fiber(self: Arc<Self>) -> Fiber {
        Fiber::new(async move {
            let mut counter = Counter::new(self.table.as_ref(), self.kernel);
            while let Some(subtree) = self.take() {
                self.settle(subtree, counter.count(&subtree.position, subtree.depth).await);
                if subtree.depth >= 3 {
                    pause().await;
                }
            }
        })
    }

    fn progress(&self) -> f64 {
        lock(&self.state).share_done.min(0.99)
    }
}
