//! Long computations that share threads and stop on demand.
//!
//! A [`Search`] is a pile of units of work. Each thread that helps runs a [`Fiber`], which takes
//! units until none is left. A fiber is a future that waits for nothing: it only [`pause`]s,
//! every fraction of a millisecond. So whoever polls it can turn to other work, move it to another
//! thread, or cancel it by dropping it, and no solver ever looks at a clock or a flag.

use std::num::NonZeroUsize;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use crate::Kernel;

/// One thread's share of a search.
pub(crate) struct Fiber(Pin<Box<dyn Future<Output = ()> + Send>>);

impl Fiber {
    pub(crate) fn new(work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(Box::pin(work))
    }

    /// Works until the next pause. True once the fiber has ended.
    pub(crate) fn step(&mut self) -> bool {
        self.0.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready()
    }
}

/// One fiber may run another inside itself.
impl IntoFuture for Fiber {
    type Output = ();
    type IntoFuture = Pin<Box<dyn Future<Output = ()> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        self.0
    }
}

/// Does work that is known to be short, through all its pauses.
pub(crate) fn without_pausing<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// Visits each item, and pauses after every few thousand. It stops at the first `None`.
pub(crate) async fn try_each<T>(
    items: impl IntoIterator<Item = T>,
    mut visit: impl FnMut(T) -> Option<()>,
) -> Option<()> {
    for (count, item) in (1_usize..).zip(items) {
        visit(item)?;
        if count.is_multiple_of(4096) {
            pause().await;
        }
    }
    Some(())
}

/// Hands the thread back to whoever runs the fiber.
pub(crate) async fn pause() {
    let mut paused = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut paused, true) {
            return Poll::Ready(());
        }
        // A crew steps only those tasks that were woken.
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// Work that any number of fibers can share. It is complete once every fiber has ended.
pub(crate) trait Search: Send + Sync + 'static {
    fn fiber(self: Arc<Self>) -> Fiber;
    /// The share that is done, from 0 to 1.
    fn progress(&self) -> f64;
}

/// A search that one fiber does alone.
pub(crate) struct Solo<T> {
    work: Mutex<Option<Pin<Box<dyn Future<Output = T> + Send>>>>,
    result: Mutex<Option<T>>,
}

impl<T> Solo<T> {
    pub(crate) fn new(work: impl Future<Output = T> + Send + 'static) -> Arc<Self> {
        Arc::new(Self { work: Mutex::new(Some(Box::pin(work))), result: Mutex::new(None) })
    }

    /// `None` until the search is complete.
    pub(crate) fn take_result(&self) -> Option<T> {
        lock(&self.result).take()
    }
}

impl<T: Send + 'static> Search for Solo<T> {
    fn fiber(self: Arc<Self>) -> Fiber {
        let work = lock(&self.work).take();
        Fiber::new(async move {
            if let Some(work) = work {
                let result = work.await;
                *lock(&self.result) = Some(result);
            }
        })
    }

    fn progress(&self) -> f64 {
        0.0
    }
}

/// Hands out the numbers below a total, each once.
pub(crate) struct Units {
    next: AtomicU64,
    total: u64,
}

impl Units {
    pub(crate) fn new(total: u64) -> Self {
        Self { next: AtomicU64::new(0), total }
    }

    pub(crate) fn take(&self) -> Option<u64> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&unit| unit < self.total)
    }

    /// The share that was handed out, less the latest unit, which is still being worked on.
    pub(crate) fn progress(&self) -> f64 {
        let taken = self.next.load(Ordering::Relaxed).min(self.total);
        taken.saturating_sub(1) as f64 / self.total.max(1) as f64
    }
}

/// Locks a mutex even if a thread panicked with it: one failed task must not fail the next.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The default size of a hash table, in MiB for each thread.
pub(crate) const HASH_MIB: usize = 32;

/// What a long computation may use. By default: every core, the fastest kernel and any time.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    threads: NonZeroUsize,
    pub(crate) kernel: Kernel,
    time_limit: Option<Duration>,
    perft_hash_mib: usize,
}

impl Default for Effort {
    fn default() -> Self {
        Self {
            threads: every_core(),
            kernel: Kernel::default(),
            time_limit: None,
            perft_hash_mib: HASH_MIB,
        }
    }
}

pub(crate) fn every_core() -> NonZeroUsize {
    static CORES: std::sync::LazyLock<NonZeroUsize> = std::sync::LazyLock::new(|| {
        std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
    });
    *CORES
}

impl Effort {
    /// Uses this many threads, and at least one.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN), ..self }
    }

    /// Uses this kernel.
    #[must_use]
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Gives up after this long.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Gives perft a hash table of at most this many MiB for each thread, in place of 32. With 0 it
    /// has none.
    #[must_use]
    pub fn perft_hash_mib(self, mib: usize) -> Self {
        Self { perft_hash_mib: mib, ..self }
    }

    pub(crate) fn perft_hash_bytes(self) -> usize {
        self.perft_hash_mib.saturating_mul(1 << 20).saturating_mul(self.threads.get())
    }

    /// Runs a search to its end, on the calling thread and on helpers.
    pub(crate) fn complete<S: Search + ?Sized>(self, search: &Arc<S>) -> Result<(), crate::Error> {
        /// Most searches end sooner than a thread starts.
        const ALONE: Duration = Duration::from_micros(500);

        let start = Instant::now();
        let limit = self.time_limit.unwrap_or(Duration::MAX);
        let ends_within = |fiber: &mut Fiber, time: Duration| loop {
            if fiber.step() {
                break true;
            } else if start.elapsed() >= time {
                break false;
            }
        };
        let mut fiber = Arc::clone(search).fiber();
        let complete = ends_within(&mut fiber, ALONE.min(limit))
            || std::thread::scope(|scope| {
                let helpers: Vec<_> = (1..self.threads.get())
                    .map(|_| scope.spawn(|| ends_within(&mut Arc::clone(search).fiber(), limit)))
                    .collect();
                helpers.into_iter().fold(ends_within(&mut fiber, limit), |all, helper| {
                    all & helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
            });
        if complete { Ok(()) } else { Err(crate::Error::timed_out(limit, search.progress())) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{Game, MateQuery, MateSolver, Options};
    use crate::queens::{Count, CountQuery, Problem};

    fn steps(search: Arc<impl Search>) -> usize {
        let mut fiber = search.fiber();
        std::iter::repeat_with(|| fiber.step()).take_while(|&ended| !ended).count()
    }

    /// Each of these takes some hundredths of a second, so a step takes under a millisecond.
    #[test]
    fn searches_pause_often() {
        let (start, kernel) =
            (Game::read("startpos", &Options::default()).unwrap(), Kernel::default());
        let count = Count::new(&Problem::new(14).unwrap(), CountQuery::default(), kernel);
        let counted = [
            steps(start.perft_search(5, kernel, None).unwrap()),
            steps(MateSolver::default().search(&start, MateQuery::within(4)).unwrap()),
            steps(count.unwrap()),
        ];
        assert!(counted[0] >= 400 && counted[1] >= 50 && counted[2] >= 1000, "{counted:?}");
    }
}
