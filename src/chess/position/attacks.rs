//! The squares that a piece attacks on the 8 by 8 board, from tables built at compile time.
//!
//! Sliders use kindergarten bitboards, one line at a time. One multiplication gathers the six inner
//! squares of the line into an index, and the table holds the answer for all parallel lines at once.
//! So the tables take 8 KiB and stay in the first-level cache.

use crate::chess::{Bitboard, Color, Piece, Role, Square};

/// A move of some files and ranks.
pub(crate) type Step = (i8, i8);

pub(crate) const STRAIGHT_STEPS: [Step; 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
pub(crate) const DIAGONAL_STEPS: [Step; 4] = [(1, 1), (-1, -1), (1, -1), (-1, 1)];
pub(crate) const KING_STEPS: [Step; 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];
pub(crate) const KNIGHT_STEPS: [Step; 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

/// The squares reached by repeating each step, up to and including the first that is occupied.
const fn walk(from: usize, steps: &[Step], occupied: u64) -> u64 {
    let (mut reached, mut index) = (0, 0);
    while index < steps.len() {
        let (mut file, mut rank) = (from as i8 % 8, from as i8 / 8);
        loop {
            file += steps[index].0;
            rank += steps[index].1;
            if file < 0 || file > 7 || rank < 0 || rank > 7 {
                break;
            }
            let bit = 1 << (rank * 8 + file);
            reached |= bit;
            if occupied & bit != 0 {
                break;
            }
        }
        index += 1;
    }
    reached
}

/// `array::from_fn` for constants.
macro_rules! table {
    ($len:expr, $zero:expr, |$index:ident| $entry:expr) => {{
        let mut table = [$zero; $len];
        let mut $index = 0;
        while $index < $len {
            table[$index] = $entry;
            $index += 1;
        }
        table
    }};
}

const A_FILE: u64 = Bitboard::file(0).0;
const B_FILE: u64 = Bitboard::file(1).0;
/// Multiplying the a-file by this puts its second to seventh ranks in the top six bits.
const GATHER_FILE: u64 = 0x0004_0810_2040_8000;

static KING: [u64; 64] = table!(64, 0, |from| walk(from, &KING_STEPS, !0));
static KNIGHT: [u64; 64] = table!(64, 0, |from| walk(from, &KNIGHT_STEPS, !0));
static PAWN: [[u64; 64]; 2] = [
    table!(64, 0, |from| walk(from, &[(1, 1), (-1, 1)], !0)),
    table!(64, 0, |from| walk(from, &[(1, -1), (-1, -1)], !0)),
];
static RISING: [u64; 64] = table!(64, 0, |from| walk(from, &[(1, 1), (-1, -1)], 0));
static FALLING: [u64; 64] = table!(64, 0, |from| walk(from, &[(1, -1), (-1, 1)], 0));

/// A square's file, its rank and its two diagonals, each with the square itself.
pub(crate) static LINES: [[u64; 4]; 64] = table!(64, [0; 4], |from| {
    let (file, rank) = (Bitboard::file(from % 8).0, Bitboard::rank(from / 8).0);
    [file, rank, RISING[from] | 1 << from, FALLING[from] | 1 << from]
});

/// By file and inner occupancy: the files that a slider reaches, on every rank.
static ACROSS: [[u64; 64]; 8] = table!(8, [0; 64], |file| {
    table!(64, 0, |inner| walk(file, &[(1, 0), (-1, 0)], (inner as u64) << 1) * A_FILE)
});

/// By rank and inner occupancy: the squares of the a-file that a slider reaches.
static ALONG: [[u64; 64]; 8] = table!(8, [0; 64], |rank| {
    table!(64, 0, |inner| {
        let (mut occupied, mut bit) = (0, 0);
        while bit < 6 {
            occupied |= (inner as u64 >> bit & 1) << (8 * bit + 8);
            bit += 1;
        }
        walk(rank * 8, &[(0, 1), (0, -1)], occupied)
    })
});

/// For two squares on one line, the ray from the first through the second, to the edge.
static RAY: [[u64; 64]; 64] = table!(64, [0; 64], |from| {
    let (mut rays, mut index) = ([0; 64], 0);
    while index < KING_STEPS.len() {
        let ray = walk(from, &[KING_STEPS[index]], 0);
        let mut rest = ray;
        while rest != 0 {
            rays[rest.trailing_zeros() as usize] = ray;
            rest &= rest - 1;
        }
        index += 1;
    }
    rays
});

/// By the difference of two squares on a board of 16 files, which tells their line and their distance:
/// the squares between them, turned so that the first is bit 0. It is a sixteenth of the size of `RAY`.
static BETWEEN: [u64; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < KING_STEPS.len() {
        let (files, ranks) = (KING_STEPS[index].0 as i32, KING_STEPS[index].1 as i32);
        let (mut passed, mut steps) = (0, 1);
        while steps < 8 {
            table[(0x77 + steps * (16 * ranks + files)) as usize] = passed;
            passed |= 1 << (steps * (8 * ranks + files)).rem_euclid(64);
            steps += 1;
        }
        index += 1;
    }
    table
};

#[inline(always)]
pub(crate) fn king(from: Square) -> Bitboard {
    Bitboard(KING[from.index()])
}

#[inline(always)]
pub(crate) fn knight(from: Square) -> Bitboard {
    Bitboard(KNIGHT[from.index()])
}

#[inline(always)]
pub(crate) fn pawn(color: Color, from: Square) -> Bitboard {
    Bitboard(PAWN[color as usize][from.index()])
}

/// The squares that any of the pawns attacks.
#[inline(always)]
pub(crate) fn pawns(color: Color, pawns: Bitboard) -> Bitboard {
    let ahead = pawns.forward(color);
    ahead.east() | ahead.west()
}

#[inline(always)]
pub(crate) fn bishop(from: Square, occupied: Bitboard) -> Bitboard {
    let reach = |line: u64| {
        let inner = (occupied.0 & line).wrapping_mul(B_FILE) >> 58;
        line & ACROSS[from.file()][inner as usize]
    };
    Bitboard(reach(RISING[from.index()]) | reach(FALLING[from.index()]))
}

#[inline(always)]
pub(crate) fn rook(from: Square, occupied: Bitboard) -> Bitboard {
    let (file, rank) = (from.file(), from.rank());
    let across = ACROSS[file][(occupied.0 >> (8 * rank + 1)) as usize & 63];
    let inner = (occupied.0 >> file & A_FILE).wrapping_mul(GATHER_FILE) >> 58;
    Bitboard(across & Bitboard::rank(rank).0 | ALONG[rank][inner as usize] << file)
}

/// What a bishop attacks on an empty board.
#[inline(always)]
pub(crate) fn diagonals(from: Square) -> Bitboard {
    Bitboard(RISING[from.index()] | FALLING[from.index()])
}

/// What a rook attacks on an empty board.
#[inline(always)]
pub(crate) fn straights(from: Square) -> Bitboard {
    Bitboard::file(from.file()) ^ Bitboard::rank(from.rank())
}

#[inline(always)]
pub(crate) fn of(piece: Piece, from: Square, occupied: Bitboard) -> Bitboard {
    match piece.role {
        Role::Pawn => pawn(piece.color, from),
        Role::Knight => knight(from),
        Role::Bishop => bishop(from, occupied),
        Role::Rook => rook(from, occupied),
        Role::Queen => bishop(from, occupied) | rook(from, occupied),
        Role::King => king(from),
    }
}

/// From `from`, without it, through `through` to the edge. Empty if they share no line.
#[inline(always)]
pub(crate) fn ray(from: Square, through: Square) -> Bitboard {
    Bitboard(RAY[from.index()][through.index()])
}

/// The squares strictly between two on one line. Empty if they share no line.
#[inline(always)]
pub(crate) fn between(a: Square, b: Square) -> Bitboard {
    let spread = |square: Square| square.index() + (square.index() & 56);
    Bitboard(BETWEEN[(0x77 + spread(b) - spread(a)) % 256].rotate_left(a.index() as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_rays_meet_between_their_squares() {
        for (a, b) in Bitboard::ALL.flat_map(|a| Bitboard::ALL.map(move |b| (a, b))) {
            assert_eq!(between(a, b), ray(a, b) & ray(b, a));
        }
    }

    #[test]
    fn sliders_match_walking() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let occupied = Bitboard(random.u64(..) & random.u64(..));
            for from in Bitboard::ALL {
                assert_eq!(rook(from, occupied).0, walk(from.index(), &STRAIGHT_STEPS, occupied.0));
                assert_eq!(
                    bishop(from, occupied).0,
                    walk(from.index(), &DIAGONAL_STEPS, occupied.0)
                );
            }
        }
    }
}
