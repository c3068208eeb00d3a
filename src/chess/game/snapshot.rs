//! A position as Python has it: a value that never changes, with the [past](super::past) that it needs.

use std::collections::HashSet;

use super::earlier::Earlier;
use super::history::GameState;
use super::main_line::MainLine;
use super::past::{self, LONG_PAST};
use super::rules::{Played, Rules};
use super::{Game, Variant};
use crate::base::error::error;
use crate::chess::kernel::{ordinary_clocks, read_single};
use crate::chess::notation::Clocks;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Coord, Flags, Options, Outcome, Position, Role, Verdict};
use crate::simd::with_bit_instructions;
use crate::{Error, Kernel};

/// A [`Game`] whose draws and oddities are found only when they are asked for.
#[derive(Clone)]
pub(crate) struct Snapshot {
    /// The state is never [settled](GameState::settle).
    state: GameState<Position>,
    /// The number of earlier positions that it keeps.
    kept: u32,
    pub style: CastlingStyle,
}

impl Snapshot {
    /// `None` unless the text is an ordinary FEN.
    #[inline]
    pub fn of_fen(text: &[u8], options: &Options) -> Option<Self> {
        let position = read_single(text, options.kernel)?;
        let state = GameState::ordinary(position, ordinary_clocks(text));
        Some(Self { state, kept: 0, style: CastlingStyle::of(options.chess960) })
    }

    /// The end of a game, which was read with this main line.
    pub fn of_game(game: &Game, line: &MainLine) -> Self {
        let Variant::Standard(state, style) = &game.0 else {
            unreachable!("only a game on an 8 by 8 board has a main line")
        };
        let mut positions = Vec::with_capacity(line.moves.len() + 1);
        positions.push(line.start.0);
        for (ply, noted) in line.moves.iter().enumerate() {
            positions.push(past::after(&positions[ply], noted.mv));
        }
        let (earlier, kept) = needed_past(positions.iter().rev());
        Self { state: GameState { earlier, ..*state }, kept, style: *style }
    }

    /// The first of these consecutive positions, with the others as its past.
    pub fn of_positions<'a>(
        latest_first: impl Iterator<Item = &'a Position> + Clone,
        clocks: Clocks,
        style: CastlingStyle,
    ) -> Self {
        let mut positions = latest_first.clone();
        let position = positions.next().expect("there is a current position");
        let stepped_over = positions.next().and_then(|before| past::stepped_over(before, position));
        let stepped_over = stepped_over.or(position.en_passant).map(Coord::from);
        let (earlier, kept) = needed_past(latest_first);
        let state = GameState { earlier, stepped_over, ..GameState::ordinary(*position, clocks) };
        Self { state, kept, style }
    }

    /// The number of moves that led here, which may be more than it keeps.
    pub fn plies(&self) -> u32 {
        self.state.plies
    }

    pub fn with_plies(mut self, plies: u32) -> Self {
        self.state.plies = plies;
        self
    }

    /// The position, and then the earlier ones that it keeps.
    pub fn latest_first(&self) -> impl Iterator<Item = &Position> + Clone {
        [self.position()].into_iter().chain(self.state.earlier.latest_first())
    }

    /// The same, back to the last capture or pawn move.
    fn reversible(&self) -> impl Iterator<Item = &Position> {
        self.latest_first().take((self.clocks().halfmoves as usize).saturating_add(1))
    }

    pub fn game(&self) -> Game {
        let mut state = self.state.clone();
        state.settle().expect("the side to move has a piece");
        Game(Variant::Standard(state, self.style))
    }

    /// Its own clocks are not those of the game.
    #[inline]
    pub fn position(&self) -> &Position {
        &self.state.position
    }

    pub fn clocks(&self) -> Clocks {
        self.state.clocks
    }

    /// The verdict, with the moves counted only where it depends on their number.
    pub fn verdict(&self) -> Verdict {
        with_bit_instructions(
            #[inline(always)]
            || {
                let position = self.position();
                if position.board.checkers(position.turn).is_any() {
                    return if position.is_mated() { Verdict::Checkmate } else { Verdict::Check };
                }
                // Nearly always a pawn can step that its king does not see, and so is not pinned.
                let lines = position.king(position.turn).map_or(
                    Bitboard::EMPTY,
                    #[inline(always)]
                    |king| attacks::of(position.our(Role::Queen), king, position.occupied()),
                );
                let free_pawns = position.board.pawns() & position.ours() & !lines;
                let can_move = (free_pawns.forward(position.turn) & !position.occupied()).is_any()
                    || !position.legal_moves().is_empty();
                Verdict::new(false, can_move.into())
            },
        )
    }

    /// The outcome of its [`game`](Self::game), at a fraction of the cost.
    pub fn outcome(&self) -> Option<Outcome> {
        let (position, verdict) = (self.position(), self.verdict());
        let state = GameState {
            repetitions: self.reversible().filter(|&other| other == position).count(),
            is_insufficient: position.is_insufficient_material(),
            earlier: Earlier::NONE,
            ..self.state
        };
        let is_check = matches!(verdict, Verdict::Check | Verdict::Checkmate);
        let can_move = matches!(verdict, Verdict::Safe | Verdict::Check);
        state.report_of((is_check, can_move.into())).outcome()
    }

    /// The move is in SAN or UCI. What was odd about this position is forgotten.
    #[inline]
    pub fn after(&self, name: &str) -> Result<Self, Error> {
        let before = self.position();
        let Played { mv, after, resets_clock } = match before.play_one_ordinary(name.as_bytes()) {
            Some((played, length)) if length == name.len() => played,
            _ => before.played(before.parse_move(name)?),
        };
        if after.ours().is_empty() {
            return Err(error!(IllegalPosition, "{} is to move, but has no piece", after.turn));
        }
        let (earlier, kept) = match resets_clock && self.kept as usize >= LONG_PAST {
            true => needed_past(self.latest_first()),
            false => (self.state.earlier.clone(), self.kept),
        };
        let mut state = GameState { earlier, lasting_oddities: Flags::NONE, ..self.state };
        let before = state.advance(Played { mv: Some(mv), after, resets_clock });
        state.earlier.push(Vec::new(), before);
        Ok(Self { state, kept: kept + 1, style: self.style })
    }

    /// The mirrored position, with no earlier ones.
    pub fn mirror(&self) -> Self {
        let mut state = GameState::ordinary(self.position().mirror(), self.clocks());
        state.stepped_over =
            self.state.stepped_over.map(|over| Coord::new(over.file(), 7 - over.rank()));
        Self { state, kept: 0, style: self.style }
    }

    pub fn epd(&self) -> String {
        write::to_string(|out| write::epd(self.position(), self.style, Kernel::default(), out))
    }

    pub fn fen(&self) -> String {
        write::to_string(|out| self.write_fen(self.position(), self.clocks(), out))
    }

    /// A text that has the same draws, now and after a move. It is the FEN until some position has stood twice.
    pub fn text_for_draws(&self) -> String {
        let mut seen = HashSet::new();
        let has_repeated = self.reversible().nth(4).is_some()
            && !self.reversible().all(|other| seen.insert(other));
        if has_repeated { self.text_of(self.reversible().collect()) } else { self.fen() }
    }

    /// A text with all the past that it keeps.
    pub fn text(&self) -> String {
        self.text_of(self.latest_first().collect())
    }

    /// The FEN of the earliest of these positions, which is the last, and the moves from there.
    fn text_of(&self, mut line: Vec<&Position>) -> String {
        line.reverse();
        let (plies, Clocks { halfmoves, move_number }) = (line.len() as u32 - 1, self.clocks());
        let clocks = Clocks {
            halfmoves: halfmoves.saturating_sub(plies),
            move_number: move_number.saturating_sub((plies + line[0].turn.pick(0, 1)) / 2),
        };
        write::to_string(|out| {
            self.write_fen(line[0], clocks, out);
            out.extend_from_slice(if plies > 0 { b" moves" } else { b"" });
            for pair in line.windows(2) {
                out.push(b' ');
                match pair[0].legal_moves().find(|&mv| pair[0].after(mv) == *pair[1]) {
                    Some(mv) => write::uci(mv, self.style, out),
                    None => out.extend_from_slice(b"0000"),
                }
            }
        })
    }

    fn write_fen(&self, position: &Position, clocks: Clocks, out: &mut Vec<u8>) {
        write::epd(position, self.style, Kernel::default(), out);
        write::clocks(clocks, out);
    }
}

/// The positions that the first of these needs behind it, and their number.
fn needed_past<'a>(
    latest_first: impl Iterator<Item = &'a Position> + Clone,
) -> (Earlier<Position>, u32) {
    let needed = past::needed(latest_first.clone());
    let mut positions: Vec<_> = latest_first.take(needed).skip(1).copied().collect();
    positions.reverse();
    let mut earlier = Earlier::NONE;
    earlier.extend(positions);
    (earlier, needed as u32 - 1)
}
