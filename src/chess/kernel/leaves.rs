//! The last two plies of perft. Moves that cannot change the replies share one
//! [null-move count](super::null_move). The others are played and queued, and the replies to them are
//! counted in lanes without being played, which is bulk counting.

use super::count::count;
use super::lanes::Columns;
use super::null_move::null_move;
use crate::Kernel;
use crate::chess::position::movegen::{ChecksAndPins, MAX_MOVES, PieceMoves};
use crate::chess::{Bitboard, Color, Move, Position, Role};
use crate::simd::{Routine, Simd, U64s};

/// The most parents that are counted together.
const BLOCK: usize = 64;
/// The queue is counted once it is this long, so it always has room for one position's moves.
const FULL: usize = 256;
const CAPACITY: usize = 1024;
const _: () = assert!(FULL + MAX_MOVES + 8 <= CAPACITY);

pub(crate) struct LeafCounter {
    kernel: Kernel,
    buffers: Box<Buffers>,
}

struct Buffers {
    /// The parents after a pass, and later their children.
    queue: Columns<CAPACITY>,
    /// For each child its number of moves, and then the sum of all before it.
    moves: [u64; CAPACITY + 1],
    /// For each parent.
    replies: [u64; BLOCK],
    sensitive: [[u64; BLOCK]; 6],
}

impl LeafCounter {
    pub fn new(kernel: Kernel) -> Self {
        let (queue, moves) = (Columns::new(), [0; CAPACITY + 1]);
        let buffers = Buffers { queue, moves, replies: [0; BLOCK], sensitive: [[0; BLOCK]; 6] };
        Self { kernel, buffers: buffers.into() }
    }

    /// The number of sequences of two moves from each parent. All have the same side to move.
    pub fn count(&mut self, parents: &[Position], counts: &mut [u64]) {
        for (parents, counts) in parents.chunks(BLOCK).zip(counts.chunks_mut(BLOCK)) {
            self.kernel.run(TwoPlies { buffers: &mut self.buffers, parents, counts });
        }
    }
}

struct TwoPlies<'a> {
    buffers: &'a mut Buffers,
    parents: &'a [Position],
    counts: &'a mut [u64],
}

impl Routine for TwoPlies<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self { buffers, parents, counts } = self;
        buffers.pass::<S::U64s>(parents);
        // Each parent's children end at its place in `ends`.
        let (mut ends, mut uncounted, mut len) = ([0; BLOCK], 0, 0);
        for (index, parent) in parents.iter().enumerate() {
            let mut children = Children {
                queue: &mut buffers.queue,
                len,
                parent,
                odd_rights: odd_rights(parent),
                sensitive: std::array::from_fn(|role| Bitboard(buffers.sensitive[role][index])),
                idle_moves: 0,
                rare_replies: 0,
            };
            children.add_all();
            counts[index] =
                u64::from(children.idle_moves) * buffers.replies[index] + children.rare_replies;
            (len, ends[index]) = (children.len, children.len);
            if len >= FULL || index + 1 == parents.len() {
                buffers.sum_moves::<S::U64s>(std::mem::take(&mut len));
                let mut before = 0;
                for (count, &end) in counts[uncounted..=index].iter_mut().zip(&ends[uncounted..]) {
                    *count +=
                        buffers.moves[end] - std::mem::replace(&mut before, buffers.moves[end]);
                }
                uncounted = index + 1;
            }
        }
    }
}

/// The castling rights of the side that replies, where the lanes do not know them.
#[inline(always)]
fn odd_rights(parent: &Position) -> Bitboard {
    let king = parent.board.kings() & parent.theirs() & Bitboard::file(4);
    parent.castling & parent.theirs() & !Bitboard(king.0 << 3 | king.0 >> 4)
}

impl Buffers {
    /// Lanes past the end hold whatever was there before, and nobody reads their answers.
    #[inline(always)]
    fn pass<V: U64s>(&mut self, parents: &[Position]) {
        for (index, parent) in parents.iter().enumerate() {
            self.queue.view().set(index, &parent.pass());
        }
        let is_turned = V::splat(Bitboard::ALL.only_if(parents[0].turn == Color::White).0);
        for index in (0..parents.len()).step_by(V::LANES) {
            let found = null_move(&self.queue.view().load::<V>(index));
            found.replies.store(&mut self.replies[index..]);
            for (squares, column) in found.sensitive.iter().zip(&mut self.sensitive) {
                squares.swap_bytes_where(is_turned).store(&mut column[index..]);
            }
        }
    }

    #[inline(always)]
    fn sum_moves<V: U64s>(&mut self, len: usize) {
        for index in (0..len).step_by(V::LANES) {
            count(&self.queue.view().load::<V>(index)).moves.store(&mut self.moves[index..]);
        }
        let mut sum = 0;
        for moves in &mut self.moves[..=len] {
            sum += std::mem::replace(moves, sum);
        }
    }
}

/// Sorts one parent's moves.
struct Children<'a> {
    queue: &'a mut Columns<CAPACITY>,
    len: usize,
    parent: &'a Position,
    odd_rights: Bitboard,
    sensitive: [Bitboard; 6],
    /// Those that leave the replies as they are after a pass.
    idle_moves: u32,
    /// The replies that the lanes will not count.
    rare_replies: u64,
}

impl Children<'_> {
    #[inline(always)]
    fn add_all(&mut self) {
        let (parent, masks) = (self.parent, ChecksAndPins::of(self.parent));
        let pawns = parent.board.pawns() & parent.ours();
        let busy_pawns = pawns ^ self.take_idle_pawns(pawns & !masks.pinned, masks.check_mask);
        let _ = parent.visit_moves_with(
            busy_pawns,
            &masks,
            #[inline(always)]
            |moves| {
                self.add(moves);
                std::ops::ControlFlow::Continue(())
            },
        );
    }

    /// Counts, as one set, the pawns that have only idle moves, and returns them.
    #[inline(always)]
    fn take_idle_pawns(&mut self, pawns: Bitboard, check_mask: Bitboard) -> Bitboard {
        let (parent, turn) = (self.parent, self.parent.turn);
        let (empty, third_rank) = (!parent.board.occupied(), Bitboard::relative_rank(turn, 2));
        let busy = self.sensitive[Role::Pawn as usize] | self.special(Role::Pawn);
        let prey = parent.theirs().east() | parent.theirs().west();
        let on_the_way = (busy & empty).forward(!turn) & empty & third_rank;
        let idle = pawns & !busy & !(busy & empty | on_the_way | prey).forward(!turn);
        let steps = idle.forward(turn) & empty;
        self.idle_moves +=
            ((steps | (steps & third_rank).forward(turn) & empty) & check_mask).len();
        idle
    }

    /// Where a move needs more than lifting its piece and putting it down.
    #[inline(always)]
    fn special(&self, role: Role) -> Bitboard {
        self.parent.special_targets(role) | Bitboard::ALL.only_if(self.odd_rights.is_any())
    }

    #[inline(always)]
    fn add(&mut self, moves: PieceMoves) {
        let (parent, sensitive) = (self.parent, self.sensitive[moves.role as usize]);
        let special = moves.targets & self.special(moves.role);
        let idle = (moves.targets & !special & !sensitive).only_if(!sensitive.contains(moves.from));
        self.idle_moves += idle.len();
        let (lifted, piece) = (parent.lift(moves.role, moves.from), parent.our(moves.role));
        for to in moves.targets ^ special ^ idle {
            self.push(&lifted.put_down(piece, to));
        }
        if special.is_any() {
            PieceMoves { targets: special, ..moves }.for_each(
                #[inline(always)]
                |mv| {
                    let (child, rare) = play_special(parent, mv, self.odd_rights);
                    self.rare_replies += rare;
                    self.push(&child);
                },
            );
        }
    }

    #[inline(always)]
    fn push(&mut self, child: &Position) {
        self.queue.view().set(self.len % CAPACITY, child);
        self.len += 1;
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
