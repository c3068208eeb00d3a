//! The positions that a game could still repeat.

use std::sync::Arc;

/// At least those since the last capture or pawn move. It is a persistent list, so that the positions of one
/// game share it, and each is cheap to clone.
#[derive(Clone)]
pub(crate) struct Earlier<P>(Option<Arc<Link<P>>>);

struct Link<P> {
    /// Apart from the others, so that a link of one position takes one allocation.
    latest: P,
    others: Vec<P>,
    before: Earlier<P>,
}

impl<P> Earlier<P> {
    pub const NONE: Self = Self(None);

    /// Adds later ones.
    pub fn extend(&mut self, mut others: Vec<P>) {
        if let Some(latest) = others.pop() {
            self.push(others, latest);
        }
    }

    #[inline]
    pub fn push(&mut self, others: Vec<P>, latest: P) {
        let before = Self(self.0.take());
        self.0 = Some(Arc::new(Link { latest, others, before }));
    }

    pub fn latest_first(&self) -> impl Iterator<Item = &P> + Clone {
        let links = std::iter::successors(self.0.as_deref(), |link| link.before.0.as_deref());
        links.flat_map(|link| [&link.latest].into_iter().chain(link.others.iter().rev()))
    }
}

/// In a loop, because recursion over a long game would overflow the stack.
impl<P> Drop for Link<P> {
    fn drop(&mut self) {
        while let Some(mut link) = self.before.0.take().and_then(Arc::into_inner) {
            self.before.0 = link.before.0.take();
        }
    }
}

impl<P: std::fmt::Debug> std::fmt::Debug for Earlier<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.latest_first()).finish()
    }
}
