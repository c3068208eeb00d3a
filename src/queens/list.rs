//! A page of solutions.

use std::sync::Arc;

use super::Problem;
use super::walk::{MAX_ROWS, Walk};
use crate::Error;
use crate::error::error;
use crate::search::{Solo, pause};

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
    } else if missing as usize > MAX_ROWS {
        return Err(error!(
            OverLimit,
            "listing would place {missing} queens, over the limit of {MAX_ROWS}; one solution has no such limit"
        ));
    }
    let (rest, size) = (problem.rest(), size.min(MAX_COLUMNS / (n as usize + 4)).max(1));
    Ok(Solo::new(async move {
        let mut page = Page::default();
        let Some(mut walk) = rest.map(|rest| Walk::new(rest, after.as_deref())) else {
            return page;
        };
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
