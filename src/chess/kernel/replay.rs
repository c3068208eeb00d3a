//! Plays the ordinary moves of a game. Promotion, en passant and every fault are left to the careful code.
//!
//! From a move's text to the safety of its king is one long chain, and a CPU sees too few instructions
//! ahead to overlap two of those. So a run of moves takes three short loops: all are read, all are
//! played, and then the kings are looked at in lanes. The run is cut before the first move that left
//! its king in check.

use arrayvec::ArrayVec;

use super::lanes::Boards;
use super::screen::checks_their_king;
use super::word::{self, LEXICON, Lexicon, Word};
use crate::Kernel;
use crate::chess::game::main_line::{MainLine, NotedMove};
use crate::chess::game::rules::{CoordMove, History, Played};
use crate::chess::notation::moves::MoveText;
use crate::chess::notation::write::{self, ShortText};
use crate::chess::position::attacks;
use crate::chess::position::board::Board;
use crate::chess::{Bitboard, Color, Move, Piece, Position, Role, Square};
use crate::simd::{MAX_LANES, Routine, Simd, Vector};

/// Plays the ordinary moves that start the text, each with a space after it, and returns their length.
/// It makes no move from a position that `stops` it. A line is only for a replay that never stops so.
#[inline(always)]
pub(crate) fn replay(
    position: &mut Position,
    text: &[u8],
    history: &mut History<Position>,
    mut line: Option<&mut MainLine>,
    stops: impl Fn(&Position) -> bool,
) -> usize {
    if stops(position) {
        return 0;
    }
    let (mut run, mut length) = (MoveRun::new(), 0);
    loop {
        run.play(position, &text[length..]);
        let mut plies = 0;
        while plies < run.len() && !stops(&run.after(plies)) {
            plies += 1;
        }
        if let Some(line) = &mut line {
            Kernel::default().run_narrow(Note { run: &run, text: &text[length..], line });
        }
        let last_reset = (0..plies).rfind(|&ply| run.resets_clock(ply));
        if last_reset.is_some() {
            history.recent.clear();
        }
        let may_recur = last_reset.map_or(0, |ply| ply + 1)..plies;
        history.recent.extend(may_recur.map(|ply| run.after(ply)));
        history.plies += plies;
        (*position, length) = (run.after(plies), length + run.length(plies));
        if plies < MoveRun::MOST {
            return length;
        }
    }
}

/// Plays the first move of the text if it is an ordinary one, and returns its length too.
#[inline(always)]
pub(crate) fn replay_one(position: &Position, text: &[u8]) -> Option<(Played<Position>, usize)> {
    let (word, length) = LEXICON.read(text, position.turn)?;
    let (from, piece) = mover(&LEXICON, &position.board, position.turn, &word)?;
    let after = position.lift(piece.role, from).put_down(piece, word.to);
    let played = Ply { from, to: word.to, end: 0 }.played(&position.board, after);
    after.board.checkers(position.turn).is_empty().then_some((played, length))
}

/// Consecutive ordinary moves, all of them legal.
pub(crate) struct MoveRun {
    start: Position,
    len: usize,
    plies: [Ply; Self::MOST],
    /// After each number of plies, from 0: the board, and the squares that moves have left or reached.
    boards: [[u64; 4]; Self::MOST + 1],
    touched: [Bitboard; Self::MOST + 1],
}

#[derive(Clone, Copy)]
struct Ply {
    from: Square,
    to: Square,
    /// Where the next move's text starts.
    end: u16,
}

impl Ply {
    /// In castling, the king goes to its own rook.
    #[inline(always)]
    fn resets_clock(self, before: &Board, turn: Color) -> bool {
        before.pawns().contains(self.from) | before.side(!turn).contains(self.to)
    }

    #[inline(always)]
    fn played(self, before: &Board, after: Position) -> Played<Position> {
        let mv = CoordMove { from: self.from.into(), to: self.to.into(), promotion: None };
        Played { mv, after, resets_clock: self.resets_clock(before, !after.turn) }
    }
}

impl MoveRun {
    pub const MOST: usize = 32;

    pub fn new() -> Self {
        let corner = Square::new(0, 0);
        Self {
            start: Position::EMPTY,
            len: 0,
            plies: [Ply { from: corner, to: corner, end: 0 }; _],
            boards: [[0; 4]; _],
            touched: [Bitboard::EMPTY; _],
        }
    }

    /// Becomes the run that starts the text.
    #[inline(never)]
    pub fn play(&mut self, start: &Position, text: &[u8]) {
        (self.start, self.boards[0], self.len) = (*start, start.board.0, 0);
        Kernel::default().run_narrow(Play { run: self, text });
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// That of the text of the first few plies.
    pub fn length(&self, plies: usize) -> usize {
        self.plies[..plies].last().map_or(0, |ply| ply.end.into())
    }

    #[inline(always)]
    pub fn played(&self, ply: usize) -> Played<Position> {
        self.plies[ply].played(&Board(self.boards[ply]), self.after(ply + 1))
    }

    /// The ply in SAN, if it is no mate. `None` where the text that was played does not settle that.
    #[inline(always)]
    pub fn san(&self, ply: usize, text: &[u8], checks: bool) -> Option<ShortText> {
        let (Ply { from, to, .. }, board) = (self.plies[ply], Board(self.boards[ply]));
        let mv = Move::of(board.role_at(from)?, from, to);
        // A move whose text names no origin has no rival, or the run would have ended there.
        let is_plain =
            (mv.role == Role::Pawn) | word::names_no_origin(&text[self.length(ply)..], to);
        is_plain.then_some(write::plain_san(mv, board.occupied().contains(to), checks))
    }

    #[inline(always)]
    fn resets_clock(&self, ply: usize) -> bool {
        self.plies[ply].resets_clock(&Board(self.boards[ply]), self.turn_after(ply))
    }

    #[inline(always)]
    fn turn_after(&self, plies: usize) -> Color {
        Color::ALL[(self.start.turn as usize + plies) % 2]
    }

    /// The position after the first few plies.
    #[inline(always)]
    pub fn after(&self, plies: usize) -> Position {
        let (start, touched) = (&self.start, self.touched[plies]);
        let kings = start.board.kings() & touched;
        let home = |color| {
            Bitboard::relative_rank(color, 0).only_if((kings & start.by_color(color)).is_any())
        };
        Position {
            board: Board(self.boards[plies]),
            castling: start.castling & !(touched | home(Color::White) | home(Color::Black)),
            en_passant: start.en_passant.filter(|_| plies == 0),
            turn: self.turn_after(plies),
            clocks: start.clocks,
        }
    }

    /// A bit for each of the next few plies, from `first`. It is set if after that ply a side attacks the
    /// other's king. The side is `attacker` for the first, and then alternates.
    #[inline(always)]
    fn checks_by<S: Simd>(&self, attacker: Color, first: usize) -> u32 {
        /// All ones where Black is to move.
        static TURNS: [[u64; 2]; MAX_LANES] = [[0, !0]; _];
        let black = S::U64s::load(&TURNS.as_flattened()[attacker as usize..]);
        checks_their_king(&Boards::load(&self.boards[first + 1..], black, S::U64s::splat(0)))
            .nonzero()
    }

    #[inline(always)]
    fn set(&mut self, index: usize, ply: Ply, after: Board) {
        self.touched[index + 1] = self.touched[index] | ply.from.bit() | ply.to.bit();
        (self.plies[index], self.boards[index + 1]) = (ply, after.0);
    }
}

struct Play<'a> {
    run: &'a mut MoveRun,
    text: &'a [u8],
}

impl Routine for Play<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self) {
        while self.play_words().is_some() && self.castle().is_some() {}
        let run = self.run;
        for first in (0..run.len).step_by(S::U64s::LANES) {
            if let illegal @ 1.. = run.checks_by::<S>(run.turn_after(first + 1), first) {
                run.len = run.len.min(first + illegal.trailing_zeros() as usize);
                return;
            }
        }
    }
}

impl Play<'_> {
    /// `None` unless it plays all the words that it can read.
    #[inline(always)]
    fn play_words(&mut self) -> Option<()> {
        let (run, lexicon) = (&mut *self.run, &*LEXICON);
        let (mut end, mut turn) = (run.length(run.len), run.turn_after(run.len));
        let mut words = ArrayVec::<_, { MoveRun::MOST }>::new();
        for _ in run.len..MoveRun::MOST {
            let Some((word, length)) = lexicon.read(&self.text[end..], turn) else { break };
            end += length;
            words.push((word, turn, end as u16));
            turn = !turn;
        }
        let mut board = Board(run.boards[run.len]);
        for (index, (word, turn, end)) in (run.len..MoveRun::MOST).zip(&words) {
            let (from, piece) = mover(lexicon, &board, *turn, word)?;
            board = board.without(from.bit()).with(word.to, piece);
            run.set(index, Ply { from, to: word.to, end: *end }, board);
            run.len = index + 1;
        }
        Some(())
    }

    #[inline(always)]
    fn castle(&mut self) -> Option<()> {
        let run = &mut *self.run;
        let start = (run.len < MoveRun::MOST).then(|| run.length(run.len))?;
        let ((wing, length), position) = (word::castling(&self.text[start..])?, run.after(run.len));
        let mv = position.find_move(&MoveText::Castle(wing)).ok()?;
        let ply = Ply { from: mv.from, to: mv.to, end: (start + length) as u16 };
        run.set(run.len, ply, position.after(mv).board);
        run.len += 1;
        Some(())
    }
}

/// Adds the moves of a run to a main line. Checks are found in lanes. The few moves whose text does not
/// settle their SAN are then named by the careful code.
struct Note<'a> {
    run: &'a MoveRun,
    text: &'a [u8],
    line: &'a mut MainLine,
}

impl Routine for Note<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self { run, text, line } = self;
        let mut checks = 0;
        for first in (0..run.len).step_by(S::U64s::LANES).take_while(|_| line.has_san) {
            checks |= run.checks_by::<S>(run.turn_after(first), first) << first;
        }
        let (plies, first, text_read) = (&run.plies[..run.len], line.moves.len(), line.text_read);
        let (mut start, mut unusual, has_san) = (0, 0_u32, line.has_san);
        line.moves.extend(plies.iter().zip(&run.boards).enumerate().map(
            #[inline(always)]
            |(ply, (&Ply { from, to, end }, &board))| {
                let mv = Move::of(Board(board).role_at(from).unwrap_or(Role::Pawn), from, to);
                let san = if has_san {
                    run.san(ply, text, checks >> ply & 1 == 1)
                } else {
                    Some(ShortText::default())
                };
                unusual |= u32::from(san.is_none()) << ply;
                start = end.into();
                NotedMove {
                    mv: Some(mv),
                    san: san.unwrap_or_default(),
                    end: (text_read + start) as u32,
                }
            },
        ));
        // Only the last move can be a mate.
        unusual |= checks & (1_u64 << run.len >> 1) as u32;
        for ply in Bitboard(unusual.into()).map(Square::index) {
            let NotedMove { mv, san, .. } = &mut line.moves[first + ply];
            *san = mv.map_or(*san, |mv| write::short_san(&run.after(ply), mv));
        }
        line.text_read += start;
    }
}

/// The one piece that can make the move, if its king does not matter. `None` too where there are two.
#[inline(always)]
fn mover(lexicon: &Lexicon, board: &Board, turn: Color, word: &Word) -> Option<(Square, Piece)> {
    let told;
    let word = if word.role.is_some() {
        word
    } else {
        told = lexicon.with_role(word, board, turn)?;
        &told
    };
    let (piece, to, occupied) =
        (Piece { color: turn, role: word.role? }, word.to, board.occupied());
    let in_the_way = |from: Square| attacks::between(from, to) & occupied;
    let mut origins = word.origins & board.all(piece);
    if origins.is_many() {
        for from in origins {
            origins ^= from.bit().only_if(in_the_way(from).is_any());
        }
        origins = origins.only_if(!origins.is_many());
    }
    let (from, theirs) = (origins.first()?, board.side(!piece.color));
    if (in_the_way(from) | word.en_passant & board.pawns() & theirs).is_any() {
        return None;
    }
    word.demands.allows_target(occupied.contains(to), theirs.contains(to)).then_some((from, piece))
}
