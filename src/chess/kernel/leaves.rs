//! The last two plies of perft. The replies to [idle moves](super::idle) are known without playing them.
//! The other moves are played and queued, and the replies to them are counted in lanes without being
//! played, which is bulk counting.

use super::count::count;
use super::idle::{BLOCK, Busy, sort_moves};
use super::lanes::Columns;
use crate::Kernel;
use crate::chess::position::movegen::{MAX_MOVES, PieceMoves};
use crate::chess::{Position, Role};
use crate::simd::{Routine, Simd, U64s};

/// The queue is counted once it is this long, so it always has room for one position's moves.
const FULL: usize = 256;
const CAPACITY: usize = 1024;
const _: () = assert!(FULL + MAX_MOVES + 8 <= CAPACITY);

pub(crate) struct LeafCounter {
    kernel: Kernel,
    buffers: Box<Buffers>,
}

struct Buffers {
    parents: Columns<BLOCK>,
    busy: Busy,
    children: Columns<CAPACITY>,
    /// The place of each child's parent.
    owners: [u8; CAPACITY],
}

impl LeafCounter {
    pub fn new(kernel: Kernel) -> Self {
        let (parents, children) = (Columns::new(), Columns::new());
        Self {
            kernel,
            buffers: Buffers { parents, busy: Busy::new(), children, owners: [0; _] }.into(),
        }
    }

    /// The number of sequences of two moves from each parent.
    pub fn count(&mut self, parents: &[Position], counts: &mut [u64]) {
        for (parents, counts) in parents.chunks(BLOCK).zip(counts.chunks_mut(BLOCK)) {
            let found = self.kernel.run(TwoPlies { buffers: &mut self.buffers, parents });
            counts.copy_from_slice(&found[..parents.len()]);
        }
    }
}

struct TwoPlies<'a> {
    buffers: &'a mut Buffers,
    parents: &'a [Position],
}

impl Routine for TwoPlies<'_> {
    type Output = [u64; BLOCK];

    #[inline(always)]
    fn run<S: Simd>(self) -> [u64; BLOCK] {
        let Self { buffers: Buffers { parents: lanes, busy, children, owners }, parents } = self;
        let mut queue = Queue { children, owners, len: 0, counts: [0; BLOCK] };
        for (place, parent) in parents.iter().enumerate() {
            let is_rare = parent.en_passant.is_some() | parent.unorthodox_rights().is_any();
            lanes.view().set(place, if is_rare { queue.add_rare(place, parent) } else { parent });
            queue.count_from::<S::U64s>(FULL);
        }
        queue.add_idle::<S::U64s>(lanes, parents.len(), busy);
        for (place, moves) in busy.drain() {
            queue.add(place, &parents[place], moves);
            queue.count_from::<S::U64s>(FULL);
        }
        queue.count_from::<S::U64s>(1);
        queue.counts
    }
}

struct Queue<'a> {
    children: &'a mut Columns<CAPACITY>,
    owners: &'a mut [u8; CAPACITY],
    len: usize,
    /// For each parent, the replies so far.
    counts: [u64; BLOCK],
}

impl Queue<'_> {
    /// Counts the replies to the idle moves of some parents, and lists the other moves.
    #[inline(always)]
    fn add_idle<V: U64s>(&mut self, parents: &mut Columns<BLOCK>, len: usize, busy: &mut Busy) {
        let (mut parents, [mut moves, mut replies, mut more]) = (parents.view(), [[0; BLOCK]; 3]);
        for place in len..len.next_multiple_of(V::LANES) {
            parents.set(place, &Position::EMPTY);
        }
        for first in (0..len).step_by(V::LANES) {
            let idle = sort_moves(&parents.load::<V>(first), parents.black(first), first, busy);
            idle.moves.store(&mut moves[first..]);
            idle.replies.store(&mut replies[first..]);
            idle.more_replies.store(&mut more[first..]);
        }
        for place in 0..len {
            self.counts[place] += (moves[place] * replies[place]).wrapping_add(more[place]);
        }
    }

    /// Plays the moves that the lanes do not know, and gives the position that is left for them.
    #[inline(never)]
    fn add_rare<'a>(&mut self, place: usize, parent: &'a Position) -> &'a Position {
        if parent.unorthodox_rights().is_any() {
            parent.for_each_piece(|moves| self.add_special(place, parent, moves));
            return &Position::EMPTY;
        }
        if let Some(square) = parent.en_passant {
            for from in parent.en_passant_capturers(square) {
                self.add_special(
                    place,
                    parent,
                    PieceMoves { role: Role::Pawn, from, targets: square.bit() },
                );
            }
        }
        parent
    }

    #[inline(always)]
    fn add(&mut self, place: usize, parent: &Position, moves: PieceMoves) {
        let special = moves.targets & parent.special_targets(moves.role);
        let (lifted, piece) = (parent.lift(moves.role, moves.from), parent.our(moves.role));
        for to in moves.targets ^ special {
            self.push(place, &lifted.put_down(piece, to));
        }
        if special.is_any() {
            self.add_special(place, parent, PieceMoves { targets: special, ..moves });
        }
    }

    /// For moves that need more than lifting their piece and putting it down, or whose replies the lanes
    /// do not all know.
    #[inline(never)]
    fn add_special(&mut self, place: usize, parent: &Position, moves: PieceMoves) {
        let odd_rights = parent.unorthodox_rights();
        moves.for_each(|mv| {
            let child = parent.after(mv);
            let castlings = |king| child.castlings(king, child.castling & odd_rights).len();
            let rare_replies =
                child.en_passant_count() + child.board.king(child.turn).map_or(0, castlings);
            self.counts[place] += u64::from(rare_replies);
            self.push(place, &Position { castling: child.castling & !odd_rights, ..child });
        });
    }

    #[inline(always)]
    fn push(&mut self, place: usize, child: &Position) {
        self.children.view().set(self.len % CAPACITY, child);
        self.owners[self.len % CAPACITY] = place as u8;
        self.len += 1;
    }

    /// Empties the queue, if it is at least this long. Lanes past its end hold whatever was there before.
    #[inline(always)]
    fn count_from<V: U64s>(&mut self, least: usize) {
        if self.len >= least {
            let mut moves = [0; 8];
            for first in (0..self.len).step_by(V::LANES) {
                count(&self.children.view().load::<V>(first)).moves.store(&mut moves);
                for (&owner, moves) in self.owners[first..self.len].iter().zip(&moves[..V::LANES]) {
                    self.counts[usize::from(owner) % BLOCK] += moves;
                }
            }
            self.len = 0;
        }
    }
}
