//! Fork and join for a computation that any number of threads may step.
//!
//! A [`Search`](super::search::Search) is one pile of units. A [`Crew`] is for work in phases, where each
//! must end before the next begins. Its tasks pause as fibers do, and the newest goes first, so that one
//! thread works through them depth first and keeps its cache warm.

use std::sync::{Arc, Mutex, Weak};

use async_task::{Runnable, Task};

use super::search::{lock, without_pausing};

type Ready = Mutex<Vec<Runnable>>;

/// Dropping it cancels the computation.
pub(crate) struct Crew<T> {
    ready: Arc<Ready>,
    root: Mutex<Option<Task<T>>>,
}

/// What a crew's tasks start others with.
#[derive(Clone)]
pub(crate) struct Fork(Weak<Ready>);

impl<T: Send + 'static> Crew<T> {
    pub fn new<F: Future<Output = T> + Send + 'static>(root: impl FnOnce(Fork) -> F) -> Self {
        let ready = Arc::default();
        let fork = Fork(Arc::downgrade(&ready));
        Self { ready, root: Some(fork.spawn(root(fork.clone()))).into() }
    }

    /// Runs one task up to its next pause. False where other threads hold all the work that there is.
    pub fn step(&self) -> bool {
        let task = lock(&self.ready).pop();
        task.map(Runnable::run).is_some()
    }

    pub fn has_result(&self) -> bool {
        lock(&self.root).as_ref().is_some_and(Task::is_finished)
    }

    /// The panic of any task comes out here.
    pub fn take_result(&self) -> Option<T> {
        let finished = lock(&self.root).take_if(|root| root.is_finished());
        finished.map(without_pausing)
    }
}

impl Fork {
    /// Runs them side by side, and returns their results in order.
    pub async fn all<F>(&self, work: impl IntoIterator<Item = F>) -> Vec<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let mut work: Vec<_> = work.into_iter().collect();
        let mut results = Vec::with_capacity(work.len());
        if work.len() == 1 {
            results.push(work.remove(0).await);
        }
        let tasks: Vec<_> = work.into_iter().rev().map(|work| self.spawn(work)).collect();
        for task in tasks.into_iter().rev() {
            results.push(task.await);
        }
        results
    }

    fn spawn<F: Future<Output: Send> + Send + 'static>(&self, work: F) -> Task<F::Output> {
        let ready = self.0.clone();
        let schedule = move |task| ready.upgrade().map_or((), |ready| lock(&ready).push(task));
        let (first_step, task) =
            async_task::Builder::new().propagate_panic(true).spawn(|()| work, schedule);
        first_step.schedule();
        task
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::search::pause;

    fn squares(held: Arc<()>) -> Crew<Vec<u32>> {
        Crew::new(|fork| async move {
            let square = |number: u32| {
                let held = Arc::clone(&held);
                async move {
                    pause().await;
                    drop(held);
                    number * number
                }
            };
            fork.all([1, 2, 3].map(square)).await
        })
    }

    #[test]
    fn results_keep_their_order() {
        let crew = squares(Arc::default());
        assert_eq!(crew.take_result(), None);
        while crew.step() {}
        assert_eq!(crew.take_result(), Some(vec![1, 4, 9]));
    }

    #[test]
    fn a_crew_that_is_dropped_lets_go_of_everything() {
        for steps in 0..8 {
            let held = Arc::new(());
            let crew = squares(Arc::clone(&held));
            (0..steps).for_each(|_| _ = crew.step());
            drop(crew);
            assert_eq!(Arc::strong_count(&held), 1);
        }
    }
}
