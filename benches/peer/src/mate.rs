//! The plain mate search on cozy-chess: checks first, the last defence that held first, no table.

use cozy_chess::{Board, Move};

/// The number of first moves that mate within `moves`.
pub fn count_keys(board: &Board, moves: usize) -> u64 {
    let mut held = vec![None; moves];
    let mut keys = 0;
    any_child(board, |_, child| {
        keys += u64::from(loses(child, moves - 1, &mut held));
        false
    });
    keys
}

fn mates(board: &Board, moves: usize, held: &mut [Option<Move>]) -> bool {
    let is_check = |child: &Board| !child.checkers().is_empty();
    any_child(board, |_, child| is_check(child) && loses(child, moves - 1, held))
        || (moves > 1
            && any_child(board, |_, child| !is_check(child) && loses(child, moves - 1, held)))
}

fn loses(board: &Board, moves: usize, held: &mut [Option<Move>]) -> bool {
    if moves == 0 {
        return !board.checkers().is_empty() && !board.generate_moves(|_| true);
    }
    let first = held[moves].filter(|&mv| board.is_legal(mv));
    if first.is_some_and(|mv| !mates(&play(board, mv), moves, held)) {
        return false;
    }
    let mut can_move = false;
    let escapes = any_child(board, |mv, child| {
        can_move = true;
        let holds = Some(mv) != first && !mates(child, moves, held);
        if holds {
            held[moves] = Some(mv);
        }
        holds
    });
    !escapes && (can_move || !board.checkers().is_empty())
}

fn any_child(board: &Board, mut test: impl FnMut(Move, &Board) -> bool) -> bool {
    board.generate_moves(|moves| moves.into_iter().any(|mv| test(mv, &play(board, mv))))
}

fn play(board: &Board, mv: Move) -> Board {
    let mut child = board.clone();
    child.play_unchecked(mv);
    child
}
