//! A diagram from a worker's explanation of a board.

use std::collections::BTreeMap;

use super::diagram::{Diagram, Mark, Place};
use crate::Error;
use crate::base::error::error;
use crate::chess::{Coord, Explanation, Flag, Piece, Report, Role, Size, Verdict};
use crate::text::human::counted;

impl Diagram {
    /// `explained` is the board's explanation and its FEN.
    pub fn of_board(
        report: Report,
        explained: Option<(Explanation, String)>,
        size: Size,
    ) -> Result<Self, Error> {
        (explained.and_then(|(explanation, fen)| draw(report, &explanation, fen, size)))
            .ok_or_else(|| error!(Internal, "the worker's explanation is incomplete"))
    }

    #[cfg(feature = "python")]
    pub fn of_game(game: &crate::chess::Game) -> Option<Self> {
        draw(game.report(), &game.explain(), game.fen(), Size::STANDARD)
    }
}

fn draw(report: Report, explanation: &Explanation, fen: String, size: Size) -> Option<Diagram> {
    let Report { verdict, side_to_move: side, .. } = report;
    let place = |&coord: &Coord| -> Option<Place> {
        size.contains(coord).then(|| (size.ranks() - 1 - coord.rank(), coord.file()))
    };
    let (mut pieces, mut marks) = (BTreeMap::new(), BTreeMap::new());
    for placed in &explanation.pieces {
        pieces.insert(place(&placed.square)?, placed.piece);
        let attacked = placed.attacks.iter().filter(|_| placed.piece.color != side);
        marks.extend(attacked.filter_map(place).map(|at| (at, Mark::Attacked)));
    }
    // The opponent's own pieces are defended, which matters only next to the king.
    let king = pieces
        .iter()
        .find(|(_, piece)| **piece == Piece { color: side, role: Role::King })
        .map(|(&at, _)| at);
    let is_near_king =
        |at: &Place| king.is_some_and(|king| king.0.abs_diff(at.0).max(king.1.abs_diff(at.1)) == 1);
    marks
        .retain(|at, _| pieces.get(at).is_none_or(|piece| piece.color == side) || is_near_king(at));
    // A square behind the king on a line of check is attacked once the king has moved.
    let everywhere =
        (0..size.ranks()).flat_map(|row| (0..size.files()).map(move |column| (row, column)));
    marks.extend(
        everywhere
            .filter(|at| is_near_king(at) && !pieces.contains_key(at))
            .map(|at| (at, Mark::Attacked)),
    );
    marks.extend(king.filter(|_| !explanation.checkers.is_empty()).map(|at| (at, Mark::Checked)));
    for (squares, mark) in [
        (&explanation.pinned, Mark::Pinned),
        (&explanation.king_escapes, Mark::Escape),
        (&explanation.checkers, Mark::Checker),
    ] {
        marks.extend(squares.iter().filter_map(place).map(|at| (at, mark)));
    }

    let describe = |squares: &[Coord]| {
        let named = squares.iter().filter_map(|square| {
            Some(format!("the {} on {square}", pieces.get(&place(square)?)?.role.name()))
        });
        listed(named.collect(), "and")
    };
    let (name, checkers) = (side.pick("White", "Black"), describe(&explanation.checkers));
    let moves = counted(report.legal_moves.into(), "legal move");
    let mut caption = vec![match verdict {
        Verdict::Safe => format!("{name} to move is safe, with {moves}."),
        Verdict::Check => format!("{name} is in check from {checkers}, with {moves}."),
        Verdict::Checkmate => format!("{name} is in checkmate, by {checkers}."),
        Verdict::Stalemate => format!("{name} is in stalemate."),
    }];
    let mut note = |opening: &str, text: String| {
        caption.extend((!text.is_empty()).then(|| format!("{opening} {text}.")))
    };
    let words = |names: Vec<&str>| names.join(", ").replace('_', " ");
    note(
        "The king can go to",
        listed(explanation.king_escapes.iter().map(Coord::to_string).collect(), "or"),
    );
    note("Pinned:", describe(&explanation.pinned));
    note("Drawn by", words(report.draws.iter().map(Flag::name).collect()));
    note("No game reaches this:", words(report.oddities.iter().map(Flag::name).collect()));
    note(
        "Read as the lone-king puzzle:",
        if report.lone_king { "K is Black's".into() } else { String::new() },
    );

    Some(Diagram {
        row_labels: (1..=size.ranks()).rev().map(|rank| rank.to_string()).collect(),
        column_labels: ('a'..).take(size.files()).map(String::from).collect(),
        arrows: explanation
            .checkers
            .iter()
            .filter_map(|checker| place(checker).zip(king))
            .collect(),
        pieces,
        marks,
        caption,
        has_legend: true,
        footnotes: vec![fen],
    })
}

fn listed(mut items: Vec<String>, conjunction: &str) -> String {
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}
