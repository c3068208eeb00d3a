//! Counts one subtree on one thread, depth first.

use std::pin::Pin;

use super::table::{Entry, PerftTable};
use crate::Kernel;
use crate::chess::Position;
use crate::chess::kernel::LeafCounter;
use crate::search::pause;

/// A count that has reached this stays at it, and stands for any that is too large.
pub(super) const TOO_MANY: u64 = u64::MAX;

pub(super) struct Counter<'a> {
    table: Option<&'a PerftTable>,
    kernel: Kernel,
    /// A shallow count is over before this would be ready.
    leaves: Option<LeafCounter>,
    /// The children of a position that is three plies from the end.
    children: Vec<Position>,
    entries: Vec<Entry<'a>>,
    counts: Vec<u64>,
}

impl<'a> Counter<'a> {
    pub fn new(table: Option<&'a PerftTable>, kernel: Kernel) -> Self {
        let (leaves, children, entries, counts) = Default::default();
        Self { table, kernel, leaves, children, entries, counts }
    }

    pub async fn count(&mut self, position: &Position, depth: u32) -> u64 {
        let replies = |&mv| u64::from(position.after(mv).count_moves());
        let entry = match depth {
            0 => return 1,
            1 => return position.count_moves().into(),
            2 => return position.move_list().iter().map(replies).sum(),
            _ => self.table.map(|table| table.entry(position, depth)),
        };
        if let Some(known) = entry.and_then(|entry| entry.get()) {
            return known;
        }
        let count = if depth == 3 {
            self.three_plies(position)
        } else {
            self.more_plies(position, depth).await
        };
        entry.inspect(|entry| entry.put(count));
        pause().await;
        count
    }

    fn more_plies<'b>(
        &'b mut self,
        position: &'b Position,
        depth: u32,
    ) -> Pin<Box<dyn Future<Output = u64> + Send + 'b>> {
        let moves = position.move_list().to_vec();
        if let Some(table) = self.table {
            self.entries
                .extend(moves.iter().map(|&mv| table.entry(&position.after(mv), depth - 1)));
            Entry::fetch(&self.entries);
            self.entries.clear();
        }
        Box::pin(async move {
            let mut count = 0_u64;
            for mv in moves {
                count = count.saturating_add(self.count(&position.after(mv), depth - 1).await);
                if count == TOO_MANY {
                    break;
                }
            }
            count
        })
    }

    fn three_plies(&mut self, position: &Position) -> u64 {
        self.children.clear();
        self.children.extend(position.move_list().iter().map(|&mv| position.after(mv)));
        let known = self.table.map_or(0, |table| self.take_known(table));
        self.counts.resize(self.children.len(), 0);
        let leaves = self.leaves.get_or_insert_with(|| LeafCounter::new(self.kernel));
        leaves.count(&self.children, &mut self.counts);
        self.entries.drain(..).zip(&self.counts).for_each(|(entry, &count)| entry.put(count));
        known + self.counts.iter().sum::<u64>()
    }

    /// Takes out the children that the table has, and adds up their counts. The rest keep an entry.
    fn take_known(&mut self, table: &'a PerftTable) -> u64 {
        self.entries.extend(self.children.iter().map(|child| table.entry(child, 2)));
        Entry::fetch(&self.entries);
        let (mut known, mut kept) = (0, 0);
        for index in 0..self.children.len() {
            let count = self.entries[index].get();
            (self.children[kept], self.entries[kept]) = (self.children[index], self.entries[index]);
            known += count.unwrap_or(0);
            kept += usize::from(count.is_none());
        }
        self.children.truncate(kept);
        self.entries.truncate(kept);
        known
    }
}
