//! How many composed problems of each length are solved in one second on one thread.

use std::time::Duration;

use queenside::Effort;
use queenside::chess::{Game, MateQuery, MateSolver, MateStatus, Options};

const LENGTHS: [u32; 7] = [5, 6, 7, 8, 9, 10, 12];
const EACH: usize = 16;

/// For each length, some lines of EPD.
pub fn sample() -> Option<[Vec<String>; LENGTHS.len()]> {
    let (problems, mut random) =
        (crate::inputs::public("matetrack.epd")?, fastrand::Rng::with_seed(1));
    Some(LENGTHS.map(|length| {
        let mark = format!("bm #{length};");
        let mut lines: Vec<_> = problems.lines().filter(|line| line.contains(&mark)).collect();
        random.shuffle(&mut lines);
        lines[..EACH].iter().map(|&line| line.into()).collect()
    }))
}

pub fn solved_by_length() {
    let Some(samples) = sample() else { return };
    let solver = MateSolver::with_memory(32 << 20).unwrap();
    let effort = Effort::default().threads(1).time_limit(Duration::from_secs(1));
    println!("  of {EACH} mates in each of {LENGTHS:?} moves");
    for (label, any_mate) in [("any mate", true), ("the shortest", false)] {
        let mut query = MateQuery::within(30);
        query.any_mate = any_mate;
        let is_solved = |line: &&String| {
            let game = Game::read(line, &Options::default()).unwrap();
            solver.solve(&game, query, effort).unwrap().status == MateStatus::Found
        };
        let solved = samples.each_ref().map(|lines| lines.iter().filter(is_solved).count());
        println!("  {label}: {solved:?}, {} in all", solved.iter().sum::<usize>());
    }
}
