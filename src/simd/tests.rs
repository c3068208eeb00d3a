//! Each operation of each instruction set, against the portable one.

use std::io::Write;

use super::{Kernel, MAX_LANES, Routine, Simd, U32s, U64s, Vector};

/// For each operation, its result on each item of the inputs.
type Results = Vec<(&'static str, Vec<u64>)>;

fn note(results: &mut Results, name: &'static str, lanes: impl IntoIterator<Item = u64>) {
    match results.iter_mut().find(|(known, _)| *known == name) {
        Some((_, all)) => all.extend(lanes),
        None => results.push((name, lanes.into_iter().collect())),
    }
}

struct EveryOperation<'a>(&'a [[u64; 4]]);

impl Routine for EveryOperation<'_> {
    type Output = Results;

    #[inline(always)]
    fn run<S: Simd>(self) -> Results {
        let mut results = Results::new();
        for rows in self.0.chunks(S::U64s::LANES) {
            wide::<S::U64s>(rows, &mut results);
        }
        for rows in self.0.chunks(S::U32s::LANES) {
            narrow::<S::U32s>(rows, &mut results);
        }
        results
    }
}

#[inline(always)]
fn wide<V: U64s>(rows: &[[u64; 4]], results: &mut Results) {
    let ([a, b, c, d], mut lanes) = (V::load_columns(rows), [0; MAX_LANES]);
    let mut tallies = V::splat(0);
    for _ in 0..31 {
        tallies = tallies + a.tally();
    }
    for (name, vector) in [
        ("load_columns", c ^ d << 1),
        ("splat", V::splat(0x8123_4567_89ab_cdef)),
        ("load", V::load(&rows.iter().map(|row| row[0]).collect::<Vec<_>>())),
        ("and", a & b),
        ("or", a | b),
        ("xor", a ^ b),
        ("not", !a),
        ("add", a + b),
        ("sub", a - b),
        ("shl", a << 9),
        ("shr", a >> 63),
        ("shift_left", a.shift_left(b & V::splat(63))),
        ("shift_right", a.shift_right(b & V::splat(63))),
        ("is_zero", a.is_zero()),
        ("swap_bytes_where", a.swap_bytes_where(b.is_zero())),
        ("tally", tallies.total()),
    ] {
        vector.store(&mut lanes);
        note(results, name, lanes[..V::LANES].to_vec());
    }
    let keep = b.nonzero();
    note(results, "nonzero", (0..V::LANES).map(|lane| u64::from(keep >> lane & 1)));
    a.store_packed(keep, &mut lanes);
    note(results, "store_packed", lanes[..keep.count_ones() as usize].to_vec());
    assert_eq!((a >> 8).sum_lanes(), rows.iter().map(|row| row[0] >> 8).sum::<u64>());
}

#[inline(always)]
fn narrow<V: U32s>(rows: &[[u64; 4]], results: &mut Results) {
    let column = |at: usize| rows.iter().map(|row| row[at] as u32).collect::<Vec<_>>();
    let (a, b, mut lanes) = (V::load(&column(0)), V::load(&column(1)), [0; MAX_LANES]);
    let (keep, every_lane) = (b.nonzero(), (1 << V::LANES) - 1);
    for (name, vector, keep) in [
        ("32: and", a & b, every_lane),
        ("32: or", a | b, every_lane),
        ("32: xor", a ^ b, every_lane),
        ("32: not", !a, every_lane),
        ("32: add", a + b, every_lane),
        ("32: sub", a - b, every_lane),
        ("32: min", a.min(b), every_lane),
        ("32: shift_left", a.shift_left(b & V::splat(31)), every_lane),
        ("32: shift_right", a.shift_right(b & V::splat(31)), every_lane),
        ("32: nonzero and store_packed", a, keep),
    ] {
        vector.store_packed(keep, &mut lanes);
        note(results, name, lanes[..keep.count_ones() as usize].iter().map(|&lane| lane.into()));
    }
}

#[test]
fn every_operation_agrees_with_the_portable_one() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut value = || [0, 0, !0, 1 << rng.u32(..64), rng.u64(..), rng.u64(..)][rng.usize(..6)];
    let rows: Vec<_> = (0..256 * MAX_LANES).map(|_| [(); 4].map(|()| value())).collect();
    let expected = Kernel::PORTABLE.run(EveryOperation(&rows));
    for name in ["avx2", "avx512bw", "avx512"] {
        let Ok(kernel) = name.parse::<Kernel>() else {
            // The test harness does not capture this.
            writeln!(std::io::stderr(), "note: this CPU lacks {name}, so no test runs it").unwrap();
            continue;
        };
        for (found, expected) in kernel.run(EveryOperation(&rows)).iter().zip(&expected) {
            assert!(found == expected, "{kernel}: {}", expected.0);
        }
    }
}
