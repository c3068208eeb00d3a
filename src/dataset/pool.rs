//! The threads that parse, encode and compress.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use super::error::{DatasetError, file_error};

/// More would hold more rows in memory than a disk can take.
const MAX_THREADS: usize = 16;

#[derive(Clone)]
pub(super) struct Pool(Arc<rayon_core::ThreadPool>);

/// The result of work that was handed to the pool.
pub(super) struct Promise<T>(mpsc::Receiver<T>);

impl Pool {
    pub fn start(threads: NonZeroUsize) -> Result<Self, DatasetError> {
        Self::named("files", threads)
    }

    pub fn named(name: &'static str, threads: NonZeroUsize) -> Result<Self, DatasetError> {
        let pool = rayon_core::ThreadPoolBuilder::new()
            .num_threads(threads.get().min(MAX_THREADS))
            .thread_name(move |number| format!("{name}-{number}"))
            .build();
        Ok(Self(pool.map_err(|cause| file_error!("cannot start threads: {cause}"))?.into()))
    }

    pub fn threads(&self) -> usize {
        self.0.current_num_threads()
    }

    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Promise<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        self.0.spawn(move || _ = catch_unwind(AssertUnwindSafe(|| sender.send(work()))));
        Promise(receiver)
    }

    /// Does the work on each item at once, and returns when all is done.
    pub fn for_each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let Some((first, others)) = items.split_first_mut() else { return };
        self.0.in_place_scope(|scope| {
            others.iter_mut().for_each(|item| scope.spawn(|_| work(item)));
            work(first);
        });
    }
}

impl<T> Promise<T> {
    /// It fails if the work panicked.
    pub fn wait(self) -> std::io::Result<T> {
        self.0.recv().map_err(|_| std::io::Error::other("encoding its rows failed"))
    }
}
