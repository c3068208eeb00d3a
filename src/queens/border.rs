//! Eight-fold symmetry: the four queens on the border split the solutions into cases.
//!
//! Turning or mirroring a solution turns or mirrors its border. So one case of each class is
//! searched, and counts once for each member of its class.

use super::board::Board;
use crate::base::search::pause;

/// Where the queens on the four edges stand along them. A queen in a corner is on two edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Border {
    top: u32,
    bottom: u32,
    left: u32,
    right: u32,
}

/// The one border of a class that is searched.
pub(super) struct Case {
    pub board: Board,
    /// How many of the eight symmetries leave the border as it is.
    pub symmetries: u64,
}

impl Case {
    /// How many of the case's solutions differ under rotation and reflection. By Burnside's lemma that
    /// is the mean number that a symmetry of the case leaves as they are. No border is its own mirror
    /// image, so the symmetries are turns.
    pub async fn count_classes(&self, solutions: u64) -> u64 {
        let half_turn = if self.symmetries >= 2 { self.count_unmoved(2).await } else { 0 };
        let quarter_turn = if self.symmetries == 4 { self.count_unmoved(1).await } else { 0 };
        (solutions + half_turn + 2 * quarter_turn) / self.symmetries
    }

    /// The solutions that look the same after this many quarter turns. Each queen brings its images.
    async fn count_unmoved(&self, quarters: usize) -> u64 {
        let last = self.board.side() - 1;
        let (mut boards, mut solutions) = (vec![self.board], 0);
        while let Some(board) = boards.pop() {
            let Some(&row) = board.empty_rows().first() else {
                solutions += 1;
                continue;
            };
            boards.extend((0..=last).filter(|column| row.allowed >> column & 1 == 1).filter_map(
                |column| {
                    let images =
                        std::iter::successors(Some((row.index, column)), |&(row, column)| {
                            Some((column, last - row))
                        });
                    images
                        .take(4)
                        .step_by(quarters)
                        .try_fold(board, |board, (row, column)| board.with_queen(row, column))
                },
            ));
            pause().await;
        }
        solutions
    }
}

impl Border {
    /// The borders are numbered from 0 to `n` to the fourth.
    pub fn numbered(number: u32, n: u32) -> Self {
        Self {
            top: number / (n * n * n),
            bottom: number / (n * n) % n,
            left: number / n % n,
            right: number % n,
        }
    }

    /// `None` if the queens attack each other, or another border stands for this one's class.
    pub fn case(self, n: u32) -> Option<Case> {
        let last = n - 1;
        let mut symmetries = 0;
        let mut turned = self;
        for _ in 0..4 {
            for image in [turned, turned.mirrored(last)] {
                if image.cost(last) < self.cost(last) {
                    return None;
                }
                symmetries += u64::from(image == self);
            }
            turned = turned.turned(last);
        }
        let queens = [(0, self.top), (last, self.bottom), (self.left, 0), (self.right, last)];
        let board = queens
            .into_iter()
            .try_fold(Board::new(n), |board, (row, column)| board.with_queen(row, column))?;
        Some(Case { board, symmetries })
    }

    fn mirrored(self, last: u32) -> Self {
        Self {
            top: last - self.top,
            bottom: last - self.bottom,
            left: self.right,
            right: self.left,
        }
    }

    fn turned(self, last: u32) -> Self {
        Self {
            top: last - self.left,
            right: self.top,
            bottom: last - self.right,
            left: self.bottom,
        }
    }

    /// Orders a class by how long its search takes. The search runs from the top, and is shortest
    /// with the bottom queen far from the middle, whose diagonal then reaches the early rows, and with
    /// the side queens high up.
    fn cost(self, last: u32) -> (u32, u32, Self) {
        (last - (2 * self.bottom).abs_diff(last), self.left + self.right, self)
    }
}
