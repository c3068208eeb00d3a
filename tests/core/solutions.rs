//! Checks the tree of a solution on cozy-chess.

use std::iter::Peekable;

use cozy_chess::{Board, Move, util};

use crate::random_games::legal_moves;

/// The most attacking moves in any variation. It panics unless every legal defence is there once, each
/// has one answer, and each line ends in checkmate.
pub fn check(board: &Board, movetext: &str, defending: bool) -> u32 {
    let spaced = movetext.replace('(', "( ").replace(')', " )");
    let words = &mut spaced.split_whitespace().filter(|word| !word.ends_with('.')).peekable();
    let length = if defending { defend(board, words) } else { attack(board, words) };
    assert_eq!(words.next(), None);
    length
}

fn play<'a>(board: &Board, words: &mut impl Iterator<Item = &'a str>) -> (Move, Board) {
    let (san, mut after) = (words.next().expect("a move"), board.clone());
    let mv = util::parse_san_move(board, san).unwrap_or_else(|_| panic!("{san} in {board}"));
    after.play(mv);
    (mv, after)
}

fn attack<'a>(board: &Board, words: &mut Peekable<impl Iterator<Item = &'a str>>) -> u32 {
    1 + defend(&play(board, words).1, words)
}

fn defend<'a>(board: &Board, words: &mut Peekable<impl Iterator<Item = &'a str>>) -> u32 {
    let mut missing = legal_moves(board);
    if missing.is_empty() {
        assert!(!board.checkers().is_empty(), "stalemate: {board}");
        return 0;
    }
    let mut tick_off = |(mv, after): (Move, Board)| {
        missing.swap_remove(missing.iter().position(|&other| other == mv).expect("a new defence"));
        after
    };
    let (main, mut longest) = (tick_off(play(board, words)), 0);
    while words.next_if_eq(&"(").is_some() {
        longest = longest.max(attack(&tick_off(play(board, words)), words));
        assert_eq!(words.next(), Some(")"));
    }
    assert_eq!(missing, [], "defences are missing in {board}");
    longest.max(attack(&main, words))
}

#[test]
fn the_checker_refuses_a_tree_with_a_gap() {
    let board: Board = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1".parse().unwrap();
    for movetext in ["1. Ra6 bxa6 2. b7#", "1. Ra6", "1. Rxa7+ Bxa7 2. bxa7"] {
        assert!(std::panic::catch_unwind(|| check(&board, movetext, false)).is_err(), "{movetext}");
    }
}
