//! A position as Python has it: a value that never changes, with the past that it could repeat.

use std::collections::HashSet;

use super::earlier::Earlier;
use super::history::GameState;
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
pub(crate) struct Snapshot {
    /// It is not [settled](GameState::settle).
    state: GameState<Position>,
    pub style: CastlingStyle,
}

impl Snapshot {
    /// `None` unless the text is an ordinary FEN.
    #[inline]
    pub fn of_fen(text: &[u8], options: &Options) -> Option<Self> {
        let position = read_single(text, options.kernel)?;
        let state = GameState::ordinary(position, ordinary_clocks(text));
        Some(Self { state, style: CastlingStyle::of(options.chess960) })
    }

    /// The game must be on an 8 by 8 board.
    #[inline]
    pub fn of_game(game: &Game) -> Self {
        let Variant::Standard(state, style) = &game.0 else {
            unreachable!("the size is the usual")
        };
        Self { state: state.clone(), style: *style }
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

    /// It counts no moves, where it can help that.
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

    /// That of its [`game`](Self::game), at a fraction of the cost.
    pub fn outcome(&self) -> Option<Outcome> {
        let (GameState { position, earlier, .. }, verdict) = (&self.state, self.verdict());
        let state = GameState {
            repetitions: 1 + earlier.latest_first().filter(|&other| other == position).count(),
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
        let earlier = if resets_clock { Earlier::NONE } else { self.state.earlier.clone() };
        let mut state = GameState { earlier, lasting_oddities: Flags::NONE, ..self.state };
        state.step(Played { mv: Some(mv), after, resets_clock });
        Ok(Self { state, style: self.style })
    }

    /// It has no past.
    pub fn mirror(&self) -> Self {
        let mut state = GameState::ordinary(self.position().mirror(), self.clocks());
        state.stepped_over =
            self.state.stepped_over.map(|over| Coord::new(over.file(), 7 - over.rank()));
        Self { state, style: self.style }
    }

    pub fn epd(&self) -> String {
        write::to_string(|out| write::epd(self.position(), self.style, Kernel::default(), out))
    }

    pub fn fen(&self) -> String {
        write::to_string(|out| self.write_fen(self.position(), self.clocks(), out))
    }

    /// Whether some position has stood twice. Until then, no draw depends on the past, even after a move.
    pub fn has_repeated(&self) -> bool {
        let mut seen = HashSet::new();
        self.state.earlier.latest_first().nth(3).is_some()
            && !self
                .state
                .earlier
                .latest_first()
                .chain([self.position()])
                .all(|other| seen.insert(other))
    }

    /// The FEN of the earliest position that it keeps, and the moves from there.
    pub fn text(&self) -> String {
        let mut line: Vec<_> =
            [self.position()].into_iter().chain(self.state.earlier.latest_first()).collect();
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
