//! Counts one subtree on one thread, depth first.

use std::pin::Pin;

use super::table::{Entry, PerftTable};
use crate::Kernel;
use crate::base::search::pause;
use crate::chess::Position;
use crate::chess::kernel::LeafCounter;
use crate::simd::with_bit_instructions;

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
            moves.iter().for_each(|&mv| table.entry(&position.after(mv), depth - 1).prefetch());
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
        let known = with_bit_instructions(
            #[inline(always)]
            || {
                self.list_children(position);
                if self.table.is_some() { self.take_known() } else { 0 }
            },
        );
        self.counts.resize(self.children.len(), 0);
        let leaves = self.leaves.get_or_insert_with(|| LeafCounter::new(self.kernel));
        leaves.count(&self.children, &mut self.counts);
        self.entries.iter().zip(&self.counts).for_each(|(entry, &count)| entry.put(count));
        known + self.counts.iter().sum::<u64>()
    }

    /// Their entries are on their way into the cache while the others are listed.
    #[inline(always)]
    fn list_children(&mut self, position: &Position) {
        self.children.clear();
        self.entries.clear();
        position.for_each_move(
            #[inline(always)]
            |mv| {
                let child = position.after(mv);
                self.children.push(child);
                if let Some(table) = self.table {
                    let entry = table.entry(&child, 2);
                    entry.prefetch();
                    self.entries.push(entry);
                }
            },
        );
    }

    /// Takes out the children that the table has, and adds up their counts.
    #[inline(always)]
    fn take_known(&mut self) -> u64 {
        let (mut known, mut kept) = (0, 0);
        for index in 0..self.children.len() {
            if let Some(count) = self.entries[index].get() {
                known += count;
            } else {
                (self.children[kept], self.entries[kept]) =
                    (self.children[index], self.entries[index]);
                kept += 1;
            }
        }
        self.children.truncate(kept);
        self.entries.truncate(kept);
        known
    }
}
