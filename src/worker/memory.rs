//! The worker's one budget of memory, and who may draw on it.
//!
//! It is cut into accounts, so that no kind of work can starve another. What is small never waits:
//! another client's few boards must always get through. So that the sum of the small is bounded,
//! there is at most one call for each MiB, and once memory is tight each gets its answers in small parts.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::machine;
use crate::Error;
use crate::base::error::error;
use crate::base::search::lock;
use crate::chess::Tablebase;
use crate::chess::endgame::{Budget, Lent, TABLE_PIECES, USUAL_PIECES};

const MIB: usize = 1 << 20;
/// A request or an answer of this size never waits for memory.
pub(crate) const SMALL: usize = 96 << 10;
/// A request over this size leaves a quarter of its account to smaller ones.
const LARGE: usize = MIB;
/// HTTP/2's own default, and the most that still makes a stream faster.
const STREAM_WINDOWS: [usize; 2] = [64 << 10, MIB];
/// The least that hyper takes, and the most that is of use.
const CONNECTION_BUFFERS: [usize; 2] = [8 << 10, 64 << 10];
/// How long memory counts as short after a request found none.
const SHORTAGE: Duration = Duration::from_millis(100);

pub(crate) struct Memory {
    pub mib: u32,
    /// The mate search's hash table.
    pub table: usize,
    /// What HTTP/2 may buffer for each call before it is read.
    pub stream_window: u32,
    /// The table and the windows.
    fixed: usize,
    /// Requests that are being read, batches of quick boards, and answers that are not read yet.
    pub traffic: Account,
    /// Batches with slow tasks.
    pub backlog: Account,
    pub solvers: Account,
    /// The part of `solvers` that is held by large searches which need no table. A build waits for it.
    pub due_back: Account,
    /// They fill what `solvers` has free, and are dropped when a search needs that.
    pub endgames: Tablebase,
    /// The part of `solvers` that searches leave free, so that a table can be built at any time.
    table_headroom: usize,
    /// The part of `traffic` that compressed requests may hold, so that there is room to inflate one.
    packed: Account,
    last_shortage: Mutex<Option<Instant>>,
}

impl Memory {
    pub const MIN_MIB: u32 = 16;

    /// A call that is never read holds about three eighths of a MiB that no account can refuse it.
    pub fn fit_streams(mib: u32, max_streams: u32) -> u32 {
        max_streams.min(mib)
    }

    /// Half of the machine or the container, or what a hash table of this size needs.
    pub fn default_mib(table: usize) -> u32 {
        let for_table = (4 * table.div_ceil(MIB)).try_into().unwrap_or(u32::MAX);
        let half = (machine::memory_bytes() / 2 / MIB as u64).try_into().unwrap_or(u32::MAX);
        half.max(for_table).max(Self::MIN_MIB)
    }

    pub fn new(mib: u32, table: usize, max_streams: u32, table_pieces: u32) -> Result<Self, Error> {
        if mib < Self::MIN_MIB {
            return Err(error!(Malformed, "max_memory_mib is {mib}, under {}", Self::MIN_MIB));
        } else if !TABLE_PIECES.contains(&table_pieces) {
            let (least, most) = TABLE_PIECES.into_inner();
            return Err(error!(
                Malformed,
                "table_pieces is {table_pieces}, expected {least} to {most}"
            ));
        }
        let (total, streams) = ((mib as usize).saturating_mul(MIB), max_streams.max(1) as usize);
        let window = (total / 8 / streams).clamp(STREAM_WINDOWS[0], STREAM_WINDOWS[1]);
        let table = table.min(total / 4);
        let fixed = table + window.saturating_mul(streams).min(total / 8);
        // One table of five pieces takes hundreds of MiB.
        let pieces = table_pieces as usize;
        let shares = if pieces > USUAL_PIECES { [3, 1, 20] } else { [3, 1, 4] };
        let share = (total - fixed) / shares.iter().sum::<usize>();
        let [traffic, backlog, solvers] = shares.map(|shares| Account::new(shares * share));
        let due_back = Account::new(solvers.capacity());
        let endgames = Tablebase::new(pieces, table_budget(mib, solvers.clone(), due_back.clone()));
        let table_headroom = endgames.store.headroom(pieces).min(solvers.capacity() / 4 * 3);
        let (stream_window, last_shortage) = (window as u32, Mutex::new(None));
        let packed = Account::new(traffic.capacity() / 4);
        Ok(Self {
            mib,
            table,
            stream_window,
            fixed,
            traffic,
            backlog,
            solvers,
            due_back,
            endgames,
            table_headroom,
            packed,
            last_shortage,
        })
    }

    /// What HTTP/1 may buffer each way for one of this many connections. It keeps its buffers while it
    /// is idle, so all of them together get a quarter of the budget.
    pub fn connection_buffer(&self, connections: u32) -> usize {
        let share = self.mib as usize * MIB / 4 / connections.max(1) as usize;
        1 << share.clamp(CONNECTION_BUFFERS[0], CONNECTION_BUFFERS[1]).ilog2()
    }

    pub fn reserved(&self) -> usize {
        let accounts = self.traffic.used() + self.backlog.used() + self.solvers.used();
        self.fixed + accounts + self.endgames.store.bytes()
    }

    /// What a search could have, if all tables went that no build needs. The first search may also
    /// have the tables' headroom, since it might otherwise never fit.
    pub fn room_for_search(&self) -> usize {
        let headroom =
            if self.solvers.used() > self.solvers.capacity() / 8 { self.table_headroom } else { 0 };
        self.solvers.room().saturating_sub(self.endgames.store.claimed().max(headroom))
    }

    /// The largest request or batch that can find room.
    pub fn largest_request(&self) -> usize {
        self.traffic.capacity() / 2
    }

    /// The largest response that is gathered whole, as JSON.
    pub fn largest_json(&self) -> usize {
        (self.largest_request() / MIB).clamp(1, 64) * MIB
    }

    /// Whether a call that has gathered answers of this size should give them up, for the sake of others.
    /// `input` is the weight of its own batch.
    pub fn is_in_the_way(&self, bytes: usize, input: usize) -> bool {
        let others = self.traffic.used().saturating_sub(bytes + input);
        bytes > SMALL && others > SMALL && self.traffic.is_crowded()
    }

    /// Refuses a request or a batch that would never find room.
    pub fn check_request(&self, bytes: usize) -> Result<(), Error> {
        self.check("the batch", bytes, self.largest_request())
    }

    /// Refuses a search that would never find room.
    pub fn check_search(&self, bytes: usize) -> Result<(), Error> {
        self.check("the task", bytes, self.solvers.capacity())
    }

    fn check(&self, what: &str, bytes: usize, most: usize) -> Result<(), Error> {
        if bytes <= most {
            return Ok(());
        }
        let (needed, most, mib) = (bytes.div_ceil(MIB), most / MIB, self.mib);
        Err(error!(
            OverLimit,
            "{what} needs {needed} MiB, over the {most} MiB that it may have of the limit max_memory_mib = {mib}"
        ))
    }

    /// Room for a request, if there is any now.
    pub fn for_request(&self, bytes: usize) -> Option<Reservation> {
        self.for_grown_request(bytes, 0)
    }

    /// The same for a request that will then give back the `held` bytes that it has.
    pub fn for_grown_request(&self, bytes: usize, held: usize) -> Option<Reservation> {
        let ceiling = match bytes {
            ..=SMALL => return Some(self.traffic.overdraw(bytes)),
            _ if bytes <= LARGE => self.traffic.capacity(),
            _ => self.traffic.capacity() / 4 * 3,
        };
        self.unless_short(self.traffic.try_reserve_within(bytes, ceiling + held))
    }

    /// A compressed request's share of what all of those may hold. It still needs its room.
    pub fn for_packed_request(&self, bytes: usize) -> Option<Reservation> {
        let (share, most) = (if bytes > SMALL { bytes } else { 0 }, self.packed.capacity());
        self.unless_short(self.packed.try_reserve_within(share.min(most), most))
    }

    fn unless_short(&self, found: Option<Reservation>) -> Option<Reservation> {
        if found.is_none() {
            *lock(&self.last_shortage) = Some(Instant::now());
        }
        found
    }

    /// Whether requests are waiting for room.
    pub fn is_short(&self) -> bool {
        lock(&self.last_shortage).is_some_and(|time| time.elapsed() < SHORTAGE)
    }
}

fn table_budget(mib: u32, solvers: Account, due_back: Account) -> Budget {
    Budget {
        bytes: solvers.capacity(),
        source: format!("that tables may have of the limit max_memory_mib = {mib}"),
        lent: Box::new(move || Lent { all: solvers.used(), due_back: due_back.used() }),
    }
}

#[derive(Clone)]
pub(crate) struct Account(Arc<Balance>);

struct Balance {
    capacity: usize,
    used: AtomicUsize,
}

impl Account {
    fn new(capacity: usize) -> Self {
        Self(Arc::new(Balance { capacity, used: AtomicUsize::new(0) }))
    }

    pub fn capacity(&self) -> usize {
        self.0.capacity
    }

    pub fn used(&self) -> usize {
        self.0.used.load(Ordering::Relaxed)
    }

    /// Over half is used, so each call gets only what it needs to go on.
    pub fn is_tight(&self) -> bool {
        self.used() > self.capacity() / 2
    }

    /// Over three quarters are used.
    pub fn is_crowded(&self) -> bool {
        self.used() > self.capacity() / 4 * 3
    }

    pub fn room(&self) -> usize {
        self.capacity().saturating_sub(self.used())
    }

    fn try_reserve_within(&self, bytes: usize, ceiling: usize) -> Option<Reservation> {
        let add = |used: usize| Some(used + bytes).filter(|&sum| sum <= ceiling);
        self.0.used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).ok()?;
        Some(Reservation { account: self.clone(), bytes })
    }

    /// For what is small, exists already, or was found to have room.
    pub fn overdraw(&self, bytes: usize) -> Reservation {
        self.0.used.fetch_add(bytes, Ordering::Relaxed);
        Reservation { account: self.clone(), bytes }
    }
}

/// Bytes of an account, which go back when it is dropped.
pub(crate) struct Reservation {
    account: Account,
    bytes: usize,
}

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn resize(&mut self, bytes: usize) {
        self.account.0.used.fetch_add(bytes.wrapping_sub(self.bytes), Ordering::Relaxed);
        self.bytes = bytes;
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.resize(0);
    }
}
