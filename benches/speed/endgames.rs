//! The time to build endgame tables from a cold start, with the smaller ones that they need.

use std::time::Instant;

use queenside::chess::{Position, Tablebase};

use crate::inputs;
use crate::measure::spreads;

pub fn built() {
    let Some(longest) = inputs::public("endgames/longest.csv") else { return };
    let read = |line: &str| line.split(',').next().unwrap().parse::<Position>().unwrap();
    let small = longest.lines().skip(1).map(read).filter(|position| position.occupied().len() < 5);
    let jobs = [
        ("KBNvK", vec![read("k7/8/8/8/8/8/8/1BNK4 w")]),
        ("KQvKR", vec![read("k7/r7/8/8/8/8/8/2QK4 w")]),
        ("all of up to four pieces", small.collect()),
        ("KRBvKR", vec![read("k7/r7/8/8/8/8/8/1BRK4 w")]),
        ("KBBvKN", vec![read("k7/n7/8/8/8/8/8/1BBK4 w")]),
    ];
    for (label, positions) in jobs {
        let [seconds] = spreads(3, || {
            let (tables, start) = (Tablebase::for_five_pieces(1 << 30), Instant::now());
            positions
                .iter()
                .for_each(|position| assert!(tables.score(position).unwrap().is_some()));
            [start.elapsed().as_secs_f64()]
        });
        println!("  {label}: {seconds} s");
    }
}
