//! Visits every position that can be reached, the most novel first, as in best-first width search.
//!
//! Only thousands of positions can be [novel](Novelty), and between them they take each man everywhere,
//! and make each capture and promotion. So they lead quickly through a lock that a plain search would fill
//! with millions of shuffles, and rollouts from them find the mate behind it. The rest wait their turn,
//! and once none is left there is no mate.
//!
//! It does not go on from a position that [is hopeless](is_hopeless).

use std::collections::VecDeque;

use super::net::is_hopeless;
use super::novelty::{Novelties, Novelty, stage};
use super::rollout::Rollouts;
use super::visited::{Node, NodeId, Visited};
use crate::chess::mate::can_mate;
use crate::chess::{Color, Move, Position, Role};
use crate::simd::with_bit_instructions;

/// A fraction of a millisecond of work.
const NODES_PER_STEP: usize = 128;
/// By its novelty, how many tenths of a ply of rollouts a position earns.
const CREDITS: [i64; 3] = [60, 10, 1];
const HOPES: usize = 1 << 14;

pub(super) enum Outcome {
    /// After these moves the winner can mate in one.
    Found(Vec<Move>),
    Exhausted,
    OutOfMemory,
}

pub(super) struct Explorer {
    winner: Color,
    visited: Visited,
    /// By novelty.
    queues: [VecDeque<NodeId>; 3],
    novelties: Novelties,
    /// Some of the stages that were not found hopeless.
    hopes: Vec<u64>,
    children: Vec<Node>,
    credit: i64,
    max_nodes: usize,
}

impl Explorer {
    /// The winner must have no mate in one at the start.
    pub fn new(start: Position, winner: Color, memory: usize) -> Self {
        let for_nodes = memory.saturating_sub(Novelties::BYTES + HOPES * size_of::<u64>());
        Self {
            winner,
            visited: Visited::new(start),
            queues: [[NodeId::ROOT].into(), VecDeque::new(), VecDeque::new()],
            novelties: Novelties::new(),
            hopes: vec![0; HOPES],
            children: Vec::new(),
            credit: 0,
            max_nodes: for_nodes / Visited::BYTES_PER_NODE,
        }
    }

    /// `None` while there is more to do.
    pub fn step(&mut self, rollouts: &mut Rollouts) -> Option<Outcome> {
        with_bit_instructions(
            #[inline(always)]
            || {
                for _ in 0..NODES_PER_STEP {
                    if let outcome @ Some(_) = self.visit_next(rollouts) {
                        return outcome;
                    }
                }
                None
            },
        )
    }

    #[inline(always)]
    fn visit_next(&mut self, rollouts: &mut Rollouts) -> Option<Outcome> {
        let next = self
            .queues
            .iter_mut()
            .enumerate()
            .find_map(|(rank, queue)| Some((rank, queue.pop_front()?)));
        let Some((rank, id)) = next else { return Some(Outcome::Exhausted) };
        let Node { position, is_turning_point, .. } = self.visited.get(id);
        if is_turning_point && self.is_hopeless(&position) {
            return None;
        }
        self.credit += CREDITS[rank];
        if self.credit > 0 || is_turning_point && rank == Novelty::Pair as usize {
            let before = rollouts.work;
            if rollouts.play(&position, false) {
                return Some(Outcome::Found(
                    [&self.visited.line_to(id)[..], &rollouts.line].concat(),
                ));
            }
            self.credit -= if self.credit > 0 { 10 * (rollouts.work - before) as i64 } else { 0 };
        }
        self.expand(id, &position)
            .or((self.visited.len() >= self.max_nodes).then_some(Outcome::OutOfMemory))
    }

    #[inline(always)]
    fn expand(&mut self, parent: NodeId, position: &Position) -> Option<Outcome> {
        // A king that steps out of such a check may never return.
        let leapers = position.board.pawns() | position.by_role(Role::Knight);
        let is_unsettled = parent == NodeId::ROOT
            || position.en_passant.is_some()
            || (position.checkers() & leapers).is_any();
        self.children.clear();
        self.children.extend(position.move_list().into_iter().map(
            #[inline(always)]
            |mv| {
                let after = position.after(mv);
                let is_final = mv.role == Role::Pawn
                    || position.captures(mv)
                    || after.castling != position.castling;
                Node {
                    position: after,
                    parent,
                    mv: Some(mv),
                    is_turning_point: is_unsettled || is_final,
                }
            },
        ));
        self.visited.warm(&self.children);
        for &child in &self.children {
            let (Some(id), Some(mv)) = (self.visited.insert(child), child.mv) else { continue };
            if child.position.turn == self.winner && can_mate(&child.position) {
                return Some(Outcome::Found(self.visited.line_to(id)));
            }
            self.queues[self.novelties.add(&child.position, mv) as usize].push_back(id);
        }
        None
    }

    /// The positions of one stage are mostly alike, so a hope for one is taken for them all. That can
    /// only cost time.
    #[inline(always)]
    fn is_hopeless(&mut self, position: &Position) -> bool {
        let stage = stage(position);
        let hope = &mut self.hopes[stage as usize % HOPES];
        if *hope == stage {
            return false;
        }
        let is_hopeless = is_hopeless(position, self.winner);
        if !is_hopeless && position.en_passant.is_none() && !position.is_check() {
            *hope = stage;
        }
        is_hopeless
    }
}
