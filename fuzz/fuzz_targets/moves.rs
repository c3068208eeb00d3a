//! Any text as moves. Where it is accepted, cozy-chess agrees on the position that it leads to.

#![no_main]

use cozy_chess::Board;
use queenside::chess::{self, Game, Options};

const STARTS: [&str; 3] = [
    "startpos",
    "r3k2r/pPppqpb1/bn2pnp1/3PN3/Pp2P3/2N2Q1p/1PpBBPPP/R3K2R b KQkq a3 0 1",
    "1r2k1r1/8/8/8/8/Q6Q/8/QR1K2R1 w GBgb - 0 1",
];

libfuzzer_sys::fuzz_target!(|moves: &[u8]| {
    for start in STARTS {
        let text = [start.as_bytes(), b" moves ", moves].concat();
        let read = |text: &[u8]| Game::read(text, &Options::default()).ok();
        let game = read(&text);
        let grade = read(start.as_bytes()).unwrap().grade(&String::from_utf8_lossy(moves));
        if let Some(played) = grade.played {
            let after = read(format!("{start} moves {}", played.san()).as_bytes()).unwrap();
            assert_eq!(after.report().verdict, played.verdict());
        }
        // A comma splits moves too, but keeps them from the kernel.
        if moves.iter().all(|&byte| byte.is_ascii_alphanumeric() || b" +#=-".contains(&byte)) {
            let commas = moves.iter().map(|&byte| if byte == b' ' { b',' } else { byte });
            let careful: Vec<_> =
                format!("{start} moves ").bytes().chain(commas).chain(*b",").collect();
            assert_eq!(read(&careful).map(|game| game.fen()), game.as_ref().map(Game::fen));
        }
        // Several games together are played in the lanes.
        let alone = Game::read(&text, &Options::default()).map(|game| game.report());
        assert!(
            chess::evaluate_all(&[&text; 3], &Options::default()).all(|report| report == alone)
        );
        let Some(game) = game else { continue };
        let last = Game::plies(&text, &Options::default()).unwrap().last().unwrap();
        // A side may lose its last piece on the way, which ends only the plies.
        assert!(
            last.played.is_some()
                || (last.game.fen(), last.game.report()) == (game.fen(), game.report())
        );
        // The oracle refuses some odd positions.
        let Ok(board) = game.fen().parse::<Board>() else { continue };
        let mut count = 0;
        board.generate_moves(|piece| {
            count += piece.len();
            false
        });
        assert_eq!(game.report().legal_moves as usize, count);
    }
});
