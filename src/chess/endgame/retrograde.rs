//! Retrograde analysis on sets of positions, after an idea of H. G. Muller's.
//!
//! A set has one bit for each position, so every move is tried for all 64 squares of Black's king at once.
//! A position starts with the score of its best exit. One side is the attacker, and its mates are found
//! level by level, from the shortest:
//!
//! 1. The defender loses where every step leads to a win, and its best exit loses no later.
//! 2. The attacker wins where a step leads to such a loss, or its best exit wins now.
//!
//! Each new result is taken back along each step, and only the positions that this reaches are looked at
//! again. A side writes only its own part and reads only the other side, so the parts need no lock.

use std::ops::{ControlFlow, Range};

use super::layout::Layout;
use super::score::Score;
use super::table::{Row, mask_of};
use crate::base::search::pause;
use crate::chess::{Bitboard, Color};
use crate::simd::{places_of, prefetch, with_bit_instructions};

/// The level of a word that has no exit left to wait for.
const NEVER: u8 = u8::MAX;
/// This many words are tested for news at once.
const GROUP: usize = 64;
const WORDS_PER_STEP: usize = 4096;

/// What a side's positions may turn out to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Win,
    Loss,
}

impl Goal {
    /// A score's byte from its level, or the reverse. The level counts the loser's moves before the mate.
    #[inline(always)]
    fn convert(self, byte: u8) -> u8 {
        match self {
            Self::Win => !byte,
            Self::Loss => byte,
        }
    }

    /// The lowest level in the row, from this one on.
    #[inline(always)]
    fn next_level(self, row: &Row, from: u8) -> u8 {
        let wait =
            row.iter().fold(u8::MAX, |wait, &byte| wait.min(self.convert(byte).wrapping_sub(from)));
        from.checked_add(wait).filter(|&level| level < self.convert(Score::DRAW.0)).unwrap_or(NEVER)
    }
}

/// What one side reads while it works on a level.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub number: u8,
    pub layout: &'a Layout,
    pub pawns: Bitboard,
    /// The other side, part by part.
    pub opponents: &'a [Side],
}

/// The positions of one part with one side to move. Each set has an item for each word.
pub(super) struct Side {
    pub rows: Vec<Row>,
    turn: Color,
    goal: Goal,
    part: usize,
    first_word: usize,
    /// The squares of White's king that belong to the part.
    white_kings: Bitboard,
    legal: Vec<Bitboard>,
    /// Those that may still reach the goal. A defender's position joins them once its best exit has lost.
    open: Vec<Bitboard>,
    /// Those with a step to a position that was decided since they were last looked at.
    touched: Vec<Bitboard>,
    /// The next level that is the score of some exit.
    due: Vec<u8>,
    /// Those that reached the goal at the latest level.
    decided: Vec<Decided>,
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Decided {
    word: u32,
    kings: Bitboard,
}

impl Side {
    /// The most that it holds for each word, beside its row.
    pub const BYTES_PER_WORD: usize = 3 * size_of::<Bitboard>() + 1 + size_of::<Decided>();

    /// Each row has the scores of its best exits.
    pub fn new(
        (layout, part): (&Layout, usize),
        turn: Color,
        rows: Vec<Row>,
        legal: Vec<Bitboard>,
    ) -> Self {
        let padded = rows.len().next_multiple_of(GROUP);
        Self {
            turn,
            goal: Goal::Win,
            part,
            first_word: layout.words_of(part).start,
            white_kings: layout.kings_of(part),
            legal,
            open: vec![Bitboard::EMPTY; padded],
            touched: vec![Bitboard::EMPTY; padded],
            due: vec![NEVER; padded],
            decided: Vec::with_capacity(rows.len()),
            rows,
        }
    }

    /// Begins the search for one side's wins.
    pub async fn aim_at(&mut self, goal: Goal) {
        self.goal = goal;
        self.decided.clear();
        in_steps(
            (self.rows.len(), WORDS_PER_STEP),
            #[inline(always)]
            |places| {
                for place in places {
                    self.open[place] = self.legal[place].only_if(goal == Goal::Win);
                    self.touched[place] = Bitboard::EMPTY;
                    self.due[place] = goal.next_level(&self.rows[place], 0);
                }
            },
        )
        .await;
    }

    /// Finds the positions that reach the goal at this level.
    pub async fn advance(&mut self, level: Level<'_>) {
        self.decided.clear();
        for source in level.opponents {
            let has_king_steps = self.turn == Color::White
                && (neighbours(source.white_kings) & self.white_kings).is_any();
            if has_king_steps || source.part == self.part {
                in_steps(
                    (source.decided.len(), WORDS_PER_STEP),
                    #[inline(always)]
                    |some| self.take_back(level, &source.decided[some], source.part),
                )
                .await;
            }
        }
        in_steps(
            (self.open.len(), WORDS_PER_STEP),
            #[inline(always)]
            |places| {
                for place in places.step_by(GROUP) {
                    for place in self.news(place, level.number) {
                        match self.goal {
                            Goal::Win => self.find_wins(place, level.number),
                            Goal::Loss => self.find_losses(place, level),
                        }
                    }
                }
            },
        )
        .await;
    }

    pub fn has_decided_any(&self) -> bool {
        !self.decided.is_empty()
    }

    pub fn awaits_exit(&self) -> bool {
        self.due.iter().fold(NEVER, |first, &level| first.min(level)) != NEVER
    }

    /// Ends the search for the other side's wins. A defender that is still open has a step that holds.
    pub async fn hold_draws(&mut self) {
        in_steps(
            (self.rows.len(), WORDS_PER_STEP),
            #[inline(always)]
            |places| {
                for place in places {
                    if self.open[place].is_any() {
                        self.set(place, self.open[place], Score::DRAW);
                    }
                }
            },
        )
        .await;
    }

    /// Marks the positions from which a step leads to these of the other side, which are of one part.
    #[inline(always)]
    fn take_back(&mut self, Level { layout, pawns, .. }: Level, decided: &[Decided], part: usize) {
        let (touched, first_word) = (&mut self.touched[..], self.first_word);
        for &Decided { word, kings } in decided {
            let stand = layout.stand(pawns, word as usize);
            match self.turn {
                Color::White => {
                    _ = stand.try_king_steps(
                        self.white_kings,
                        #[inline(always)]
                        |word, symmetry| {
                            touched[word - first_word] |= symmetry.set(kings);
                            ControlFlow::Continue(())
                        },
                    );
                }
                Color::Black => touched[word as usize - first_word] |= neighbours(kings),
            }
            if part == self.part {
                _ = stand.try_piece_steps(
                    self.turn,
                    #[inline(always)]
                    |place, path| {
                        touched[place] |= kings & !path;
                        ControlFlow::Continue(())
                    },
                );
            }
        }
    }

    /// Those of the [`GROUP`] places from `first` that are touched, or have an exit of this level. Their
    /// rows are far out of the cache, so it starts to fetch them all.
    #[inline(always)]
    fn news(&self, first: usize, level: u8) -> impl Iterator<Item = usize> + use<> {
        let sets =
            self.touched[first..][..GROUP].iter().zip(&self.open[first..][..GROUP]).enumerate();
        let touched = sets.fold(0, |news, (index, (&touched, &open))| {
            news | u64::from((touched & open).is_any()) << index
        });
        let due =
            equal(self.due[first..].first_chunk().expect("the words fill their groups"), level);
        let places = (Bitboard(touched) | due).map(move |index| first + index.index());
        places.clone().for_each(|place| prefetch(&self.rows[place]));
        places
    }

    #[inline(always)]
    fn find_wins(&mut self, place: usize, level: u8) {
        let winning = std::mem::take(&mut self.touched[place]) | self.exits_at(place, level);
        self.decide(place, winning & self.open[place], level);
    }

    #[inline(always)]
    fn find_losses(&mut self, place: usize, level: Level) {
        let joining = self.exits_at(place, level.number) & self.legal[place];
        self.open[place] |= joining;
        let suspects = std::mem::take(&mut self.touched[place]) & self.open[place];
        let mut lost = self.without_escape(place, suspects | joining, level);
        if level.number == 0 {
            // With the attacker to move a position is legal, unless it is check.
            let stalemates = lost & level.opponents[self.part].legal[place];
            self.set(place, stalemates, Score::DRAW);
            lost ^= stalemates;
        }
        self.decide(place, lost, level.number);
    }

    /// Those of the defender's positions in which every legal step leads to a known win.
    #[inline(always)]
    fn without_escape(&self, place: usize, mut kings: Bitboard, level: Level) -> Bitboard {
        let Level { layout, pawns, opponents, .. } = level;
        let unwon = &opponents[self.part].open[..];
        kings &= !neighbours(unwon[place]).only_if(self.turn == Color::Black);
        if kings.is_empty() {
            return kings;
        }
        let mut take_out = |escapes: Bitboard| {
            kings &= !escapes;
            if kings.is_any() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let stand = layout.stand(pawns, self.first_word + place);
        let after_pieces = stand.try_piece_steps(
            self.turn,
            #[inline(always)]
            |place, path| take_out(unwon[place] & !path),
        );
        if after_pieces.is_continue() && self.turn == Color::White {
            _ = stand.try_king_steps(
                !Bitboard::EMPTY,
                #[inline(always)]
                |word, symmetry| {
                    let (part, place) = layout.split(word);
                    take_out(symmetry.restore(opponents[part].open[place]))
                },
            );
        }
        kings
    }

    /// The positions whose best exit has this level. Each word must be asked about every level in turn.
    #[inline(always)]
    fn exits_at(&mut self, place: usize, level: u8) -> Bitboard {
        if self.due[place] != level {
            return Bitboard::EMPTY;
        }
        let row = &self.rows[place];
        self.due[place] = self.goal.next_level(row, level + 1);
        equal(row, self.goal.convert(level))
    }

    #[inline(always)]
    fn decide(&mut self, place: usize, kings: Bitboard, level: u8) {
        if kings.is_any() {
            self.set(place, kings, Score(self.goal.convert(level)));
            self.decided.push(Decided { word: (self.first_word + place) as u32, kings });
        }
    }

    #[inline(always)]
    fn set(&mut self, place: usize, kings: Bitboard, score: Score) {
        self.open[place] &= !kings;
        for (byte, mask) in self.rows[place].iter_mut().zip(mask_of(kings)) {
            *byte = *byte & !mask | score.0 & mask;
        }
    }
}

/// Works through the numbers below `end`, and pauses between steps. `work` must be `#[inline(always)]`.
pub(super) async fn in_steps((end, step): (usize, usize), mut work: impl FnMut(Range<usize>)) {
    for start in (0..end).step_by(step) {
        if start > 0 {
            pause().await;
        }
        with_bit_instructions(
            #[inline(always)]
            || work(start..end.min(start + step)),
        );
    }
}

/// The squares that a king reaches from any of these.
#[inline(always)]
fn neighbours(kings: Bitboard) -> Bitboard {
    let beside = kings.east() | kings.west();
    beside | (beside | kings).forward(Color::White) | (beside | kings).forward(Color::Black)
}

/// A bit for each byte that is this one.
#[inline(always)]
fn equal(bytes: &[u8; 64], byte: u8) -> Bitboard {
    let half = |half: usize| u64::from(places_of::<32>(&bytes.as_chunks().0[half], byte));
    Bitboard(half(0) | half(1) << 32)
}
