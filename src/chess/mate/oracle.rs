//! Lets a mate search ask the endgame tables.
//!
//! The tables only answer what the search would ask, so its keys, line and solution stay the same. A missing
//! table is built by turns with the search, and only after a head start. So a short search never waits for
//! one, and a long one takes at most about twice what the quicker way would.

use std::sync::atomic::{AtomicBool, Ordering};

use super::query::MateQuery;
use super::table::Bounds;
use crate::base::search::pause;
use crate::chess::{Position, Score, Tablebase};

/// A mate of this length is always a short search.
const SHORT: u8 = 3;

pub(super) struct Oracle {
    tables: Tablebase,
    /// In steps of the search.
    head_start: usize,
    /// The tables of the first moves were there, so later positions are asked about too.
    is_open: AtomicBool,
}

impl Oracle {
    /// `None` where no table could help.
    pub fn new(tables: &Tablebase, position: &Position, query: MateQuery) -> Option<Self> {
        tables.inquiry(position).filter(|_| query.max_moves > SHORT.into())?;
        // Each first move takes a tiny step for each short depth. The rest is a sixteenth of a build.
        let head_start = usize::from(SHORT) * position.count_moves() as usize
            + Tablebase::steps_to_build(position) / 16;
        Some(Self { tables: tables.clone(), head_start, is_open: false.into() })
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(Ordering::Relaxed)
    }

    /// The bounds of the whole mate after each first move, which leads to one of these positions. `None`
    /// where the tables could never fit.
    pub async fn first_moves(&self, after: Vec<Position>, query: MateQuery) -> Option<Vec<Bounds>> {
        let (mut all, mut head_start) = (Vec::new(), 0..self.head_start);
        for position in &after {
            let score = match self.at_hand(position) {
                Some(score) => score,
                None => {
                    while head_start.next().is_some() {
                        pause().await;
                    }
                    self.built(position).await?
                }
            };
            let with_first = || score.moves_to_lose().map(|moves| moves + 1);
            let length = if query.defending { score.moves_to_win() } else { with_first() };
            let deepest = query.max_moves as u8;
            all.push(match length.filter(|&moves| moves <= deepest) {
                Some(moves) => Bounds { none_within: moves - 1, mate_within: moves },
                None => Bounds { none_within: deepest, ..Bounds::UNKNOWN },
            });
        }
        self.is_open.store(true, Ordering::Relaxed);
        Some(all)
    }

    /// Whether the side to move mates in at most `moves`. `None` leaves that to the search.
    pub async fn mates(&self, position: &Position, moves: u8) -> Option<bool> {
        let score = match self.at_hand(position) {
            None if moves > SHORT => Box::pin(self.built(position)).await,
            found => found,
        };
        Some(score?.moves_to_win().is_some_and(|length| length <= moves))
    }

    fn at_hand(&self, position: &Position) -> Option<Score> {
        Some(self.tables.inquiry(position)?.resume(&mut self.tables.probe()).ok()?.score)
    }

    async fn built(&self, position: &Position) -> Option<Score> {
        Some(self.tables.answer(self.tables.inquiry(position)?).await.ok()?.score)
    }
}
