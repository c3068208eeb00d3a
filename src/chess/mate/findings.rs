//! What is proven about the first moves of a mate search, and what is still needed.

use super::query::{Keys, MateQuery};
use super::table::Bounds;

/// A first move, by its place in the search's order.
pub(super) type FirstMove = usize;

pub(super) struct Proofs {
    query: MateQuery,
    /// For each first move, the length of the whole mate that starts with it.
    bounds: Vec<Bounds>,
    /// The least of the bounds' `mate_within`, and the greatest of their `none_within`.
    shortest: (u8, FirstMove),
    longest_unmated: u8,
}

impl Proofs {
    pub fn new(query: MateQuery, first_moves: usize) -> Self {
        let bounds = vec![Bounds::UNKNOWN; first_moves];
        Self { query, bounds, shortest: (u8::MAX, 0), longest_unmated: 0 }
    }

    pub fn needs(&self, first: FirstMove, depth: u8) -> bool {
        let MateQuery { keys, defending, any_mate, max_moves, .. } = self.query;
        self.bounds[first].decide(depth).is_none()
            && match keys {
                _ if defending && any_mate && self.mate_within(first).is_some() => false,
                _ if defending => u32::from(self.longest_unmated) < max_moves,
                _ if any_mate => self.shortest.0 == u8::MAX,
                Keys::Shortest => depth <= self.shortest.0,
                Keys::One => (depth, first) < self.shortest,
                Keys::All => true,
            }
    }

    pub fn learn(&mut self, first: FirstMove, depth: u8, mates: bool) {
        self.bounds[first].learn(depth, mates);
        if mates {
            self.shortest = self.shortest.min((depth, first));
        } else {
            self.longest_unmated = self.longest_unmated.max(depth);
        }
    }

    pub fn mate_within(&self, first: FirstMove) -> Option<u8> {
        Some(self.bounds[first].mate_within).filter(|&moves| moves != u8::MAX)
    }

    pub fn none_within(&self) -> u8 {
        let weakest = self.bounds.iter().map(|bounds| bounds.none_within).min().unwrap_or(0);
        if self.query.defending { self.longest_unmated } else { weakest }
    }

    /// The length of the best mate so far, and the first of the moves that it starts with.
    pub fn proof(&self) -> Option<(u8, FirstMove)> {
        let longest = || {
            let lengths = self.bounds.iter().map(|bounds| bounds.mate_within);
            lengths.zip(0..self.bounds.len()).rev().max_by_key(|&(length, _)| length)
        };
        if self.query.defending { longest() } else { Some(self.shortest) }
            .filter(|best| best.0 != u8::MAX)
    }

    /// Whether no mate is shorter than the best so far.
    pub fn is_shortest(&self, length: u8) -> bool {
        self.none_within() + 1 >= length
    }

    /// The same, where no earlier move can turn out to be a key too.
    pub fn settled_proof(&self) -> Option<(u8, FirstMove)> {
        let (length, first) = self.proof()?;
        let is_exact = |bounds: &Bounds| bounds.none_within + 1 >= length;
        let is_settled = if self.query.defending {
            is_exact(&self.bounds[first])
        } else {
            self.is_shortest(length)
                && self.bounds[..first].iter().all(|bounds| bounds.none_within >= length)
        };
        is_settled.then_some((length, first))
    }

    /// Those that are proven so far, given the length of the shortest mate.
    pub fn keys(&self, mate_in: u8) -> impl Iterator<Item = FirstMove> {
        let MateQuery { keys, defending, .. } = self.query;
        let is_key = move |Bounds { none_within, mate_within }| match keys {
            _ if defending => mate_within == mate_in && none_within + 1 == mate_in,
            Keys::All => mate_within != u8::MAX,
            _ => mate_within == mate_in,
        };
        let all = (0..self.bounds.len()).filter(move |&first| is_key(self.bounds[first]));
        all.take(if keys == Keys::One { 1 } else { usize::MAX })
    }
}
