//! What is measured: the public data in `QUEENSIDE_TEST_DATA`, or else seeded random games.

use cozy_chess::Board;
use queenside::chess::{Game, Options};

pub const START_FEN: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// `None`, with a note, where there is no public data.
pub fn public(name: &str) -> Option<String> {
    let folder = std::env::var("QUEENSIDE_TEST_DATA")
        .inspect_err(|_| println!("  (no {name}: QUEENSIDE_TEST_DATA is not set)"));
    folder.ok().map(|folder| std::fs::read_to_string(format!("{folder}/{name}")).unwrap())
}

pub fn positions() -> Vec<String> {
    public("positions.fen")
        .map_or_else(random_positions, |text| text.lines().map(String::from).collect())
}

fn random_positions() -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut next = |board: &Board| {
        let (mut moves, mut board) = (Vec::new(), board.clone());
        board.generate_moves(|piece| {
            moves.extend(piece);
            false
        });
        match rng.choice(moves) {
            Some(next) if board.fullmove_number() < 40 => board.play(next),
            _ => board = Board::default(),
        }
        Some(board)
    };
    std::iter::successors(Some(Board::default()), &mut next)
        .take(120_000)
        .map(|board| board.to_string())
        .collect()
}

/// The boards of the lines that hold `mark`, as full FENs.
pub fn mates_in_four(name: &str, mark: &str, board_of: fn(&str) -> &str) -> Option<Vec<String>> {
    let fen = |line: &str| Game::read(board_of(line), &Options::default()).unwrap().fen();
    Some(public(name)?.lines().filter(|line| line.contains(mark)).map(fen).collect())
}
