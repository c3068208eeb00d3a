//! Puts rows in the order of their tasks, which a worker answers in any order.

use std::collections::BTreeMap;

use crate::wire::TextRows;

#[derive(Default)]
pub(super) struct InOrder {
    /// The first task that is not complete.
    pub next_task: usize,
    /// By their first task. A game's parts come in order, and are joined.
    early: BTreeMap<usize, TextRows>,
    /// About how much memory those hold.
    pub early_bytes: usize,
}

const ENTRY_BYTES: usize = 128;

impl InOrder {
    /// Appends to `ready` the text that now has nothing missing before it.
    pub fn add(&mut self, rows: TextRows, ready: &mut Vec<u8>) {
        if rows.tasks.start != self.next_task {
            return self.hold(rows);
        }
        let mut next = Some(rows);
        while let Some(rows) = next {
            if ready.is_empty() {
                *ready = rows.text;
            } else {
                ready.extend_from_slice(&rows.text);
            }
            self.next_task = rows.tasks.end;
            next = self.early.remove(&self.next_task);
            self.early_bytes -= next.as_ref().map_or(0, |rows| ENTRY_BYTES + rows.text.len());
        }
    }

    fn hold(&mut self, rows: TextRows) {
        self.early_bytes += rows.text.len();
        if let Some(before) = self.early.get_mut(&rows.tasks.start) {
            before.text.extend_from_slice(&rows.text);
            before.tasks = rows.tasks;
        } else {
            self.early_bytes += ENTRY_BYTES;
            self.early.insert(rows.tasks.start, rows);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_wait_for_those_before_them_and_a_game_leaves_part_by_part() {
        let (mut order, mut text) = (InOrder::default(), Vec::new());
        for (tasks, rows, so_far) in [
            (3..5, "f", ""),
            (1..1, "c", ""),
            (0..0, "a", "a"),
            (1..1, "d", "a"),
            (2..3, "", "a"),
            (0..1, "b", "abcd"),
            (1..2, "e", "abcdef"),
        ] {
            order.add(TextRows { tasks, text: rows.into(), ..TextRows::default() }, &mut text);
            assert_eq!(text, so_far.as_bytes());
        }
        assert_eq!((order.next_task, order.early_bytes), (5, 0));
    }
}
