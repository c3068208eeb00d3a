//! Writes positions as FEN, and moves as UCI and SAN.

use std::fmt::Write;

use super::attacks;
use super::bitboard::Bitboard;
use super::moves::Move;
use super::notation::Clocks;
use super::position::Position;
use super::rules::Rules;
use super::{Color, Coord, NamedMove, Role};

/// How castling is written. Each style reads back the same under the options that led to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CastlingStyle {
    /// `KQkq` and `e1g1`.
    Orthodox,
    /// `KQkq` for an outermost rook, else its file; the king takes its rook.
    XFen,
    /// Always the rook's file; the king takes its rook.
    Shredder,
}

/// `rights` is the castling field and the en passant field.
pub(crate) fn fen(position: &impl Rules, rights: &str, clocks: Clocks) -> String {
    let size = position.size();
    let mut fen = String::with_capacity(96);
    let end_gap = |fen: &mut String, gap: &mut u8| {
        fen.extend((*gap > 9).then(|| char::from(b'0' + *gap / 10)));
        fen.extend((*gap > 0).then(|| char::from(b'0' + *gap % 10)));
        *gap = 0;
    };
    for rank in (0..size.ranks()).rev() {
        let mut gap = 0;
        for file in 0..size.files() {
            if let Some(piece) = position.piece_on(Coord::new(file, rank)) {
                end_gap(&mut fen, &mut gap);
                fen.push(piece.letter());
            } else {
                gap += 1;
            }
        }
        end_gap(&mut fen, &mut gap);
        fen.push(if rank > 0 { '/' } else { ' ' });
    }
    let turn = position.turn().pick('w', 'b');
    let _ = write!(fen, "{turn} {rights} {} {}", clocks.halfmoves, clocks.move_number);
    fen
}

/// The castling field and the en passant field.
pub(crate) fn rights(position: &Position, style: CastlingStyle) -> String {
    let mut text = String::new();
    for color in Color::ALL {
        let Some(king) = position.board.king(color) else { continue };
        let rooks = position.board.role(Role::Rook) & position.board.side(color);
        for rook in (0..8)
            .rev()
            .filter_map(|file| (position.castling & rooks & Bitboard::file(file)).first())
        {
            let further_out =
                rooks & attacks::ray(king, rook) & !attacks::ray(rook, king) & !rook.bit();
            let letter = if style == CastlingStyle::Shredder || further_out.is_any() {
                Coord::from(rook).file_letter()
            } else if rook.file() > king.file() {
                'k'
            } else {
                'q'
            };
            text.push(color.pick(letter.to_ascii_uppercase(), letter));
        }
    }
    text.push_str(if text.is_empty() { "- " } else { " " });
    match position.en_passant {
        Some(square) => Coord::from(square).write(&mut text),
        None => text.push('-'),
    }
    text
}

pub(crate) fn uci(from: Coord, to: Coord, promotion: Option<Role>) -> String {
    let mut text = String::with_capacity(8);
    from.write(&mut text);
    to.write(&mut text);
    text.extend(promotion.map(|role| role.letter().to_ascii_lowercase()));
    text
}

/// Names a move that was generated for the position.
pub(crate) fn name(position: &Position, mv: Move, style: CastlingStyle) -> NamedMove {
    let to = if style == CastlingStyle::Orthodox { mv.to() } else { mv.to };
    NamedMove { uci: uci(mv.from.into(), to.into(), mv.promotion()), san: san(position, mv) }
}

pub(crate) fn san(position: &Position, mv: Move) -> String {
    let mut san = String::with_capacity(8);
    if position.castles(mv) {
        san.push_str(if mv.to.file() > mv.from.file() { "O-O" } else { "O-O-O" });
    } else {
        write_normal(position, mv, &mut san);
    }
    let after = position.after(mv);
    if after.is_check() {
        san.push(if after.count_moves() == 0 { '#' } else { '+' });
    }
    san
}

fn write_normal(position: &Position, mv: Move, san: &mut String) {
    let from = Coord::from(mv.from);
    let captures = position.captures(mv);
    if mv.role == Role::Pawn {
        san.extend(captures.then(|| from.file_letter()));
    } else {
        let piece = position.our(mv.role);
        let others = position.by_piece(piece) & !mv.from.bit();
        let rivals: Bitboard = (attacks::of(piece, mv.to, position.occupied()) & others)
            .filter(|&from| position.try_after(Move { from, ..mv }).is_some())
            .collect();
        let shares_file = (rivals & Bitboard::file(from.file())).is_any();
        let shares_rank = (rivals & Bitboard::rank(from.rank())).is_any();
        san.push(mv.role.letter());
        san.extend((rivals.is_any() && (!shares_file || shares_rank)).then(|| from.file_letter()));
        san.extend(shares_file.then(|| char::from(b'1' + from.rank() as u8)));
    }
    san.extend(captures.then_some('x'));
    Coord::from(mv.to).write(san);
    san.extend(mv.promotion().into_iter().flat_map(|role| ['=', role.letter()]));
}
