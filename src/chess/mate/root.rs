//! Root splitting: the first move of a mate search, shared between threads.
//!
//! A unit asks whether one first move leads to mate within one depth. Units go out by rising depth,
//! and a strand that finds none left at this depth starts on the next rather than wait. A unit is
//! dropped as soon as another's result makes it needless.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use super::order;
use super::prover::Prover;
use super::query::{Keys, MAX_MOVES, Mate, MateQuery, MateStatus};
use super::table::{Bounds, SearchId, Table};
use crate::Error;
use crate::chess::NamedMove;
use crate::chess::moves::Move;
use crate::chess::position::Position;
use crate::chess::write::{self, CastlingStyle};
use crate::error::error;
use crate::search::{Search, Strand, Units, lock, pause};

pub(crate) struct MateSearch {
    position: Position,
    style: CastlingStyle,
    first_moves: Vec<Move>,
    table: Arc<Table>,
    id: SearchId,
    units: Units,
    findings: Mutex<Findings>,
}

struct Findings {
    query: MateQuery,
    /// For each first move, the length of the whole mate that starts with it.
    bounds: Vec<Bounds>,
    /// The least and the greatest of the bounds' `mate_within`, and of their `none_within`.
    shortest: (u8, usize),
    longest_unmated: u8,
    /// Units that are being worked on.
    running: usize,
    line: MainLine,
}

enum MainLine {
    Wanted,
    Started,
    Done(Vec<Move>),
}

impl MateSearch {
    pub(super) fn new(
        position: Position,
        style: CastlingStyle,
        query: MateQuery,
        table: Arc<Table>,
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
        let findings = Findings {
            query,
            bounds: vec![Bounds::UNKNOWN; first_moves.len()],
            shortest: (u8::MAX, 0),
            longest_unmated: 0,
            running: 0,
            line: MainLine::Wanted,
        };
        let units = Units::new(u64::from(max_moves) * first_moves.len() as u64);
        let id = table.new_search();
        Ok(Arc::new(Self {
            position,
            style,
            first_moves,
            table,
            id,
            units,
            findings: Mutex::new(findings),
        }))
    }

    /// What is proven so far.
    pub fn result(&self) -> Mate {
        let findings = lock(&self.findings);
        let unsolved = |status, none_within| Mate {
            status,
            mate_in: None,
            none_within,
            keys: vec![],
            line: vec![],
        };
        let MainLine::Done(line) = &findings.line else {
            return unsolved(MateStatus::Unknown, findings.none_within());
        };
        let Some(mate_in) = self.mate_in(&findings) else {
            return unsolved(MateStatus::None, findings.query.max_moves);
        };
        let mut keys: Vec<_> = findings
            .keys(mate_in)
            .map(|index| write::name(&self.position, self.first_moves[index], self.style))
            .collect();
        keys.sort_unstable_by(|a, b| a.uci.cmp(&b.uci));
        let none_within = mate_in.saturating_sub(1).into();
        Mate {
            status: MateStatus::Found,
            mate_in: Some(mate_in.into()),
            none_within,
            keys,
            line: self.name(line),
        }
    }

    fn name(&self, line: &[Move]) -> Vec<NamedMove> {
        let named = line.iter().scan(self.position, |position, &mv| {
            let before = std::mem::replace(position, position.after(mv));
            Some(write::name(&before, mv, self.style))
        });
        named.collect()
    }

    /// Valid once every unit is settled.
    fn mate_in(&self, findings: &Findings) -> Option<u8> {
        let lengths = findings.bounds.iter().map(|bounds| bounds.mate_within);
        let length = if findings.query.defending {
            lengths.max().or(self.position.checkers().is_any().then_some(0))
        } else {
            lengths.min()
        };
        length.filter(|&length| length != u8::MAX)
    }

    /// The next unit that is still needed, as a first move and a depth.
    fn take_unit(&self) -> Option<(usize, u8)> {
        let count = self.first_moves.len() as u64;
        let mut findings = lock(&self.findings);
        let mut units = std::iter::from_fn(|| self.units.take())
            .map(|unit| ((unit % count) as usize, (unit / count + 1) as u8));
        let unit = units.find(|&(index, depth)| findings.needs(index, depth))?;
        findings.running += 1;
        Some(unit)
    }

    async fn work(&self) {
        let mut prover = Prover::new(&self.table, self.id);
        let defending = lock(&self.findings).query.defending;
        while let Some((index, depth)) = self.take_unit() {
            let (position, mv) = (&self.position, self.first_moves[index]);
            let mut proof = pin!(async {
                if defending {
                    prover.mates(&position.after(mv), depth).await
                } else {
                    prover.wins(position, mv, depth).await
                }
            });
            let mates = std::future::poll_fn(|context| match proof.as_mut().poll(context) {
                Poll::Pending if !lock(&self.findings).needs(index, depth) => Poll::Ready(None),
                poll => poll.map(Some),
            })
            .await;
            lock(&self.findings).settle(index, depth, mates);
            if depth > 1 {
                pause().await;
            }
        }
        // The last strand to run out of units finds the main line.
        let key = {
            let mut findings = lock(&self.findings);
            if findings.running > 0 || !matches!(findings.line, MainLine::Wanted) {
                return;
            }
            findings.line = MainLine::Started;
            let key =
                |length| findings.bounds.iter().position(|bounds| bounds.mate_within == length);
            self.mate_in(&findings)
                .and_then(|length| Some((self.first_moves[key(length)?], length)))
        };
        let line = match key {
            Some((key, length)) => {
                main_line(
                    &mut prover,
                    self.position,
                    key,
                    2 * usize::from(length) - usize::from(!defending),
                )
                .await
            }
            None => Vec::new(),
        };
        lock(&self.findings).line = MainLine::Done(line);
    }
}

/// Follows a key to the mate, which is exactly `plies` away.
async fn main_line(prover: &mut Prover<'_>, start: Position, key: Move, plies: usize) -> Vec<Move> {
    let (mut line, mut position) = (vec![key], start.after(key));
    for plies_left in (1..plies).rev() {
        let moves_left = (plies_left / 2) as u8;
        for mv in order::attacks(&position, None) {
            let after = position.after(mv);
            let is_best = if plies_left % 2 == 1 {
                prover.wins(&position, mv, moves_left + 1).await
            } else {
                !prover.mates(&after, moves_left - 1).await
            };
            if is_best {
                line.push(mv);
                position = after;
                break;
            }
        }
    }
    line
}

impl Findings {
    fn needs(&self, index: usize, depth: u8) -> bool {
        self.bounds[index].decide(depth).is_none()
            && match self.query.keys {
                _ if self.query.defending => u32::from(self.longest_unmated) < self.query.max_moves,
                Keys::Shortest => depth <= self.shortest.0,
                Keys::One => (depth, index) < self.shortest,
                Keys::All => true,
            }
    }

    fn settle(&mut self, index: usize, depth: u8, mates: Option<bool>) {
        self.running -= 1;
        let Some(mates) = mates else { return };
        self.bounds[index].learn(depth, mates);
        if mates {
            self.shortest = self.shortest.min((depth, index));
        } else {
            self.longest_unmated = self.longest_unmated.max(depth);
        }
    }

    fn none_within(&self) -> u32 {
        let weakest = self.bounds.iter().map(|bounds| bounds.none_within).min().unwrap_or(0);
        if self.query.defending { self.longest_unmated } else { weakest }.into()
    }

    fn keys(&self, mate_in: u8) -> impl Iterator<Item = usize> {
        let every_mate = self.query.keys == Keys::All && !self.query.defending;
        let is_key = move |bounds: Bounds| {
            if every_mate { bounds.mate_within != u8::MAX } else { bounds.mate_within == mate_in }
        };
        let keys = (0..self.bounds.len()).filter(move |&index| is_key(self.bounds[index]));
        keys.take(if self.query.keys == Keys::One { 1 } else { usize::MAX })
    }
}

impl Search for MateSearch {
    fn strand(self: Arc<Self>) -> Strand {
        Strand::new(async move { self.work().await })
    }

    fn progress(&self) -> f64 {
        self.units.progress()
    }
}
