//! A shelf of tables that threads share: who waits for a table helps to build it.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::ending::Ending;
use super::shelf::{Item, Lent, Shelf, WaiterId};
use super::table::Table;
use crate::Error;
use crate::base::error::error;
use crate::base::search::{lock, pause};

/// How long a waiter rests where other threads hold all the work.
const REST: Duration = Duration::from_micros(50);

/// The memory that tables may take.
pub(crate) struct Budget {
    pub bytes: usize,
    /// What sets it, as the end of a sentence about those bytes.
    pub source: String,
    /// How much of it searches hold now.
    pub lent: Box<dyn Fn() -> Lent + Send + Sync>,
}

pub(crate) struct Store {
    budget: Budget,
    shelf: Mutex<Shelf>,
    next_waiter: AtomicU64,
    /// These two are as the shelf last had them, to be read without its lock.
    claimed: AtomicUsize,
    rebuilds: AtomicU64,
}

/// Withdraws its request for a table when it is dropped.
struct Waiter<'a>(&'a Store, WaiterId);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.change(|shelf| shelf.withdraw(self.1));
    }
}

impl Store {
    pub fn new(budget: Budget) -> Self {
        let (shelf, (next_waiter, claimed, rebuilds)) =
            (Shelf::new(budget.bytes).into(), Default::default());
        Self { budget, shelf, next_waiter, claimed, rebuilds }
    }

    pub(super) fn get(&self, ending: Ending) -> Option<Arc<Table>> {
        lock(&self.shelf).table(ending)
    }

    /// Builds the table unless it is there. A table that could never fit is an error.
    pub(super) async fn obtain(&self, ending: Ending) -> Result<Arc<Table>, Error> {
        let (needed, most) = (self.peak(ending), self.budget.bytes);
        if needed > most {
            let (needed, most, source) =
                (needed.div_ceil(1 << 20), most >> 20, &self.budget.source);
            return Err(error!(
                OverLimit,
                "the table of {ending} needs {needed} MiB, over the {most} MiB {source}"
            ));
        }
        let waiter = Waiter(self, WaiterId(self.next_waiter.fetch_add(1, Ordering::Relaxed)));
        loop {
            let found = self
                .change(|shelf| shelf.table(ending).ok_or_else(|| shelf.enlist(waiter.1, ending)));
            if let Ok(table) = found {
                return Ok(table);
            } else if !self.step(Some(ending)) {
                std::thread::sleep(REST);
            }
            pause().await;
        }
    }

    /// Does a step of any build that is waited for. False if there is none to do now.
    pub fn help(&self) -> bool {
        self.claimed() > 0 && self.step(None)
    }

    /// The bytes that searches must leave free for the tables that are waited for.
    pub fn claimed(&self) -> usize {
        self.claimed.load(Ordering::Relaxed)
    }

    /// The most memory that is held at once to build an ending from nothing.
    pub(super) fn peak(&self, ending: Ending) -> usize {
        lock(&self.shelf).peak(ending)
    }

    /// The memory in which any one table of up to this many pieces can be built. Pawns need the most.
    pub fn headroom(&self, pieces: usize) -> usize {
        Ending::of_pawns(pieces).map(|ending| self.peak(ending)).max().unwrap_or(0)
    }

    pub fn bytes(&self) -> usize {
        lock(&self.shelf).bytes()
    }

    /// Drops tables until they fit beside what is lent.
    pub fn make_way(&self) {
        self.change(|shelf| shelf.make_room(0));
    }

    /// The share of an ending's build that is done.
    pub(super) fn progress(&self, ending: Ending) -> f64 {
        match lock(&self.shelf).get(ending) {
            Some(Item::Building(build)) => build.progress(),
            Some(Item::Built(_)) => 1.0,
            None => 0.0,
        }
    }

    /// How many times a table was built that had been built before.
    pub fn rebuilds(&self) -> u64 {
        self.rebuilds.load(Ordering::Relaxed)
    }

    /// Whether that has happened since it was this number, and is no longer a rare thing.
    pub fn keeps_rebuilding(&self, before: u64) -> bool {
        self.rebuilds() > before.max(2)
    }

    /// What to tell a person then.
    pub fn warning(&self) -> String {
        let (most, source) = (self.budget.bytes >> 20, &self.budget.source);
        format!(
            "endgame tables keep being rebuilt, since they do not all fit in the {most} MiB {source}; \
             allow more memory, or sort the rows by material"
        )
    }

    /// A build that has no work for another thread is passed over, and the favoured one comes first.
    fn step(&self, favoured: Option<Ending>) -> bool {
        let mut admitted = self.change(Shelf::admitted);
        admitted.sort_by_key(|&ending| Some(ending) != favoured);
        admitted.into_iter().any(|root| {
            let next = self.change(|shelf| shelf.next_build(root));
            let Some((ending, build)) = next else { return false };
            let has_worked = build.crew.step();
            if build.crew.has_result() {
                self.change(|shelf| shelf.finish(ending, &build));
            }
            has_worked
        })
    }

    fn change<T>(&self, change: impl FnOnce(&mut Shelf) -> T) -> T {
        let mut shelf = lock(&self.shelf);
        shelf.lent = (self.budget.lent)();
        let result = change(&mut shelf);
        self.claimed.store(shelf.claimed(), Ordering::Relaxed);
        self.rebuilds.store(shelf.rebuilds, Ordering::Relaxed);
        let dropped = std::mem::take(&mut shelf.dropped);
        drop(shelf);
        drop(dropped);
        result
    }
}
