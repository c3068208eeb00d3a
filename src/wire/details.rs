//! A row's remark as a `BoardDetail`, and back.

use super::{convert, proto};
use crate::chess::{
    Coord, Details, Explanation, Mate, MateStatus, NamedMove, Piece, PlacedPiece, Remark, Variation,
};
use crate::{Error, ErrorKind};

pub(super) fn write(index: usize, remark: Remark) -> proto::BoardDetail {
    let Details { fen, explanation, mate, perft, divide, annotation } =
        remark.details.map(|details| *details).unwrap_or_default();
    let count = |(mv, nodes): (NamedMove, u64)| proto::MoveCount { r#move: Some(mv.into()), nodes };
    proto::BoardDetail {
        index: index as u32,
        error: remark.error.as_ref().map(Into::into),
        draws: remark.draws.iter().map(|draw| proto::Draw::from(draw).into()).collect(),
        oddities: remark.oddities.iter().map(|oddity| proto::Oddity::from(oddity).into()).collect(),
        lone_king: remark.lone_king,
        unmatched: remark.unmatched,
        fen: fen.unwrap_or_default(),
        explanation: explanation.map(Into::into),
        mate: mate.map(Into::into),
        perft_nodes: perft,
        divide: divide.into_iter().map(count).collect(),
        annotation: annotation.map(|annotation| proto::Annotation {
            comment: annotation.comment,
            clock_seconds: annotation.clock_seconds,
            eval: annotation.eval,
        }),
    }
}

/// `None` if the detail is faulty. An annotation is passed over, since our clients ask for its columns.
pub(super) fn read(row: usize, detail: proto::BoardDetail) -> Option<Remark> {
    let (draws, oddities) = (
        detail.draws().filter_map(convert::draw).collect(),
        detail.oddities().filter_map(convert::oddity).collect(),
    );
    let error = detail.error.as_ref().map(Error::from);
    let is_over_limit = error.as_ref().is_some_and(|error| error.kind() == ErrorKind::OverLimit);
    let count = |part: proto::MoveCount| Some((part.r#move?.into(), part.nodes));
    let details = Details {
        fen: Some(detail.fen).filter(|fen| !fen.is_empty()),
        explanation: detail.explanation.and_then(read_explanation),
        mate: detail.mate.and_then(|result| read_mate(result, is_over_limit)),
        perft: detail.perft_nodes,
        divide: detail.divide.into_iter().map(count).collect::<Option<_>>()?,
        annotation: None,
    };
    let has_details = details.fen.is_some()
        || details.explanation.is_some()
        || details.mate.is_some()
        || details.perft.is_some();
    let (lone_king, unmatched, details) =
        (detail.lone_king, detail.unmatched, has_details.then(|| details.into()));
    Some(Remark { row, draws, oddities, lone_king, error, unmatched, details })
}

impl From<NamedMove> for proto::Move {
    fn from(NamedMove { uci, san, .. }: NamedMove) -> Self {
        Self { uci, san }
    }
}

impl From<proto::Move> for NamedMove {
    fn from(proto::Move { uci, san }: proto::Move) -> Self {
        Self { uci, san, generated: None }
    }
}

fn convert_all<T: Into<U>, U>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map(Into::into).collect()
}

fn square(coord: Coord) -> String {
    let mut name = String::with_capacity(3);
    coord.write(&mut name);
    name
}

impl From<Explanation> for proto::Explanation {
    fn from(explanation: Explanation) -> Self {
        let squares = |coords: Vec<Coord>| coords.into_iter().map(square).collect();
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
            legal_moves: convert_all(explanation.legal_moves),
        }
    }
}

fn read_explanation(explanation: proto::Explanation) -> Option<Explanation> {
    let coords = |names: &[String]| names.iter().map(|name| name.parse().ok()).collect();
    let placed = |placed: &proto::Piece| {
        let piece =
            Piece { color: convert::color(placed.color())?, role: convert::role(placed.role())? };
        let attacks: Option<_> = coords(&placed.attacks);
        Some(PlacedPiece { piece, square: placed.square.parse().ok()?, attacks: attacks? })
    };
    Some(Explanation {
        pieces: explanation.pieces.iter().map(placed).collect::<Option<_>>()?,
        checkers: coords(&explanation.checkers)?,
        pinned: coords(&explanation.pinned)?,
        king_escapes: coords(&explanation.king_escapes)?,
        legal_moves: convert_all(explanation.legal_moves),
    })
}

impl From<Mate> for proto::MateResult {
    fn from(mate: Mate) -> Self {
        let status = match mate.status {
            MateStatus::Found if mate.mate_in.is_none() => proto::MateStatus::Proven,
            status => status.into(),
        };
        let variation = |Variation { depth, defence, answer }| proto::Variation {
            depth,
            defence: Some(defence.into()),
            answer: Some(answer.into()),
        };
        Self {
            status: status.into(),
            mate_in: mate.mate_in.unwrap_or(0),
            keys: convert_all(mate.keys),
            line: convert_all(mate.line),
            none_within: mate.none_within,
            mate_within: mate.mate_within,
            solution: mate.solution,
            variations: mate.variations.into_iter().map(variation).collect(),
        }
    }
}

fn read_mate(result: proto::MateResult, solution_is_over_limit: bool) -> Option<Mate> {
    let is_shortest = result.status() == proto::MateStatus::Found || result.mate_in > 0;
    let variation = |proto::Variation { depth, defence, answer }| {
        Some(Variation { depth, defence: defence?.into(), answer: answer?.into() })
    };
    Some(Mate {
        status: match result.status() {
            proto::MateStatus::Unspecified => return None,
            proto::MateStatus::Found | proto::MateStatus::Proven => MateStatus::Found,
            proto::MateStatus::None => MateStatus::None,
            proto::MateStatus::Unknown => MateStatus::Unknown,
        },
        mate_in: is_shortest.then_some(result.mate_in),
        none_within: result.none_within,
        keys: convert_all(result.keys),
        line: convert_all(result.line),
        mate_within: result.mate_within,
        solution: result.solution,
        variations: result.variations.into_iter().map(variation).collect::<Option<_>>()?,
        solution_is_over_limit,
    })
}
