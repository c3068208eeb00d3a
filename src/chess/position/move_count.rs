//! Counts the legal moves of one position, with one axis of the board in each lane and almost no branch.
//!
//! It is the Kogge-Stone count of the kernel, turned on its side: the four lanes hold the file, the rank and the two
//! diagonals of the same board, and shift by different amounts. The knight's four pairs of jumps share them too.

use super::movegen::CORNERS;
use super::{Position, attacks};
use crate::Kernel;
use crate::chess::{Bitboard, Role, Square};
use crate::simd::{MAX_LANES, Routine, Simd, U64s, Vector};

const AXES: usize = 4;
/// In files and ranks, each of which leads to a higher square.
const STEPS: [(i32, i32); AXES] = [(0, 1), (1, 0), (1, 1), (-1, 1)];
const JUMPS: [(i32, i32); AXES] = [(1, 2), (-1, 2), (2, 1), (-2, 1)];

impl Position {
    #[inline]
    pub(crate) fn count_moves(&self) -> u32 {
        Kernel::default().run_narrow(Count(self))
    }
}

struct Count<'a>(&'a Position);

impl Routine for Count<'_> {
    type Output = u32;

    #[inline(always)]
    fn run<S: Simd>(self) -> u32 {
        let position = self.0;
        match position.board.king(position.turn) {
            Some(king) if S::U64s::LANES == AXES && (position.castling & !CORNERS).is_empty() => {
                count::<S::U64s>(position, king)
            }
            _ => position.count_piece_by_piece(),
        }
    }
}

/// A direction for each lane, all towards higher squares or all towards lower ones.
#[derive(Clone, Copy)]
struct Ways<V, const UP: bool> {
    offsets: V,
    /// The squares that can be reached without leaving the board at its side.
    landing: V,
}

impl<V: U64s, const UP: bool> Ways<V, UP> {
    #[inline(always)]
    fn new(steps: [(i32, i32); AXES]) -> Self {
        let (mut offsets, mut landing) = ([0; MAX_LANES], [0; MAX_LANES]);
        for (lane, (files, ranks)) in steps.into_iter().enumerate() {
            offsets[lane] = (8 * ranks + files) as u64;
            landing[lane] = Bitboard::reached_sideways(if UP { files } else { -files }).0;
        }
        Self { offsets: V::load(&offsets), landing: V::load(&landing) }
    }

    #[inline(always)]
    fn shift(self, set: V, doublings: usize) -> V {
        let by = self.offsets << doublings;
        if UP { set.shift_left(by) } else { set.shift_right(by) }
    }

    #[inline(always)]
    fn step(self, set: V) -> V {
        self.shift(set, 0) & self.landing
    }

    /// The squares that the set reaches over empty ones, the first piece in the way included.
    #[inline(always)]
    fn slide(self, mut set: V, empty: V) -> V {
        let mut open = empty & self.landing;
        for doublings in 0..3 {
            (set, open) =
                (set | open & self.shift(set, doublings), open & self.shift(open, doublings));
        }
        self.step(set)
    }
}

#[inline(always)]
fn union<V: U64s>(sets: V) -> Bitboard {
    let mut lanes = [0; MAX_LANES];
    sets.store(&mut lanes);
    Bitboard(lanes[0] | lanes[2] | (lanes[1] | lanes[3]))
}

#[inline(always)]
fn count<V: U64s>(position: &Position, king: Square) -> u32 {
    let (board, turn, ours, theirs) =
        (&position.board, position.turn, position.ours(), position.theirs());
    let (up, down) = (Ways::<V, true>::new(STEPS), Ways::<V, false>::new(STEPS));
    let (jump_up, jump_down) = (Ways::<V, true>::new(JUMPS), Ways::<V, false>::new(JUMPS));
    let (empty, our_king, knights) =
        (V::splat(!board.occupied().0), V::splat(king.bit().0), board.role(Role::Knight));
    let mut sliders = [board.diagonal_sliders().0; MAX_LANES];
    sliders[..2].fill(board.straight_sliders().0);
    let (sliders, their_knights) = (V::load(&sliders), V::splat((knights & theirs).0));

    let snipers = sliders & V::splat(theirs.0);
    let (attacks_up, attacks_down) = (up.slide(snipers, empty), down.slide(snipers, empty));
    let (sight_up, sight_down) = (up.slide(our_king, empty), down.slide(our_king, empty));
    // Where two rays meet, the square is on a line of check or holds a pinned piece.
    let met = sight_up & attacks_down | sight_down & attacks_up;
    let lines = union(met | (sight_up | sight_down) & snipers);
    let behind_king = up.step(attacks_up & our_king) | down.step(attacks_down & our_king);
    let attacked = union(
        attacks_up
            | attacks_down
            | behind_king
            | jump_up.step(their_knights)
            | jump_down.step(their_knights),
    ) | attacks::pawns(!turn, board.pawns() & theirs)
        | board.king(!turn).map_or(Bitboard::EMPTY, attacks::king);

    let mut targets = !ours;
    if attacked.contains(king) {
        let leapers = attacks::knight(king) & knights | attacks::pawn(turn, king) & board.pawns();
        let checkers = union((sight_up | sight_down) & snipers) | leapers & theirs;
        targets = (checkers | lines & !board.occupied()).only_if(!checkers.is_many());
    }
    let (pinned, allowed) = (lines & ours, V::splat(targets.0));
    let (sliders, knights) = (
        sliders & (V::splat((ours ^ pinned).0) | met & V::splat(ours.0)),
        V::splat((knights & (ours ^ pinned)).0),
    );
    let pieces = (up.slide(sliders, empty) & allowed).tally()
        + (down.slide(sliders, empty) & allowed).tally()
        + (jump_up.step(knights) & allowed).tally()
        + (jump_down.step(knights) & allowed).tally();

    let pawns = board.pawns() & ours;
    let mut others =
        position.count_pawn_moves(pawns & !pinned, targets) + position.en_passant_count();
    for from in pawns & pinned {
        others += position.count_pawn_moves(from.bit(), targets & attacks::ray(king, from));
    }
    let castlings =
        position.castlings_where(king, position.castling, |path, _| (path & attacked).is_empty());
    pieces.total().sum_lanes() as u32
        + others
        + (attacks::king(king) & !(ours | attacked) | castlings).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_counts_the_moves_that_are_listed() {
        let mut random = fastrand::Rng::with_seed(39);
        let starts = [
            "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
            "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
            "rk2r3/pppp4/8/8/8/8/4PPPP/1R3KR1 w GBea - 0 1",
            "r4k1r/8/8/8/8/8/8/RK5R w HAha - 0 1",
            "qq2k1qq/PP4P1/8/8/8/8/1p4pp/QQ2K1NQ w - - 0 1",
            "pP2k3/8/8/3r4/8/2N5/8/Pp1B4 w - - 0 1",
        ];
        for start in starts.repeat(300) {
            let mut position: Position = start.parse().unwrap();
            for _ in 0..80 {
                let moves = position.move_list();
                for kernel in Kernel::available() {
                    assert_eq!(
                        kernel.run_narrow(Count(&position)) as usize,
                        moves.len(),
                        "{position}"
                    );
                }
                let Some(&mv) = random.choice(&moves) else { break };
                position = position.after(mv);
            }
        }
    }
}
