//! Every way of writing a board, and every refusal.

use queenside::ErrorKind::{self, IllegalMove, IllegalPosition, Malformed};
use queenside::chess::{Color, Game};

use crate::{game, judge, options};

#[test]
fn every_notation_gives_the_same_position() {
    let rows = [
        "...k....", "........", ".B......", "........", "........", "........", "........",
        "....K...",
    ];
    let cells = |between: &str| {
        rows.map(|row| row.chars().map(String::from).collect::<Vec<_>>().join(between))
    };
    let border = " +---+---+---+---+---+---+---+---+\n";
    let framed =
        cells(" | ").map(|row| format!("{border} | {} |\n", row.replace('.', " "))).concat();
    let framed = framed + border + "   a   b   c   d   e   f   g   h\n";
    let spellings = [
        "3k4/8/1B6/8/8/8/8/4K3 b - - 0 1",
        "3k4/8/1B6/8/8/8/8/4K3",
        "  3k4/8/1B6/8/8/8/8/4K3   b  -  - 0 0;",
        "3k4/8/1B6/8/8/8/8/4K3_b_-_-_0_1",
        "\"3k4/8/1B6/8/8/8/8/4K3 b - - 0 1\"",
        "3k4/8/1B6/8/8/8/8/4K3 b - - 0 1\0",
        "3k4/8/1B6/8/8/8/8/4K3 b - - bm #2; id \"a;b\"; c0 \"best moves e4\";",
        "3k4/8/1B6/8/8/8/8/4K3 b - - 0 1 ;D1 4; 00:00; c0 \"unclosed",
        "3k4/8/1B6/8/8/8/8/4K3 b - - bm Kd7",
        "white Bb6 Ke1 black Kd8",
        "3k4-8-1B6-8-8-8-8-4K3.jpeg",
        "Board('3k4/8/1B6/8/8/8/8/4K3 b - - 0 1')",
        &cells(" ").join("\n").replace('.', "⭘"),
        &framed,
        &format!("{framed}\nFen: 3k4/8/1B6/8/8/8/8/4K3 b - - 0 1\nKey: 8F8F\nCheckers: b6"),
        &(1..9)
            .rev()
            .zip(cells("|"))
            .map(|(rank, row)| format!("{rank} |{row}|\n"))
            .collect::<String>(),
        "White: B(2,6), K(5,1) Black: K(4,8)",
        &rows.join("\n"),
        &rows.join("\r\n"),
        &(rows.join("/") + " b"),
        &rows.join(" ").replace('.', "-"),
        &rows.join(" ").replace('.', "_"),
        &rows.join(" ").replace('.', "*"),
        &rows.join(" ").replace('k', "♚").replace('K', "♔").replace('B', "♗"),
        &cells(" ").join("\n"),
        &cells(",").join("\n"),
        &format!("{rows:?}"),
        &format!("[[\"{}\"]]", cells("\",\"").join("\"],[\"").replace('.', "")),
    ];
    for text in spellings {
        assert_eq!(game(text).fen(), "3k4/8/1B6/8/8/8/8/4K3 b - - 0 1", "{text}");
        assert_eq!(judge(text, &options(|_| ())).unwrap().legal_moves, 4);
    }
    let flipped = framed.replace("a   b   c   d   e   f   g   h", "h g f e d c b a");
    assert!(judge(flipped, &options(|_| ())).unwrap_err().message().contains("Black's side"));
    for start in ["startpos; D1 20", "startpos ;D1 20 ;D2 400", "startpos bm e4;", "startpos;"] {
        assert_eq!(game(start).fen(), game("startpos").fen());
    }
    assert_eq!(game("white Sf3 Ke1 black Ke8").fen(), "4k3/8/8/8/8/5N2/8/4K3 w - - 0 1");
}

#[test]
fn moves_are_read_as_people_type_them() {
    let fen = "r1b1k1nr/pppp1ppp/2n2q2/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQ1RK1 w kq - 6 5";
    for moves in [
        "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1g1 d8f6",
        "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Qf6",
        "1.e4 1...e5 2.Ngf3!? Nc6+ 3.Bc4# Bc5?? 4.0-0 Qd8-f6",
        "e4 e5 Nf3 Nc6 Bc4 Bc5 e1h1 Qf6",
        "e4N e5= Nf3± Nc6+- Bc4!?N Bc5$14 O-ON Qf6*",
        "1.\u{200b}e4\u{a0}e5 N 2. Nf3 ⩲ Nc6 -/+ 3. Bc4 TN Bc5 4. O-O+/= Qf61–0",
        "Pe4 Pe5 Nf3 Nc6 Bc4 Bc5 0-0 Qf6 0.5-0.5",
    ] {
        assert_eq!(game(&format!("startpos moves {moves}")).fen(), fen, "{moves}");
    }
    for promotion in ["a8=N", "a8N", "a7a8n", "a8=N±", "a8=NN", "a8N1-0"] {
        assert_eq!(
            game(&format!("7k/P7/8/8/8/8/8/K7 w moves {promotion}")).fen(),
            "N6k/8/8/8/8/8/8/K7 b - - 0 1"
        );
    }
}

#[test]
fn the_turn_is_settled_in_order() {
    let side =
        |text, asked| judge(text, &options(|o| o.side_to_move = asked)).unwrap().side_to_move;
    assert_eq!(side("7k/8/8/8/8/8/8/K7 w", Some(Color::Black)), Color::White);
    assert_eq!(side("7k/8/8/8/8/8/8/K7", Some(Color::Black)), Color::Black);
    assert_eq!(side("7k/8/8/8/8/8/8/K6R", None), Color::Black);
    assert_eq!(side("7k/8/8/8/8/8/8/R7", None), Color::Black);
    assert_eq!(side("7k/8/8/8/8/8/8/K7", None), Color::White);
}

#[test]
fn each_refusal_names_its_cause_and_place() {
    let cases: [(&[u8], ErrorKind, &str); 22] = [
        (b"", Malformed, "empty"),
        (b"rnbqkbnr/pppppppp/7/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", Malformed, "rank 6"),
        (b"rnbqkbnr/pppppppp/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", Malformed, "8x7"),
        (b"7k/8/8/8/8/8/8/K7 w - - 0 1 e2e4", Malformed, "e2e4"),
        (b"7k/8/8/8/8/8/8/K7 x - - 0 1", Malformed, "x"),
        (b"7k/8/8/8/8/8/8/K6\xff w", Malformed, "UTF-8"),
        (b"...k..../8/8/8/8/8/8/K7", Malformed, "rank 8"),
        (b"K.. ... ..k", Malformed, "3x3"),
        (b"6kk/8/8/8/8/8/8/K7 w", IllegalPosition, "king"),
        (b"7k/8/8/8/8/8/8/K6R w", IllegalPosition, "check"),
        (b"white Ka1 Qa1 black Kh8", IllegalPosition, "a1"),
        (b"7k/8/8/8/8/8/8/8 w", IllegalPosition, "no piece"),
        (b"startpos moves e4 e5 Ke3", IllegalMove, "ply 3"),
        (b"startpos moves d4 d5 Nf3 Nf6 Nd2", IllegalMove, "ambiguous"),
        (b"startpos moves e4 xyzzy", Malformed, "unreadable"),
        (b"startpos moves e4 N f6", Malformed, "unreadable"),
        (b"r3k2r/8/8/8/8/8/8/R3K2R w KQkq - moves O-O-", Malformed, "unreadable"),
        (b"startpos moves e4 e5 Sf3 Sc6 Lb5", Malformed, "ply 5: \"Lb5\" has a piece letter"),
        (b"startpos moves e4 e5 Re2 Cc6", Malformed, "another language"),
        (b"startpos moves e4 e5 Pf3", Malformed, "another language"),
        (b"7k/P7/8/8/8/8/8/K7 w moves a8=D", Malformed, "another language"),
        ("startpos moves Кf3".as_bytes(), Malformed, "another language"),
    ];
    for (text, kind, words) in cases {
        let error = judge(text, &options(|_| ())).unwrap_err();
        assert!(
            error.kind() == kind && error.message().contains(words),
            "{}: {error:?}",
            text.escape_ascii()
        );
    }
}

#[test]
fn another_size_is_read_only_when_asked_for() {
    let wide = options(|o| o.size = "10x3".parse().unwrap());
    let game = Game::read("k9/8P1/K9 w moves i2i3q", &wide).unwrap();
    assert_eq!(game.fen(), "k7Q1/10/K9 b - - 0 1");
    assert_eq!(
        game.perft(1, queenside::Effort::default()).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
    assert_eq!(judge("7k/8/8/8/8/8/8/K7 w", &wide).unwrap_err().kind(), Malformed);
    assert!(
        ["0x8", "27x8", "8x", "eight"]
            .iter()
            .all(|size| size.parse::<queenside::chess::Size>().is_err())
    );
}
