//! A value that is made from files, and made again when they change.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::base::search::lock;

type Make<T> = Box<dyn Fn() -> Result<T, String> + Send + Sync>;

pub(crate) struct Watched<T> {
    /// `None` where the value never changes.
    source: Option<Mutex<Source<T>>>,
    state: Mutex<State<T>>,
}

struct Source<T> {
    paths: Vec<PathBuf>,
    /// Contents are compared, since a mounted secret changes by a link, and a copy may keep its time.
    contents: Vec<Option<Vec<u8>>>,
    make: Make<T>,
}

struct State<T> {
    value: T,
    checked: Instant,
    /// The value before, and when it was replaced.
    replaced: Option<(T, Instant)>,
}

impl<T: Clone> Watched<T> {
    pub fn fixed(value: T) -> Self {
        Self {
            source: None,
            state: State { value, checked: Instant::now(), replaced: None }.into(),
        }
    }

    /// `make` reads the files. A pipe can be read only once, so its value is fixed.
    pub fn new(
        paths: Vec<PathBuf>,
        make: impl Fn() -> Result<T, String> + Send + Sync + 'static,
    ) -> Result<Self, String> {
        let contents = paths.iter().all(|path| path.is_file()).then(|| contents_of(&paths));
        let first = Self::fixed(make()?);
        let source =
            contents.map(|contents| Source { paths, contents, make: Box::new(make) }.into());
        Ok(Self { source, ..first })
    }

    /// Looks at the files. New ones that cannot be used leave the value as it is, and are logged once.
    pub fn refresh(&self) {
        let Some(source) = &self.source else { return };
        let source = &mut *lock(source);
        let contents = contents_of(&source.paths);
        lock(&self.state).checked = Instant::now();
        if std::mem::replace(&mut source.contents, contents) == source.contents {
            return;
        }
        match (source.make)() {
            Ok(value) => {
                let mut state = lock(&self.state);
                state.replaced = Some((std::mem::replace(&mut state.value, value), Instant::now()));
                tracing::info!(files = ?source.paths, "took up the changed files");
            }
            Err(cause) => tracing::warn!("{cause}; the one before stays in use"),
        }
    }

    pub fn get(&self) -> T {
        lock(&self.state).value.clone()
    }

    /// The value as the files were at most this long ago.
    pub fn get_within(&self, age: Duration) -> T {
        if lock(&self.state).checked.elapsed() > age {
            self.refresh();
        }
        self.get()
    }

    /// Tests the value, and the one that it has replaced within this time.
    pub fn is_or_was(&self, within: Duration, test: impl Fn(&T) -> bool) -> bool {
        let State { value, replaced, .. } = &*lock(&self.state);
        test(value) || replaced.as_ref().is_some_and(|(old, at)| at.elapsed() < within && test(old))
    }
}

fn contents_of(paths: &[PathBuf]) -> Vec<Option<Vec<u8>>> {
    paths.iter().map(|path| std::fs::read(path).ok()).collect()
}
