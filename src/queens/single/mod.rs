//! One solution, without counting.

mod exhaustive;
mod repair;

use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use super::Problem;
use super::problem::Rest;
use super::tightest::Tightest;
use crate::base::search::Solo;

/// At least the memory of a search and its solution, with this many placed and blocked squares.
pub(crate) fn bytes(n: u32, squares: usize) -> usize {
    16 * n as usize + if squares == 0 { 0 } else { 2 * Rest::bytes(n, squares) + Tightest::BYTES }
}

/// Its result is `None` where it is proven that there is no solution.
pub(crate) fn search(problem: Problem) -> Arc<Solo<Option<Vec<u32>>>> {
    Solo::new(async move {
        if problem.is_plain() {
            return construct(problem.n());
        }
        // Repairing is quick wherever solutions are many, and only the exhaustive search can prove that
        // there is none. They take turns by steps, not by the clock, so the answer is always the same.
        let rests = (problem.rest().await?, problem.rest().await?);
        let (mut repair, mut exhaustive) =
            (pin!(repair::solve(rests.0)), pin!(exhaustive::solve(rests.1)));
        std::future::poll_fn(|context| match repair.as_mut().poll(context) {
            Poll::Ready(solution) => Poll::Ready(Some(solution)),
            Poll::Pending => exhaustive.as_mut().poll(context),
        })
        .await
    })
}

/// Queens a knight's move apart: the even columns, counted from 1, and then the odd ones. Where N
/// leaves 2 or 3 on division by 6, a few of them must change places.
fn construct(n: u32) -> Option<Vec<u32>> {
    let (mut evens, mut odds): (Vec<u32>, Vec<u32>) =
        ((1..n).step_by(2).collect(), (0..n).step_by(2).collect());
    match n % 6 {
        _ if n == 2 || n == 3 => return None,
        2 => {
            odds.swap(0, 1);
            odds[2..].rotate_left(1);
        }
        3 => {
            evens.rotate_left(1);
            odds.rotate_left(2);
        }
        _ => {}
    }
    evens.append(&mut odds);
    Some(evens)
}
