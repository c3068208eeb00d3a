//! The tables that are built or half built, and which of them stay within a limit on memory.
//!
//! Builds are admitted in the order in which their tables were asked for, as many as are sure to fit side by
//! side, and nothing that they need is dropped. So every table that fits alone is finished, however many others
//! are asked for. A build that nobody waits for stands still, and may be dropped.
//!
//! Searches normally leave [room](super::Store::headroom) for one build. If a large search has taken that room,
//! the build waits for it to end. It does not wait for a search that may itself need a table, which could deadlock.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::build::{self, Build};
use super::ending::Ending;
use super::table::Table;

/// The longest that a new table is kept for a waiter who does not come for it.
const HELD_FOR_WAITER: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WaiterId(pub u64);

#[derive(Clone)]
pub(super) enum Item {
    Built(Arc<Table>),
    Building(Arc<Build>),
}

struct Entry {
    item: Item,
    bytes: usize,
    last_use: u64,
}

/// The bytes of the tables' budget that searches hold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lent {
    pub all: usize,
    /// The part that comes back whether or not a table is built, so that a build can wait for it.
    pub due_back: usize,
}

/// One waiter's request for a table.
struct Wait {
    ending: Ending,
    /// When its table was finished.
    served: Option<Instant>,
}

/// In bytes.
#[derive(Clone, Copy)]
struct Sizes {
    table: usize,
    /// With the smaller tables that the build holds on to.
    building: usize,
    /// The most that is held at once to build it from nothing.
    peak: usize,
}

pub(super) struct Shelf {
    most_bytes: usize,
    pub lent: Lent,
    entries: BTreeMap<Ending, Entry>,
    waits: BTreeMap<WaiterId, Wait>,
    sizes: BTreeMap<Ending, Sizes>,
    uses: u64,
    ever_built: BTreeSet<Ending>,
    /// How many times a table was built that had been built before.
    pub rebuilds: u64,
    /// What was taken off. To free it takes too long to do under a lock.
    pub dropped: Vec<Item>,
}

impl Shelf {
    pub fn new(most_bytes: usize) -> Self {
        let (entries, waits, sizes, ever_built, dropped) = Default::default();
        Self {
            most_bytes,
            lent: Lent::default(),
            entries,
            waits,
            sizes,
            uses: 0,
            ever_built,
            rebuilds: 0,
            dropped,
        }
    }

    pub fn bytes(&self) -> usize {
        self.entries.values().map(|entry| entry.bytes).sum()
    }

    /// The most memory that is held at once to build an ending from nothing.
    pub fn peak(&mut self, ending: Ending) -> usize {
        self.sizes(ending).peak
    }

    /// The ending's table or build, which then counts as the one that was used last.
    pub fn get(&mut self, ending: Ending) -> Option<&Item> {
        let entry = self.entries.get_mut(&ending)?;
        self.uses += 1;
        entry.last_use = self.uses;
        Some(&entry.item)
    }

    pub fn table(&mut self, ending: Ending) -> Option<Arc<Table>> {
        let Item::Built(table) = self.get(ending)? else { return None };
        Some(Arc::clone(table))
    }

    /// The table must not be there, and its peak must be within the limit.
    pub fn enlist(&mut self, id: WaiterId, ending: Ending) {
        self.waits.insert(id, Wait { ending, served: None });
    }

    pub fn withdraw(&mut self, id: WaiterId) {
        self.waits.remove(&id);
    }

    /// The bytes that searches must leave free: the tables held for waiters, and the peaks of the admitted builds.
    pub fn claimed(&mut self) -> usize {
        let held: BTreeSet<_> = self.held().collect();
        let tables = held.iter().filter_map(|ending| Some(self.entries.get(ending)?.bytes));
        tables.sum::<usize>()
            + self.admitted().into_iter().map(|root| self.peak(root)).sum::<usize>()
    }

    /// The endings whose builds may go on, oldest first.
    pub fn admitted(&mut self) -> Vec<Ending> {
        let waiting = self.waits.values().filter(|wait| wait.served.is_none());
        let (mut admitted, mut claimed) = (Vec::new(), 0);
        for ending in waiting.map(|wait| wait.ending).collect::<Vec<_>>() {
            let room = self.most_bytes.saturating_sub(claimed + self.lent.all);
            if admitted.is_empty() || !admitted.contains(&ending) && self.peak(ending) <= room {
                admitted.push(ending);
                claimed += self.peak(ending);
            }
        }
        admitted
    }

    /// The build to step on the way to an admitted ending. `None` where it must wait for room.
    pub fn next_build(&mut self, mut ending: Ending) -> Option<(Ending, Arc<Build>)> {
        loop {
            let build = match self.get(ending) {
                Some(Item::Building(build)) => Arc::clone(build),
                Some(Item::Built(_)) => return None,
                None => self.start(ending)?,
            };
            let Some(need) = build.need() else { return Some((ending, build)) };
            if let Some(table) = self.table(need) {
                build.supply(&table);
                return Some((ending, build));
            }
            ending = need;
        }
    }

    /// Puts a build's table in its place, unless another thread has done that.
    pub fn finish(&mut self, ending: Ending, build: &Arc<Build>) {
        if !matches!(self.get(ending), Some(Item::Building(own)) if Arc::ptr_eq(own, build)) {
            return;
        }
        // A build that has panicked is gone before its panic comes out, so that the next starts afresh.
        self.entries.remove(&ending);
        let Some(table) = build.crew.take_result() else { return };
        let bytes = self.sizes(ending).table;
        let item = Item::Built(table.into());
        self.entries.insert(ending, Entry { item, bytes, last_use: self.uses });
        self.rebuilds += u64::from(!self.ever_built.insert(ending));
        for wait in self.waits.values_mut().filter(|wait| wait.ending == ending) {
            wait.served = Some(Instant::now());
        }
    }

    /// Drops what was used longest ago, until this much more would fit or all the rest is needed.
    pub fn make_room(&mut self, bytes: usize) {
        let needed = self.needed();
        while self.bytes() + self.lent.all + bytes > self.most_bytes
            && let Some(oldest) = self.oldest_spare(&needed)
        {
            self.dropped.extend(self.entries.remove(&oldest).map(|entry| entry.item));
        }
    }

    /// The next entry to drop. A table that a build is reading is passed over, since dropping it would free nothing.
    fn oldest_spare(&self, needed: &[Ending]) -> Option<Ending> {
        let being_read: Vec<_> =
            self.entries.keys().filter_map(|ending| self.need_of(ending)).collect();
        let is_spare = |ending| !needed.contains(ending) && !being_read.contains(ending);
        let spare = self.entries.iter().filter(|(ending, _)| is_spare(*ending));
        spare.min_by_key(|(_, entry)| entry.last_use).map(|(&ending, _)| ending)
    }

    fn start(&mut self, ending: Ending) -> Option<Arc<Build>> {
        let bytes = self.sizes(ending).building;
        self.make_room(bytes);
        // A table that is held for its waiter can soon be dropped, so until then the build must fit beside all
        // searches. Otherwise it waits only for the searches that are sure to end without it.
        let lent = if self.held().next().is_some() { self.lent.all } else { self.lent.due_back };
        let fits = self.bytes() + lent + bytes <= self.most_bytes;
        let build = fits.then(|| Arc::new(Build::new(ending)))?;
        let item = Item::Building(Arc::clone(&build));
        self.entries.insert(ending, Entry { item, bytes, last_use: self.uses });
        Some(build)
    }

    fn needed(&mut self) -> Vec<Ending> {
        let admitted = self.admitted();
        let chain = |root| std::iter::successors(Some(root), |ending| self.need_of(ending));
        admitted.into_iter().flat_map(chain).chain(self.held()).collect()
    }

    /// The other table that an ending's build reads or waits for.
    fn need_of(&self, ending: &Ending) -> Option<Ending> {
        match &self.entries.get(ending)?.item {
            Item::Building(build) => build.need(),
            Item::Built(_) => None,
        }
    }

    /// The new tables that are kept until their waiters come for them.
    fn held(&self) -> impl Iterator<Item = Ending> {
        let is_fresh = |wait: &&Wait| wait.served.is_some_and(|at| at.elapsed() < HELD_FOR_WAITER);
        self.waits.values().filter(is_fresh).map(|wait| wait.ending)
    }

    fn sizes(&mut self, ending: Ending) -> Sizes {
        if let Some(&sizes) = self.sizes.get(&ending) {
            return sizes;
        }
        let ((table, scratch), captures) = (build::memory(ending), ending.captures());
        let smaller: usize = captures.iter().map(|&next| self.sizes(next).table).sum();
        let largest =
            captures.into_iter().chain(ending.promotions()).map(|next| self.peak(next)).max();
        let building = table + scratch + smaller;
        let sizes = Sizes { table, building, peak: building + largest.unwrap_or(0) };
        self.sizes.insert(ending, sizes);
        sizes
    }
}
