//! One search that several tasks wait for.
//!
//! The fibers belong to the search, not to a task. A task borrows one for each step and puts it
//! back, so a task that is cancelled takes no half-done unit with it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::base::search::{Fiber, Search, lock, pause};

pub(crate) struct SharedSearch<S> {
    search: Arc<S>,
    fibers: Mutex<Fibers>,
    /// Told of the search once it is complete.
    on_complete: Box<dyn Fn(&S) + Send + Sync>,
}

#[derive(Default)]
struct Fibers {
    parked: Vec<Fiber>,
    lent: usize,
    /// A fiber has ended, so a new one would find no unit.
    exhausted: bool,
    /// A fiber panicked, and its unit is lost.
    broken: bool,
}

enum Step {
    Worked,
    /// Other threads hold all the work that is left.
    Idle,
    Complete,
}

impl<S: Search> SharedSearch<S> {
    pub fn new(search: Arc<S>, on_complete: impl Fn(&S) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { search, fibers: Mutex::default(), on_complete: Box::new(on_complete) })
    }

    pub fn is_broken(&self) -> bool {
        lock(&self.fibers).broken
    }

    fn step(&self) -> Step {
        let mut fibers = lock(&self.fibers);
        assert!(!fibers.broken, "a search that this task shares failed");
        let mut fiber = match fibers.parked.pop() {
            Some(fiber) => fiber,
            None if !fibers.exhausted => Arc::clone(&self.search).fiber(),
            None if fibers.lent > 0 => return Step::Idle,
            None => return Step::Complete,
        };
        fibers.lent += 1;
        drop(fibers);

        let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| fiber.step()));
        let mut fibers = lock(&self.fibers);
        fibers.lent -= 1;
        fibers.broken |= ended.is_err();
        match ended {
            Ok(true) => fibers.exhausted = true,
            Ok(false) => fibers.parked.push(fiber),
            Err(panic) => std::panic::resume_unwind(panic),
        }
        if fibers.lent == 0 && fibers.parked.is_empty() && !fibers.broken {
            drop(fibers);
            (self.on_complete)(&self.search);
            return Step::Complete;
        }
        Step::Worked
    }
}

/// One task's part in a [`SharedSearch`]. Its last fiber ends only when the search is complete.
pub(crate) struct Share<S> {
    shared: Arc<SharedSearch<S>>,
    fibers: AtomicUsize,
}

impl<S> Share<S> {
    pub fn new(shared: Arc<SharedSearch<S>>) -> Arc<Self> {
        Arc::new(Self { shared, fibers: AtomicUsize::new(0) })
    }

    pub fn search(&self) -> &S {
        &self.shared.search
    }

    /// Lets a fiber go, unless it is the last.
    fn retire(&self) -> bool {
        let fewer = |fibers| (fibers > 1).then(|| fibers - 1);
        self.fibers.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fewer).is_ok()
    }
}

impl<S: Search> Search for Share<S> {
    fn fiber(self: Arc<Self>) -> Fiber {
        self.fibers.fetch_add(1, Ordering::Relaxed);
        Fiber::new(async move {
            loop {
                match self.shared.step() {
                    Step::Complete => break,
                    Step::Idle if self.retire() => break,
                    Step::Idle => std::thread::yield_now(),
                    Step::Worked => {}
                }
                pause().await;
            }
        })
    }

    fn progress(&self) -> f64 {
        self.shared.search.progress()
    }
}
