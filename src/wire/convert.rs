//! The core's values as the contract's, and back.

use tonic::{Code, Status};

use super::proto;
use crate::chess::{Color, Column, Coord, Draw, Explanation, Flag, Keys, Mate, MateStatus};
use crate::chess::{NamedMove, Oddity, Piece, PlacedPiece, Report, Role, Verdict};
use crate::queens::{Cell, Problem};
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

/// A column's number on the wire is its place among the core's, from 1.
impl From<Column> for proto::Column {
    fn from(column: Column) -> Self {
        Self::try_from(column as i32 + 1).expect("the contract has every column")
    }
}

pub(crate) fn column(column: proto::Column) -> Option<Column> {
    Column::ALL.get((column as usize).checked_sub(1)?).copied()
}

impl From<Column> for proto::ColumnInfo {
    fn from(column: Column) -> Self {
        Self {
            column: proto::Column::from(column).into(),
            name: column.name().into(),
            r#type: column.kind().name().into(),
            meaning: column.meaning().into(),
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

/// Adds the parts of a report that have no column.
pub(super) fn add_findings(detail: &mut proto::BoardDetail, report: &Report) {
    detail.draws.extend(report.draws.iter().map(|draw| proto::Draw::from(draw) as i32));
    detail.oddities.extend(report.oddities.iter().map(|oddity| proto::Oddity::from(oddity) as i32));
    detail.lone_king = report.lone_king;
}

fn square(coord: Coord) -> String {
    let mut name = String::with_capacity(3);
    coord.write(&mut name);
    name
}

fn squares(coords: Vec<Coord>) -> Vec<String> {
    coords.into_iter().map(square).collect()
}

impl From<NamedMove> for proto::Move {
    fn from(NamedMove { uci, san }: NamedMove) -> Self {
        Self { uci, san }
    }
}

impl From<&proto::Move> for NamedMove {
    fn from(mv: &proto::Move) -> Self {
        Self { uci: mv.uci.clone(), san: mv.san.clone() }
    }
}

fn moves(moves: Vec<NamedMove>) -> Vec<proto::Move> {
    moves.into_iter().map(Into::into).collect()
}

impl From<(NamedMove, u64)> for proto::MoveCount {
    fn from((mv, nodes): (NamedMove, u64)) -> Self {
        Self { r#move: Some(mv.into()), nodes }
    }
}

pub(crate) fn divide(detail: &proto::BoardDetail) -> Option<Vec<(NamedMove, u64)>> {
    let part = |part: &proto::MoveCount| Some((part.r#move.as_ref()?.into(), part.nodes));
    detail.perft_nodes.and_then(|_| detail.divide.iter().map(part).collect())
}

impl From<Explanation> for proto::Explanation {
    fn from(explanation: Explanation) -> Self {
        let pieces = explanation.pieces.into_iter().map(|placed| proto::Piece {
            color: proto::Color::from(placed.piece.color).into(),
            role: proto::Role::from(placed.piece.role).into(),
            square: square(placed.square),
            attacks: squares(placed.attacks),
        });
        Self {
            pieces: pieces.collect(),
            checkers: squares(explanation.checkers),
            pinned: squares(explanation.pinned),
            king_escapes: squares(explanation.king_escapes),
            legal_moves: moves(explanation.legal_moves),
        }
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

impl From<Mate> for proto::MateResult {
    fn from(mate: Mate) -> Self {
        Self {
            status: match mate.status {
                MateStatus::Found if mate.mate_in.is_none() => proto::MateStatus::Proven,
                status => status.into(),
            }
            .into(),
            mate_in: mate.mate_in.unwrap_or(0),
            keys: moves(mate.keys),
            line: moves(mate.line),
            none_within: mate.none_within,
            mate_within: mate.mate_within,
            solution: mate.solution,
        }
    }
}

fn named_moves(moves: &[proto::Move]) -> Vec<NamedMove> {
    moves.iter().map(Into::into).collect()
}

impl proto::MoveCount {
    /// As the column `divide` has it.
    pub(crate) fn to_word(&self) -> Option<String> {
        Some(format!("{}:{}", self.r#move.as_ref()?.uci, self.nodes))
    }
}

impl proto::MateResult {
    /// As the column `mate_status` has it.
    pub(crate) fn status_name(&self) -> Option<&'static str> {
        [None, Some("found"), Some("none"), Some("unknown"), Some("proven")][self.status() as usize]
    }

    /// The length of the shortest mate, where that is known.
    pub(crate) fn shortest(&self) -> Option<u32> {
        (self.status() == proto::MateStatus::Found || self.mate_in > 0).then_some(self.mate_in)
    }
}

pub(crate) fn mate(detail: &proto::BoardDetail) -> Option<Mate> {
    let result = detail.mate.as_ref()?;
    let is_over_limit = |error: &proto::TaskError| error.code() == proto::ErrorCode::OverLimit;
    Some(Mate {
        status: match result.status() {
            proto::MateStatus::Unspecified => return None,
            proto::MateStatus::Found | proto::MateStatus::Proven => MateStatus::Found,
            proto::MateStatus::None => MateStatus::None,
            proto::MateStatus::Unknown => MateStatus::Unknown,
        },
        mate_in: result.shortest(),
        none_within: result.none_within,
        keys: named_moves(&result.keys),
        line: named_moves(&result.line),
        mate_within: result.mate_within,
        solution: result.solution.clone(),
        solution_is_over_limit: detail.error.as_ref().is_some_and(is_over_limit),
    })
}

pub(crate) fn explanation(explanation: &proto::Explanation) -> Option<Explanation> {
    let coords = |names: &[String]| names.iter().map(|name| name.parse().ok()).collect();
    let placed = |placed: &proto::Piece| {
        let piece = Piece { color: color(placed.color())?, role: role(placed.role())? };
        let attacks: Option<_> = coords(&placed.attacks);
        Some(PlacedPiece { piece, square: placed.square.parse().ok()?, attacks: attacks? })
    };
    Some(Explanation {
        pieces: explanation.pieces.iter().map(placed).collect::<Option<_>>()?,
        checkers: coords(&explanation.checkers)?,
        pinned: coords(&explanation.pinned)?,
        king_escapes: coords(&explanation.king_escapes)?,
        legal_moves: named_moves(&explanation.legal_moves),
    })
}
