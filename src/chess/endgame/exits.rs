//! Scores the moves that leave a block, which are the captures and the pawns' moves.
//!
//! They lead to another table or to an earlier block, so their scores are known. Like all else here, a
//! board lacks Black's king, and a set of squares says where that king may stand.

use std::convert::Infallible;
use std::sync::Arc;

use super::ending::Ending;
use super::score::Score;
use super::table::{Row, Table, mask_of, score_with_en_passant};
use crate::chess::position::attacks;
use crate::chess::position::board::Board;
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square};

const BLACK_KING: Piece = Piece { color: Color::Black, role: Role::King };

/// The squares of Black's king that make the position legal, with this side to move.
#[inline(always)]
pub(super) fn legal_kings(board: &Board, turn: Color) -> Bitboard {
    let (occupied, king) = (board.occupied(), white_king(board));
    let mut legal = !occupied & !attacks::king(king);
    if turn == Color::White {
        for (square, piece) in pieces_of(board, Color::White) {
            legal &= !attacks::of(piece, square, occupied);
        }
    } else {
        for checker in board.attackers(king, Color::Black, occupied) {
            legal &= attacks::between(checker, king);
        }
    }
    legal
}

#[inline(always)]
fn white_king(board: &Board) -> Square {
    board.king(Color::White).expect("White's king stands")
}

#[inline(always)]
fn pieces_of(board: &Board, color: Color) -> impl Iterator<Item = (Square, Piece)> {
    board
        .side(color)
        .filter_map(move |square| Some((square, Piece { color, role: board.role_at(square)? })))
}

/// This side's pawns that have one rank to go.
#[inline(always)]
pub(super) fn about_to_promote(board: &Board, side: Color) -> Bitboard {
    board.pawns() & board.side(side) & Bitboard::relative_rank(side, 6)
}

/// Raises each score in the row to that of its best promotion into this table. Such a table is as large as
/// the ending's own, so they are taken one at a time.
#[inline(always)]
pub(super) fn score_promotions(table: &Table, board: &Board, turn: Color, row: &mut Row) {
    for to in about_to_promote(board, turn).forward(turn) & !board.occupied() {
        for role in Role::PROMOTIONS {
            let after =
                board.without(to.bit().forward(!turn)).with(to, Piece { color: turn, role });
            if Ending::of(&after).as_stored() == table.ending {
                let kings = legal_kings(board, turn) & legal_kings(&after, !turn);
                raise_all(row, kings, table, &after, !turn);
            }
        }
    }
}

/// The tables that all other exits lead to.
pub(super) struct Exits {
    /// The ending's own, with only its earlier blocks so far.
    pub own: Table,
    pub smaller: Vec<Arc<Table>>,
}

impl Exits {
    /// Raises each score in the row to that of its best exit. `kings` has the legal positions.
    #[inline(always)]
    pub fn score(&self, board: &Board, turn: Color, kings: Bitboard, row: &mut Row) {
        let (occupied, victims) = (board.occupied(), board.side(!turn) & !board.kings());
        for (from, piece) in pieces_of(board, turn) {
            let mut targets = attacks::of(piece, from, occupied) & victims;
            if piece.role == Role::Pawn {
                let step = from.bit().forward(turn) & !occupied & !Bitboard::BACK_RANKS;
                targets |=
                    step | (step & Bitboard::relative_rank(turn, 2)).forward(turn) & !occupied;
            }
            for to in targets {
                let (lifted, kings) =
                    (board.without(from.bit()), kings & !attacks::between(from, to));
                if piece.role == Role::Pawn && Bitboard::BACK_RANKS.contains(to) {
                    for role in Role::PROMOTIONS {
                        self.score_move(
                            &lifted.with(to, Piece { role, ..piece }),
                            turn,
                            None,
                            kings,
                            row,
                        );
                    }
                    continue;
                }
                let has_neighbour =
                    ((to.bit().east() | to.bit().west()) & victims & board.pawns()).is_any();
                let stepped_over = attacks::between(from, to)
                    .first()
                    .filter(|_| piece.role == Role::Pawn && has_neighbour);
                self.score_move(&lifted.with(to, piece), turn, stepped_over, kings, row);
            }
        }
        for victim in victims.only_if(turn == Color::Black) {
            if legal_kings(&board.without(victim.bit()), Color::White).contains(victim) {
                let score = self.stored(&with_king(board, victim, Color::White));
                (kings & attacks::king(victim)).for_each(|king| raise(row, king, score));
            }
        }
    }

    /// The move leaves this board, and does not move Black's king.
    #[inline(always)]
    fn score_move(
        &self,
        after: &Board,
        mover: Color,
        stepped_over: Option<Square>,
        kings: Bitboard,
        row: &mut Row,
    ) {
        let kings = kings & legal_kings(after, !mover);
        if stepped_over.is_some() {
            for king in kings {
                let mut position = with_king(after, king, !mover);
                position.en_passant = stepped_over.and_then(|square| position.capturable(square));
                let Ok(score) = score_with_en_passant(&position, |position| {
                    Ok::<_, Infallible>(self.stored(position))
                });
                raise(row, king, score);
            }
        } else if kings.is_any() {
            raise_all(row, kings, self.table(after), after, !mover);
        }
    }

    #[inline(always)]
    fn stored(&self, position: &Position) -> Score {
        self.table(&position.board).score(position)
    }

    #[inline(always)]
    fn table(&self, board: &Board) -> &Table {
        let ending = Ending::of(board).as_stored();
        self.smaller.iter().find(|table| table.ending == ending).map_or(&self.own, |table| table)
    }
}

#[inline(always)]
fn with_king(board: &Board, king: Square, turn: Color) -> Position {
    Position { board: board.with(king, BLACK_KING), turn, ..Position::EMPTY }
}

/// Takes in a move that leads to this board, for each of these squares of Black's king.
#[inline(always)]
fn raise_all(row: &mut Row, kings: Bitboard, table: &Table, after: &Board, turn: Color) {
    let (scores, mask) = (table.row(after, turn, kings), mask_of(kings));
    for king in 0..row.len() {
        row[king] = row[king].max(Score(scores[king]).for_mover().0 & mask[king]);
    }
}

/// Takes in a move that leaves the opponent with this score.
#[inline(always)]
fn raise(row: &mut Row, king: Square, after: Score) {
    row[king.index()] = row[king.index()].max(after.for_mover().0);
}
