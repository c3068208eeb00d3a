//! Reads consecutive boards, and plays those that are games side by side.

use super::history::GameState;
use super::{Game, Variant};
use crate::Error;
use crate::chess::kernel::{Replayed, Replayer};
use crate::chess::notation::write::CastlingStyle;
use crate::chess::notation::{self, START_WITH_MOVES};
use crate::chess::{Options, Size};

/// The more games are played together, the more alike are the lengths of those that share a vector.
const MOST_TOGETHER: usize = 256;
/// Fewer games than this are played faster one by one.
const FEWEST_TOGETHER: usize = 3;

#[derive(Default)]
pub(crate) struct GameReader {
    replayer: Replayer,
    /// For the boards from the index `first` on, what the lanes made of each.
    replayed: Vec<Option<Replayed>>,
    first: usize,
}

impl GameReader {
    /// What [`Game::read`] gives for one of the boards. Each call has the same boards, and a higher index.
    #[inline]
    pub fn read<T: AsRef<[u8]>>(
        &mut self,
        boards: &[T],
        index: usize,
        options: &Options,
    ) -> Result<Game, Error> {
        let text = boards[index].as_ref();
        if index >= self.first + self.replayed.len() && moves_for_lanes(text, options).is_some() {
            let texts: Vec<_> = boards[index..].iter().take(MOST_TOGETHER).map(T::as_ref).collect();
            self.replay(index, &texts, options);
        }
        match self.replayed.get_mut(index - self.first).and_then(Option::take) {
            Some(replayed) => finish(replayed, text, options),
            None => Game::read(text, options),
        }
    }

    fn replay(&mut self, first: usize, texts: &[&[u8]], options: &Options) {
        self.first = first;
        self.replayed.clear();
        self.replayed.resize_with(texts.len(), || None);
        let all = texts.iter().zip(&mut self.replayed);
        let mut games = Vec::with_capacity(texts.len());
        games
            .extend(all.filter_map(|(text, place)| Some((moves_for_lanes(text, options)?, place))));
        if games.len() >= FEWEST_TOGETHER {
            self.replayer.play(&mut games, options.kernel);
        }
    }
}

fn moves_for_lanes<'a>(text: &'a [u8], options: &Options) -> Option<&'a [u8]> {
    text.strip_prefix(START_WITH_MOVES.as_bytes())
        .filter(|moves| options.size == Size::STANDARD && Replayer::takes(moves, options.kernel))
}

fn finish(replayed: Replayed, text: &[u8], options: &Options) -> Result<Game, Error> {
    let rest = if replayed.is_whole { None } else { Some(notation::read(text, options)?.moves) };
    let state = GameState::after_replay(replayed, rest, options)?;
    Ok(Game(Variant::Standard(state, CastlingStyle::of(options.chess960))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kernel;
    use crate::chess::{Move, Position, Role, Square};

    /// Moves that may be legal or not: those of two plies ago, both castlings, and some of pawns.
    fn doubtful_moves(position: &Position, earlier: &Position) -> Vec<String> {
        let [sixth, last] = position.turn.pick([6, 8], [3, 1]);
        let mut words: Vec<_> = earlier.legal_moves().map(|mv| earlier.san(mv)).collect();
        words.extend(
            [
                "O-O", "O-O-O+", "Ke2", "Nd2", "Rd1", "e2e4", "", "a8=K", "e4\0", "e4!", "Nf3+?!",
                "Nf3?+", "e4++", "e3!!!", "+",
            ]
            .map(String::from),
        );
        for [a, b] in ('a'..='g').zip('b'..='h').flat_map(|(a, b)| [[a, b], [b, a]]) {
            words.extend([
                format!("{a}x{b}{sixth}"),
                format!("{a}x{b}{last}=N+"),
                format!("{a}{last}=Q"),
            ]);
        }
        words
    }

    /// A random game that mostly keeps its rights to castle, and some starts of it with a doubtful end.
    fn games(random: &mut fastrand::Rng) -> Vec<String> {
        let (mut positions, mut text) = (vec![Position::START; 3], String::from("startpos moves"));
        let mut games = Vec::new();
        for ply in 0..[60, 120, 700][random.usize(..3)] {
            let &[.., earlier, _, mut position] = &positions[..] else { unreachable!() };
            if random.usize(..10 + ply) < 3 || position.en_passant.is_some() {
                let doubtful = doubtful_moves(&position, &earlier);
                games.extend(doubtful.iter().map(|word| format!("{text} {word}")));
            }
            let moves: Vec<_> = position.legal_moves().collect();
            let keeps_rights = |mv: &&Move| ply > 50 || !matches!(mv.role, Role::King | Role::Rook);
            let usual = random.choice(&moves).filter(keeps_rights);
            let Some(&mv) = usual.or(random.choice(&moves)) else { break };
            text += &format!(" {}", position.san(mv));
            games.push(format!("{text} {}", ["O-O", "O-O-O"][random.usize(..2)]));
            position.play(mv).unwrap();
            positions.push(position);
            games.push(text.clone());
        }
        games
    }

    #[test]
    fn games_in_lanes_end_as_each_does_alone() {
        let mut random = fastrand::Rng::with_seed(39);
        let mut texts: Vec<_> = (0..60).flat_map(|_| games(&mut random)).collect();
        texts.push(format!("startpos moves e4 e5{}", " Nf3 Nf6 Ng1 Ng8".repeat(2)));
        texts.push(format!("startpos moves e4 a6 e5 d5{}", " Nf3 Nf6 Ng1 Ng8".repeat(2)));
        random.shuffle(&mut texts);
        let describe = |game: Game| {
            let Variant::Standard(state, _) = &game.0 else { unreachable!() };
            let can_take = |square| state.position.pawns_attacking(Square::at(square)).is_any();
            let earlier: Vec<_> = state.earlier.latest_first().copied().collect();
            (
                game.fen(),
                game.report(),
                state.plies,
                state.stepped_over.filter(|&square| can_take(square)),
                earlier,
            )
        };
        let alone: Vec<_> =
            texts.iter().map(|text| Game::read(text, &Options::default()).map(describe)).collect();
        for kernel in Kernel::available() {
            let (mut reader, options) =
                (GameReader::default(), Options { kernel, ..Options::default() });
            for (index, expected) in alone.iter().enumerate() {
                let found = reader.read(&texts, index, &options).map(describe);
                assert_eq!(&found, expected, "{kernel}: {}", texts[index]);
            }
        }
    }

    #[test]
    fn the_lanes_play_castling_en_passant_and_promotion_themselves() {
        let moves = b"e4 Nc6 e5 d5 exd6 Be6 dxc7 Qxc7 Nf3 O-O-O Bb5 Kb8 O-O h5 a4 h4 g4 hxg3 a5 gxf2+ Kg2 Qc8 Qe1 fxe1=N+";
        for kernel in Kernel::available() {
            let mut result = None;
            Replayer::default().play(&mut [(moves, &mut result)], kernel);
            assert!(
                result.is_some_and(|game| game.is_whole && game.history.plies == 24),
                "{kernel}"
            );
        }
    }
}
