//! A board that was read, and the questions that it answers.

pub(super) mod answer_key;
pub(super) mod audit;
mod earlier;
pub(super) mod grade;
pub(super) mod history;
pub(crate) mod main_line;
pub(super) mod move_reader;
#[cfg(feature = "python")]
pub(super) mod past;
pub(super) mod plies;
pub(super) mod reader;
pub(super) mod rules;
#[cfg(feature = "python")]
pub(super) mod snapshot;
pub(crate) mod stretch;
pub(super) mod turn;

use std::sync::Arc;

use super::hash_table::Buckets;
use super::notation::Clocks;
use super::notation::write::{self, CastlingStyle};
use super::perft::Perft;
use super::position::Position;
use super::{Color, NamedMove, Options, Report, Size, notation};
use crate::base::error::error;
use crate::{Effort, Error, ErrorKind, Kernel};
use history::GameState;
use rules::Rules;
use rules::census::Census;
use rules::grid::Grid;

/// A board that was read, after the moves that its text ends in.
///
/// ```
/// use queenside::chess::{Game, Options};
///
/// let game = Game::read("white Pg2 Re3 Bb7 Qc2 Nf6 black Ke8", &Options::default())?;
/// assert_eq!(game.fen(), "4k3/1B6/5N2/8/8/4R3/2Q3P1/8 b - - 0 1");
/// assert_eq!(game.explain().checkers, ["e3".parse()?, "f6".parse()?]);
/// # Ok::<(), queenside::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game(pub(super) Variant);

#[derive(Clone, Debug)]
pub(super) enum Variant {
    Standard(GameState<Position>, CastlingStyle),
    Sized(GameState<Grid>),
}

/// A game that starts from the position, for perft or a mate search.
impl TryFrom<Position> for Game {
    type Error = Error;

    /// It fails where the side to move has no piece left.
    fn try_from(position: Position) -> Result<Self, Error> {
        let style = CastlingStyle::of(position.unorthodox_rights().is_any());
        Ok(Self(Variant::Standard(GameState::of_position(position)?, style)))
    }
}

impl Game {
    pub(crate) const START: Self = Self(Variant::Standard(
        GameState::ordinary(Position::START, Clocks::START),
        CastlingStyle::Orthodox,
    ));

    /// Reads a FEN, an EPD line, a matrix, a piece list or `startpos`, and plays any `moves`.
    pub fn read(text: impl AsRef<[u8]>, options: &Options) -> Result<Self, Error> {
        Self::read_bytes(text.as_ref(), options)
    }

    /// Whether the text is a board, be it an illegal one or one with an illegal move.
    pub(crate) fn is_board(text: &str, options: &Options) -> bool {
        Self::read(text, options)
            .map_or_else(|error| error.kind() != ErrorKind::Malformed, |_| true)
    }

    fn read_bytes(text: &[u8], options: &Options) -> Result<Self, Error> {
        let setup = notation::read(text, options)?;
        if setup.size != Size::STANDARD {
            return Ok(Self(Variant::Sized(GameState::new(&setup, options)?)));
        }
        let style = CastlingStyle::of(setup.chess960);
        Ok(Self(Variant::Standard(GameState::new(&setup, options)?, style)))
    }

    /// Plays one move: a [`Move`](super::Move), or its name in SAN or UCI. The game is then as if its text
    /// had ended in that move, with its clocks and repetitions. After an error it is as it was.
    ///
    /// ```
    /// use queenside::chess::{Draw, Game, Options};
    ///
    /// let mut game = Game::read("startpos moves Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1", &Options::default())?;
    /// game.play("Ng8")?;
    /// assert!(game.report().draws.contains(Draw::ThreefoldRepetition));
    /// # Ok::<(), queenside::Error>(())
    /// ```
    pub fn play(&mut self, mv: impl ToString) -> Result<(), Error> {
        match &mut self.0 {
            Variant::Standard(state, _) => *state = state.after(&mv.to_string())?,
            Variant::Sized(state) => *state = state.after(&mv.to_string())?,
        }
        Ok(())
    }

    /// The verdict, with the number of legal moves, the draws and the oddities.
    pub fn report(&self) -> Report {
        match &self.0 {
            Variant::Standard(state, _) => state.report(),
            Variant::Sized(state) => state.report(),
        }
    }

    /// The position, on which moves can be played. Only on an 8 by 8 board.
    pub fn position(&self) -> Result<Position, Error> {
        let Variant::Standard(GameState { position, clocks, .. }, _) = &self.0 else {
            return Err(error!(Unsupported, "a Position needs an 8x8 board"));
        };
        match (clocks.halfmoves.try_into(), clocks.move_number.try_into()) {
            (Ok(halfmoves), Ok(number)) => {
                Ok(Position { clocks: [halfmoves, number], ..*position })
            }
            _ => Err(error!(OverLimit, "a clock is over a Position's limit of {}", u16::MAX)),
        }
    }

    /// Every legal move, sorted by its UCI name.
    pub fn legal_moves(&self) -> Vec<NamedMove> {
        let mut moves: Vec<_> = match &self.0 {
            Variant::Standard(GameState { position, .. }, style) => {
                position.legal_moves().map(|mv| write::name(position, mv, *style)).collect()
            }
            Variant::Sized(state) => (state.position.legal_moves(|_| true).iter())
                .map(|mv| NamedMove {
                    uci: write::to_string(|out| write::coord_uci(*mv, out)),
                    san: String::new(),
                    generated: None,
                })
                .collect(),
        };
        moves.sort_unstable_by(|a, b| a.uci.cmp(&b.uci));
        moves
    }

    /// The position as FEN. It names an en passant square only where the capture is legal.
    pub fn fen(&self) -> String {
        write::to_string(|out| self.write_fen(Kernel::default(), out))
    }

    /// The first four fields of the FEN, which are equal where positions repeat each other.
    pub fn epd(&self) -> String {
        write::to_string(|out| self.write_epd(Kernel::default(), out))
    }

    pub(crate) fn write_fen(&self, kernel: Kernel, out: &mut Vec<u8>) {
        self.write_epd(kernel, out);
        match &self.0 {
            Variant::Standard(state, _) => write::clocks(state.clocks, out),
            Variant::Sized(state) => write::clocks(state.clocks, out),
        }
    }

    pub(crate) fn write_epd(&self, kernel: Kernel, out: &mut Vec<u8>) {
        match &self.0 {
            Variant::Standard(state, style) => write::epd(&state.position, *style, kernel, out),
            Variant::Sized(state) => write::grid_epd(&state.position, out),
        }
    }

    pub(crate) fn turn(&self) -> Color {
        match &self.0 {
            Variant::Standard(state, _) => state.position.turn(),
            Variant::Sized(state) => state.position.turn(),
        }
    }

    pub(crate) fn move_number(&self) -> u32 {
        match &self.0 {
            Variant::Standard(state, _) => state.clocks.move_number,
            Variant::Sized(state) => state.clocks.move_number,
        }
    }

    pub(crate) fn is_chess960(&self) -> bool {
        matches!(self.0, Variant::Standard(_, CastlingStyle::Shredder))
    }

    pub(crate) fn plies_played(&self) -> u32 {
        match &self.0 {
            Variant::Standard(state, _) => state.plies,
            Variant::Sized(state) => state.plies,
        }
    }

    fn is_drawn_without_claim(&self) -> bool {
        match &self.0 {
            Variant::Standard(state, _) => state.is_drawn_without_claim(),
            Variant::Sized(state) => state.is_drawn_without_claim(),
        }
    }

    pub(super) fn census(&self) -> Census {
        match &self.0 {
            Variant::Standard(state, _) => state.position.census(),
            Variant::Sized(state) => state.position.census(),
        }
    }

    /// The number of sequences of `depth` legal moves. Only on an 8 by 8 board.
    pub fn perft(&self, depth: u32, effort: Effort) -> Result<u64, Error> {
        self.complete_perft(depth, effort)?.nodes()
    }

    /// Each legal move with its part of [`perft`](Self::perft), sorted by its UCI name.
    pub fn divide(&self, depth: u32, effort: Effort) -> Result<Vec<(NamedMove, u64)>, Error> {
        let perft = self.complete_perft(depth, effort)?;
        perft.nodes().map(|_| perft.divide())
    }

    fn complete_perft(&self, depth: u32, effort: Effort) -> Result<Arc<Perft>, Error> {
        let memory = Perft::own_memory(depth, effort)?;
        let perft = self.perft_search(depth, effort.kernel, memory.as_ref())?;
        effort.complete(&perft).map(|()| perft)
    }

    pub(crate) fn perft_search(
        &self,
        depth: u32,
        kernel: Kernel,
        memory: Option<&Arc<Buckets>>,
    ) -> Result<Arc<Perft>, Error> {
        Perft::new(self.standard("perft")?, depth, kernel, memory)
    }

    /// `None` unless the board is 8 by 8. Its clocks are not the game's.
    #[inline]
    pub(crate) fn standard_position(&self) -> Option<&Position> {
        if let Variant::Standard(state, _) = &self.0 { Some(&state.position) } else { None }
    }

    /// The position, for a `job` that needs an 8 by 8 board.
    pub(super) fn standard(&self, job: &str) -> Result<(Position, CastlingStyle), Error> {
        match &self.0 {
            Variant::Standard(state, style) => Ok((state.position, *style)),
            Variant::Sized(_) => Err(error!(Unsupported, "{job} needs an 8x8 board")),
        }
    }
}
