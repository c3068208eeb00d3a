//! Lists the halves of a split, each as its key, by joining quarter boards.
//!
//! For each choice of the rows whose queens are left of the centre, a half is a placement on the left
//! and one on the right that share no diagonal. All pairs are tried, a vector at a time.

use super::buffer::{first_lanes, grow};
use super::choices::{Choice, choices};
use super::diagonals::{Diagonals, seen_from_above};
use super::quadrant::{Placements, Quadrants};
use super::rows::MAX_ROWS;
use super::source::{Room, Source};
use super::split::{Half, Split};
use crate::Kernel;
use crate::base::search::pause;
use crate::simd::{MAX_LANES, Routine, Simd, U64s, with_bit_instructions};

/// About how many pairs are tried between two pauses.
const STEP: usize = 200_000;
/// With this many placements on the shorter side, it pays to sift the longer one first.
const SIFT_FROM: usize = 10;
/// In choices.
const FETCH_AHEAD: usize = 4;

/// Some of the halves of one kind.
#[derive(Default)]
pub(super) struct Part {
    buffer: Vec<u64>,
    /// How many keys the buffer starts with.
    count: usize,
    /// The keys whose pattern is the split's greater one, and those whose pattern is its lesser one.
    /// A pair is tied when it has one of each.
    pub ties: [Vec<u64>; 2],
    /// For each row of the centre column's queen, where its keys end. They are in the order of those rows.
    centre_ends: [usize; MAX_ROWS],
    /// The placements of one choice that its other queens leave.
    sifted: [Vec<Diagonals>; 2],
}

impl Part {
    pub fn keys(&self) -> &[u64] {
        &self.buffer[..self.count]
    }

    /// The keys that have no diagonal that is `taken`, and their centre queen in one of the first rows.
    pub fn keys_within<'a>(
        &self,
        rows: u32,
        taken: Diagonals,
        to: &'a mut Vec<u64>,
        kernel: Kernel,
    ) -> &'a [u64] {
        let len = self.centre_ends[..rows as usize].iter().copied().max().unwrap_or(0);
        let kept = kernel.run(Sift { all: Placements { padded: &self.buffer, len }, taken, to });
        &to[..kept]
    }
}

struct Sift<'a> {
    all: Placements<'a>,
    taken: Diagonals,
    to: &'a mut Vec<u64>,
}

impl Routine for Sift<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<S: Simd>(self) -> usize {
        sifted::<S::U64s>(self.all, self.taken, self.to).len
    }
}

pub(super) struct Lister<'a> {
    kernel: Kernel,
    split: &'a Split,
    half: Half,
    sides: [Source<'a>; 2],
    choices: Vec<Choice>,
    /// How many of those were listed.
    done: usize,
}

impl<'a> Lister<'a> {
    pub async fn new(
        split: &'a Split,
        half: Half,
        kept: &'a Quadrants,
        [left, right]: &'a mut [Room; 2],
        kernel: Kernel,
    ) -> Self {
        let (n, columns, left_side) = (split.n, split.columns(half), (1 << (split.n / 2)) - 1);
        let sides = [
            Source::new(n, columns & left_side, kept, left, kernel).await,
            Source::new(n, columns & left_side << n.div_ceil(2), kept, right, kernel).await,
        ];
        let choices = with_bit_instructions(
            #[inline(always)]
            || choices(split, half),
        );
        Self { kernel, split, half, sides, choices, done: 0 }
    }

    /// Starts from the first half again.
    pub fn rewind(&mut self) {
        self.done = 0;
    }

    /// Fills the part until it has `size` keys, or a few more. False once every half was listed.
    pub async fn next_part(&mut self, part: &mut Part, size: usize) -> bool {
        (part.count, part.centre_ends) = Default::default();
        part.ties.iter_mut().for_each(Vec::clear);
        while part.count < size
            && let Some(choice) = self.choices.get(self.done)
        {
            for (side, rows) in self.sides.iter_mut().zip(choice.rows.map(u32::from)) {
                if side.get(rows).is_none() {
                    side.search(rows).await;
                }
            }
            self.kernel.run(Advance { lister: self, part });
            if self.done < self.choices.len() {
                pause().await;
            }
        }
        part.count > 0
    }

    #[inline(always)]
    fn make_keys(&self, halves: &mut [Diagonals]) {
        if self.half == Half::Bottom {
            for half in halves {
                *half = seen_from_above(*half, self.split.n);
            }
        }
    }
}

/// Lists the choices whose placements are at hand, for a bounded time.
struct Advance<'a, 'b> {
    lister: &'b mut Lister<'a>,
    part: &'b mut Part,
}

impl Routine for Advance<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self { lister, part } = self;
        let (mut done, mut work, mut count) = (lister.done, 0, part.count);
        let shorter = usize::from(lister.sides[0].queens() > lister.sides[1].queens());
        let ([few_room, many_room], middle_queen) = (&mut part.sifted, lister.split.middle_queen);
        let is_odd = lister.split.n % 2 == 1;
        while work < STEP
            && let Some(&Choice { ref rows, tie, centre_row, more }) = lister.choices.get(done)
            && let Some(mut few) = lister.sides[shorter].get(rows[shorter].into())
            && let Some(mut many) = lister.sides[1 - shorter].get(rows[1 - shorter].into())
        {
            // The placements are far out of the cache, and which come next is known.
            if let Some(later) = lister.choices.get(done + FETCH_AHEAD) {
                let all = lister.sides.iter().zip(later.rows);
                all.filter_map(|(side, rows)| side.get(rows.into())).for_each(Placements::prefetch);
            }
            let taken = more | middle_queen;
            if is_odd && taken != 0 {
                few = sifted::<S::U64s>(few, taken, few_room);
                if few.len >= SIFT_FROM {
                    many = sifted::<S::U64s>(many, taken, many_room);
                }
            }
            let pairs = few.len * many.len;
            grow(&mut part.buffer, count + pairs + MAX_LANES);
            let joined = &mut part.buffer[count..];
            let halves = pair_up::<S::U64s>(few, many, taken, more, joined);
            if let Some(tie) = tie {
                let ties = &mut part.ties[usize::from(tie)];
                let start = ties.len();
                ties.extend_from_slice(&joined[..halves]);
                lister.make_keys(&mut ties[start..]);
            }
            (done, work, count) = (done + 1, work + pairs + 100, count + halves);
            part.centre_ends[usize::from(centre_row)] = count;
        }
        lister.make_keys(&mut part.buffer[part.count..count]);
        (lister.done, part.count) = (done, count);
    }
}

/// The placements that have no diagonal that is `taken`.
#[inline(always)]
fn sifted<'a, V: U64s>(
    all: Placements,
    taken: Diagonals,
    to: &'a mut Vec<Diagonals>,
) -> Placements<'a> {
    grow(to, all.len + MAX_LANES);
    Placements { len: all.sift::<V>(taken, 0, to), padded: to }
}

/// Writes each pair that shares no diagonal, with the bits of `more`. It leaves out those of the
/// `many` that have one that is `taken`.
#[inline(always)]
fn pair_up<V: U64s>(
    few: Placements,
    many: Placements,
    taken: Diagonals,
    more: u64,
    to: &mut [Diagonals],
) -> usize {
    let mut count = 0_u32;
    for start in (0..many.len).step_by(V::LANES) {
        let others = V::load(&many.padded[start..]);
        let lanes =
            first_lanes(V::LANES.min(many.len - start)) & !(others & V::splat(taken)).nonzero();
        let with_more = others | V::splat(more);
        for &one in &few.padded[..few.len] {
            let (one, at) = (V::splat(one), count as usize);
            let keep = lanes & !(others & one).nonzero();
            (with_more.packed(keep) | one).store(&mut to[at..at + V::LANES]);
            count += keep.count_ones();
        }
    }
    count as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::search::without_pausing;
    use crate::queens::board::ones;

    /// The key of each way to put queens on these rows, each in one of its columns, by backtracking.
    /// A diagonal's bit is the column at which it crosses the top half's last row, from 32 before.
    fn naive(rows: &[(i32, u32)], last: i32, taken: (u32, [u128; 2]), keys: &mut Vec<u64>) {
        let (columns, [rising, falling]) = taken;
        let Some((&(row, allowed), rest)) = rows.split_first() else {
            return keys.push(u64::from((rising >> 32) as u32) | (falling as u64 >> 32) << 32);
        };
        for column in ones(allowed & !columns) {
            let [up, down] = [last - row, row - last].map(|by| 1 << (32 + column as i32 + by));
            if rising & up == 0 && falling & down == 0 {
                naive(rest, last, (columns | 1 << column, [rising | up, falling | down]), keys);
            }
        }
    }

    /// No whole count of these boards could be checked, and their diagonals fill a key.
    #[test]
    fn halves_of_large_boards_are_those_of_backtracking() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (n, half) in
            [19, 20, 23, 27, 28].into_iter().flat_map(|n| [(n, Half::Top), (n, Half::Bottom)])
        {
            let split = std::iter::repeat_with(|| Split::numbered(rng.u64(..Split::total(n)), n))
                .flatten()
                .find(|split| !choices(split, half).is_empty())
                .unwrap();
            let (kept, mut rooms, mut part) =
                (Quadrants::new(n), Default::default(), Part::default());
            let mut lister =
                without_pausing(Lister::new(&split, half, &kept, &mut rooms, Kernel::default()));
            let choice = *rng.choice(&lister.choices).unwrap();
            lister.choices = vec![choice];
            without_pausing(lister.next_part(&mut part, usize::MAX));

            let (side, columns) = ((1 << (n / 2)) - 1, split.columns(half));
            let allowed = |row: u32| match choice.rows.map(|rows| rows >> row & 1) {
                [1, _] => side,
                [_, 1] => side << n.div_ceil(2),
                _ => side + 1,
            };
            let place = |row| if half == Half::Top { row } else { n - 1 - row } as i32;
            let mut rows: Vec<_> =
                (0..n / 2).map(|row| (place(row), columns & allowed(row))).collect();
            let middle = ((1 << n) - 1) ^ split.columns(Half::Top) ^ split.columns(Half::Bottom);
            rows.extend((middle != 0).then_some((n as i32 / 2, middle)));
            rows.sort_by_key(|&(_, allowed)| (allowed.count_ones() > 1, allowed));
            let mut expected = Vec::new();
            naive(&rows, n as i32 / 2 - 1, (0, [0; 2]), &mut expected);

            let [found, expected] = [part.keys(), &expected].map(|keys| {
                let mut keys: Vec<_> =
                    keys.iter().map(|key| key & split.shared_diagonals()).collect();
                keys.sort_unstable();
                keys
            });
            assert!(found == expected && (n < 23 || !found.is_empty()), "N = {n}");
        }
    }
}
