//! Depth-first proof-number search (df-pn): it spends its time where the defender has fewest choices.
//!
//! A position's proof number is the work that its mate looks like, and its disproof number the same
//! for a refutation. The search stays under a position until one of those passes a threshold that its
//! siblings set, raised by a share to save going back and forth (the 1 + ε trick). Many attacking
//! moves fail for one reason, so their disproof numbers count only in part, as in weak proof numbers.
//!
//! It knows positions only by their hashes, and lets a cycle colour its numbers. So it only suggests
//! moves, which [`Certifier`](super::certifier::Certifier) then proves.

use super::estimate::{Estimate, Numbers};
use super::prospects::Prospects;
use crate::base::search::pause;
use crate::chess::mate::table::{Hash, View};
use crate::chess::{Move, Position};
use crate::simd::with_bit_instructions;

const INFINITE: u32 = Numbers::INFINITE;
/// Positions that are opened between two pauses.
const STEP: u64 = 100;
/// A position that is on the path already is tried last. To call it refuted would be true only on
/// this path (the graph history problem), and the limit on the moves ends every cycle anyway.
const REPEATED: Numbers = Numbers { proof: 1 << 20, disproof: 1 };

/// The numbers from the view of one side: its work to win, and the other's.
#[derive(Clone, Copy)]
struct Outlook {
    win: u32,
    lose: u32,
}

impl Outlook {
    #[inline(always)]
    fn of(Numbers { proof, disproof }: Numbers, side: Side) -> Self {
        let attackers = Self { win: proof, lose: disproof };
        if side == Side::Attacker { attackers } else { attackers.reversed() }
    }

    #[inline(always)]
    fn numbers(self, side: Side) -> Numbers {
        let Self { win, lose } = if side == Side::Attacker { self } else { self.reversed() };
        Numbers { proof: win, disproof: lose }
    }

    #[inline(always)]
    fn reversed(self) -> Self {
        Self { win: self.lose, lose: self.win }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Attacker,
    Defender,
}

/// A position on the path.
struct Node {
    position: Position,
    hash: Hash,
    side: Side,
    /// The attacker's.
    moves_left: u8,
    thresholds: Outlook,
    /// Its edges are those from here on. The path goes on along `followed`.
    first_edge: usize,
    followed: usize,
    work_before: u64,
}

impl Node {
    fn moves_left_after(&self) -> u8 {
        self.moves_left - u8::from(self.side == Side::Attacker)
    }
}

#[derive(Clone, Copy)]
struct Edge {
    mv: Move,
    hash: Hash,
    /// For the side that makes the move.
    outlook: Outlook,
    /// Once it is proven.
    mate_within: u8,
}

pub(crate) struct Dfpn<'a> {
    table: View<'a>,
    path: Vec<Node>,
    edges: Vec<Edge>,
    work: u64,
    /// Threads share the table, and this makes each prefer other moves. The first has none.
    noise: u64,
}

impl<'a> Dfpn<'a> {
    pub fn new(table: View<'a>, thread: u64) -> Self {
        let noise = thread.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self { table, path: Vec::new(), edges: Vec::new(), work: 0, noise }
    }

    /// The move that an earlier search found to mate in at most `moves`.
    pub fn recall(&self, position: &Position, moves: u8) -> Option<Move> {
        let known = self.table.estimate(self.table.hash(position))?;
        let key = (known.mate_within <= moves).then_some(usize::from(known.key))?;
        position.move_list().get(key).copied()
    }

    /// A move that seems to mate in at most `moves`.
    pub async fn search(&mut self, position: &Position, moves: u8) -> Option<Move> {
        self.path.clear();
        self.edges.clear();
        let thresholds = Outlook { win: INFINITE, lose: INFINITE };
        self.open(*position, self.table.hash(position), Side::Attacker, moves, thresholds);
        loop {
            let outcome = with_bit_instructions(
                #[inline(always)]
                || self.advance(),
            );
            match outcome {
                Some(found) => return found,
                None => pause().await,
            }
        }
    }

    /// Returns the search's outcome once it has one.
    #[inline(always)]
    fn advance(&mut self) -> Option<Option<Move>> {
        let end = self.work + STEP;
        while self.work < end {
            let node = self.path.last_mut()?;
            let (outlook, best, runner_up) = weigh(&self.edges[node.first_edge..], node.side);
            if outlook.win >= node.thresholds.win || outlook.lose >= node.thresholds.lose {
                match self.close(outlook, best) {
                    found if self.path.is_empty() => return Some(found),
                    _ => continue,
                }
            }
            node.followed = node.first_edge + best;
            let edge = self.edges[node.followed];
            let (next, slack) = match node.side {
                Side::Attacker => (Side::Defender, 3 * runner_up / 8),
                Side::Defender => (Side::Attacker, 13 * runner_up / 16),
            };
            let (own, limit) = (edge.outlook, node.thresholds);
            let within = |limit: u32, all: u32, own: u32| {
                if limit == INFINITE { limit } else { limit - all + own }
            };
            let win = within(limit.win, outlook.win, own.win).min(runner_up + slack + 1);
            let thresholds = Outlook { win, lose: within(limit.lose, outlook.lose, own.lose) };
            let (after, moves_left) = (node.position.after(edge.mv), node.moves_left_after());
            self.open(after, edge.hash, next, moves_left, thresholds.reversed());
        }
        None
    }

    /// Puts a position on the path, and rates its moves up to the first that wins.
    #[inline(always)]
    fn open(
        &mut self,
        position: Position,
        hash: Hash,
        side: Side,
        moves_left: u8,
        thresholds: Outlook,
    ) {
        let (first_edge, table, work_before) = (self.edges.len(), self.table, self.work);
        let node = Node {
            position,
            hash,
            side,
            moves_left,
            thresholds,
            first_edge,
            followed: 0,
            work_before,
        };
        self.work += 1;
        position.for_each_move(
            #[inline(always)]
            |mv| {
                let hash = table.hash(&position.after(mv));
                self.edges.push(Edge { mv, hash, outlook: thresholds, mate_within: 0 });
            },
        );
        table.fetch(self.edges[first_edge..].iter().map(|edge| edge.hash));

        let (left, attacks) = (node.moves_left_after(), side == Side::Attacker);
        let attackers = if attacks { position.ours() } else { position.theirs() };
        let prospects = Prospects::new(&position, attackers, left);
        // Without it, a look at the position settles it.
        let has_room = left > u8::from(!attacks);
        for at in first_edge..self.edges.len() {
            let edge = &mut self.edges[at];
            let known = table.estimate(edge.hash).unwrap_or(Estimate::BLANK);
            edge.mate_within = known.mate_within;
            let numbers = if known.mate_within <= left {
                Numbers::PROVEN
            } else if known.needs > left {
                Numbers::REFUTED
            } else if has_room
                && self.path.iter().rev().step_by(2).any(|earlier| earlier.hash == edge.hash)
            {
                REPEATED
            } else if has_room && known.numbers.proof > 0 {
                known.numbers
            } else if attacks {
                edge.mate_within = 0;
                prospects.after_attack(edge.mv)
            } else {
                edge.mate_within = 1;
                prospects.after_defence(edge.mv)
            };
            edge.outlook = Outlook::of(numbers, side);
            let win = &mut edge.outlook.win;
            if *win == 0 {
                self.edges.truncate(at + 1);
                break;
            } else if *win < INFINITE / 2 {
                *win += *win * (edge.hash.0.wrapping_mul(self.noise) >> 60) as u32 / 16;
            }
        }
        self.path.push(node);
    }

    /// Takes the last position off the path, and returns its mating move if it has one.
    #[inline(always)]
    fn close(&mut self, outlook: Outlook, best: usize) -> Option<Move> {
        let node = self.path.pop()?;
        let (edges, numbers) = (&self.edges[node.first_edge..], outlook.numbers(node.side));
        let mut estimate = self.table.estimate(node.hash).unwrap_or(Estimate::BLANK);
        let (mut work, mut mate_within) = ((self.work - node.work_before).ilog2() as u8, u8::MAX);
        if numbers.proof == 0 {
            mate_within = match node.side {
                Side::Attacker => edges[best].mate_within + 1,
                Side::Defender => edges.iter().map(|edge| edge.mate_within).max().unwrap_or(0),
            };
            if mate_within < estimate.mate_within {
                (estimate.mate_within, estimate.key) = (mate_within, best as u8);
            }
            // It will be needed again, for the proof.
            work += 3;
        } else if numbers.disproof == 0 {
            estimate.needs = estimate.needs.max(node.moves_left + 1);
        } else {
            estimate.numbers = numbers;
        }
        self.table.keep(node.hash, Estimate { work: work.max(estimate.work), ..estimate });

        let found = edges.get(best).map(|edge| edge.mv).filter(|_| numbers.proof == 0);
        self.edges.truncate(node.first_edge);
        if let Some(parent) = self.path.last() {
            let edge = &mut self.edges[parent.followed];
            (edge.outlook, edge.mate_within) = (outlook.reversed(), mate_within);
        }
        found
    }
}

/// A position's outlook, the place of its best move, and the next best move's work to win.
#[inline(always)]
fn weigh(edges: &[Edge], side: Side) -> (Outlook, usize, u32) {
    let (mut best, mut win, mut runner_up, mut sum, mut most) = (0, INFINITE, INFINITE, 0, 0);
    for (at, &Edge { outlook, .. }) in edges.iter().enumerate() {
        runner_up = runner_up.min(outlook.win.max(win));
        best = if outlook.win < win { at } else { best };
        win = win.min(outlook.win);
        (sum, most) = (sum + u64::from(outlook.lose), u64::from(outlook.lose).max(most));
    }
    // A small price for each attacking move favours short mates.
    let (price, lose) =
        if side == Side::Attacker { (2, most + (sum - most) * 5 / 16) } else { (0, sum) };
    let outlook = match win {
        0 => Outlook { win, lose: INFINITE },
        INFINITE => Outlook { win, lose: 0 },
        _ => Outlook {
            win: (win + price).min(INFINITE - 1),
            lose: lose.min(u64::from(INFINITE - 1)) as u32,
        },
    };
    (outlook, best, runner_up)
}
