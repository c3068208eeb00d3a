//! Perft: the number of move sequences of a given length, with no hash table.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::kernel::{LeafCounter, MAX_LEAF_DEPTH};
use super::position::Position;
use crate::error::error;
use crate::search::{Search, Strand, lock, pause};
use crate::{Error, Kernel};

/// Bounds the memory of the walk. No count of this depth could end, short of forced moves.
pub(crate) const MAX_DEPTH: u32 = 64;

pub(crate) struct Perft {
    kernel: Kernel,
    /// The subtrees that nobody has started, walked depth first so that they stay few.
    waiting: Mutex<Vec<Subtree>>,
    /// The subtrees that are waiting or being counted.
    unfinished: AtomicUsize,
    nodes: AtomicU64,
}

struct Subtree {
    position: Position,
    depth: u32,
    /// Its share of the whole, if all siblings were of one size.
    share: f64,
}

impl Perft {
    pub fn new(position: Position, depth: u32, kernel: Kernel) -> Result<Arc<Self>, Error> {
        if depth > MAX_DEPTH {
            return Err(error!(
                OverLimit,
                "a perft depth of {depth} is over the limit of {MAX_DEPTH}"
            ));
        }
        let waiting = Mutex::new(vec![Subtree { position, depth, share: 1.0 }]);
        Ok(Arc::new(Self {
            kernel,
            waiting,
            unfinished: AtomicUsize::new(1),
            nodes: AtomicU64::new(0),
        }))
    }

    pub fn is_complete(&self) -> bool {
        self.unfinished.load(Ordering::Acquire) == 0
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Ordering::Relaxed)
    }

    /// Splits under the lock, so that no strand finds the pile empty while more is to come.
    fn take(&self) -> Option<Subtree> {
        let mut waiting = lock(&self.waiting);
        let subtree = waiting.pop()?;
        if subtree.depth > MAX_LEAF_DEPTH + 1 {
            let moves = subtree.position.move_list();
            let (depth, share) = (subtree.depth - 1, subtree.share / moves.len() as f64);
            self.unfinished.fetch_add(moves.len(), Ordering::Relaxed);
            waiting.extend(moves.iter().map(|&mv| Subtree {
                position: subtree.position.after(mv),
                depth,
                share,
            }));
        }
        Some(subtree)
    }
}

impl Search for Perft {
    fn strand(self: Arc<Self>) -> Strand {
        Strand::new(async move {
            let mut counter = LeafCounter::new(self.kernel);
            while let Some(Subtree { position, depth, .. }) = self.take() {
                let mut nodes = 0;
                if depth <= MAX_LEAF_DEPTH {
                    nodes = counter.count(&position, depth);
                } else if depth == MAX_LEAF_DEPTH + 1 {
                    for mv in position.move_list() {
                        nodes += counter.count(&position.after(mv), MAX_LEAF_DEPTH);
                        pause().await;
                    }
                }
                self.nodes.fetch_add(nodes, Ordering::Relaxed);
                self.unfinished.fetch_sub(1, Ordering::Release);
                pause().await;
            }
        })
    }

    fn progress(&self) -> f64 {
        (1.0 - lock(&self.waiting).iter().map(|subtree| subtree.share).sum::<f64>())
            .clamp(0.0, 0.99)
    }
}
