//! N-Queens counts that are known, and those that are being computed.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, Weak};

use super::shared_search::SharedSearch;
use crate::Error;
use crate::base::search::lock;
use crate::queens::{Count, CountQuery, Counts, Problem};

type Key = (Problem, CountQuery);
type Value = Counts;

pub(crate) enum Lookup {
    Known(Value),
    Joined(Arc<SharedSearch<Count>>),
    Started(Arc<SharedSearch<Count>>),
}

pub(crate) struct Cache(Arc<Mutex<Entries>>);

struct Entries {
    known: HashMap<Key, Value>,
    /// The keys of `known`, oldest first.
    ages: VecDeque<Key>,
    capacity: usize,
    /// A count stops when the last task that waits for it is gone.
    running: HashMap<Key, Weak<SharedSearch<Count>>>,
}

impl Cache {
    pub fn new(capacity: usize) -> Self {
        let entries = Entries {
            known: HashMap::new(),
            ages: VecDeque::new(),
            capacity,
            running: HashMap::new(),
        };
        Self(Arc::new(Mutex::new(entries)))
    }

    pub fn known(&self, key: &Key) -> Option<Value> {
        lock(&self.0).known.get(key).copied()
    }

    pub fn look_up(
        &self,
        key: Key,
        start: impl FnOnce() -> Result<Arc<Count>, Error>,
    ) -> Result<Lookup, Error> {
        let mut entries = lock(&self.0);
        if let Some(&value) = entries.known.get(&key) {
            return Ok(Lookup::Known(value));
        }
        if let Some(running) =
            entries.running.get(&key).and_then(Weak::upgrade).filter(|count| !count.is_broken())
        {
            return Ok(Lookup::Joined(running));
        }
        let (cache, own_key) = (Arc::clone(&self.0), key.clone());
        let running = SharedSearch::new(start()?, move |count: &Count| {
            lock(&cache).remember(&own_key, count.result())
        });
        entries.running.retain(|_, count| count.strong_count() > 0);
        entries.running.insert(key, Arc::downgrade(&running));
        Ok(Lookup::Started(running))
    }
}

impl Entries {
    fn remember(&mut self, key: &Key, value: Value) {
        self.running.remove(key);
        if self.known.insert(key.clone(), value).is_none() {
            self.ages.push_back(key.clone());
        }
        if self.ages.len() > self.capacity
            && let Some(oldest) = self.ages.pop_front()
        {
            self.known.remove(&oldest);
        }
    }
}
