//! A count, cut into units that threads share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::board::Board;
use super::border::Border;
use super::frontier::Frontier;
use crate::error::error;
use crate::search::{Search, Strand, Units, pause};
use crate::{Error, Kernel};

/// Below this, finding the cases takes longer than they save.
const SYMMETRY_FROM: u32 = 12;

pub(crate) struct Count {
    n: u32,
    kernel: Kernel,
    /// A unit is the borders that differ only in their right queen.
    units: Units,
    solutions: AtomicU64,
}

impl Count {
    pub fn new(n: u32, kernel: Kernel) -> Result<Arc<Self>, Error> {
        if n > super::MAX_COUNTED {
            let limit = super::MAX_COUNTED;
            return Err(error!(
                OverLimit,
                "n = {n} is over the limit of {limit}: a larger count may not fit 64 bits"
            ));
        }
        let units = Units::new(if n < SYMMETRY_FROM { 1 } else { n.pow(3).into() });
        Ok(Arc::new(Self { n, kernel, units, solutions: AtomicU64::new(0) }))
    }

    pub fn solutions(&self) -> u64 {
        self.solutions.load(Ordering::Relaxed)
    }

    async fn count_unit(&self, unit: u32, frontier: &mut Frontier) -> u64 {
        let n = self.n;
        if n < SYMMETRY_FROM {
            return frontier.count(&Board::new(n).empty_rows()).await;
        }
        // A large prime stride mixes heavy and light units, so that progress is even.
        let unit = unit * 7919 % n.pow(3);
        let mut solutions = 0;
        for case in
            (unit * n..(unit + 1) * n).filter_map(|number| Border::numbered(number, n).case(n))
        {
            solutions += frontier.count(&case.board.empty_rows()).await * (8 / case.symmetries);
            pause().await;
        }
        solutions
    }
}

impl Search for Count {
    fn strand(self: Arc<Self>) -> Strand {
        Strand::new(async move {
            let mut frontier = Frontier::new(self.kernel);
            while let Some(unit) = self.units.take() {
                let solutions = self.count_unit(unit as u32, &mut frontier).await;
                self.solutions.fetch_add(solutions, Ordering::Relaxed);
            }
        })
    }

    fn progress(&self) -> f64 {
        self.units.progress()
    }
}
