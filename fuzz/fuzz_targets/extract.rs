//! Any text as a model's answer: what `--extract` finds in it can be played, and a plain move is left as it is.

#![no_main]

use queenside::chess::{Game, MoveStatus, Options};

const BOARDS: [&str; 2] = ["startpos", "r3k2r/1P3pp1/8/3pP3/2N3N1/8/8/R3K2R w KQkq d6 0 20"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    for board in BOARDS {
        let game = Game::read(board, &Options::default()).unwrap();
        let (plain, extracted) = (game.grade(text), game.grade_extracted(text));
        assert!(plain.status == MoveStatus::Unreadable || plain.status == extracted.status);
        assert_eq!(extracted.played.is_some(), extracted.status == MoveStatus::Legal);
        if let Some(played) = extracted.played {
            assert!(game.legal_moves().iter().any(|legal| legal.uci == played.uci()));
        }
    }
});
