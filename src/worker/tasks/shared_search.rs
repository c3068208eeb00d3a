//! One search that several tasks wait for.
//!
//! The strands belong to the search, not to a task. A task borrows one for each step and puts it
//! back, so a task that is cancelled takes no half-done unit with it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::search::{Search, Strand, lock, pause};

pub(crate) struct SharedSearch<S> {
    search: Arc<S>,
    strands: Mutex<Strands>,
    /// Told of the search once it is complete.
    on_complete: Box<dyn Fn(&S) + Send + Sync>,
}

#[derive(Default)]
struct Strands {
    parked: Vec<Strand>,
    lent: usize,
    /// A strand has ended, so a new one would find no unit.
    exhausted: bool,
    /// A strand panicked, and its unit is lost.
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
        Arc::new(Self { search, strands: Mutex::default(), on_complete: Box::new(on_complete) })
    }

    pub fn is_broken(&self) -> bool {
        lock(&self.strands).broken
    }

    fn step(&self) -> Step {
        let mut strands = lock(&self.strands);
        assert!(!strands.broken, "a search that this task shares failed");
        let mut strand = match strands.parked.pop() {
            Some(strand) => strand,
            None if !strands.exhausted => Arc::clone(&self.search).strand(),
            None if strands.lent > 0 => return Step::Idle,
            None => return Step::Complete,
        };
        strands.lent += 1;
        drop(strands);

        let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| strand.step()));
        let mut strands = lock(&self.strands);
        strands.lent -= 1;
        strands.broken |= ended.is_err();
        match ended {
            Ok(true) => strands.exhausted = true,
            Ok(false) => strands.parked.push(strand),
            Err(panic) => std::panic::resume_unwind(panic),
        }
        if strands.lent == 0 && strands.parked.is_empty() && !strands.broken {
            drop(strands);
            (self.on_complete)(&self.search);
            return Step::Complete;
        }
        Step::Worked
    }
}

/// One task's part in a [`SharedSearch`]. Its last strand ends only when the search is complete.
pub(crate) struct Share<S> {
    shared: Arc<SharedSearch<S>>,
    strands: AtomicUsize,
}

impl<S> Share<S> {
    pub fn new(shared: Arc<SharedSearch<S>>) -> Arc<Self> {
        Arc::new(Self { shared, strands: AtomicUsize::new(0) })
    }

    pub fn search(&self) -> &S {
        &self.shared.search
    }

    /// Lets a strand go, unless it is the last.
    fn retire(&self) -> bool {
        let fewer = |strands| (strands > 1).then(|| strands - 1);
        self.strands.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fewer).is_ok()
    }
}

impl<S: Search> Search for Share<S> {
    fn strand(self: Arc<Self>) -> Strand {
        self.strands.fetch_add(1, Ordering::Relaxed);
        Strand::new(async move {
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
