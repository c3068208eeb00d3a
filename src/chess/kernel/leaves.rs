//! The last plies of perft, by bulk counting: positions one move from the end are queued, and their
//! moves are counted in lanes without being played.

use super::count::count;
use super::lanes::Columns;
use crate::Kernel;
use crate::chess::bitboard::Bitboard;
use crate::chess::movegen::{MAX_MOVES, PieceMoves};
use crate::chess::moves::Move;
use crate::chess::position::Position;
use crate::simd::{Routine, Simd, U64s};

/// The deepest count that is done in one go.
pub(crate) const MAX_LEAF_DEPTH: u32 = 3;

/// The queue is counted once it is this long, so it always has room for one position's moves.
const FULL: usize = 256;
const CAPACITY: usize = 1024;
const _: () = assert!(FULL + MAX_MOVES + 8 <= CAPACITY);

pub(crate) struct LeafCounter {
    kernel: Kernel,
    queue: Option<Box<Columns<CAPACITY>>>,
}

impl LeafCounter {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, queue: None }
    }

    pub fn count(&mut self, position: &Position, depth: u32) -> u64 {
        match depth {
            0 => 1,
            1 => position.count_moves().into(),
            2 => position.move_list().iter().map(|&mv| self.count(&position.after(mv), 1)).sum(),
            _ => {
                let queue = self.queue.get_or_insert_with(|| Box::new(Columns::new()));
                self.kernel.run(ThreePlies { queue, position })
            }
        }
    }
}

struct ThreePlies<'a> {
    queue: &'a mut Columns<CAPACITY>,
    position: &'a Position,
}

impl Routine for ThreePlies<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Simd>(self) -> u64 {
        let Self { queue, position } = self;
        let mut leaves = Leaves {
            queue,
            len: 0,
            odd_rights: position.unorthodox_rights() & position.ours(),
            nodes: 0,
        };
        for &mv in &position.move_list() {
            let parent = position.after(mv);
            parent.for_each_piece(
                #[inline(always)]
                |moves| leaves.add(&parent, moves),
            );
            if leaves.len >= FULL {
                leaves.count::<S::U64s>();
            }
        }
        leaves.count::<S::U64s>();
        leaves.nodes
    }
}

struct Leaves<'a> {
    queue: &'a mut Columns<CAPACITY>,
    len: usize,
    /// The mover's castling rights that the lanes do not know.
    odd_rights: Bitboard,
    nodes: u64,
}

impl Leaves<'_> {
    /// Lifts the piece once, and puts it down on each target. Few moves need more than that.
    #[inline(always)]
    fn add(&mut self, parent: &Position, moves: PieceMoves) {
        let special = moves.targets
            & (parent.special_targets(moves.role)
                | Bitboard::ALL.only_if(self.odd_rights.is_any()));
        let (lifted, piece) = (parent.lift(moves.role, moves.from), parent.our(moves.role));
        for to in moves.targets ^ special {
            self.push(&lifted.put_down(piece, to));
        }
        if special.is_any() {
            self.add_special(parent, PieceMoves { targets: special, ..moves });
        }
    }

    #[inline(always)]
    fn add_special(&mut self, parent: &Position, moves: PieceMoves) {
        moves.for_each(
            #[inline(always)]
            |mv| {
                let (leaf, rare) = play_special(parent, mv, self.odd_rights);
                self.nodes += rare;
                self.push(&leaf);
            },
        );
    }

    #[inline(always)]
    fn push(&mut self, leaf: &Position) {
        self.queue.view().set(self.len % CAPACITY, leaf);
        self.len += 1;
    }

    #[inline(always)]
    fn count<V: U64s>(&mut self) {
        // An empty board has no moves, so it can fill up the last vector.
        while !self.len.is_multiple_of(V::LANES) {
            self.push(&Position::EMPTY);
        }
        let mut sums = V::splat(0);
        for index in (0..std::mem::take(&mut self.len)).step_by(V::LANES) {
            sums = sums + count(&self.queue.view().load::<V>(index)).moves;
        }
        self.nodes += sums.sum_lanes();
    }
}

/// The position for the lanes, and the number of its moves that they will not count.
#[inline(never)]
fn play_special(parent: &Position, mv: Move, odd_rights: Bitboard) -> (Position, u64) {
    let leaf = parent.after(mv);

    let castlings = leaf
        .board
        .king(leaf.turn)
        .map_or(0, |king| leaf.castlings(king, leaf.castling & odd_rights).len());
    (
        Position { castling: leaf.castling & !odd_rights, ..leaf },
        (leaf.en_passant_count() + castlings).into(),
    )
}
