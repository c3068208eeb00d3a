//! The threads that parse, encode and compress.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use super::error::{DatasetError, file_error};

/// More would hold more rows in memory than a disk can take.
const MAX_THREADS: usize = 16;

/// A pool of one thread starts none: whoever hands it work does that work, while the data is in its cache.
#[derive(Clone)]
pub(super) struct Pool(Option<Arc<rayon_core::ThreadPool>>);

/// The result of work that was handed to the pool.
pub(super) struct Promise<T>(mpsc::Receiver<T>);

impl Pool {
    pub fn start(threads: NonZeroUsize) -> Result<Self, DatasetError> {
        Self::named("files", threads)
    }

    pub fn named(name: &'static str, threads: NonZeroUsize) -> Result<Self, DatasetError> {
        let builder = rayon_core::ThreadPoolBuilder::new()
            .num_threads(threads.get().min(MAX_THREADS))
            .thread_name(move |number| format!("{name}-{number}"));
        let pool = (threads.get() > 1).then(|| builder.build()).transpose();
        Ok(Self(pool.map_err(|cause| file_error!("cannot start threads: {cause}"))?.map(Arc::new)))
    }

    pub fn threads(&self) -> usize {
        self.0.as_ref().map_or(1, |pool| pool.current_num_threads())
    }

    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Promise<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let work = move || _ = catch_unwind(AssertUnwindSafe(|| sender.send(work())));
        match &self.0 {
            Some(pool) => pool.spawn(work),
            None => work(),
        }
        Promise(receiver)
    }

    /// Does the work on each item at once, and returns when all is done.
    pub fn for_each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let (Some(pool), [first, others @ ..]) = (&self.0, &mut *items) else {
            return items.iter_mut().for_each(work);
        };
        pool.in_place_scope(|scope| {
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
