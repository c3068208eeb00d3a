//! A count, cut into units that threads and shards share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::board::{Board, Spares};
use super::border::Border;
use super::frontier::Frontier;
use super::halves::{self, Fan, Halves, Quadrants, Split};
use super::prefixes::Prefixes;
use super::problem::Rest;
use super::shard::shuffled;
use super::tightest::Tightest;
use super::{MAX_COUNTED, Problem, Scheme, Shard};
use crate::base::error::error;
use crate::base::search::{Fiber, Search, Units, pause};
use crate::{Error, Kernel};

/// Each method is the fastest on an empty board from its N on.
const BORDER_FROM: u32 = 13;
const HALVES_FROM: u32 = 16;
/// On a larger board, the top halves of a fan are too many to hold at once.
const FANS: std::ops::RangeInclusive<u32> = HALVES_FROM..=21;
/// With this few queens to place, a count is at most 20!, which fits 64 bits on any board.
const MAX_MISSING: u32 = 20;

/// What to count. Start from `CountQuery::default()`, which is every solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CountQuery {
    /// Also count the solutions that differ under rotation and reflection. Only on an empty board.
    pub unique: bool,
    /// The part to count.
    pub shard: Shard,
    /// The way to cut the count. By default, the fastest for the problem.
    pub scheme: Option<Scheme>,
}

/// The result of a count, or of one shard of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Counts {
    /// The number of solutions.
    pub solutions: u64,
    /// The number that differ under rotation and reflection, where that was asked for.
    pub unique: Option<u64>,
    /// Add up only shards that agree on this.
    pub scheme: Scheme,
}

impl Problem {
    /// The scheme that a count uses, unless it is one that cannot be made.
    pub(crate) fn scheme_for(&self, query: CountQuery) -> Result<Scheme, Error> {
        let n = self.n();
        if n > MAX_COUNTED && self.missing_queens() > MAX_MISSING {
            return Err(error!(
                OverLimit,
                "n is {n}, over the limit of {MAX_COUNTED} for a count, which might not fit 64 bits"
            ));
        } else if query.unique && !self.is_plain() {
            return Err(error!(
                Malformed,
                "a unique count cannot go with placed or blocked squares"
            ));
        }
        let has_halves = self.is_plain() && !query.unique && n >= halves::SMALLEST;
        let fits = |scheme| match scheme {
            Scheme::Halves => has_halves,
            Scheme::Fans => has_halves && n % 2 == 1,
            Scheme::Border => self.is_plain(),
            Scheme::Rows => !query.unique,
        };
        match query.scheme {
            Some(scheme) if fits(scheme) => Ok(scheme),
            Some(scheme) => {
                Err(error!(Unsupported, "the shard scheme {} cannot cut this count", scheme.name()))
            }
            None if FANS.contains(&n) && fits(Scheme::Fans) => Ok(Scheme::Fans),
            None if n >= HALVES_FROM && fits(Scheme::Halves) => Ok(Scheme::Halves),
            None if query.unique || n >= BORDER_FROM && self.is_plain() => Ok(Scheme::Border),
            None => Ok(Scheme::Rows),
        }
    }

    /// A guess at the time that one thread needs for an empty board, good to a factor of a few.
    pub(crate) fn rough_seconds(&self, scheme: Scheme) -> Option<f64> {
        let (at_18, growth) =
            if matches!(scheme, Scheme::Halves | Scheme::Fans) { (3.0, 7.7) } else { (10.0, 8.0) };
        self.is_plain().then(|| at_18 * f64::powi(growth, self.n() as i32 - 18))
    }
}

enum Method {
    Halves(Quadrants),
    Fans(Quadrants),
    Border,
    /// With what it takes to prune, unless the board is an empty one.
    Rows(Box<Prefixes>, Option<Spares>),
    /// One unit, for a board too wide for the frontier search.
    Wide(Problem),
    /// No search is needed for this many solutions, each unique.
    Trivial(u64),
}

/// Small boards share a unit among the borders that differ only in their right queen.
fn borders_in_unit(n: u32) -> u32 {
    if n < 18 { n } else { 1 }
}

pub(crate) struct Count {
    n: u32,
    kernel: Kernel,
    method: Method,
    scheme: Scheme,
    /// The number of units in the whole count, and the first place of this shard among them.
    all_units: u64,
    first: u64,
    is_whole: bool,
    units: Units,
    solutions: AtomicU64,
    unique: Option<AtomicU64>,
}

impl Count {
    /// The number of units that a scheme cuts the whole count into.
    pub fn units(problem: &Problem, scheme: Scheme) -> u64 {
        let n = problem.n();
        match scheme {
            Scheme::Halves => Split::total(n),
            Scheme::Fans => Fan::total(n),
            Scheme::Border if n >= 2 => (n.pow(4) / borders_in_unit(n)).into(),
            Scheme::Rows if n <= Board::MAX_SIDE => u64::from(n).pow(Prefixes::length(problem)),
            Scheme::Border | Scheme::Rows => 1,
        }
    }

    /// At least the memory of one fiber.
    pub fn fiber_bytes(problem: &Problem, scheme: Scheme) -> usize {
        let (n, squares) = (problem.n(), problem.placed().len() + problem.blocked().len());
        match scheme {
            Scheme::Halves | Scheme::Fans => Halves::bytes(n),
            Scheme::Rows if n > Board::MAX_SIDE => Tightest::BYTES + Rest::bytes(n, squares),
            Scheme::Rows => Tightest::BYTES + Frontier::bytes(n),
            Scheme::Border => Frontier::bytes(n),
        }
    }

    pub fn new(problem: &Problem, query: CountQuery, kernel: Kernel) -> Result<Arc<Self>, Error> {
        let (n, scheme) = (problem.n(), problem.scheme_for(query)?);
        let all_units = Self::units(problem, scheme);
        let stretch = query.shard.stretch(all_units);
        let method = match scheme {
            Scheme::Halves => Method::Halves(Quadrants::new(n)),
            Scheme::Fans => Method::Fans(Quadrants::new(n)),
            // Such a board has no four edges to speak of, and its one arrangement is a solution.
            Scheme::Border if n < 2 => Method::Trivial(1),
            Scheme::Border => Method::Border,
            Scheme::Rows if n > Board::MAX_SIDE => Method::Wide(problem.clone()),
            Scheme::Rows => Board::of(problem).map_or(Method::Trivial(0), |board| {
                let prefixes = Prefixes::new(board, Prefixes::length(problem), stretch.clone());
                let lines: Vec<_> = (0..n).collect();
                let spares = (!problem.is_plain()).then(|| Spares::new(&lines, &lines));
                Method::Rows(prefixes.into(), spares)
            }),
        };
        let length = match &method {
            Method::Trivial(0) => 0,
            Method::Rows(prefixes, _) => prefixes.candidates,
            _ => stretch.end - stretch.start,
        };
        let (first, units) = (stretch.start, Units::new(length));
        let (solutions, unique) = (AtomicU64::new(0), query.unique.then(|| AtomicU64::new(0)));
        let is_whole = query.shard == Shard::WHOLE;
        Ok(Arc::new(Self {
            n,
            kernel,
            method,
            scheme,
            all_units,
            first,
            is_whole,
            units,
            solutions,
            unique,
        }))
    }

    pub fn result(&self) -> Counts {
        let unique = self.unique.as_ref().map(|unique| unique.load(Ordering::Relaxed));
        Counts { solutions: self.solutions.load(Ordering::Relaxed), unique, scheme: self.scheme }
    }

    fn add(&self, solutions: u64, unique: u64) {
        self.solutions.fetch_add(solutions, Ordering::Relaxed);
        self.unique.iter().for_each(|total| _ = total.fetch_add(unique, Ordering::Relaxed));
    }

    async fn work(&self) {
        let (n, mut frontier, mut halves) = (self.n, Frontier::new(self.kernel), None);
        // The units fix the first rows, so to prove that there is no solution takes them far longer.
        if let (Method::Rows(prefixes, Some(spares)), true) = (&self.method, self.is_whole)
            && Tightest::new(spares).solve(prefixes.board).await.is_none()
        {
            return;
        }
        while let Some(place) = self.units.take() {
            let unit = shuffled(self.first + place, self.all_units);
            match &self.method {
                Method::Halves(quadrants) => {
                    let Some(split) = Split::numbered(unit, n) else { continue };
                    let halves = halves.get_or_insert_with(|| Halves::new(self.kernel));
                    self.add(halves.count(&split, quadrants).await, 0);
                }
                Method::Fans(quadrants) => {
                    let Some(fan) = Fan::numbered(unit, n) else { continue };
                    let halves = halves.get_or_insert_with(|| Halves::new(self.kernel));
                    self.add(halves.count_fan(&fan, quadrants).await, 0);
                }
                Method::Border => {
                    let borders =
                        unit as u32 * borders_in_unit(n)..(unit as u32 + 1) * borders_in_unit(n);
                    for case in borders.filter_map(|number| Border::numbered(number, n).case(n)) {
                        let solutions = frontier.count(&case.board.empty_rows()).await;
                        let unique = if self.unique.is_some() {
                            case.count_classes(solutions).await
                        } else {
                            0
                        };
                        self.add(solutions * (8 / case.symmetries), unique);
                    }
                }
                Method::Rows(prefixes, spares) => {
                    let solutions = match (prefixes.candidate(place), spares) {
                        (None, _) if !place.is_multiple_of(256) => continue,
                        (None, _) => 0,
                        (Some(board), None) => frontier.count(&board.empty_rows()).await,
                        (Some(board), Some(spares)) => {
                            Tightest::new(spares).count(board, Some(&mut frontier)).await
                        }
                    };
                    self.add(solutions, 0);
                }
                Method::Wide(problem) => {
                    let Some(rest) = problem.rest().await else { continue };
                    let spares = Spares::new(&rest.rows, &rest.columns);
                    self.add(Tightest::new(&spares).count(Board::of_rest(&rest), None).await, 0);
                }
                Method::Trivial(solutions) => self.add(*solutions, *solutions),
            }
            pause().await;
        }
    }
}

impl Search for Count {
    fn fiber(self: Arc<Self>) -> Fiber {
        Fiber::new(async move { self.work().await })
    }

    fn progress(&self) -> f64 {
        self.units.progress()
    }
}
