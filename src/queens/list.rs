//! A page of solutions.

use std::sync::Arc;

use super::Problem;
use super::board::{Board, Spares};
use super::problem::Rest;
use super::tightest::Tightest;
use super::walk::Walk;
use crate::Error;
use crate::base::error::error;
use crate::base::search::{Solo, pause};

/// The most columns in a page, so that it fits a response.
const MAX_COLUMNS: usize = 1 << 19;

/// Some solutions in lexicographic order, each as the queen's column in every row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// Fewer than were asked for where there are no more, or where they would pass half a million columns.
    pub solutions: Vec<Vec<u32>>,
    /// Whether another solution follows.
    pub has_more: bool,
}

fn fitting(n: u32, size: usize) -> usize {
    size.min(MAX_COLUMNS / (n as usize + 4)).max(1)
}

/// At least the memory of a page of this size, as it is and encoded.
pub(crate) fn page_bytes(n: u32, size: usize) -> usize {
    fitting(n, size) * (12 * n as usize + 96)
}

/// At least the memory of a search, with this many placed and blocked squares, beside its page.
pub(crate) fn bytes(n: u32, squares: usize) -> usize {
    Tightest::BYTES + Rest::bytes(n, squares)
}

pub(crate) fn search(
    problem: &Problem,
    size: usize,
    after: Option<Vec<u32>>,
) -> Result<Arc<Solo<Page>>, Error> {
    let (n, missing) = (problem.n(), problem.missing_queens());
    if size == 0 {
        return Err(error!(Malformed, "the page size is 0, expected at least 1"));
    } else if after
        .as_ref()
        .is_some_and(|after| after.len() != n as usize || after.iter().any(|&column| column >= n))
    {
        return Err(error!(Malformed, "start_after must have {n} columns, each under {n}"));
    } else if missing > Board::MAX_SIDE {
        return Err(error!(
            OverLimit,
            "listing would place {missing} queens, over the limit of {}; one solution has no such limit",
            Board::MAX_SIDE
        ));
    }
    let (problem, size) = (problem.clone(), fitting(n, size));
    Ok(Solo::new(async move {
        let mut page = Page::default();
        let Some(rest) = problem.rest().await else { return page };
        let spares = Spares::new(&rest.rows, &rest.columns);
        let mut walk = Walk::new(rest, &spares, after.as_deref()).await;
        while let Some(solution) = walk.next().await {
            page.has_more = page.solutions.len() == size;
            if page.has_more {
                break;
            }
            page.solutions.push(solution.to_vec());
            pause().await;
        }
        page
    }))
}
