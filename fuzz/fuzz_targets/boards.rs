//! Any text: every kernel answers as the careful reader does, and a board survives being written.

#![no_main]

use queenside::chess::{self, Game, Options, Size};
use queenside::{Effort, Kernel};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for (size, chess960) in [("8x8", false), ("8x8", true), ("3x3", false), ("10x2", false)] {
        let mut options = Options::default();
        (options.size, options.chess960) = (size.parse().unwrap(), chess960);
        check(text, options);
    }
});

fn check(text: &[u8], mut options: Options) {
    let game = Game::read(text, &options);
    for kernel in Kernel::available() {
        options.kernel = kernel;
        assert_eq!(chess::evaluate(text, &options), game.clone().map(|game| game.report()));
    }
    let Ok(game) = game else { return };
    assert_eq!(game.explain().legal_moves.len(), game.report().legal_moves as usize);
    assert_eq!(Game::read(game.fen(), &options).unwrap().legal_moves(), game.legal_moves());
    if options.size == Size::STANDARD && game.report().legal_moves < 20 {
        let perft = |kernel| game.perft(3, Effort::default().threads(1).kernel(kernel));
        assert_eq!(perft(Kernel::default()), perft(Kernel::PORTABLE));
    }
}
