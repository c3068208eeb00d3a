//! What a request asks about each of its boards.

use super::analysis::{ANALYSES, Cost, Length};
use crate::chess::{Column, Flag, Flags, MateQuery, Options};

/// What to find out about each board, beside its report. Start from `Questions::default()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Questions {
    /// How boards are read. A worker chooses `kernel`, `usual_side` and `assume_castling` itself.
    pub options: Options,
    /// The position as FEN, after its moves.
    pub fen: bool,
    /// The attacks, checkers, pins, escapes and legal moves.
    pub explain: bool,
    /// A search for a forced mate.
    pub mate: Option<MateQuery>,
    /// The number of move sequences of this length.
    pub perft_depth: Option<u32>,
    /// Answers as columns, which cost far less than `fen` and `explain`.
    pub columns: Flags<Column>,
    /// An answer about the position before each of a board's moves, and about the last.
    pub plies: bool,
    /// With `perft_depth`, each legal move's part of the count.
    pub perft_divide: bool,
    /// Perft does without the hash table, as a benchmark needs.
    pub no_perft_hash: bool,
    /// Boards are read as `mate` reads them, also where that search is left out.
    pub(crate) as_problems: bool,
}

impl Questions {
    /// The cost of each analysis that they ask for.
    pub(crate) fn costs(&self) -> impl Iterator<Item = Cost> {
        ANALYSES.iter().filter_map(|analysis| analysis.cost(self))
    }

    pub(crate) fn need_search(&self) -> bool {
        self.costs().any(|cost| cost.length > Length::Lookup)
    }

    /// Whether a column is read from an endgame table.
    pub(crate) fn has_lookups(&self) -> bool {
        self.columns.iter().any(|column| column.needs().has_endgame_table())
    }

    /// What makes them slow, such as `plies, mate 3, duals`.
    pub(crate) fn summary(&self) -> String {
        let parameters = [
            self.plies.then(|| "plies".into()),
            self.mate.map(|query| format!("mate {}", query.max_moves)),
            self.perft_depth.map(|depth| format!("perft {depth}")),
        ];
        let columns = self.columns.iter().filter(|column| column.needs().starts_analysis());
        let names = columns.map(|column| column.name().to_owned());
        parameters.into_iter().flatten().chain(names).collect::<Vec<_>>().join(", ")
    }

    /// Turns on what the `used` columns need of each analysis. With `drops_unused`, it also turns off the rest.
    pub(crate) fn adapt_to(&mut self, used: Flags<Column>, drops_unused: bool) {
        ANALYSES.iter().for_each(|analysis| analysis.adapt(self, used, drops_unused));
    }
}
