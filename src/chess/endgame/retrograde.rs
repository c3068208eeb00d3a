//! Retrograde analysis on sets of positions, after an idea of H. G. Muller's.
//!
//! A set has one bit for each position, so every move is tried for all 64 squares of Black's king at once.
//! A block starts with the score of each position's best exit. Then each side is the attacker in turn, and
//! its mates are found level by level, from the shortest:
//!
//! 1. The defender loses where every step leads to a win, and its best exit loses no later.
//! 2. The attacker wins where a step leads to such a loss, or its best exit wins now.
//!
//! A new result is taken back along each step, and only the positions that this reaches are looked at again.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::ending::Ending;
use super::exits::{Exits, legal_kings};
use super::layout::{Layout, Step};
use super::score::Score;
use super::table::{Block, Row, Table};
use crate::chess::position::board::Board;
use crate::chess::types::bitboard::BITS_AS_BYTES;
use crate::chess::{Bitboard, Color};
use crate::simd::{places_of, prefetch, with_bit_instructions};

/// The level of a word that has no exit left to wait for.
const NEVER: u8 = u8::MAX;
/// This many words are tested for news at once.
const GROUP: usize = 64;

/// The most memory of an ending's table, and the memory that building it takes beside that.
pub(super) fn memory(ending: Ending) -> (usize, usize) {
    let layout = Layout::of(ending);
    let rows = 2 * layout.words() * layout.blocks();
    (rows * size_of::<Row>(), layout.words() * (6 * size_of::<Bitboard>() + 2))
}

pub(super) fn build(ending: Ending, successors: &[Arc<Table>]) -> Table {
    let layout = Layout::of(ending);
    let mut table = Table { ending, blocks: vec![Block::default(); layout.blocks()], layout };
    for (block, pawns) in table.layout.blocks_in_order() {
        table.blocks[block] = with_bit_instructions(
            #[inline(always)]
            || solve(&Exits { own: &table, successors }, &pawns),
        );
    }
    table
}

#[inline(always)]
fn solve(exits: &Exits, pawns: &Board) -> Block {
    let layout = &exits.own.layout;
    let mut block: Block = Color::ALL.map(|_| bytemuck::zeroed_vec(layout.words()));
    let mut legal = Color::ALL.map(|_| vec![Bitboard::EMPTY; layout.words()]);
    for word in 0..layout.words() {
        let Some(board) = layout.board(pawns, word) else { continue };
        for turn in Color::ALL {
            let kings = legal_kings(&board, turn);
            legal[turn as usize][word] = kings;
            exits.score(&board, turn, kings, &mut block[turn as usize][word]);
        }
    }
    for attacker in Color::ALL {
        let [attack, defence] = block
            .get_disjoint_mut([attacker as usize, !attacker as usize])
            .expect("the sides differ");
        let none = || vec![Bitboard::EMPTY; layout.words()];
        let attack = Side::new(attack, attacker, legal[attacker as usize].clone(), Goal::Win);
        let defence = Side::new(defence, !attacker, none(), Goal::Loss);
        Levels {
            layout,
            pawns: pawns.occupied(),
            attack,
            defence,
            legal_defences: &legal[!attacker as usize],
        }
        .run();
    }
    block
}

/// What a side's positions may turn out to be.
#[derive(Clone, Copy)]
enum Goal {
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

/// The positions with one side to move, each set by word.
struct Side<'a> {
    rows: &'a mut [Row],
    turn: Color,
    goal: Goal,
    /// Those that may still reach the goal. A defender's position joins them once its best exit has lost.
    open: Vec<Bitboard>,
    /// Those with a step to a position that was decided since they were last looked at.
    touched: Vec<Bitboard>,
    /// The next level that is the score of some exit.
    due: Vec<u8>,
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn new(rows: &'a mut [Row], turn: Color, mut open: Vec<Bitboard>, goal: Goal) -> Self {
        let (words, mut due) = (rows.len().next_multiple_of(GROUP), Vec::new());
        due.extend(rows.iter().map(|row| goal.next_level(row, 0)));
        due.resize(words, NEVER);
        open.resize(words, Bitboard::EMPTY);
        Self { touched: vec![Bitboard::EMPTY; words], rows, turn, goal, open, due }
    }

    /// The positions whose best exit has this level. Each word must be asked about every level in turn.
    #[inline(always)]
    fn exits_at(&mut self, word: usize, level: u8) -> Bitboard {
        if self.due[word] != level {
            return Bitboard::EMPTY;
        }
        let row = &self.rows[word];
        self.due[word] = self.goal.next_level(row, level + 1);
        equal(row, self.goal.convert(level))
    }

    #[inline(always)]
    fn decide(&mut self, word: usize, kings: Bitboard, score: Score) {
        self.open[word] &= !kings;
        let row = &mut self.rows[word];
        for (squares, rank) in row.as_chunks_mut().0.iter_mut().zip(kings.0.to_le_bytes()) {
            let chosen = u64::from_le_bytes(BITS_AS_BYTES[usize::from(rank)]);
            let kept = u64::from_le_bytes(*squares) & !(0xff * chosen);
            *squares = (kept | (u64::from(score.0) * chosen)).to_le_bytes();
        }
    }

    fn awaits_exit(&self) -> bool {
        self.due.iter().fold(NEVER, |first, &level| first.min(level)) != NEVER
    }

    /// Those of the [`GROUP`] words from `first` that are touched, or have an exit of this level. Their rows
    /// are far out of the cache, so it starts to fetch them all.
    #[inline(always)]
    fn news(&self, first: usize, level: u8) -> impl Iterator<Item = usize> + use<> {
        let sets =
            self.touched[first..][..GROUP].iter().zip(&self.open[first..][..GROUP]).enumerate();
        let touched = sets.fold(0, |news, (index, (&touched, &open))| {
            news | u64::from((touched & open).is_any()) << index
        });
        let due =
            equal(self.due[first..].first_chunk().expect("the words fill their groups"), level);
        let words = (Bitboard(touched) | due).map(move |index| first + index.index());
        words.clone().for_each(|word| prefetch(&self.rows[word]));
        words
    }

    /// Marks this side's positions from which a step leads to these of the other side.
    #[inline(always)]
    fn take_back(&mut self, layout: &Layout, (pawns, word): (Bitboard, usize), kings: Bitboard) {
        let touched = &mut self.touched[..];
        touched[word] |= neighbours(kings).only_if(self.turn == Color::Black);
        _ = layout.try_each_step(
            (pawns, word),
            self.turn,
            #[inline(always)]
            |Step { word, symmetry, path }| {
                touched[word] |= symmetry.set(kings & !path);
                ControlFlow::Continue(())
            },
        );
    }
}

/// The search for one side's wins in one block.
struct Levels<'a> {
    layout: &'a Layout,
    pawns: Bitboard,
    attack: Side<'a>,
    defence: Side<'a>,
    legal_defences: &'a [Bitboard],
}

impl Levels<'_> {
    #[inline(always)]
    fn run(mut self) {
        let groups = (0..self.layout.words()).step_by(GROUP);
        for level in 0..Score::DRAW.0 {
            for first in groups.clone() {
                for word in self.defence.news(first, level) {
                    self.find_losses(word, level);
                }
            }
            let mut has_wins = false;
            for first in groups.clone() {
                for word in self.attack.news(first, level) {
                    has_wins |= self.find_wins(word, level);
                }
            }
            if !has_wins && !self.attack.awaits_exit() && !self.defence.awaits_exit() {
                break;
            }
        }
        for word in 0..self.layout.words() {
            self.defence.decide(word, self.defence.open[word], Score::DRAW);
        }
    }

    #[inline(always)]
    fn find_losses(&mut self, word: usize, level: u8) {
        let joining = self.defence.exits_at(word, level) & self.legal_defences[word];
        self.defence.open[word] |= joining;
        let suspects = std::mem::take(&mut self.defence.touched[word]) & self.defence.open[word];
        let mut lost = self.without_escape(word, suspects | joining);
        if level == 0 {
            // With the attacker to move a position is legal, and so still open, unless it is check.
            let stalemates = lost & self.attack.open[word];
            self.defence.decide(word, stalemates, Score::DRAW);
            lost ^= stalemates;
        }
        if lost.is_any() {
            self.defence.decide(word, lost, Score(Goal::Loss.convert(level)));
            self.attack.take_back(self.layout, (self.pawns, word), lost);
        }
    }

    /// Returns whether it found any.
    #[inline(always)]
    fn find_wins(&mut self, word: usize, level: u8) -> bool {
        let winning =
            std::mem::take(&mut self.attack.touched[word]) | self.attack.exits_at(word, level);
        let won = winning & self.attack.open[word];
        if won.is_any() {
            self.attack.decide(word, won, Score(Goal::Win.convert(level)));
            self.defence.take_back(self.layout, (self.pawns, word), won);
        }
        won.is_any()
    }

    /// Those of the defender's positions in which every legal step leads to a known win.
    #[inline(always)]
    fn without_escape(&self, word: usize, mut kings: Bitboard) -> Bitboard {
        let (unwon, defender) = (&self.attack.open[..], self.defence.turn);
        kings &= !neighbours(unwon[word]).only_if(defender == Color::Black);
        if kings.is_any() {
            _ = self.layout.try_each_step(
                (self.pawns, word),
                defender,
                #[inline(always)]
                |Step { word, symmetry, path }| {
                    kings &= !symmetry.restore(unwon[word]) | path;
                    if kings.is_any() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                },
            );
        }
        kings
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
