//! The last plies of perft. Positions one move from the end are queued, and counted in lanes.

use super::count::count;
use super::lanes::Columns;
use crate::Kernel;
use crate::chess::bitboard::Bitboard;
use crate::chess::movegen::MAX_MOVES;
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
            2 => position.legal_moves().iter().map(|&mv| self.count(&position.play(mv), 1)).sum(),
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
        let (mut nodes, mut len) = (0, 0);
        let odd_rights = unorthodox_rights(position);
        for &mv in &position.legal_moves() {
            let parent = position.play(mv);
            parent.for_each_piece(
                #[inline(always)]
                |moves| {
                    moves.for_each(
                        #[inline(always)]
                        |mv| {
                            let mut leaf = parent.play(mv);
                            if leaf.en_passant.is_some() | (leaf.castling & odd_rights).is_any() {
                                nodes += rare_moves(&leaf, odd_rights);
                                leaf.castling &= !odd_rights;
                            }
                            queue.view().set(len % CAPACITY, &leaf);
                            len += 1;
                        },
                    );
                },
            );
            if len >= FULL {
                nodes += count_queue::<S::U64s>(queue, std::mem::take(&mut len));
            }
        }
        nodes + count_queue::<S::U64s>(queue, len)
    }
}

/// The mover's castling rights that the lanes do not know: all but a king on e and a corner rook.
fn unorthodox_rights(position: &Position) -> Bitboard {
    let on_e_file = position.board.king(position.turn).is_some_and(|king| king.file() == 4);
    position.castling
        & position.ours()
        & !(Bitboard::file(0) | Bitboard::file(7)).only_if(on_e_file)
}

/// The moves that the lanes do not count.
#[inline(never)]
fn rare_moves(leaf: &Position, odd_rights: Bitboard) -> u64 {
    let captures = leaf.en_passant.map_or(0, |square| leaf.en_passant_capturers(square).len());
    let castlings = leaf
        .board
        .king(leaf.turn)
        .map_or(0, |king| leaf.castlings(king, leaf.castling & odd_rights).len());
    (captures + castlings).into()
}

#[inline(always)]
fn count_queue<V: U64s>(queue: &mut Columns<CAPACITY>, len: usize) -> u64 {
    let mut queue = queue.view();
    // An empty board has no moves, so it can fill up the last vector.
    (len..len.next_multiple_of(V::LANES)).for_each(|index| queue.set(index, &Position::EMPTY));
    let mut sums = V::splat(0);
    for index in (0..len).step_by(V::LANES) {
        sums = sums + count(&queue.load::<V>(index)).moves;
    }
    sums.sum_lanes()
}
