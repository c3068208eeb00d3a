//! The solver core, against cozy-chess, naive oracles and published counts.

mod answers;
mod deep_mates;
mod endgames;
mod guard_pages;
mod mates;
mod naive;
mod notations;
mod odd_boards;
mod pgn;
mod plies;
mod position;
mod public_data;
mod queens;
mod random_games;
mod retrograde;
mod solutions;

use proptest::test_runner::{Config, RngSeed};
use queenside::Kernel;
use queenside::chess::{self, Game, Options, Report};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

fn game(text: &str) -> Game {
    Game::read(text, &Options::default()).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// The careful reader's answer, after checking that every kernel gives the same.
fn judge(text: impl AsRef<[u8]>, options: &Options) -> Result<Report, queenside::Error> {
    let (text, mut options) = (text.as_ref(), *options);
    let careful = Game::read(text, &options).map(|game| game.report());
    for kernel in Kernel::available() {
        options.kernel = kernel;
        assert_eq!(chess::evaluate(text, &options), careful, "{kernel}: {}", text.escape_ascii());
    }
    careful
}

fn names<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}
