//! The solver core, on one thread unless a line says otherwise.

use std::process::Command;
use std::time::Instant;

use queenside::chess::{self, Game, Keys, MateQuery, MateSolver, Options, Position, Verdict};
use queenside::queens::{self, Cell, CountQuery, Problem, Shard};
use queenside::{Effort, Kernel};

use crate::inputs;
use crate::measure::{Timing, peer, race, timed};
use crate::support::finish;

fn alone(kernel: Kernel) -> Effort {
    Effort::default().kernel(kernel).threads(1).perft_hash_mib(0)
}

fn games(boards: &[String]) -> impl Iterator<Item = Game> {
    boards.iter().map(|board| Game::read(board, &Options::default()).unwrap())
}

/// Prints the peer's time and each kernel's, where `unit` is how a second is shown.
fn beside_peer(
    label: &str,
    job: &str,
    boards: &[String],
    unit: (f64, &str),
    ours: impl Fn(Kernel) -> u64,
) {
    let kernels: Vec<_> = Kernel::available().collect();
    let times = race(if job == "verdicts" { 15 } else { 5 }, 1 + kernels.len(), |at| {
        if at == 0 { peer(job, boards) } else { timed(|| ours(kernels[at - 1])) }
    });
    print!("  {label:<28} peer {:.0} {}", times[0].median() * unit.0, unit.1);
    for (kernel, time) in kernels.iter().zip(&times[1..]) {
        print!(", {kernel} {:.0}, ratio {:.1}", time.median() * unit.0, times[0].over(time));
    }
    println!();
}

pub fn verdicts() {
    let boards = inputs::positions();
    beside_peer(
        "FEN to verdict",
        "verdicts",
        &boards,
        (1e9 / boards.len() as f64, "ns"),
        |kernel| {
            let mut options = Options::default();
            options.kernel = kernel;
            let reports = chess::evaluate_all(&boards, &options).map(Result::unwrap);
            let is_check = |verdict| matches!(verdict, Verdict::Check | Verdict::Checkmate);
            reports
                .map(|report| {
                    2 * u64::from(report.legal_moves) + u64::from(is_check(report.verdict))
                })
                .sum()
        },
    );
}

pub fn perft() {
    let start = vec![inputs::START_FEN.into()];
    let kiwipete =
        vec!["r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1".into()];
    let many = inputs::positions().into_iter().step_by(400).collect();
    for (label, boards, depth) in
        [("300 positions", many, 4), ("start", start, 7), ("Kiwipete", kiwipete, 5)]
    {
        beside_peer(
            &format!("{label}, depth {depth}"),
            &format!("perft {depth}"),
            &boards,
            (1e3, "ms"),
            |kernel| games(&boards).map(|game| game.perft(depth, alone(kernel)).unwrap()).sum(),
        );
        let depth = depth.min(6);
        let ours = || boards.iter().map(|fen| walk(&fen.parse().unwrap(), depth)).sum();
        let job = format!("perft {depth}");
        let times = race(5, 2, |at| if at == 0 { peer(&job, &boards) } else { timed(ours) });
        println!("    written on Position: ratio {}", times[0].over(&times[1]));
    }
}

pub fn perft_table() {
    let start = Game::read("startpos", &Options::default()).unwrap();
    for kernel in Kernel::available().filter(|&kernel| kernel != Kernel::PORTABLE) {
        let count = |mib| timed(|| start.perft(8, alone(kernel).perft_hash_mib(mib)).unwrap());
        let times = race(3, 2, |at| count([0, 32][at]));
        let ratio = times[0].over(&times[1]);
        println!(
            "  {kernel}, start to depth 8: {:.1} s, and {:.2} s with 32 MiB, ratio {ratio:.1}",
            times[0].median(),
            times[1].median()
        );
    }
}

/// Perft as a user of the library writes it. The peer's is the same, on cozy-chess.
fn walk(position: &Position, depth: u32) -> u64 {
    if depth == 1 {
        return position.legal_moves().len() as u64;
    }
    let mut nodes = 0;
    for mv in position.legal_moves() {
        let mut child = *position;
        child.play_unchecked(mv);
        nodes += walk(&child, depth - 1);
    }
    nodes
}

pub fn mate() {
    let mut query = MateQuery::within(4);
    query.keys = Keys::All;
    let solver = MateSolver::with_memory(32 << 20).unwrap();
    let puzzles =
        inputs::mates_in_four("mates.tsv", "\t4\t", |line| line.split('\t').nth(1).unwrap());
    let problems = inputs::mates_in_four("matetrack.epd", "bm #4;", |line| line);
    for (label, boards) in [("Lichess puzzles", puzzles), ("matetrack problems", problems)] {
        let Some(boards) = boards else { continue };
        let keys =
            |game| solver.solve(&game, query, alone(Kernel::default())).unwrap().keys.len() as u64;
        let times = race(3, 2, |at| {
            if at == 0 { peer("mate 4", &boards) } else { timed(|| games(&boards).map(keys).sum()) }
        });
        let [plain, ours] = [0, 1].map(|at| 1e3 * times[at].median() / boards.len() as f64);
        println!(
            "  {} {label}: plain search {plain:.1} ms each, ours {ours:.2} ms, ratio {:.1}",
            boards.len(),
            times[0].over(&times[1])
        );
    }
}

fn count_shard(n: u32, index: u32, count: u32) -> u64 {
    let mut query = CountQuery::default();
    query.shard = Shard::new(index, count).unwrap();
    Problem::new(n).unwrap().count(query, alone(Kernel::default())).unwrap().solutions
}

/// Kluev's program counts the one N that it was built for, and its argument is the number of threads.
fn kluevs_count(program: &str) -> Timing {
    let outcome = finish(Command::new(program).arg("1"), b"").exits(0);
    let after =
        |name| outcome.text().split_once(name).unwrap().1.split_whitespace().next().unwrap();
    (after("Result:").parse().unwrap(), after("time:").parse().unwrap())
}

pub fn queens() {
    let count = |n, effort| timed(|| queens::count(n, effort).unwrap());
    let kluev = std::env::var("QUEENSIDE_BENCH_KLUEV").ok();
    for (n, rounds) in [(16, 15), (17, 7), (18, 5), (19, 3)] {
        let kernels: Vec<_> =
            Kernel::available().filter(|&kernel| n == 16 || kernel != Kernel::PORTABLE).collect();
        // The plain backtracker is too slow for the larger ones.
        let peers = usize::from(kluev.is_some() || n == 16);
        let times = race(rounds, kernels.len() + peers, |at| match (kernels.get(at), &kluev) {
            (Some(&kernel), _) => count(n, alone(kernel)),
            (None, Some(prefix)) => kluevs_count(&format!("{prefix}{n}")),
            (None, None) => peer(&format!("queens {n}"), &[]),
        });
        let name = if kluev.is_some() { "Kluev" } else { "the plain backtracker" };
        for (kernel, time) in kernels.iter().zip(&times) {
            print!("  N = {n}: {kernel} {:.3} s", time.median());
            if let Some(theirs) = times.get(kernels.len()) {
                print!(", {name} {:.3} s, ratio {:.1}", theirs.median(), theirs.over(time));
            }
            println!();
        }
    }
    for n in [17, 18] {
        let times = race(5, 2, |at| count(n, Effort::default().threads(at + 1)));
        println!("  N = {n} on two cores: {} times one", times[0].over(&times[1]));
    }
    let times = race(3, 2, |at| {
        timed(|| (0..[1, 1000][at]).map(|index| count_shard(18, index, [1, 1000][at])).sum())
    });
    println!("  N = 18 in 1,000 shards: {} times one count", times[1].over(&times[0]));
}

/// Boards of 28 by 28 with no solution, whose squares are blocked at random.
pub fn blocked() {
    let (effort, mut seconds) = (alone(Kernel::default()), [0.0; 3]);
    let problems = (0..).map(|seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let cells = (0..28).flat_map(|row| (0..28).map(move |column| Cell { row, column }));
        Problem::with_squares(28, Vec::new(), cells.filter(|_| rng.f64() < 0.76).collect()).unwrap()
    });
    for problem in problems.filter(|problem| problem.solve(effort) == Ok(None)).take(20) {
        let times = race(5, 3, |at| {
            timed(|| match at {
                0 => problem.solve(effort).unwrap().iter().len() as u64,
                1 => problem.count(CountQuery::default(), effort).unwrap().solutions,
                _ => problem.list(10, None, effort).unwrap().solutions.len() as u64,
            })
        });
        seconds.iter_mut().zip(times).for_each(|(sum, time)| *sum += time.median());
    }
    let [one, count, list] = seconds.map(|sum| 1e3 * sum / 20.0);
    println!("  ms to prove it: one solution {one:.1}, a count {count:.1}, a list {list:.1}");
}

/// Shards are alike on average, so a few of very many tell the time of all.
pub fn projections() {
    for n in 23..=27 {
        let (count, start) = (2000 * 4_u32.pow(n - 21), Instant::now());
        let samples = (0..count)
            .take_while(|_| start.elapsed().as_secs() < 30)
            .map(|index| count_shard(n, index, count));
        let samples: Vec<_> = samples.collect();
        let scale = f64::from(count) / samples.len() as f64;
        let (hours, solutions) = (
            start.elapsed().as_secs_f64() * scale / 3600.0,
            samples.iter().sum::<u64>() as f64 * scale,
        );
        println!(
            "  N = {n}: {hours:.2} core hours and {solutions:.2e} solutions, from {} of {count} shards",
            samples.len()
        );
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    println!("  {}", status.lines().find(|line| line.starts_with("VmHWM")).unwrap());
}
