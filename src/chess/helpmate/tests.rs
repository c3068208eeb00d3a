//! The static argument, against a plain exhaustive search.

use std::collections::{HashMap, HashSet};

use super::net::is_hopeless;
use crate::chess::{Color, Position, Role, Square};

/// Pawns that are mostly locked, two kings and a few pieces, some of them shut in.
fn locked_position(random: &mut fastrand::Rng) -> Option<Position> {
    let mut men = HashMap::new();
    let (mut rank, density) = (random.usize(1..6), random.u32(50..=100));
    for file in 0..8 {
        rank = (rank + random.usize(0..3)).clamp(2, 6) - 1;
        if random.u32(0..100) < density {
            men.extend([((file, rank), 'P'), ((file, rank + 1), 'p')]);
        }
        if random.u32(0..10) == 0 {
            men.insert((file, random.usize(1..7)), random.choice(['P', 'p'])?);
        }
    }
    for piece in (0..random.usize(0..4))
        .map(|_| random.choice(*b"BBBbbbNnRrQq").map(char::from))
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .chain(['K', 'k'])
    {
        let rank = random.choice(if piece.is_uppercase() {
            [0, 0, 0, 1, 2, 7]
        } else {
            [7, 7, 7, 6, 5, 0]
        })?;
        men.insert((random.choice([0, 0, 1, 1, 2, 3, 4, 5, 6, 7])?, rank), piece);
    }
    let list =
        men.iter().map(|((file, rank), piece)| format!("{piece}({},{}) ", file + 1, rank + 1));
    let position: Position =
        (list.collect::<String>() + random.choice(["w", "b"])?).parse().ok()?;
    position.board.kings().is_many().then_some(position)
}

/// A mate by the winner within this many positions, leaving out one with its very next move.
fn has_mate(start: Position, winner: Color, limit: usize, random: &mut fastrand::Rng) -> bool {
    let first = start
        .legal_moves()
        .map(|mv| start.after(mv))
        .filter(|next| start.turn != winner || !next.is_mated());
    let (mut open, mut seen): (Vec<_>, _) = (first.collect(), HashSet::new());
    while !open.is_empty() && seen.len() < limit {
        let position = open.swap_remove(random.usize(open.len().saturating_sub(200)..open.len()));
        if position.turn != winner && position.is_mated() {
            return true;
        }
        open.extend(
            position.legal_moves().map(|mv| position.after(mv)).filter(|next| seen.insert(*next)),
        );
    }
    false
}

/// Returns for how many sides it is called hopeless.
fn check(position: Position, random: &mut fastrand::Rng) -> usize {
    let hopeless = Color::ALL.into_iter().filter(|&winner| is_hopeless(&position, winner));
    hopeless
        .inspect(|&winner| {
            assert!(!has_mate(position, winner, 20_000, random), "{position} {winner:?}")
        })
        .count()
}

#[test]
fn no_position_that_is_called_hopeless_has_a_mate() {
    let (mut random, mut hopeless) = (fastrand::Rng::with_seed(24), 0);
    while hopeless < 300 {
        let Some(position) = locked_position(&mut random) else { continue };
        hopeless += check(position, &mut random);
    }
}

/// People chose these to be on the edge, and one changed man takes many of them over it.
#[test]
#[ignore = "needs the public data"]
fn nor_has_one_that_is_a_man_away_from_a_hard_one() {
    let data = std::env::var("QUEENSIDE_TEST_DATA").unwrap();
    let table = std::fs::read_to_string(format!("{data}/winnable/hard.csv")).unwrap();
    let fens = table.lines().skip(1).filter_map(|line| line.strip_suffix(",neither"));
    let hard: Vec<Position> = fens.map(|fen| fen.parse().unwrap()).collect();
    let (mut random, mut hopeless) = (fastrand::Rng::with_seed(24), 0);
    while hopeless < 300 {
        let start = random.choice(&hard).unwrap();
        let from = random.choice(start.occupied().collect::<Vec<_>>()).unwrap();
        let to = Square::from_index(random.usize(0..64)).unwrap();
        let mut piece = start.piece_at(from).unwrap();
        if piece.role != Role::King && random.bool() {
            piece.role = random.choice(&Role::ALL[..5]).copied().unwrap();
        }
        let board =
            start.board.without(from.bit().only_if(random.bool()) | to.bit()).with(to, piece);
        let changed =
            Position { board, turn: random.choice(Color::ALL).unwrap(), ..Position::EMPTY };
        if let Ok(position) = changed.to_string().parse() {
            hopeless += check(position, &mut random);
        }
    }
}
