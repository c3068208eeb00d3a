//! Each shortcut against playing the moves out, on seeded boards with every odd rule in reach.

use fastrand::Rng;

use super::analogy;
use super::last_move::can_mate;
use super::sleep::Refuted;
use crate::chess::position::movegen::ByPiece;
use crate::chess::{Bitboard, Color, Move, Piece, Position, Role, Square};

/// `QUEENSIDE_TEST_BOARDS` asks for a longer run.
fn boards(usual: usize) -> impl Iterator<Item = Position> {
    let count = std::env::var("QUEENSIDE_TEST_BOARDS").map_or(usual, |text| text.parse().unwrap());
    let mut random = Rng::with_seed(1);
    std::iter::repeat_with(move || board(&mut random)).flatten().take(count)
}

/// The kings are often at home and hemmed in, with rights as in Chess960. The last move is a played one,
/// so that it may allow en passant.
fn board(random: &mut Rng) -> Option<Position> {
    use Role::*;
    let mut position = Position::EMPTY;
    for color in Color::ALL {
        let home = Bitboard::relative_rank(color, 0);
        let place = if random.bool() { home } else { Bitboard::ALL };
        let king = random.choice(Vec::from_iter(place & !position.occupied()))?;
        position.board = position.board.with(king, Piece { color, role: King });
        let is_near =
            |at: &Square| at.file().abs_diff(king.file()).max(at.rank().abs_diff(king.rank())) <= 1;
        let near = Bitboard::ALL.filter(is_near).fold(Bitboard::EMPTY, |all, at| all | at.bit());
        for _ in 0..random.usize(..14) {
            let role =
                random.choice([Pawn, Pawn, Pawn, Pawn, Knight, Bishop, Rook, Rook, Queen])?;
            let place = random.choice([near, home, Bitboard::ALL, Bitboard::ALL])?;
            let free = place & !position.occupied() & !Bitboard::BACK_RANKS.only_if(role == Pawn);
            if let Some(square) = random.choice(Vec::from_iter(free)) {
                position.board = position.board.with(square, Piece { color, role });
            }
        }
        let rooks =
            (position.by_piece(Piece { color, role: Rook }) & home).only_if(home.contains(king));
        let sides = [rooks.filter(|&rook| rook < king).last(), { rooks }.find(|&rook| rook > king)];
        position.castling |=
            sides.into_iter().flatten().fold(Bitboard::EMPTY, |all, at| all | at.bit());
    }
    position.turn = random.choice(Color::ALL)?;
    let is_sound = position.board.checkers(!position.turn).is_empty();
    is_sound.then(|| Some(position.after(random.choice(position.move_list())?)))?
}

fn has_mating_move(position: &Position) -> bool {
    let is_mate = |after: Position| after.is_check() && after.count_moves() == 0;
    position.move_list().iter().any(|&mv| is_mate(position.after(mv)))
}

fn is_legal(position: &Position, mv: Move) -> bool {
    position.move_list().iter().any(|legal| legal.is(Some(mv)))
}

#[test]
fn a_mate_in_one_is_found_wherever_there_is_one() {
    for position in boards(100_000) {
        assert_eq!(can_mate(&position), has_mating_move(&position), "{position}");
    }
}

#[test]
fn an_attack_that_is_refuted_by_analogy_has_no_mate_after_that_defence() {
    let mut refuted = 0;
    for position in boards(6000) {
        let mut all = ByPiece::new();
        position.list_by_piece(&mut all);
        let defences = position.pass().move_list();
        for &defence in defences.iter().filter(|mv| Some(mv.to) != position.king(position.turn)) {
            let mut open = all.clone();
            analogy::refute(&position, defence, &mut open);
            for (mut moves, left) in all.iter().copied().zip(open) {
                moves.targets ^= left.targets;
                moves.for_each(|attack| {
                    let after = position.after(attack);
                    let holds = is_legal(&after, defence) && !can_mate(&after.after(defence));
                    assert!(holds, "{position}: {attack} {defence}");
                    refuted += 1;
                });
            }
        }
    }
    assert!(refuted > 200_000, "{refuted}");
}

#[test]
fn an_attack_that_sleeps_reaches_what_the_other_order_does() {
    let (mut random, mut sleeping) = (Rng::with_seed(2), 0);
    for position in boards(6000) {
        let attacks = position.move_list();
        let defence =
            random.choice(&attacks).and_then(|&mv| random.choice(position.after(mv).move_list()));
        let Some(defence) = defence else { continue };
        let mut refuted = Refuted::default();
        for &attack in attacks.iter().filter(|&&mv| is_legal(&position.after(mv), defence)) {
            let after = position.after(attack).after(defence);
            let asleep = refuted.asleep(&position, [attack, defence], &after);
            for earlier in after
                .move_list()
                .into_iter()
                .filter(|mv| asleep.targets_from(mv.from).contains(mv.to))
            {
                let other = position.after(earlier).after(defence);
                assert!(is_legal(&position, earlier) && is_legal(&other, attack), "{position}");
                // A right to take en passant is one more defence, which does no harm.
                let reached = Position { en_passant: None, ..after.after(earlier) };
                assert!(other.after(attack) == reached, "{position}: {attack} {defence} {earlier}");
                sleeping += 1;
            }
            refuted.add(&position, attack, defence);
        }
    }
    assert!(sleeping > 200_000, "{sleeping}");
}
