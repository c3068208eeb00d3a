//! Solves one block, with a task for each of its parts in each phase.

use std::sync::Arc;

use super::exits::{Exits, about_to_promote, legal_kings, score_promotions};
use super::layout::Layout;
use super::retrograde::{Goal, Level, Side, in_steps};
use super::score::Score;
use super::table::{Row, Rows, Table};
use crate::base::crew::Fork;
use crate::base::search::pause;
use crate::chess::position::board::Board;
use crate::chess::{Bitboard, Color};

const WORDS_PER_STEP: usize = 256;

/// A block that is not solved yet.
pub(super) struct Block {
    pub number: usize,
    pawns: Board,
    /// A part takes no memory until it is first written.
    pub parts: Vec<Rows>,
}

impl Block {
    pub fn all_of(layout: &Layout) -> impl Iterator<Item = Self> {
        let new =
            |(number, pawns)| Self { number, pawns, parts: vec![Rows::default(); layout.parts()] };
        layout.used_blocks().map(new)
    }

    pub fn can_promote(&self) -> bool {
        Color::ALL.into_iter().any(|side| about_to_promote(&self.pawns, side).is_any())
    }

    /// A pawn's move leads only to a block where this is less.
    pub fn ranks_to_go(&self) -> usize {
        let (white, all) = (self.pawns.side(Color::White), self.pawns.occupied());
        all.map(|pawn| if white.contains(pawn) { 7 - pawn.rank() } else { pawn.rank() }).sum()
    }

    /// Scores the promotions that lead to this table.
    pub async fn promote(self, fork: Fork, layout: Layout, table: Arc<Table>) -> Self {
        let Self { pawns, parts, .. } = self;
        let promote = |(part, mut rows)| {
            let (layout, table) = (layout.clone(), Arc::clone(&table));
            async move {
                for_each_board(
                    (&layout, pawns, part),
                    &mut rows,
                    #[inline(always)]
                    |board, turn, _, row| score_promotions(&table, board, turn, row),
                )
                .await;
                rows
            }
        };
        Self { parts: fork.all((0..).zip(parts).map(promote)).await, ..self }
    }

    /// It calls `note` with each share of its work that is done.
    pub async fn solve(self, fork: Fork, exits: Arc<Exits>, note: impl Fn(f64)) -> Self {
        let Self { pawns, parts, .. } = self;
        let start = |(part, rows)| score_exits(Arc::clone(&exits), pawns, part, rows);
        let sides = fork.all((0..).zip(parts).map(start)).await;
        note(0.2);
        let (white, black) = sides.into_iter().unzip();
        let solver = Solver { fork, exits, pawns: pawns.occupied() };
        let (white, black) = solver.find_mates(white, black, |share| note(0.4 * share)).await;
        let (black, white) = solver.find_mates(black, white, |share| note(0.4 * share)).await;
        let parts = white.into_iter().zip(black).map(|(white, black)| [white.rows, black.rows]);
        Self { parts: parts.collect(), ..self }
    }
}

/// Visits each board of a part for each side to move, with its place and its row.
async fn for_each_board(
    (layout, pawns, part): (&Layout, Board, usize),
    rows: &mut Rows,
    mut visit: impl FnMut(&Board, Color, usize, &mut Row),
) {
    let words = layout.words_of(part);
    let is_new = rows[0].is_empty();
    if is_new {
        *rows = Color::ALL.map(|_| bytemuck::zeroed_vec(words.len()));
    }
    in_steps(
        (words.len(), WORDS_PER_STEP),
        #[inline(always)]
        |places| {
            for place in places {
                let Some(board) = layout.board(&pawns, words.start + place) else { continue };
                for turn in Color::ALL {
                    let row = &mut rows[turn as usize][place];
                    // A fresh page that is read before it is written faults twice, and stalls other cores.
                    if is_new {
                        *row = [0; _];
                    }
                    visit(&board, turn, place, row);
                }
            }
        },
    )
    .await;
}

/// Returns White's side of the part, and Black's.
async fn score_exits(exits: Arc<Exits>, pawns: Board, part: usize, mut rows: Rows) -> (Side, Side) {
    let layout = &exits.own.layout;
    let mut legal = Color::ALL.map(|_| vec![Bitboard::EMPTY; layout.words_of(part).len()]);
    for_each_board(
        (layout, pawns, part),
        &mut rows,
        #[inline(always)]
        |board, turn, place, row| {
            let kings = legal_kings(board, turn);
            legal[turn as usize][place] = kings;
            exits.score(board, turn, kings, row);
        },
    )
    .await;
    let mut side = |turn: Color| {
        let (rows, legal) = (&mut rows[turn as usize], &mut legal[turn as usize]);
        Side::new((layout, part), turn, std::mem::take(rows), std::mem::take(legal))
    };
    (side(Color::White), side(Color::Black))
}

struct Solver {
    fork: Fork,
    exits: Arc<Exits>,
    pawns: Bitboard,
}

impl Solver {
    /// Decides every position that the attacker wins, and hands both sides back.
    async fn find_mates(
        &self,
        attack: Vec<Side>,
        defence: Vec<Side>,
        note: impl Fn(f64),
    ) -> (Vec<Side>, Vec<Side>) {
        let (mut attack, mut defence) =
            (self.aim(attack, Goal::Win).await, self.aim(defence, Goal::Loss).await);
        // The number of levels is not known, so each counts as a tenth of what is left.
        let mut left = 1.0;
        for level in 0..Score::DRAW.0 {
            (defence, attack) = self.advance(defence, attack, level).await;
            (attack, defence) = self.advance(attack, defence, level).await;
            if !attack.iter().any(Side::has_decided_any)
                && !attack.iter().chain(&defence).any(Side::awaits_exit)
            {
                break;
            }
            note(0.1 * left);
            left *= 0.9;
            pause().await;
        }
        note(left);
        let hold = |mut side: Side| async move {
            side.hold_draws().await;
            side
        };
        (attack, self.fork.all(defence.into_iter().map(hold)).await)
    }

    async fn aim(&self, sides: Vec<Side>, goal: Goal) -> Vec<Side> {
        let aim = |mut side: Side| async move {
            side.aim_at(goal).await;
            side
        };
        self.fork.all(sides.into_iter().map(aim)).await
    }

    async fn advance(
        &self,
        sides: Vec<Side>,
        opponents: Vec<Side>,
        number: u8,
    ) -> (Vec<Side>, Vec<Side>) {
        let (shared, pawns) = (Arc::new((opponents, self.exits.own.layout.clone())), self.pawns);
        let advance = |mut side: Side| {
            let shared = Arc::clone(&shared);
            async move {
                let (opponents, layout) = &*shared;
                side.advance(Level { number, layout, pawns, opponents }).await;
                side
            }
        };
        let sides = self.fork.all(sides.into_iter().map(advance)).await;
        (sides, Arc::into_inner(shared).expect("the tasks have ended").0)
    }
}
