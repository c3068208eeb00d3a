//! A position with its history: from what a text states, through its moves, to the report.

use super::earlier::Earlier;
use super::main_line::MainLine;
use super::move_reader::MoveReader;
use super::rules::census::Census;
use super::rules::{Checkers, CoordMove, History, Played, Rules};
use super::turn::Turn;
use crate::Error;
use crate::base::error::error;
use crate::chess::kernel::{Replayed, replay};
use crate::chess::notation::moves;
use crate::chess::notation::refusal::Refusal;
use crate::chess::notation::{Clocks, Setup};
use crate::chess::{
    Color, Coord, Draw, Flags, Oddity, Options, Position, PositionFilter, Report, Role, Size,
    Verdict,
};
use crate::simd::with_bit_instructions;

/// A valid position, and what the moves that led to it left behind.
#[derive(Clone, Debug)]
pub(crate) struct GameState<P> {
    pub position: P,
    pub clocks: Clocks,
    /// The number of moves that were played.
    pub plies: u32,
    /// The square that the last move passed, at least where a pawn could take there but for a pin.
    pub stepped_over: Option<Coord>,
    /// How often the position has stood, this time included.
    pub(super) repetitions: usize,
    pub(super) earlier: Earlier<P>,
    pub(super) is_insufficient: bool,
    pub(super) oddities: Flags<Oddity>,
    /// Those of the start, and of a pass. The others last only as long as their position.
    pub(super) lasting_oddities: Flags<Oddity>,
    pub(super) lone_king: bool,
    pub(super) strict: bool,
}

impl<P: Rules> GameState<P> {
    pub fn new(setup: &Setup, options: &Options) -> Result<Self, Error> {
        Self::start(setup, options)?.after_all(setup.moves, None)
    }

    /// The state after all these moves from a [start](Self::start). Each move is noted in the line.
    pub(super) fn after_all(
        mut self,
        moves: &str,
        line: Option<&mut MainLine>,
    ) -> Result<Self, Error> {
        if !moves.is_empty() {
            let history = History { recent: Vec::with_capacity(20), plies: 0 };
            self.play_rest(MoveReader::new(moves), self.position.turn(), history, line)?;
        }
        self.check_strictly().map(|()| self)
    }

    /// A position that the kernel found nothing odd in.
    #[inline]
    pub const fn ordinary(position: P, clocks: Clocks) -> Self {
        Self {
            position,
            clocks,
            plies: 0,
            stepped_over: None,
            repetitions: 1,
            earlier: Earlier::NONE,
            is_insufficient: false,
            oddities: Flags::NONE,
            lasting_oddities: Flags::NONE,
            lone_king: false,
            strict: false,
        }
    }

    /// The state before any of the moves.
    pub(super) fn start(setup: &Setup, options: &Options) -> Result<Self, Error> {
        let mut position = P::arrange(setup);
        let census = position.census();
        for color in Color::ALL {
            if census.army(color).count(Role::King) > 1 {
                return Err(too_many_kings(&position, color));
            }
        }
        let stated = setup.turn.or(options.side_to_move);
        if stated.unwrap_or_else(|| infer_turn(&position, &census, options)) == Color::Black {
            position = position.pass();
        }
        let waiting = !position.turn();
        if let Some(&(coord, role)) = position.checkers_of(waiting).first() {
            let (side, role) = (waiting.name(), role.name());
            return Err(error!(
                IllegalPosition,
                "{side} is in check from the {role} on {coord}, but it is not {side}'s turn"
            ));
        }

        let mut oddities = Flags::default();
        let double_step = position.claim_rights(setup, &mut oddities);
        let mut state = Self {
            stepped_over: setup.en_passant.filter(|_| double_step),
            oddities,
            lone_king: setup.lone_king,
            strict: options.strict,
            ..Self::ordinary(position, setup.clocks)
        };
        state.inspect(&census, state.stepped_over)?;
        state.lasting_oddities = state.oddities;
        Ok(state)
    }

    fn check_strictly(&self) -> Result<(), Error> {
        if self.strict && !self.oddities.is_empty() {
            let names: Vec<_> = self.oddities.iter().map(crate::chess::Flag::name).collect();
            return Err(error!(
                IllegalPosition,
                "no game reaches this position: {}",
                names.join(", ")
            ));
        }
        Ok(())
    }

    pub fn report(&self) -> Report {
        self.report_of((self.position.is_in_check(), self.position.move_count()))
    }

    #[inline(always)]
    pub fn report_of(&self, (is_check, legal_moves): (bool, u32)) -> Report {
        let (side_to_move, verdict) = (self.position.turn(), Verdict::new(is_check, legal_moves));
        let mut draws = Flags::default();
        if verdict != Verdict::Checkmate {
            draws.add_if(self.is_insufficient, Draw::InsufficientMaterial);
            draws.add_if(self.clocks.halfmoves >= 100, Draw::FiftyMoves);
            draws.add_if(self.clocks.halfmoves >= 150, Draw::SeventyFiveMoves);
            draws.add_if(self.repetitions >= 3, Draw::ThreefoldRepetition);
            draws.add_if(self.repetitions >= 5, Draw::FivefoldRepetition);
        }
        Report {
            verdict,
            side_to_move,
            legal_moves,
            draws,
            oddities: self.oddities,
            lone_king: self.lone_king,
        }
    }

    /// By fivefold repetition or by 75 moves. A mate on the last of those moves stands (Law 9.6).
    pub fn is_drawn_without_claim(&self) -> bool {
        (self.repetitions >= 5 || self.clocks.halfmoves >= 150)
            && self.report().verdict != Verdict::Checkmate
    }

    /// Notes what is odd about the current position.
    fn inspect(&mut self, census: &Census, stepped_over: Option<Coord>) -> Result<(), Error> {
        let turn = self.position.turn();
        self.is_insufficient = census.is_insufficient();
        if census.army(turn).is_empty() {
            return Err(error!(IllegalPosition, "{} is to move, but has no piece", turn.name()));
        }
        let too_large = census.armies.iter().any(|army| army.is_too_large());
        let impossible = self.position.king_of(turn).is_some_and(|king| {
            is_impossible_check(king, turn, &self.position.checkers_of(turn), stepped_over)
        });
        self.oddities.add_if(!census.has_both_kings() && !self.lone_king, Oddity::MissingKing);
        self.oddities.add_if(census.pawn_on_back_rank, Oddity::PawnOnBackRank);
        let standard = self.position.size() == Size::STANDARD;
        self.oddities.add_if(too_large && standard, Oddity::TooMuchMaterial);
        self.oddities.add_if(impossible, Oddity::ImpossibleCheck);
        Ok(())
    }

    /// Plays the moves that follow those in the history. The clocks are still those before the first.
    fn play_rest(
        &mut self,
        mut text: MoveReader,
        first_mover: Color,
        mut history: History<P>,
        mut line: Option<&mut MainLine>,
    ) -> Result<(), Error> {
        loop {
            let length =
                self.position.play_ordinary(text.rest(), &mut history, line.as_deref_mut());
            text.skip(length);
            self.stepped_over = self.stepped_over.filter(|_| length == 0);
            let Some(played) = text.play_next(&self.position, history.plies) else { break };
            let Played { mv, after, resets_clock } = played?;
            if let Some(line) = &mut line {
                line.text_read = text.offset();
                self.position.note_move(mv, line);
            }
            self.oddities.add_if(mv.is_none(), Oddity::NullMove);
            self.stepped_over = mv.and_then(CoordMove::stepped_over);
            history.note(std::mem::replace(&mut self.position, after), resets_clock);
        }
        self.take_history(first_mover, history);
        self.inspect(&self.position.census(), None)
    }

    #[inline]
    fn take_history(&mut self, first_mover: Color, History { recent, plies }: History<P>) {
        self.plies = plies as u32;
        self.repetitions += recent.iter().filter(|&earlier| *earlier == self.position).count();
        self.clocks = self.clocks.after_many(first_mover, plies, recent.len());
        self.lasting_oddities = self.oddities;
        self.earlier.extend(recent);
    }

    /// The state after one more move.
    pub fn after(&self, text: &str) -> Result<Self, Error> {
        let played = match moves::read(text.trim()) {
            Some((_, token)) => self.position.play_token(&token),
            None => Err(Refusal::Unreadable),
        };
        let played = played.map_err(|why| why.of(text, self.position.turn()))?;
        let mut next = self.clone();
        next.step(played);
        next.settle().and_then(|()| next.check_strictly()).map(|()| next)
    }

    /// Plays a move and remembers the position before it. The state must then be [settled](Self::settle).
    #[inline]
    pub fn step(&mut self, played: Played<P, Option<CoordMove>>) {
        let resets_clock = played.resets_clock;
        let before = self.advance(played);
        self.remember(before, resets_clock);
    }

    /// Finds the repetitions of the position, and what is odd about it.
    pub fn settle(&mut self) -> Result<(), Error> {
        self.repetitions =
            1 + self.earlier.latest_first().filter(|&earlier| *earlier == self.position).count();
        self.inspect(&self.position.census(), None)
    }

    /// Returns the position before. The repetitions, and what is odd about the new one, are still to find.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        Played { mv, after, resets_clock }: Played<P, Option<CoordMove>>,
    ) -> P {
        self.clocks = self.clocks.after(self.position.turn(), resets_clock);
        (self.plies, self.stepped_over) = (self.plies + 1, mv.and_then(CoordMove::stepped_over));
        self.lasting_oddities.add_if(mv.is_none(), Oddity::NullMove);
        self.oddities = self.lasting_oddities;
        std::mem::replace(&mut self.position, after)
    }

    fn remember(&mut self, before: P, resets_clock: bool) {
        if resets_clock {
            self.earlier = Earlier::NONE;
        } else {
            self.earlier.push(Vec::new(), before);
        }
    }
}

/// Plays a game one move at a time. Each state is the one that the moves so far would give.
#[derive(Debug)]
pub(crate) struct Stepper<'a, P> {
    pub state: GameState<P>,
    /// `None` where pieces may have been taken since it was made.
    census: Option<Census>,
    pub text: MoveReader<'a>,
    history: History<P>,
    /// Whether each state knows the positions before it, which only one that is played on needs.
    pub shares_history: bool,
}

impl<'a, P: Rules> Stepper<'a, P> {
    pub fn new(setup: &Setup<'a>, options: &Options) -> Result<Self, Error> {
        let state = GameState::<P>::start(setup, options)?;
        state.check_strictly()?;
        let (text, history) =
            (MoveReader::new(setup.moves), History { recent: Vec::with_capacity(20), plies: 0 });
        Ok(Self { state, census: None, text, history, shares_history: true })
    }

    /// `None` at the game's end. After an error the state is of no use.
    pub fn step(&mut self) -> Option<Result<Turn, Error>> {
        let played = match self.text.play_ordinary(&self.state.position) {
            Some(ordinary) => Ok(ordinary),
            None => self.text.play_next(&self.state.position, self.history.plies)?,
        };
        Some(played.and_then(|played| {
            let (state, mv, resets_clock) = (&mut self.state, played.mv, played.resets_clock);
            let before = state.advance(played);
            if self.shares_history {
                state.remember(before.clone(), resets_clock);
            }
            self.history.note(before, resets_clock);
            self.arrive(resets_clock).map(|()| Turn(mv))
        }))
    }

    /// Finds the repetitions of a new position, and what is odd about it.
    #[inline(always)]
    fn arrive(&mut self, has_other_pieces: bool) -> Result<(), Error> {
        self.count_repetitions();
        self.census.take_if(|_| has_other_pieces);
        let state = &mut self.state;
        state.inspect(self.census.get_or_insert_with(|| state.position.census()), None)?;
        state.check_strictly()
    }

    #[inline(always)]
    fn count_repetitions(&mut self) {
        let (state, recent) = (&mut self.state, &self.history.recent);
        let same_turn = recent.as_rchunks::<2>().1.iter().rev();
        state.repetitions =
            1 + same_turn.filter(|[earlier, _]| *earlier == state.position).take(4).count();
    }
}

impl GameState<Position> {
    /// A game from the start position. `moves` are all of its moves, unless the lanes have played them all.
    #[inline]
    pub(super) fn after_replay(
        Replayed { position, stepped_over, history, .. }: Replayed,
        moves: Option<&str>,
        options: &Options,
    ) -> Result<Self, Error> {
        let (stepped_over, strict) = (stepped_over.map(Coord::from), options.strict);
        let mut state = Self { stepped_over, strict, ..Self::ordinary(position, Clocks::START) };
        let Some(moves) = moves else {
            // No legal game leads to an oddity.
            state.is_insufficient = position.is_insufficient_material();
            state.take_history(Color::White, history);
            return Ok(state);
        };
        let mut text = MoveReader::new(moves);
        text.skip(moves.split_inclusive(' ').take(history.plies).map(str::len).sum());
        state.play_rest(text, Color::White, history, None)?;
        state.check_strictly().map(|()| state)
    }

    /// A game that starts here, with the position's clocks.
    pub fn of_position(position: Position) -> Result<Self, Error> {
        let [halfmoves, move_number] = position.clocks.map(Into::into);
        let stepped_over = position.en_passant.map(Coord::from);
        let mut state =
            Self { stepped_over, ..Self::ordinary(position, Clocks { halfmoves, move_number }) };
        state.inspect(&position.census(), stepped_over)?;
        Ok(Self { lasting_oddities: state.oddities, ..state })
    }
}

impl Stepper<'_, Position> {
    /// Whether the kernel may play on: from here, an ordinary move leads to nothing odd, and to no error.
    pub fn is_ordinary(&self) -> bool {
        !self.shares_history && !self.state.lone_king && self.state.oddities.is_empty()
    }

    /// The rest of a step, for such a move from such a position.
    #[inline(always)]
    pub fn advance_ordinarily(&mut self, played: Played<Position, Option<CoordMove>>) {
        let resets_clock = played.resets_clock;
        self.history.note(self.state.advance(played), resets_clock);
        self.count_repetitions();
        self.state.is_insufficient = self.state.position.is_insufficient_material();
        self.census = None;
    }

    /// Plays on at the kernel's speed, but not past a position that passes the filter. It may stop
    /// at any other too.
    pub fn skip_to(&mut self, filter: &PositionFilter) {
        if !self.is_ordinary() {
            return;
        }
        let (state, history) = (&mut self.state, &mut self.history);
        let (first_mover, before) = (state.position.turn(), history.plies);
        let length = with_bit_instructions(
            #[inline(always)]
            || {
                replay(
                    &mut state.position,
                    self.text.rest(),
                    history,
                    None,
                    #[inline(always)]
                    |position| filter.passes(position),
                )
            },
        );
        if let plies @ 1.. = history.plies - before {
            self.text.skip(length);
            state.clocks = state.clocks.after_many(first_mover, plies, history.recent.len());
            (state.plies, state.stepped_over) = (history.plies as u32, None);
            self.arrive(true).expect("both kings stand, and nothing is odd");
        }
    }
}

fn infer_turn(position: &impl Rules, census: &Census, options: &Options) -> Color {
    let in_check = Color::ALL.into_iter().find(|&color| !position.checkers_of(color).is_empty());
    let only_black_has_king = census.has_king(Color::Black) && !census.has_king(Color::White);
    in_check.or(options.usual_side).unwrap_or(if only_black_has_king {
        Color::Black
    } else {
        Color::White
    })
}

fn too_many_kings(position: &impl Rules, color: Color) -> Error {
    let is_king = |&coord: &Coord| {
        position.piece_on(coord).is_some_and(|p| (p.color, p.role) == (color, Role::King))
    };
    let kings: Vec<_> = position.size().coords().filter(is_king).take(2).collect();
    error!(
        IllegalPosition,
        "{} has more than one king, on {} and {}",
        color.name(),
        kings[0],
        kings[1]
    )
}

/// Whether no single move could have given these checks to `color`'s king.
fn is_impossible_check(
    king: Coord,
    color: Color,
    checkers: &Checkers,
    stepped_over: Option<Coord>,
) -> bool {
    let on_one_line = |a: Coord, b: Coord| {
        let ((a_files, a_ranks), (b_files, b_ranks)) = (king.offset_to(a), king.offset_to(b));
        i32::from(a_files) * i32::from(b_ranks) == i32::from(a_ranks) * i32::from(b_files)
    };
    let impossible_pair = match checkers[..] {
        [] | [_] => false,
        [(a, a_role), (b, b_role)] => !(a_role.slides() || b_role.slides()) || on_one_line(a, b),
        _ => true,
    };
    impossible_pair
        || stepped_over.is_some_and(|over| {
            let (from_rank, to_rank) = color.pick((6, 4), (1, 3));
            let (from, to) = (Coord::new(over.file(), from_rank), Coord::new(over.file(), to_rank));
            let uncovered = |checker: Coord| {
                on_one_line(from, checker) && king.min(checker) < from && from < king.max(checker)
            };
            checkers.iter().any(|&(checker, _)| checker != to && !uncovered(checker))
        })
}
