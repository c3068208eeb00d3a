//! The building of one table, which any number of threads may step.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::block::Block;
use super::ending::Ending;
use super::exits::Exits;
use super::layout::Layout;
use super::retrograde::Side;
use super::table::{Row, Rows, Table};
use crate::base::crew::{Crew, Fork};
use crate::base::search::{lock, pause};

/// Blocks that do not depend on each other are solved side by side, up to this many words of them.
const WORDS_AT_ONCE: usize = 1 << 19;
/// The unit of a build's progress.
const WHOLE: f64 = (1_u64 << 48) as f64;

/// The bytes of an ending's table, and the most that building it takes beside that.
pub(super) fn memory(ending: Ending) -> (usize, usize) {
    let layout = Layout::of(ending);
    let (blocks, words) = (layout.used_blocks().count(), layout.words());
    let table = 2 * blocks * words * size_of::<Row>()
        + layout.blocks() * layout.parts() * size_of::<Rows>();
    (table, 2 * blocks.min(blocks_at_once(&layout)) * words * Side::BYTES_PER_WORD)
}

fn blocks_at_once(layout: &Layout) -> usize {
    (WORDS_AT_ONCE / layout.words()).max(1)
}

pub(super) struct Build {
    pub crew: Crew<Table>,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    /// The ending that the build reads or waits for, and its table once that is there.
    need: Mutex<Option<(Ending, Option<Arc<Table>>)>>,
    progress: AtomicU64,
}

impl Build {
    pub fn new(ending: Ending) -> Self {
        let state = Arc::default();
        Self { crew: Crew::new(|fork| build(ending, fork, Arc::clone(&state))), state }
    }

    /// The other table that it needs now. It gets nowhere until that is [supplied](Self::supply).
    pub fn need(&self) -> Option<Ending> {
        lock(&self.state.need).as_ref().map(|&(ending, _)| ending)
    }

    pub fn supply(&self, table: &Arc<Table>) {
        if let Some((ending, slot)) = &mut *lock(&self.state.need)
            && *ending == table.ending
        {
            slot.get_or_insert_with(|| Arc::clone(table));
        }
    }

    pub fn progress(&self) -> f64 {
        self.state.progress.load(Ordering::Relaxed) as f64 / WHOLE
    }
}

impl State {
    async fn table_of(&self, ending: Ending) -> Arc<Table> {
        *lock(&self.need) = Some((ending, None));
        loop {
            pause().await;
            if let Some((_, Some(table))) = &*lock(&self.need) {
                return Arc::clone(table);
            }
        }
    }

    fn note(&self, share: f64) {
        self.progress.fetch_add((share * WHOLE) as u64, Ordering::Relaxed);
    }
}

async fn build(ending: Ending, fork: Fork, state: Arc<State>) -> Table {
    let (layout, promotions) = (Layout::of(ending), ending.promotions());
    // A table with a pawn takes about as long as three of those that it promotes to.
    let share_of_promotion = 1.0 / (promotions.len() + 3) as f64;
    let (mut promoting, mut blocks): (Vec<_>, Vec<_>) =
        Block::all_of(&layout).partition(Block::can_promote);
    for promoted in promotions {
        let table = state.table_of(promoted).await;
        let promote =
            |block: Block| block.promote(fork.clone(), layout.clone(), Arc::clone(&table));
        promoting = fork.all(promoting.into_iter().map(promote)).await;
        state.note(share_of_promotion);
    }
    let mut smaller = Vec::new();
    for captured in ending.captures() {
        smaller.push(state.table_of(captured).await);
    }
    *lock(&state.need) = None;

    blocks.append(&mut promoting);
    blocks.sort_by_cached_key(Block::ranks_to_go);
    let share_of_block = 3.0 * share_of_promotion / blocks.len() as f64;
    let (parts, at_once) = (layout.parts(), blocks_at_once(&layout));
    let own = Table { ending, parts: vec![Rows::default(); layout.blocks() * parts], layout };
    let (mut exits, mut blocks) = (Arc::new(Exits { own, smaller }), blocks.into_iter().peekable());
    while let Some(ranks) = blocks.peek().map(Block::ranks_to_go) {
        let mut wave = Vec::new();
        while wave.len() < at_once
            && let Some(block) = blocks.next_if(|block| block.ranks_to_go() == ranks)
        {
            let state = Arc::clone(&state);
            let note = move |share| state.note(share * share_of_block);
            wave.push(block.solve(fork.clone(), Arc::clone(&exits), note));
        }
        for mut block in fork.all(wave).await {
            let own = &mut Arc::get_mut(&mut exits).expect("the wave has ended").own;
            own.parts[block.number * parts..][..parts].swap_with_slice(&mut block.parts);
        }
    }
    Arc::into_inner(exits).expect("the last wave has ended").own
}
