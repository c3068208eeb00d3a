//! Does one job with a peer, on one thread, and prints a checksum and the seconds that it took.
//!
//! `peer verdicts`, `peer perft DEPTH`, `peer mate MOVES` and `peer helpmates` read FENs from standard
//! input. `peer queens N` reads nothing.

mod mate;

use std::time::Instant;

use cozy_chess::{Board, Piece, Rank};

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let number: u32 = args.get(1).map_or(0, |text| text.parse().expect("a number"));
    let input = std::io::read_to_string(std::io::stdin()).expect("FENs");
    let fens: Vec<&str> = input.lines().collect();
    let boards = fens.iter().map(|fen| Board::from_fen(fen, false).expect(fen));

    let start = Instant::now();
    let checksum: u64 = match args[0].as_str() {
        "verdicts" => boards
            .map(|board| 2 * count_moves(&board) + u64::from(!board.checkers().is_empty()))
            .sum(),
        "perft" => boards.map(|board| perft(&board, number)).sum(),
        "mate" => boards.map(|board| mate::count_keys(&board, number as usize)).sum(),
        "helpmates" => fens.iter().map(|fen| count_winners(fen)).sum(),
        "queens" => queens(number),
        job => panic!("no job {job}"),
    };
    println!("{checksum} {}", start.elapsed().as_secs_f64());
}

/// By chasolver.
fn count_winners(fen: &str) -> u64 {
    let board: chess::Board = fen.parse().expect(fen);
    let answers = chess::ALL_COLORS.map(|color| chasolver::winnability(&board, color));
    let can_mate = |answer: &&_| matches!(answer, Some(chasolver::Winnability::Winnable { .. }));
    answers.iter().filter(can_mate).count() as u64
}

fn count_moves(board: &Board) -> u64 {
    let mut count = 0;
    board.generate_moves(|moves| {
        let last_ranks = Rank::First.bitboard() | Rank::Eighth.bitboard();
        let promotions = if moves.piece == Piece::Pawn { (moves.to & last_ranks).len() } else { 0 };
        count += u64::from(moves.to.len() + 3 * promotions);
        false
    });
    count
}

/// Counts the last ply in bulk, with no hash table.
fn perft(board: &Board, depth: u32) -> u64 {
    if depth == 1 {
        return count_moves(board);
    }
    let mut nodes = 0;
    board.generate_moves(|moves| {
        for mv in moves {
            let mut child = board.clone();
            child.play_unchecked(mv);
            nodes += perft(&child, depth - 1);
        }
        false
    });
    nodes
}

/// The plain three-mask backtracker, over half of the first row.
fn queens(n: u32) -> u64 {
    fn place(free: u32, left: u32, right: u32) -> u64 {
        if free == 0 {
            return 1;
        }
        let (mut untried, mut count) = (free & !(left | right), 0);
        while untried != 0 {
            let queen = untried & untried.wrapping_neg();
            untried ^= queen;
            count += place(free ^ queen, (left | queen) << 1, (right | queen) >> 1);
        }
        count
    }
    let first =
        |column: u32| place(((1 << n) - 1) ^ (1 << column), 2 << column, (1 << column) >> 1);
    2 * (0..n / 2).map(first).sum::<u64>() + if n % 2 == 1 { first(n / 2) } else { 0 }
}
