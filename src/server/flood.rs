//! Makes refusals cheap where they come by the thousand a second.
//!
//! To wake for one call, with cold caches and its own system calls, costs several times what the refusal
//! does. So a network thread that is refusing a flood rests before it looks for more, and then turns many
//! away at once. The time goes to the calls that were accepted.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// The most that this adds to the latency of any call.
const REST: Duration = Duration::from_millis(4);
/// Refusals that are closer than this are a flood.
const CLOSE: Duration = Duration::from_micros(500);

thread_local! {
    static LAST_REFUSAL: Cell<Option<Instant>> = const { Cell::new(None) };
    static IS_FLOODED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn note_refusal() {
    let now = Instant::now();
    if LAST_REFUSAL.replace(Some(now)).is_some_and(|last| now - last < CLOSE) {
        IS_FLOODED.set(true);
    }
}

/// For a runtime to call whenever one of its threads has run out of work.
pub(crate) fn rest_if_flooded() {
    if IS_FLOODED.take() {
        std::thread::sleep(REST);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_refusal_is_no_flood_and_a_rest_ends_one() {
        note_refusal();
        assert!(!IS_FLOODED.get());
        (0..1000).for_each(|_| note_refusal());
        assert!(IS_FLOODED.get());
        rest_if_flooded();
        assert!(!IS_FLOODED.get());
    }
}
