//! A whole mate search, shared between threads. Each runs the exact search and the best-first one by
//! turns, and what either proves spares the other its work. In an ending, it also asks the tables.
//!
//! The exact search splits at the root. A unit asks whether one first move leads to mate within one
//! depth. Units go out by rising depth, and a fiber that finds none left at this depth starts on the
//! next rather than wait. A unit is dropped as soon as another result makes it needless.

use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Poll;

use super::best_first::certifier::Certifier;
use super::findings::{FirstMove, Proofs};
use super::oracle::Oracle;
use super::order;
use super::prover::Prover;
use super::query::{MAX_MOVES, Mate, MateQuery, MateStatus};
use super::solution::{self, Budget};
use super::strategy::{Strategy, main_line};
use super::table::{Bounds, SearchId, View};
use crate::Error;
use crate::base::error::error;
use crate::base::search::{Fiber, Search, Units, lock, pause};
use crate::chess::hash_table::Buckets;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::{Move, NamedMove, Position, Variation};

pub(crate) struct MateSearch {
    position: Position,
    style: CastlingStyle,
    query: MateQuery,
    first_moves: Vec<Move>,
    table: Arc<Buckets>,
    oracle: Option<Oracle>,
    id: SearchId,
    units: Units,
    fibers: AtomicU64,
    state: Mutex<State>,
}

struct State {
    findings: Proofs,
    /// Units that are being worked on, and whether any is left to take.
    running: usize,
    has_units: bool,
    /// A fiber has taken on the answer's line, and its solution.
    is_claimed: bool,
    /// With the length of its mate. The best-first search's may be replaced by the answer's.
    line: Option<(u8, Vec<Move>)>,
    has_final_line: bool,
    /// The inner `None` is for one over the limit.
    solution: Option<Option<String>>,
    variations: Vec<Variation>,
}

impl MateSearch {
    pub(super) fn new(
        position: Position,
        style: CastlingStyle,
        query: MateQuery,
        table: Arc<Buckets>,
        oracle: Option<Oracle>,
    ) -> Result<Arc<Self>, Error> {
        let max_moves = query.max_moves;
        if max_moves == 0 {
            return Err(error!(Malformed, "a mate search needs a depth of at least 1"));
        } else if max_moves > MAX_MOVES {
            return Err(error!(
                OverLimit,
                "a mate in {max_moves} is over the limit of {MAX_MOVES}"
            ));
        }
        let first_moves = order::attacks(&position, None).to_vec();
        let state = Mutex::new(State {
            findings: Proofs::new(query, first_moves.len()),
            running: 0,
            has_units: true,
            is_claimed: false,
            line: None,
            has_final_line: false,
            solution: None,
            variations: Vec::new(),
        });
        let units = Units::new(u64::from(max_moves) * first_moves.len() as u64);
        let (id, fibers) = (SearchId::new(&table, query.any_mate), AtomicU64::new(0));
        Ok(Arc::new(Self {
            position,
            style,
            query,
            first_moves,
            table,
            oracle,
            id,
            units,
            fibers,
            state,
        }))
    }

    /// What is proven so far.
    pub fn result(&self) -> Mate {
        let state = &*lock(&self.state);
        let is_any = self.query.any_mate;
        let (findings, is_over) = (&state.findings, !state.has_units && state.running == 0);
        let mut mate = Mate::unknown(findings.none_within().into());
        let proof = findings.proof();
        if self.query.defending && self.first_moves.is_empty() && self.position.is_check() {
            (mate.status, mate.mate_in, mate.mate_within) =
                (MateStatus::Found, (!is_any).then_some(0), Some(0));
            mate.solution = self.query.solution.then(String::new);
            return mate;
        } else if proof.is_none() && is_over {
            return Mate { status: MateStatus::None, ..Mate::unknown(self.query.max_moves) };
        }
        // An answer keeps to the proof that its line and its solution are of.
        let told =
            state.line.as_ref().filter(|line| is_any || Some(line.0) == proof.map(|proof| proof.0));
        let Some(length) = told.map(|line| line.0).or(proof.map(|proof| proof.0)) else {
            return mate;
        };
        mate.mate_within = Some(length.into());
        mate.line = told.map_or(Vec::new(), |(_, line)| self.name(line));
        if !is_any && findings.is_shortest(length) {
            let name =
                |first: FirstMove| write::name(&self.position, self.first_moves[first], self.style);
            (mate.mate_in, mate.keys) =
                (mate.mate_within, findings.keys(length).map(name).collect());
            mate.none_within = u32::from(length) - 1;
            mate.keys.sort_unstable_by(|a, b| a.uci.cmp(&b.uci));
        } else {
            mate.keys = mate.line.first().cloned().into_iter().collect();
        }
        if state.has_final_line && (is_any || is_over) {
            mate.status = MateStatus::Found;
        }
        mate.solution_is_over_limit = state.solution == Some(None);
        (mate.solution, mate.variations) =
            (state.solution.clone().flatten(), state.variations.clone());
        mate
    }

    fn name(&self, line: &[Move]) -> Vec<NamedMove> {
        let named = line.iter().scan(self.position, |position, &mv| {
            let before = std::mem::replace(position, position.after(mv));
            Some(write::name(&before, mv, self.style))
        });
        named.collect()
    }

    fn view(&self) -> View<'_> {
        self.id.view(&self.table)
    }

    fn prover(&self) -> Prover<'_> {
        Prover::new(self.view(), self.oracle.as_ref())
    }

    /// The next unit that is still needed, as a first move and a depth.
    fn take_unit(&self) -> Option<(FirstMove, u8)> {
        let count = self.first_moves.len() as u64;
        let mut state = lock(&self.state);
        let mut units = std::iter::from_fn(|| self.units.take())
            .map(|unit| ((unit % count) as usize, (unit / count + 1) as u8));
        let unit = units.find(|&(first, depth)| state.findings.needs(first, depth));
        state.running += usize::from(unit.is_some());
        state.has_units = unit.is_some();
        unit
    }

    /// The proof that the answer is to tell, for the one fiber that gets it first.
    fn claim(&self) -> Option<(u8, FirstMove)> {
        let mut state = lock(&self.state);
        let findings = Some(&state.findings).filter(|_| !state.is_claimed)?;
        let proof = if self.query.any_mate { findings.proof() } else { findings.settled_proof() }?;
        state.is_claimed = true;
        Some(proof)
    }

    async fn search_exactly(&self, thread: u64) {
        let mut prover = self.prover();
        loop {
            if let Some(proof) = self.claim() {
                Box::pin(self.tell(&mut prover, thread, proof)).await;
            }
            let Some((first, depth)) = self.take_unit() else { return };
            let (position, mv) = (&self.position, self.first_moves[first]);
            let mut proof = pin!(async {
                if self.query.defending {
                    prover.mates(&position.after(mv), depth).await
                } else {
                    prover.wins(position, mv, depth).await
                }
            });
            let mates = std::future::poll_fn(|context| match proof.as_mut().poll(context) {
                Poll::Pending if !lock(&self.state).findings.needs(first, depth) => {
                    Poll::Ready(None)
                }
                poll => poll.map(Some),
            })
            .await;
            self.settle(first, depth, mates);
            if depth > 1 {
                pause().await;
            }
        }
    }

    fn settle(&self, first: FirstMove, depth: u8, mates: Option<bool>) {
        let mut state = lock(&self.state);
        state.running -= 1;
        mates.into_iter().for_each(|mates| state.findings.learn(first, depth, mates));
    }

    /// Works out the answer's line, and any solution.
    async fn tell<'a>(
        &'a self,
        prover: &mut Prover<'a>,
        thread: u64,
        (length, first): (u8, FirstMove),
    ) {
        let (key, defending) = (self.first_moves[first], self.query.defending);
        let (certifier, mut line) = (&mut Certifier::new(self.view(), thread), Vec::new());
        let mut strategy = if self.query.any_mate {
            let is_exact = lock(&self.state).findings.is_shortest(length);
            Strategy::Any { certifier, prover, is_exact }
        } else {
            line = main_line(
                prover,
                self.position,
                key,
                2 * usize::from(length) - usize::from(!defending),
            )
            .await;
            Strategy::Shortest(prover)
        };
        if self.query.any_mate {
            line = self.line_of(&mut strategy, key, length).await;
        }
        {
            let mut state = lock(&self.state);
            (state.line, state.has_final_line) = (Some((length, line)), true);
        }
        if self.query.solution {
            let key = (!defending).then_some(key);
            let start = key.map_or(self.position, |key| self.position.after(key));
            let tree =
                strategy.variations(start, length - u8::from(!defending), &mut Budget::new()).await;
            let mut variations = Vec::new();
            if let Some(tree) = tree.as_ref().filter(|_| self.query.variations) {
                solution::list(&start, tree, self.style, 0, &mut variations);
            }
            let text = tree.map(|tree| solution::movetext(&self.position, key, &tree));
            let mut state = lock(&self.state);
            (state.solution, state.variations) = (Some(text), variations);
        }
    }

    async fn line_of(&self, strategy: &mut Strategy<'_, '_>, key: Move, length: u8) -> Vec<Move> {
        if self.query.defending {
            return strategy.line(self.position, length).await;
        }
        [vec![key], strategy.line(self.position.after(key), length - 1).await].concat()
    }

    /// Looks for a mate, and then for ever shorter ones. It ends when it finds none.
    async fn search_best_first(&self, thread: u64) -> Option<()> {
        let certifier = &mut Certifier::new(self.view(), thread);
        loop {
            let proof = lock(&self.state).findings.proof();
            let moves = match proof {
                None => self.query.max_moves as u8,
                Some((length, _))
                    if self.query.any_mate || lock(&self.state).findings.is_shortest(length) =>
                {
                    return None;
                }
                Some((length, _)) => length - 1,
            };
            if self.query.defending {
                for (first, &mv) in self.first_moves.iter().enumerate() {
                    let length = certifier.length(&self.position.after(mv), moves).await?;
                    lock(&self.state).findings.learn(first, length, true);
                }
            } else {
                let (key, length) = certifier.attack(&self.position, moves).await?;
                let first = self.first_moves.iter().position(|mv| mv.is(Some(key)))?;
                lock(&self.state).findings.learn(first, length, true);
            }
            // If time runs out, this is the line that is known.
            let (length, first) =
                lock(&self.state).findings.proof().filter(|_| !self.query.any_mate)?;
            let prover = &mut self.prover();
            let strategy = &mut Strategy::Any { certifier, prover, is_exact: false };
            let line = self.line_of(strategy, self.first_moves[first], length).await;
            let mut state = lock(&self.state);
            if !state.has_final_line {
                state.line = Some((length, line));
            }
        }
    }

    /// Settles every first move at once.
    async fn ask_tables(&self, oracle: &Oracle) {
        let after = self.first_moves.iter().map(|&mv| self.position.after(mv)).collect();
        let Some(all) = oracle.first_moves(after, self.query).await else { return };
        let findings = &mut lock(&self.state).findings;
        for (first, Bounds { none_within, mate_within }) in all.into_iter().enumerate() {
            findings.learn(first, none_within, false);
            if mate_within != Bounds::UNKNOWN.mate_within {
                findings.learn(first, mate_within, true);
            }
        }
    }

    /// Of sixteen steps, how many the best-first search gets.
    fn best_first_share(&self, steps: u64, thread: u64) -> u64 {
        let state = lock(&self.state);
        let (findings, is_any) = (&state.findings, self.query.any_mate);
        let is_far = self.query.max_moves > u32::from(findings.none_within()) + 2;
        match findings.proof() {
            // Most searches are over by then.
            _ if findings.none_within() < if is_any { 2 } else { 4 } && steps < 256 => 0,
            Some(_) if is_any => 0,
            None if is_any => {
                if is_far {
                    14
                } else {
                    6
                }
            }
            _ if thread > 0 || state.is_claimed => 0,
            _ if state.line.as_ref().is_some_and(|line| findings.is_shortest(line.0)) => 0,
            None if is_far => 2,
            _ => 1,
        }
    }

    async fn work(&self) {
        let thread = self.fibers.fetch_add(1, Ordering::Relaxed);
        let (mut exact, mut steps) = (pin!(self.search_exactly(thread)), 0);
        // The inner `None` is for one that has ended.
        let mut best_first = None;
        let mut asking = self.oracle.as_ref().map(|oracle| Box::pin(self.ask_tables(oracle)));
        std::future::poll_fn(|context| {
            steps += 1;
            asking.take_if(|asking| asking.as_mut().poll(context).is_ready());
            if steps % 16 < self.best_first_share(steps, thread)
                && let slot @ Some(_) =
                    best_first.get_or_insert_with(|| Some(Box::pin(self.search_best_first(thread))))
            {
                slot.take_if(|search| search.as_mut().poll(context).is_ready());
                return Poll::Pending;
            }
            exact.as_mut().poll(context)
        })
        .await;
    }
}

impl Search for MateSearch {
    fn fiber(self: Arc<Self>) -> Fiber {
        Fiber::new(async move { self.work().await })
    }

    fn progress(&self) -> f64 {
        self.units.progress()
    }
}
