//! N-Queens, against published counts and a naive solver.

use std::collections::HashSet;
use std::time::Duration;

use proptest::prelude::*;
use queenside::queens::{self, Cell, CountQuery, Counts, Problem, Scheme, Shard};
use queenside::{Effort, ErrorKind, Kernel};

use crate::{naive, seeded};

/// OEIS A000170 and A002562, from N = 0.
const TOTALS: [u64; 20] = [
    1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512,
    95815104, 666090624, 4968057848,
];
const UNIQUE: [u64; 18] =
    [1, 1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233, 45752, 285053, 1846955, 11977939];

fn query(scheme: Option<Scheme>, unique: bool, shard: Shard) -> CountQuery {
    let mut query = CountQuery::default();
    (query.scheme, query.unique, query.shard) = (scheme, unique, shard);
    query
}

fn count(n: usize, query: CountQuery, kernel: Kernel) -> Counts {
    Problem::new(n as u32).unwrap().count(query, Effort::default().kernel(kernel)).unwrap()
}

fn assert_published(totals: std::ops::RangeInclusive<usize>, kernel: Kernel) {
    for n in totals {
        assert_eq!(
            count(n, CountQuery::default(), kernel).solutions,
            TOTALS[n],
            "{kernel}, N = {n}"
        );
        if let Some(&unique) = UNIQUE.get(n) {
            let counts = count(n, query(None, true, Shard::WHOLE), kernel);
            assert_eq!(
                (counts.solutions, counts.unique),
                (TOTALS[n], Some(unique)),
                "{kernel}, N = {n}"
            );
        }
    }
}

#[test]
fn every_kernel_and_scheme_gives_the_published_counts() {
    for kernel in Kernel::available() {
        assert_published(0..=13, kernel);
        for (scheme, from) in [(Scheme::Halves, 4), (Scheme::Border, 0), (Scheme::Rows, 0)] {
            let counts = (from..=13)
                .map(|n| count(n, query(Some(scheme), false, Shard::WHOLE), kernel).solutions);
            assert_eq!(counts.collect::<Vec<_>>(), TOTALS[from..=13], "{kernel}, {scheme:?}");
        }
        for n in (5..=15).step_by(2) {
            let by_fans = count(n, query(Some(Scheme::Fans), false, Shard::WHOLE), kernel);
            assert_eq!(by_fans.solutions, TOTALS[n], "{kernel}, {n}");
        }
    }
}

#[test]
#[ignore = "takes a minute"]
fn large_counts_are_the_published_ones() {
    Kernel::available().for_each(|kernel| assert_published(14..=16, kernel));
    assert_published(17..=19, Kernel::default());
    let borders = count(18, query(Some(Scheme::Border), false, Shard::WHOLE), Kernel::default());
    assert_eq!(borders.solutions, TOTALS[18]);
}

/// Checkpoints and mixed fleets add up shards from different versions, so these never change.
#[test]
fn each_scheme_keeps_its_shards() {
    let shards = [
        (Scheme::Halves, 14, 7),
        (Scheme::Halves, 13, 7),
        (Scheme::Border, 13, 7),
        (Scheme::Border, 18, 701),
        (Scheme::Halves, 21, 70_001),
        (Scheme::Rows, 13, 7),
        (Scheme::Fans, 13, 7),
        (Scheme::Fans, 21, 70_001),
    ];
    for kernel in Kernel::available() {
        let counts = shards.map(|(scheme, n, parts)| {
            count(n, query(Some(scheme), false, Shard::new(3, parts).unwrap()), kernel).solutions
        });
        assert_eq!(counts, [42672, 10822, 12924, 1306296, 6293344, 11123, 11140, 3506616]);
    }
}

fn problems() -> impl Strategy<Value = (u32, Vec<Cell>, Vec<Cell>)> {
    (1..=10_u32).prop_flat_map(|n| {
        let cells = |most| {
            prop::collection::vec(
                (0..n, 0..n).prop_map(|(row, column)| Cell { row, column }),
                0..most,
            )
        };
        (Just(n), cells(3), cells(25))
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn completion_listing_and_one_solution_agree_with_a_naive_solver(
        (n, placed, blocked) in problems(), parts in 1..5_u32, page_size in 1..40_usize,
    ) {
        let all = naive::queens(n, &placed, &blocked);
        let problem = Problem::with_squares(n, placed, blocked).unwrap();
        for kernel in Kernel::available() {
            let part = |index| problem.count(query(None, false, Shard::new(index, parts).unwrap()), Effort::default().kernel(kernel));
            prop_assert_eq!((0..parts).map(|index| part(index).unwrap().solutions).sum::<u64>(), all.len() as u64);
        }
        let mut listed: Vec<Vec<u32>> = Vec::new();
        loop {
            let page = problem.list(page_size, listed.last().map(Vec::as_slice), Effort::default()).unwrap();
            listed.extend(page.solutions);
            if !page.has_more {
                break;
            }
        }
        prop_assert_eq!(&listed, &all);
        let one = problem.solve(Effort::default()).unwrap();
        prop_assert!(one.map_or(all.is_empty(), |one| all.contains(&one)));
    }

    #[test]
    fn shards_add_up(n in 4..=11_usize, parts in 1..40_u32, scheme in prop::sample::select(&[Scheme::Halves, Scheme::Border, Scheme::Rows][..])) {
        let unique = scheme == Scheme::Border;
        let part = |index| count(n, query(Some(scheme), unique, Shard::new(index, parts).unwrap()), Kernel::default());
        let parts: Vec<_> = (0..parts).map(part).collect();
        prop_assert_eq!(parts.iter().map(|part| part.solutions).sum::<u64>(), TOTALS[n]);
        prop_assert_eq!(parts.iter().map(|part| part.unique).sum::<Option<u64>>(), unique.then_some(UNIQUE[n]));
    }
}

fn mostly_blocked(n: u32, open_percent: u32, seed: u64) -> Vec<Cell> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let cells = (0..n).flat_map(|row| (0..n).map(move |column| Cell { row, column }));
    cells.filter(|_| rng.u32(..100) >= open_percent).collect()
}

/// Boards this large have units of several rows, which are found among the open squares.
#[test]
fn each_solution_of_a_blocked_board_is_in_the_shard_that_its_first_rows_name() {
    for (n, open_percent, rows) in [(13, 55, 2), (16, 40, 3), (18, 38, 4)] {
        let blocked = mostly_blocked(n, open_percent, 1);
        let all = naive::queens(n, &[], &blocked);
        let problem = Problem::with_squares(n, Vec::new(), blocked).unwrap();
        assert!(all.len() > 5, "N = {n}");
        assert_eq!(problem.list(100_000, None, Effort::default()).unwrap().solutions, all);
        let units = u128::from(n.pow(rows));
        for (index, parts) in [(0, 1), (0, 3), (2, 3), (5, 40)] {
            let places = units * index / parts..units * (index + 1) / parts;
            let own: HashSet<_> =
                places.map(|place| place * 0x9e37_79b9_7f4a_7c55 % units).collect();
            let unit =
                |columns: &[u32]| columns.iter().rev().fold(0, |unit, column| unit * n + column);
            let inside = all.iter().filter(|one| own.contains(&unit(&one[..rows as usize]).into()));
            let query = query(None, false, Shard::new(index as u32, parts as u32).unwrap());
            let counted = problem.count(query, Effort::default()).unwrap().solutions;
            assert_eq!(counted, inside.count() as u64, "N = {n}, {index}/{parts}");
        }
    }
}

/// In row order, each of these would take years.
#[test]
fn a_dead_end_in_the_last_rows_or_in_a_column_is_found_at_once() {
    let effort = Effort::default().time_limit(Duration::from_secs(60));
    let last_rows = (25..28).flat_map(|row| (2..28).map(move |column| Cell { row, column }));
    let column = (0..28).map(|row| Cell { row, column: 20 });
    for blocked in [last_rows.collect(), column.collect(), mostly_blocked(28, 18, 1)] {
        let problem = Problem::with_squares(28, Vec::new(), blocked).unwrap();
        assert_eq!(problem.solve(effort), Ok(None));
        assert_eq!(problem.count(CountQuery::default(), effort).unwrap().solutions, 0);
        assert_eq!(problem.list(5, Some(&[3; 28]), effort), Ok(queens::Page::default()));
    }
}

#[test]
fn one_solution_is_built_for_any_n() {
    for n in (0..300).chain([999_998, 999_999, queens::MAX_N]) {
        let found = Problem::new(n).unwrap().solve(Effort::default()).unwrap();
        assert_eq!(found.is_none(), n == 2 || n == 3);
        assert!(
            found.is_none_or(|columns| columns.len() == n as usize && naive::is_solution(&columns))
        );
    }
}

#[test]
fn large_boards_are_completed() {
    let placed: Vec<_> =
        (0..10).map(|index| Cell { row: 7 * index, column: 31 * index + 3 }).collect();
    let found = Problem::with_squares(1000, placed.clone(), Vec::new())
        .unwrap()
        .solve(Effort::default())
        .unwrap()
        .unwrap();
    assert!(
        naive::is_solution(&found)
            && placed.iter().all(|queen| found[queen.row as usize] == queen.column)
    );

    // With every queen placed, the count checks the solution.
    let mut all: Vec<_> = (0..).zip(found).map(|(row, column)| Cell { row, column }).collect();
    let check = |queens: &[Cell]| Problem::with_squares(1000, queens.to_vec(), Vec::new()).unwrap();
    assert_eq!(check(&all).count(CountQuery::default(), Effort::default()).unwrap().solutions, 1);
    all[999].column = all[0].column;
    assert_eq!(check(&all).count(CountQuery::default(), Effort::default()).unwrap().solutions, 0);
    assert!(check(&all).conflict().is_some_and(|pair| pair.contains(&all[999])));

    let full_row = (0..500).map(|column| Cell { row: 250, column }).collect();
    assert_eq!(
        Problem::with_squares(500, Vec::new(), full_row).unwrap().solve(Effort::default()),
        Ok(None)
    );
}

#[test]
fn bad_problems_are_refused() {
    let effort = Effort::default().time_limit(Duration::from_millis(20));
    let corner = Problem::with_squares(8, vec![Cell { row: 0, column: 0 }], Vec::new()).unwrap();
    assert_eq!(queens::count(29, effort).unwrap_err().kind(), ErrorKind::OverLimit);
    assert_eq!(queens::count(28, effort).unwrap_err().kind(), ErrorKind::TimedOut);
    assert_eq!(Problem::new(queens::MAX_N + 1).unwrap_err().kind(), ErrorKind::OverLimit);
    assert!(Problem::with_squares(8, Vec::new(), vec![Cell { row: 0, column: 8 }]).is_err());
    assert!(corner.count(query(None, true, Shard::WHOLE), effort).is_err());
    assert!(corner.list(0, None, effort).is_err() && corner.list(1, Some(&[1]), effort).is_err());
    assert!(Shard::new(3, 3).is_err() && Shard::new(0, 0).is_err());
}
