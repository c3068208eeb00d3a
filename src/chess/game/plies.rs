//! Every position of a game, from one replay.

use super::grade::PlayedMove;
use super::history::Stepper;
use super::rules::grid::Grid;
use super::stretch::{self, OrdinaryPly};
use super::turn::Turn;
use super::{Game, Variant};
use crate::chess::notation::marks::Marks;
use crate::chess::notation::write::CastlingStyle;
use crate::chess::{Options, Position, PositionFilter, Size, notation};
use crate::{Error, Kernel};

/// One position of a game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ply {
    /// From 0, which is the start.
    pub number: u32,
    /// The game up to here, with its clocks and repetitions.
    pub game: Game,
    /// The move that is made from here. `None` at the game's end. After an error no ply follows.
    pub played: Option<Result<PlayedMove, Error>>,
}

/// The positions of a game, from [`Game::plies`].
#[derive(Debug)]
pub struct Plies<'a> {
    /// `None` after the last.
    replay: Option<Replay<'a>>,
}

#[derive(Debug)]
enum Replay<'a> {
    Standard(Stepper<'a, Position>, CastlingStyle),
    Sized(Stepper<'a, Grid>),
}

impl Game {
    /// Like [`read`](Self::read), but it gives the position before each of the `moves`, and the last.
    ///
    /// ```
    /// use queenside::chess::{Game, Options};
    ///
    /// for ply in Game::plies("startpos moves 1. f3 e5 2. g4 Qh4#", &Options::default())? {
    ///     let played = ply.played.transpose()?.map(|played| played.uci());
    ///     println!("{} {:?} {played:?}", ply.game.epd(), ply.game.move_ids()?);
    /// }
    /// # Ok::<(), queenside::Error>(())
    /// ```
    pub fn plies<'a>(
        text: &'a (impl AsRef<[u8]> + ?Sized),
        options: &Options,
    ) -> Result<Plies<'a>, Error> {
        let setup = notation::read(text.as_ref(), options)?;
        let replay = if setup.size == Size::STANDARD {
            Replay::Standard(Stepper::new(&setup, options)?, CastlingStyle::of(setup.chess960))
        } else {
            Replay::Sized(Stepper::new(&setup, options)?)
        };
        Ok(Plies { replay: Some(replay) })
    }
}

impl Plies<'_> {
    /// It saves an allocation at each ply. A move on one of its games would then miss a repetition.
    pub(crate) fn without_history(mut self) -> Self {
        match &mut self.replay {
            Some(Replay::Standard(stepper, _)) => stepper.shares_history = false,
            Some(Replay::Sized(stepper)) => stepper.shares_history = false,
            None => {}
        }
        self
    }

    /// Leaves out some of the next positions that fail the filter, at far less than the
    /// cost of a step.
    #[inline]
    pub(crate) fn skip_to(&mut self, filter: &PositionFilter) {
        if let Some(Replay::Standard(stepper, _)) = &mut self.replay {
            stepper.skip_to(filter);
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.replay.is_none()
    }

    /// Takes some of the next steps, or none, at far less than their usual cost. Returns their number. It
    /// stops before a position that does not have over `few_pieces`.
    #[inline(always)]
    pub(crate) fn stretch(
        &mut self,
        kernel: Kernel,
        few_pieces: usize,
        visit: impl FnMut(OrdinaryPly),
    ) -> usize {
        let Some(Replay::Standard(stepper, style)) = &mut self.replay else { return 0 };
        stretch::play(stepper, *style, kernel, few_pieces, visit)
    }

    /// Those of the move that [`step`](Self::step) has just played.
    pub(crate) fn marks(&self) -> Marks {
        match &self.replay {
            Some(Replay::Standard(stepper, _)) => stepper.text.marks(),
            Some(Replay::Sized(stepper)) => stepper.text.marks(),
            None => Marks::default(),
        }
    }

    /// Plays the next move, and sets `before` to the game as it stood. The inner `None` is the game's
    /// end. It costs less than a [`Ply`], which holds the game twice.
    #[inline(always)]
    pub(crate) fn step(&mut self, before: &mut Game) -> Option<Option<Result<Turn, Error>>> {
        let step = match self.replay.as_mut()? {
            Replay::Standard(stepper, style) => {
                *before = Game(Variant::Standard(stepper.state.clone(), *style));
                stepper.step()
            }
            Replay::Sized(stepper) => {
                *before = Game(Variant::Sized(stepper.state.clone()));
                stepper.step()
            }
        };
        if !matches!(step, Some(Ok(_))) {
            self.replay = None;
        }

        Some(step)
    }
}

impl Iterator for Plies<'_> {
    type Item = Ply;

    #[inline]
    fn next(&mut self) -> Option<Ply> {
        let mut game = Game::START;
        let step = self.step(&mut game)?;
        let played = step.map(|step| step.map(|turn| PlayedMove { before: game.clone(), turn }));
        Some(Ply { number: game.plies_played(), game, played })
    }
}

impl std::iter::FusedIterator for Plies<'_> {}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_game(start: &str, random: &mut fastrand::Rng) -> String {
        let (mut game, mut text) =
            (Game::read(start, &Options::default()).unwrap(), format!("{start} moves"));
        while let Some(mv) = random.choice(game.legal_moves()).filter(|_| game.plies_played() < 200)
        {
            text += &format!(" {}", mv.san);
            game.play(mv.san).unwrap();
        }
        text
    }

    #[test]
    fn a_skip_misses_no_position_that_passes_and_leaves_the_game_as_steps_would() {
        let mut random = fastrand::Rng::with_seed(23);
        let describe = |game: &Game| (game.plies_played(), game.fen(), game.report());
        for start in ["startpos", "8/8/4k3/2p5/8/8/1P2K3/R7 b - - 90 70"].repeat(100) {
            let (text, mut game) = (random_game(start, &mut random), Game::START);
            let count = random.u32(2..=32);
            let filter = PositionFilter::piece_counts(|pieces| pieces == count);
            let plies = || Game::plies(&text, &Options::default()).unwrap();
            let (mut all, mut skipping) = (plies().map(|ply| ply.game), plies().without_history());
            while let ((), Some(_)) = (skipping.skip_to(&filter), skipping.step(&mut game)) {
                let is_due = |stepped: &Game| {
                    stepped.plies_played() == game.plies_played()
                        || filter.passes(stepped.standard_position().unwrap())
                };
                assert_eq!(describe(&all.find(is_due).unwrap()), describe(&game), "{text}");
            }
            assert!(all.next().is_none());
        }
    }

    #[test]
    fn stretches_give_what_steps_would() {
        let (mut random, mut in_stretches) = (fastrand::Rng::with_seed(26), 0);
        let starts = [
            "startpos",
            "8/8/4k3/2p5/8/1n6/1P2K3/B7 b - - 90 70",
            "rk2r3/pppp4/8/8/8/8/4PPPP/1R3KR1 w GBea - 0 1",
        ];
        for (start, kernel) in starts
            .repeat(60)
            .into_iter()
            .zip(Kernel::available().collect::<Vec<_>>().into_iter().cycle())
        {
            let text = random_game(start, &mut random);
            let plies = || Game::plies(&text, &Options::default()).unwrap();
            let (mut all, mut quick) = (plies(), plies().without_history());
            let mut game = Game::START;
            let mut check = |game: &Game, turn: Option<Turn>, report| {
                let expected = all.next().unwrap();
                assert_eq!(
                    (expected.number, expected.game.fen(), expected.game.report()),
                    (game.plies_played(), game.fen(), report),
                    "{text}"
                );
                assert_eq!(
                    expected.played.map(|played| played.unwrap().turn.0),
                    turn.map(|turn| turn.0)
                );
            };
            loop {
                in_stretches += quick.stretch(kernel, 0, |ply| {
                    check(ply.game, Some(ply.turn), ply.report);
                    assert_eq!(ply.verdict_after, ply.turn.verdict(ply.game));
                    if let Some(san) = ply.san {
                        let (mut quick, mut careful) = (Vec::new(), Vec::new());
                        san.write(&mut quick);
                        ply.turn.write_san(ply.game, &mut careful);
                        assert_eq!(quick, careful, "{text}");
                    }
                });
                let Some(played) = quick.step(&mut game) else { break };
                check(&game, played.map(Result::unwrap), game.report());
            }
            assert!(all.next().is_none());
        }
        assert!(in_stretches > 20_000, "{in_stretches}");
    }
}
