//! The core's values as the contract's, and back.

use std::sync::LazyLock;
use std::time::Duration;

use tonic::{Code, Status};

use super::proto;
use crate::base::error::error;
use crate::chess::{
    Color, Column, Draw, Flag, Keys, MateQuery, MateStatus, Oddity, Options, Role, Size, Verdict,
};
use crate::queens::{Cell, Problem};
use crate::query::{Limits, QueryPlan, Questions, Work, Workload};
use crate::{Error, ErrorKind};

/// Pairs the variants of a core enum with those of the same name on the wire.
macro_rules! pair {
    ($core:ident => $wire:ident $(, back by $back:ident)?: $($variant:ident)*) => {
        impl From<$core> for proto::$wire {
            #[inline]
            fn from(value: $core) -> Self {
                match value {
                    $($core::$variant => Self::$variant,)*
                }
            }
        }
        pair!(@back $core $wire [$($back)?] $($variant)*);
    };
    (@back $core:ident $wire:ident [] $($variant:ident)*) => {};
    (@back $core:ident $wire:ident [$back:ident] $($variant:ident)*) => {
        #[inline]
        pub(crate) fn $back(value: proto::$wire) -> Option<$core> {
            match value {
                $(proto::$wire::$variant => Some($core::$variant),)*
                _ => None,
            }
        }
    };
}

pair!(Color => Color, back by color: White Black);
pair!(Verdict => Verdict, back by verdict: Safe Check Checkmate Stalemate);

pair!(Keys => Keys, back by keys: Shortest All One);
pair!(Role => Role, back by role: Pawn Knight Bishop Rook Queen King);
pair!(MateStatus => MateStatus: Found None Unknown);
pair!(Draw => Draw, back by draw:
    InsufficientMaterial FiftyMoves SeventyFiveMoves ThreefoldRepetition FivefoldRepetition);
pair!(Oddity => Oddity, back by oddity:
    MissingKing CastlingRightDropped EnPassantDropped PawnOnBackRank TooMuchMaterial ImpossibleCheck NullMove);
pair!(ErrorKind => ErrorCode, back by error_kind:
    Malformed IllegalPosition IllegalMove OverLimit TimedOut Unsupported Internal);

/// A column has the value of its name on the wire. Only `input` has none, since the caller has that.
impl From<Column> for proto::Column {
    fn from(column: Column) -> Self {
        static ON_THE_WIRE: LazyLock<Vec<proto::Column>> = LazyLock::new(|| {
            let name = |column: &Column| format!("COLUMN_{}", column.name().to_uppercase());
            Column::ALL
                .iter()
                .map(|column| proto::Column::from_str_name(&name(column)).unwrap_or_default())
                .collect()
        });
        ON_THE_WIRE[column as usize]
    }
}

fn column(wanted: proto::Column) -> Option<Column> {
    Column::ALL.iter().copied().find(|&column| column != Column::Input && wanted == column.into())
}

impl From<Column> for proto::ColumnInfo {
    fn from(column: Column) -> Self {
        Self {
            column: proto::Column::from(column).into(),
            name: column.name().into(),
            r#type: column.kind().name().into(),
            meaning: column.description(),
        }
    }
}

impl From<&Error> for proto::TaskError {
    fn from(error: &Error) -> Self {
        Self {
            code: proto::ErrorCode::from(error.kind()).into(),
            message: error.message().to_owned(),
        }
    }
}

impl From<&proto::TaskError> for Error {
    fn from(error: &proto::TaskError) -> Self {
        Self::new(error_kind(error.code()).unwrap_or(ErrorKind::Internal), &error.message)
    }
}

/// None of these is `RESOURCE_EXHAUSTED`: the same batch would be refused again.
impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Malformed | ErrorKind::IllegalPosition | ErrorKind::IllegalMove => {
                Code::InvalidArgument
            }
            ErrorKind::OverLimit => Code::OutOfRange,
            ErrorKind::TimedOut => Code::DeadlineExceeded,
            ErrorKind::Unsupported => Code::Unimplemented,
            ErrorKind::Internal => Code::Internal,
        };
        Self::new(code, error.message())
    }
}

impl From<Cell> for proto::Cell {
    fn from(Cell { row, column }: Cell) -> Self {
        Self { row, column }
    }
}

impl From<proto::Cell> for Cell {
    fn from(proto::Cell { row, column }: proto::Cell) -> Self {
        Self { row, column }
    }
}

pub(crate) fn queens_task(problem: &Problem, goal: proto::queens_task::Goal) -> proto::QueensTask {
    let cells = |cells: &[Cell]| cells.iter().map(|&cell| cell.into()).collect();
    proto::QueensTask {
        n: Some(problem.n()),
        placed: cells(problem.placed()),
        blocked: cells(problem.blocked()),
        goal: Some(goal),
    }
}

impl Work {
    /// A request with everything but its tasks. A resume file holds the bytes of one.
    pub fn to_request(&self) -> proto::EvaluateRequest {
        let questions = &self.questions;
        let Options { side_to_move, chess960, strict, literal_colors, size, .. } =
            questions.options;
        let search = |MateQuery { max_moves, keys, defending, any_mate, solution, variations }| {
            proto::MateSearch {
                max_moves,
                keys: proto::Keys::from(keys).into(),
                defending,
                any_mate,
                solution,
                variations,
            }
        };
        let columns = questions.columns.iter().filter(|&column| column != Column::Input);
        let board_options = proto::BoardOptions {
            side_to_move: side_to_move.map_or(0, |side| proto::Color::from(side).into()),
            chess960,
            strict,
            literal_colors,
            size: (size != Size::STANDARD)
                .then(|| proto::Size { files: size.files() as u32, ranks: size.ranks() as u32 }),
            include_fen: questions.fen,
            explain: questions.explain,
            mate: questions.mate.map(search),
            perft_depth: questions.perft_depth,
            columns: columns.map(|column| proto::Column::from(column).into()).collect(),
            typed_columns: !questions.columns.is_empty(),
            plies: questions.plies,
            perft_divide: questions.perft_divide,
            no_perft_hash: questions.no_perft_hash && questions.perft_depth.is_some(),
            annotations: self.annotations,
            conditions: self.conditions.clone(),
            first_match: self.first_match,
            extract: self.extracts,
            columns_only: self.columns_only,
            as_problems: questions.as_problems && questions.mate.is_none(),
        };
        // On the wire, zero means no limit.
        let time_limit = self.time_limit.map(|time| time.max(Duration::from_nanos(1)));
        proto::EvaluateRequest {
            board_options: Some(board_options),
            task_timeout: time_limit.and_then(|time| time.try_into().ok()),
            skip_cache: self.skip_cache,
            ..Default::default()
        }
    }

    pub(super) fn of_request(request: &mut proto::EvaluateRequest) -> Result<Self, Error> {
        let wanted = request.board_options.take().unwrap_or_default();
        let time_limit = request.task_timeout.map(Duration::try_from).transpose();
        let time_limit = time_limit.map_err(|_| error!(Malformed, "task_timeout is negative"))?;
        let size = wanted.size.map(|size| Size::new(size.files, size.ranks));
        let questions = Questions {
            options: Options {
                side_to_move: color(wanted.side_to_move()),
                chess960: wanted.chess960,
                strict: wanted.strict,
                literal_colors: wanted.literal_colors,
                size: size.unwrap_or(Ok(Size::STANDARD))?,
                ..Options::default()
            },
            fen: wanted.include_fen,
            explain: wanted.explain,
            mate: wanted.mate.map(|search| MateQuery {
                max_moves: search.max_moves,
                keys: keys(search.keys()).unwrap_or_default(),
                defending: search.defending,
                any_mate: search.any_mate,
                solution: search.solution,
                variations: search.variations,
            }),
            perft_depth: wanted.perft_depth,
            columns: wanted.columns().filter_map(column).collect(),
            plies: wanted.plies,
            perft_divide: wanted.perft_divide,
            no_perft_hash: wanted.no_perft_hash,
            as_problems: wanted.as_problems,
        };
        Ok(Self {
            questions,
            conditions: wanted.conditions,
            first_match: wanted.first_match,
            selection: None,
            time_limit: time_limit.filter(|time| !time.is_zero()),
            skip_cache: request.skip_cache,
            annotations: wanted.annotations,
            extracts: wanted.extract,
            columns_only: wanted.columns_only,
        })
    }
}

impl From<&QueryPlan> for proto::QueryPlan {
    fn from(plan: &QueryPlan) -> Self {
        let mut work = plan.work.clone();
        let questions = &plan.work.questions;
        work.questions.columns.extend(plan.schema.iter().copied());
        Self {
            columns: plan.schema.iter().copied().map(Into::into).collect(),
            request: Some(work.to_request()),
            boards_per_batch: questions.boards_per_batch() as u32,
            is_quick: questions.workload() == Workload::Quick
                && questions.options.size == Size::STANDARD,
            needs_comments: work.computes_any(Column::needs_annotations),
            needs_history: questions.plies || work.computes_any(Column::needs_history),
            tests_errors: plan.tests_errors,
        }
    }
}

macro_rules! convert_limits {
    ($(#[$meaning:meta] $name:ident = $default:expr,)*) => {
        impl From<Limits> for proto::Limits {
            fn from(limits: Limits) -> Self {
                let max_task_time = limits.max_task_time.and_then(|time| time.try_into().ok());
                Self { $($name: limits.$name,)* max_task_time, max_memory_mib: limits.max_memory_mib.unwrap_or(0) }
            }
        }

        /// A limit that the worker does not state is as high as can be.
        impl From<proto::Limits> for Limits {
            fn from(limits: proto::Limits) -> Self {
                let stated = |limit: u32| Some(limit).filter(|&limit| limit > 0);
                let max_task_time = limits.max_task_time.and_then(|time| time.try_into().ok());
                Self { $($name: stated(limits.$name).unwrap_or(u32::MAX),)* max_task_time, max_memory_mib: stated(limits.max_memory_mib) }
            }
        }
    };
}

crate::query::with_numeric_limits!(convert_limits);
