//! What a request asks about each of its boards.

use std::time::Duration;

use crate::base::error::error;
use crate::chess::{Column, Flags, MateQuery, Options, Size};
use crate::wire::{Limits, convert, proto};
use crate::{Error, Kernel};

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
    /// Facts as columns, which cost far less than `fen` and `explain`.
    pub columns: Flags<Column>,
    /// An answer about the position before each of a board's moves, and about the last.
    pub plies: bool,
    /// With `perft_depth`, each legal move's part of the count.
    pub perft_divide: bool,
    /// Perft does without the hash table, as a benchmark needs.
    pub no_perft_hash: bool,
}

impl Questions {
    pub(crate) fn need_search(&self) -> bool {
        self.mate.is_some() || self.perft_depth.is_some() || self.want_helpmates()
    }

    #[inline]
    pub(crate) fn want_helpmates(&self) -> bool {
        use Column::*;
        [CanMate, WhiteHelpmate, BlackHelpmate, ResultAgrees]
            .into_iter()
            .any(|column| self.columns.contains(column))
    }

    pub(crate) fn want_duals(&self) -> bool {
        self.columns.contains(Column::Duals) || self.columns.contains(Column::FirstDual)
    }

    pub(crate) fn want_solution(&self) -> bool {
        self.mate.is_some_and(|query| query.solution)
    }

    /// A request with everything but its tasks. A resume file holds these very bytes.
    pub(crate) fn to_request(self, time_limit: Option<Duration>) -> proto::EvaluateRequest {
        let Options { side_to_move, chess960, strict, literal_colors, size, .. } = self.options;
        let search =
            |MateQuery { max_moves, keys, defending, any_mate, solution }| proto::MateSearch {
                max_moves,
                keys: proto::Keys::from(keys).into(),
                defending,
                any_mate,
                solution,
            };
        let board_options = proto::BoardOptions {
            side_to_move: side_to_move.map_or(0, |side| proto::Color::from(side).into()),
            chess960,
            strict,
            literal_colors,
            size: (size != Size::STANDARD)
                .then(|| proto::Size { files: size.files() as u32, ranks: size.ranks() as u32 }),
            include_fen: self.fen,
            explain: self.explain,
            mate: self.mate.map(search),
            perft_depth: self.perft_depth,
            columns: self.columns.iter().map(|column| proto::Column::from(column).into()).collect(),
            typed_columns: !self.columns.is_empty(),
            plies: self.plies,
            perft_divide: self.perft_divide,
            no_perft_hash: self.no_perft_hash && self.perft_depth.is_some(),
            ..Default::default()
        };
        proto::EvaluateRequest {
            board_options: Some(board_options),
            task_timeout: time_limit.and_then(|time| time.try_into().ok()),
            ..Default::default()
        }
    }

    pub(crate) fn read(wanted: &proto::BoardOptions) -> Result<Self, Error> {
        let mate = wanted.mate.map(|search| MateQuery {
            max_moves: search.max_moves,
            keys: convert::keys(search.keys()).unwrap_or_default(),
            defending: search.defending,
            any_mate: search.any_mate,
            solution: search.solution,
        });

        let size = wanted.size.map(|size| Size::new(size.files, size.ranks));
        let options = Options {
            side_to_move: convert::color(wanted.side_to_move()),

            chess960: wanted.chess960,
            strict: wanted.strict,
            literal_colors: wanted.literal_colors,
            size: size.unwrap_or(Ok(Size::STANDARD))?,
            ..Options::default()
        };
        let proto::BoardOptions { include_fen: fen, explain, plies, .. } = *wanted;
        let proto::BoardOptions { perft_depth, perft_divide, no_perft_hash, .. } = *wanted;
        let columns = wanted.columns().filter_map(convert::column).collect();
        Ok(Self {
            options,
            fen,
            explain,
            mate,
            perft_depth,
            columns,
            plies,
            perft_divide,
            no_perft_hash,
        })
    }

    /// Checks them against a worker's limits, and fills in what the worker chooses.
    pub(crate) fn fit(&mut self, limits: &Limits, kernel: Kernel) -> Result<(), Error> {
        if let Some(MateQuery { max_moves, .. }) = self.mate {
            let limit = limits.max_mate_moves;
            Limits::check("the mate depth is", max_moves as usize, "max_mate_moves", limit)?;
            if max_moves == 0 {
                return Err(error!(Malformed, "mate.max_moves is 0, expected at least 1"));
            }
        }
        let depth = self.perft_depth.unwrap_or(0) as usize;
        Limits::check("the perft depth is", depth, "max_perft_depth", limits.max_perft_depth)?;
        if self.perft_divide && self.perft_depth.is_none() {
            return Err(error!(Malformed, "perft_divide needs perft_depth"));
        }
        if self.want_duals() && self.mate.is_some_and(|query| query.any_mate) {
            return Err(error!(Malformed, "duals needs mate without any_mate"));
        }
        if self.columns.contains(Column::MoveIds) && self.options.size != Size::STANDARD {
            return Err(error!(Unsupported, "move_ids needs an 8x8 board"));
        }
        let usual = Options { usual_side: None, assume_castling: false, kernel, ..self.options };
        self.options = if self.mate.is_some() { usual.for_problems() } else { usual };
        Ok(())
    }
}
