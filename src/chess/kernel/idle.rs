//! Generates the moves of a board in each lane, and sorts them into idle and busy ones.
//!
//! The replies to an idle move follow from the [null move](super::null_move), and are summed here. Busy
//! moves are listed, to be played. Each step takes one piece of one kind from every lane. Siblings have
//! nearly the same pieces, so few lanes go empty.
//!
//! En passant and castling from Chess960 squares are left to the caller.

use super::count::{Limits, PawnWays};
use super::lanes::{AXES, Boards, EAST, NORTH, knight_attacks, pawn_attacks_down, without_first};
use super::null_move::{NullMove, null_move};
use crate::chess::position::movegen::PieceMoves;
use crate::chess::{Bitboard, Role};
use crate::simd::{MAX_LANES, U64s};

/// The most boards whose busy moves are listed together.
pub(super) const BLOCK: usize = 32;
const CAPACITY: usize = 64 * BLOCK + MAX_LANES;

/// The pieces that have busy moves, as columns.
pub(super) struct Busy {
    from: [u64; CAPACITY],
    targets: [u64; CAPACITY],
    /// Eight times the board's place, and the role.
    owners: [u64; CAPACITY],
    len: usize,
}

impl Busy {
    pub fn new() -> Self {
        Self { from: [0; _], targets: [0; _], owners: [0; _], len: 0 }
    }

    /// Takes them all out, each with the place of its board.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (usize, PieceMoves)> {
        let owners = &self.owners[..std::mem::take(&mut self.len)];
        owners.iter().zip(&self.from).zip(&self.targets).filter_map(
            #[inline(always)]
            |((&owner, &from), &targets)| {
                let (role, from) = (*Role::ALL.get(owner as usize % 8)?, Bitboard(from).first()?);
                Some((owner as usize / 8, PieceMoves { role, from, targets: Bitboard(targets) }))
            },
        )
    }
}

/// The idle moves of each board.
pub(super) struct Idle<V> {
    pub moves: V,
    /// After a pass.
    pub replies: V,
    /// How many more they have in all than that many each. It wraps where they have fewer.
    pub more_replies: V,
}

/// `black` is all ones where Black is to move, and `first` the place of the first lane's board.
#[inline(always)]
pub(super) fn sort_moves<V: U64s>(
    boards: &Boards<V>,
    black: V,
    first: usize,
    busy: &mut Busy,
) -> Idle<V> {
    let (null, limits, none) = (null_move(boards), Limits::of(boards), V::splat(0));
    let owners = (V::load(&[0, 1, 2, 3, 4, 5, 6, 7]) + V::splat(first as u64)) << 3;
    let idle = Idle { moves: none, replies: null.replies, more_replies: none };
    let mut sorter = Sorter { boards, null, limits, black, owners, idle, busy };
    let (straight, diagonal) = (boards.straight & boards.ours, boards.diagonal & boards.ours);
    sorter.sliders(Role::Queen, straight & diagonal);
    sorter.sliders(Role::Rook, straight & !diagonal);
    sorter.sliders(Role::Bishop, diagonal & !straight);
    sorter.knights();
    sorter.pawns();
    sorter.king();
    sorter.idle
}

struct Sorter<'a, V> {
    boards: &'a Boards<V>,
    null: NullMove<V>,
    limits: Limits<V>,
    black: V,
    owners: V,
    idle: Idle<V>,
    busy: &'a mut Busy,
}

impl<V: U64s> Sorter<'_, V> {
    #[inline(always)]
    fn sliders(&mut self, role: Role, mut pieces: V) {
        while let Some(from) = take_first(&mut pieces) {
            let (mut reach, mut in_line) = (V::splat(0), V::splat(0));
            if role != Role::Bishop {
                self.slide(0, from, &mut reach, &mut in_line);
                self.slide(1, from, &mut reach, &mut in_line);
            }
            if role != Role::Rook {
                self.slide(2, from, &mut reach, &mut in_line);
                self.slide(3, from, &mut reach, &mut in_line);
            }
            self.sort(role, from, reach & self.limits.targets, in_line);
        }
    }

    #[inline(always)]
    fn slide(&self, axis: usize, from: V, reach: &mut V, in_line: &mut V) {
        let (up, piece, empty) = (AXES[axis], from & self.limits.along[axis], self.boards.empty);
        let line = up.slide(piece, empty) | up.reversed().slide(piece, empty);
        *reach = *reach | line;
        *in_line = *in_line | line & !(from & self.null.tolls.in_line[axis]).is_zero();
    }

    #[inline(always)]
    fn knights(&mut self) {
        let mut knights = self.boards.knights & self.boards.ours & self.limits.free;
        while let Some(from) = take_first(&mut knights) {
            self.sort(Role::Knight, from, knight_attacks(from) & self.limits.targets, V::splat(0));
        }
    }

    #[inline(always)]
    fn king(&mut self) {
        let (king, [a, b, c, d]) = (self.boards.kings & self.boards.ours, self.null.tolls.in_line);
        let in_line = !(king & (a | b | c | d)).is_zero();
        let Limits { king_steps, castlings, .. } = self.limits;
        self.sort(Role::King, king, king_steps | castlings, in_line | castlings);
    }

    /// The idle steps of all pawns are one set.
    #[inline(always)]
    fn pawns(&mut self) {
        let &Boards { ours, theirs, empty, pawns, .. } = self.boards;
        let (tolls, targets) = (&self.null.tolls, self.limits.targets);
        let (sensitive, back) = (self.null.sensitive[Role::Pawn as usize], NORTH.reversed());
        let passers_by = EAST.step(pawns & theirs) | EAST.reversed().step(pawns & theirs);
        let special = V::splat(Bitboard::rank(7).0) | passers_by & V::splat(Bitboard::rank(3).0);

        let quiet = PawnWays::of(pawns & ours & !(sensitive | tolls.in_line[0]), &self.limits);
        let idle = quiet.open_steps(empty) & targets & !(sensitive | special);
        let (singles, doubles) =
            (back.step(idle & quiet.steps), back.step(back.step(idle & !quiet.steps)));
        self.idle.moves = self.idle.moves + idle.tally().total();
        self.idle.more_replies =
            self.idle.more_replies + tolls.sum(singles) + tolls.sum(doubles) - tolls.sum(idle);

        let all = PawnWays::of(pawns & ours, &self.limits);
        let (steps, prey) = (all.open_steps(empty) & targets & !idle, theirs & targets);
        let steppers = back.step(steps | back.step(steps) & empty);
        let mut busy = pawns & ours & (steppers | pawn_attacks_down(prey));
        while let Some(from) = take_first(&mut busy) {
            let ways = PawnWays::of(from, &self.limits);
            self.list(
                Role::Pawn,
                from,
                ways.open_steps(empty) & steps | (ways.east | ways.west) & prey,
            );
        }
    }

    /// Sorts the moves of one piece. Those to `played` are busy in any case.
    #[inline(always)]
    fn sort(&mut self, role: Role, from: V, targets: V, played: V) {
        let (sensitive, tolls) = (self.null.sensitive[role as usize], &self.null.tolls);
        let idle = targets & !(sensitive | played) & (from & sensitive).is_zero();
        self.idle.moves = self.idle.moves + idle.tally().total();
        self.idle.more_replies =
            self.idle.more_replies + tolls.times(from, idle.tally()) - tolls.sum(idle);
        self.list(role, from, targets ^ idle);
    }

    #[inline(always)]
    fn list(&mut self, role: Role, from: V, targets: V) {
        let (keep, at) = (targets.nonzero(), self.busy.len % (64 * BLOCK));
        from.swap_bytes_where(self.black).store_packed(keep, &mut self.busy.from[at..]);
        targets.swap_bytes_where(self.black).store_packed(keep, &mut self.busy.targets[at..]);
        (self.owners.packed(keep) | V::splat(role as u64)).store(&mut self.busy.owners[at..]);
        self.busy.len += keep.count_ones() as usize;
    }
}

/// Takes the first square out of each lane, unless all are empty.
#[inline(always)]
fn take_first<V: U64s>(squares: &mut V) -> Option<V> {
    let (all, rest) = (*squares, without_first(*squares));
    *squares = rest;
    if all.nonzero() == 0 { None } else { Some(all ^ rest) }
}
