//! The public `Position` and `Move`, against cozy-chess.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::str::FromStr;

use cozy_chess::Board;
use queenside::chess::{Bitboard, Color, Draw, Flag, Game, Keys, MateStatus, Move, Oddity, Piece};
use queenside::chess::{Position, Role, Square, Verdict};
use queenside::{Effort, ErrorKind};

use crate::random_games::legal_moves;

pub fn perft(position: &Position, depth: u32) -> u64 {
    if depth == 1 {
        return position.legal_moves().len() as u64;
    }
    let below = |mv| {
        let mut next = *position;
        next.play_unchecked(mv);
        perft(&next, depth - 1)
    };
    position.legal_moves().map(below).sum()
}

#[test]
fn perft_gives_the_published_counts() {
    for (board, depth, nodes) in [
        ("startpos", 4, 197_281),
        ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 3, 97_862),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 5, 674_624),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -", 4, 422_333),
        ("bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf -", 4, 326_672),
    ] {
        let position: Position = board.parse().unwrap();
        assert_eq!(perft(&position, depth), nodes, "{board}");
        assert_eq!(Game::try_from(position).unwrap().perft(depth, Effort::default()), Ok(nodes));
    }
}

fn assert_same(ours: &Position, theirs: &Board) {
    assert_eq!(*ours, format!("{theirs:#}").parse().unwrap());
    assert_eq!(ours.move_number(), u32::from(theirs.fullmove_number()));
    assert_eq!(ours.halfmove_clock().min(100), u32::from(theirs.halfmove_clock()));
    assert_eq!(ours.checkers().0, theirs.checkers().0, "{ours}");
    assert_eq!(ours.pinned().0, (theirs.pinned() & theirs.colors(theirs.side_to_move())).0);
    let again: Position = ours.to_string().parse().unwrap();
    assert_eq!((again, again.to_string()), (*ours, ours.to_string()));
    for (square, theirs_square) in Bitboard::ALL.zip(cozy_chess::Square::ALL) {
        let role = ours.piece_at(square).map(|piece| piece.role as usize);
        assert_eq!(role, theirs.piece_on(theirs_square).map(|piece| piece as usize));
        let attacks = |&from: &Square| ours.attacks_from(from).contains(square);
        for color in Color::ALL {
            let attackers: Bitboard = ours.by_color(color).filter(attacks).collect();
            assert_eq!(ours.attackers(square, color), attackers, "{ours}");
        }
    }
}

#[test]
fn random_games_are_played_as_cozy_chess_plays_them() {
    let mut rng = fastrand::Rng::with_seed(5);
    for number in [518; 20].into_iter().chain((0..960).step_by(32)) {
        let mut theirs = Board::chess960_startpos(number);
        let mut ours: Position = format!("{theirs:#}").parse().unwrap();
        for _ in 0..120 {
            assert_same(&ours, &theirs);
            let (expected, listed) = (legal_moves(&theirs), ours.legal_moves());
            let read = |mv: &cozy_chess::Move| ours.parse_move(&mv.to_string()).unwrap();
            assert_eq!(listed.len(), expected.len(), "{ours}");
            assert_eq!(listed.iter().collect::<HashSet<_>>(), expected.iter().map(read).collect());
            for mv in &listed {
                assert_eq!(ours.parse_move(&ours.san(mv)), Ok(mv));
                assert_eq!(mv.to_string().parse(), Ok(mv));
            }
            let Some(next) = rng.choice(expected) else { break };
            let (mut unchecked, typed) = (ours, read(&next).to_string().parse().unwrap());
            unchecked.play_unchecked(typed);
            ours.play(next.to_string().parse().unwrap()).unwrap();
            assert_eq!(unchecked.to_string(), ours.to_string());
            theirs.play(next);
        }
    }
}

#[test]
fn only_the_legal_moves_can_be_played() {
    let position: Position = "r3k2r/1P6/8/3pP3/1b6/8/3N4/R3K2R w KQkq d6 4 9".parse().unwrap();
    let mut accepted = HashSet::new();
    for (from, to) in Bitboard::ALL.flat_map(|from| Bitboard::ALL.map(move |to| (from, to))) {
        for promotion in Role::ALL.map(Some).into_iter().chain([None]) {
            let (mv, mut next) = (Move::new(from, to, promotion), position);
            match next.play(mv) {
                Ok(()) => _ = accepted.insert(position.parse_move(&mv.to_string()).unwrap()),
                Err(error) => assert!(error.kind() == ErrorKind::IllegalMove && next == position),
            }
            assert_eq!(position.is_legal(mv), next != position);
        }
    }
    assert_eq!(accepted, position.legal_moves().collect());

    let castle = position.parse_move("O-O").unwrap();
    assert_eq!((castle.from(), castle.to()), (Square::E1, Square::G1));
    assert!(position.is_castling(castle) && !position.is_capture(castle));
    assert!(position.is_capture("e5d6".parse().unwrap()));
    assert_eq!(position.san("d2f3".parse().unwrap()), "d2f3");
    for (text, kind) in [("Nf3", ErrorKind::IllegalMove), ("e6 e7", ErrorKind::Malformed)] {
        assert_eq!(position.parse_move(text).unwrap_err().kind(), kind);
    }
    let mut moves = position.legal_moves();
    for left in (0..accepted.len()).rev() {
        assert_eq!((moves.next().is_some(), moves.len()), (true, left));
    }
}

#[test]
fn positions_that_repeat_are_equal_whatever_their_clocks() {
    let again: Position = "startpos moves Nf3 Nf6 Ng1 Ng8".parse().unwrap();
    assert_eq!(HashSet::from([again, Position::default()]).len(), 1);
    assert!(again.to_string().ends_with(" w KQkq - 4 3"));
    assert_ne!(again.null_move(), Some(again));
    let too_late = "4k3/8/8/8/8/8/8/4K3 w - - 0 70000".parse::<Position>();
    assert_eq!(too_late.unwrap_err().kind(), ErrorKind::OverLimit);
}

fn assert_spelled<T: Display + FromStr + PartialEq + Debug>(value: T, text: &str) {
    assert_eq!((value.to_string(), text.parse().ok()), (text.to_owned(), Some(value)));
    assert!("e9?".parse::<T>().is_err() && "".parse::<T>().is_err());
}

#[test]
fn every_name_reads_as_it_is_written() {
    assert_spelled(Color::Black, "black");
    assert_spelled(Role::Knight, "knight");
    assert_spelled(Piece { color: Color::Black, role: Role::Queen }, "q");
    assert_spelled(Square::H8, "h8");
    assert_spelled(Move::new(Square::A7, Square::A8, Some(Role::Rook)), "a7a8r");
    assert_spelled(Verdict::Stalemate, "stalemate");
    assert_spelled(Keys::One, "one");
    assert_spelled(MateStatus::Unknown, "unknown");
    assert_spelled(ErrorKind::OverLimit, "over_limit");
    assert_spelled(queenside::queens::Scheme::Rows, "rows-1");
    Draw::ALL.iter().for_each(|&draw| assert_spelled(draw, draw.name()));
    Oddity::ALL.iter().for_each(|&oddity| assert_spelled(oddity, oddity.name()));
    assert!("i1".parse::<Square>().is_err() && "a7a8k".parse::<Move>().is_err());
}

#[test]
#[cfg(feature = "serde")]
fn serde_uses_the_spellings() {
    let game = crate::game("4k3/8/8/8/8/8/8/4K3 b - - 0 1");
    let value = (game.position().unwrap(), "e8e7".parse::<Move>().unwrap(), game.report());
    let json = serde_json::to_string(&value).unwrap();
    assert!(json.starts_with(r#"["4k3/8/8/8/8/8/8/4K3 b - - 0 1","e8e7",{"verdict":"safe","#));
    assert!(json.contains(r#""draws":["insufficient_material"]"#));
    assert_eq!(serde_json::from_str(&json).ok(), Some(value));
}

#[test]
fn a_game_from_a_position_is_the_game_of_its_fen() {
    let mut random = fastrand::Rng::with_seed(34);
    for start in
        ["startpos", "rk2r3/pppp4/8/8/8/8/4PPPP/1R3KR1 w GBea - 90 7", "4k3/8/8/8/8/8/8/P7 b"]
            .repeat(10)
    {
        let mut position = Game::read(start, &Default::default()).unwrap().position().unwrap();
        while let Some(mv) =
            random.choice(position.legal_moves()).filter(|_| position.move_number() < 120)
        {
            let describe = |game: Game| (game.fen(), game.report(), game.legal_moves());
            let read = Game::read(position.to_string(), &Default::default());
            assert_eq!(Game::try_from(position).map(describe), read.map(describe));
            position.play(mv).unwrap();
        }
    }
}

#[test]
fn a_position_is_set_up_from_its_parts() {
    use queenside::chess::{Bitboard, Color, File, PositionBuilder, Rank, Square};
    let fen = "1r2k3/8/8/3pP3/8/8/8/4K2R w Hb d6 3 20";
    let position: Position = fen.parse().unwrap();
    let builder = (position.pieces())
        .fold(PositionBuilder::default(), |builder, (square, piece)| builder.piece(square, piece))
        .castling_rights(position.castling_rights())
        .en_passant(Square::D6)
        .clocks(3, 20);
    assert_eq!(builder.build().unwrap().to_string(), fen);
    assert_eq!(position.mirror().to_string(), "4k2r/8/8/8/3Pp3/8/8/1R2K3 b Bh d3 3 20");
    for (wrong, message) in [
        (builder.piece(Square::H1, None), "no rook on h1 can castle"),
        (builder.castling_rights(Bitboard::ALL), "no rook on a1 can castle"),
        (builder.turn(Color::Black), "no pawn can just have stepped over d6"),
        (builder.piece(Square::A1, position.piece_at(Square::E1)), "more than one king"),
        (builder.piece(Square::H8, position.piece_at(Square::H1)), "black is in check"),
        (PositionBuilder::default(), "has no piece"),
    ] {
        assert!(wrong.build().unwrap_err().message().contains(message), "{message}");
    }
    for square in Bitboard::ALL {
        let (file, rank) = (File::of(square), Rank::of(square));
        assert_eq!(format!("{file}{rank}"), square.to_string());
        assert_eq!(Bitboard::from(file) & rank.into(), Square::from((file, rank)).bit());
    }
}
