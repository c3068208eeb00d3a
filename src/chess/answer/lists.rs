//! Writes the legal moves and the attacks of a position as lists of words, without allocating.
//!
//! Nothing is sorted. Names sort file by file, which is the order of a bitboard that is flipped about
//! its diagonal. SAN looks for a check or a rival piece only where a mask says that there may be one.

use super::layers::Strings;
use crate::Error;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Game, Move, Piece, Position, Role, Square};

/// By a square's place in a flipped bitboard. The last is for a bitboard that has run out.
static FLIPPED_NAMES: [[u8; 2]; 65] = {
    let (mut names, mut place) = ([[0; 2]; 65], 0);
    while place < 64 {
        names[place as usize] = [b'a' + place / 8, b'1' + place % 8];
        place += 1;
    }
    names
};

/// The squares from a1 up each file.
#[inline(always)]
fn by_name(squares: Bitboard) -> impl Iterator<Item = Square> {
    squares.transposed().map(|flipped| Square::new(flipped.rank(), flipped.file()))
}

#[inline(always)]
pub(super) fn squares(squares: Bitboard, out: &mut Strings) {
    out.push_each(
        2,
        #[inline(always)]
        |text| write_names(squares, [], text),
    );
}

/// Each square's name, after a prefix. Four are written at a time, and then kept or not: most pieces
/// have no more, and the end of a loop over each would be too irregular to predict.
#[inline(always)]
fn write_names<const PREFIX: usize>(squares: Bitboard, prefix: [u8; PREFIX], out: &mut Vec<u8>) {
    let width = PREFIX + 2;
    let (end, mut left) = (out.len() + width * squares.len() as usize, squares.transposed().0);
    while left != 0 {
        let mut block = [0; 16];
        for name in block.chunks_exact_mut(width).take(4) {
            name[..PREFIX].copy_from_slice(&prefix);
            name[PREFIX..].copy_from_slice(&FLIPPED_NAMES[left.trailing_zeros() as usize]);
            left &= left.wrapping_sub(1);
        }
        out.extend_from_slice(&block[..4 * width]);
    }
    out.truncate(end);
}

impl Game {
    /// The legal moves as numbers, ascending: from + 64 × to + 4096 × promotion. The squares are those
    /// of the UCI name, with a1 as 0 and b1 as 1. Promotion is 0, or 1 to 4 for knight, bishop, rook
    /// and queen. Only on an 8 by 8 board.
    pub fn move_ids(&self) -> Result<Vec<u16>, Error> {
        let ((position, style), mut ids) = (self.standard("move_ids")?, Vec::new());
        MoveTable::new(&position, style).write_ids(&mut ids);
        Ok(ids)
    }
}

/// The legal moves, by the squares of their UCI names.
pub(crate) struct MoveTable<'a> {
    position: &'a Position,
    origins: Bitboard,
    targets: [Bitboard; 64],
    roles: [Role; 64],
    /// By role, the squares that two such pieces can go to.
    contested: [Bitboard; 6],
    /// The pawns that are about to promote.
    promoting: Bitboard,
    is_orthodox: bool,
}

impl<'a> MoveTable<'a> {
    #[inline(always)]
    pub fn new(position: &'a Position, style: CastlingStyle) -> Self {
        let none = Bitboard::EMPTY;
        let mut table = Self {
            position,
            origins: none,
            targets: [none; 64],
            roles: [Role::Pawn; 64],
            contested: [none; 6],
            promoting: none,
            is_orthodox: style == CastlingStyle::Orthodox,
        };
        let mut reached = [none; 6];
        position.for_each_piece(
            #[inline(always)]
            |moves| {
                let (from, role, mut targets) = (moves.from, moves.role, moves.targets);
                if role == Role::King && table.is_orthodox {
                    targets = targets.map(|to| Move::of(role, from, to).to()).collect();
                }
                table.origins |= from.bit();
                table.promoting |= from.bit().only_if(moves.promotes());
                table.targets[from.index()] |= targets;
                table.roles[from.index()] = role;
                table.contested[role as usize] |= reached[role as usize] & targets;
                reached[role as usize] |= targets;
            },
        );
        table
    }

    /// In the order of the UCI names. A castling's `to` is that of its name.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Move)) {
        for from in by_name(self.origins) {
            let (role, promotes) = (self.roles[from.index()], self.promoting.contains(from));
            for to in by_name(self.targets[from.index()]) {
                let mv = Move::of(role, from, to);
                if promotes {
                    let by_letter = [Role::Bishop, Role::Knight, Role::Queen, Role::Rook];
                    by_letter.into_iter().for_each(|becomes| visit(Move { becomes, ..mv }));
                } else {
                    visit(mv);
                }
            }
        }
    }

    #[inline(always)]
    pub fn write_uci(&self, out: &mut Strings) {
        if self.promoting.is_any() {
            return self
                .for_each(|mv| _ = out.push(|name| write::uci(mv, CastlingStyle::Shredder, name)));
        }
        out.push_each(
            4,
            #[inline(always)]
            |text| {
                for from in by_name(self.origins) {
                    write_names(self.targets[from.index()], write::square(from), text);
                }
            },
        );
    }

    #[inline(always)]
    pub fn write_san(&self, out: &mut Strings) {
        let position = self.position;
        let (theirs, turn) = (position.theirs(), position.turn);
        let (mut unusual_origins, mut unusual_targets) = (self.promoting, self.contested);
        unusual_targets[Role::Pawn as usize] = position.special_targets(Role::Pawn);
        if let Some(king) = position.king(!turn) {
            for role in Role::ALL {
                unusual_targets[role as usize] |=
                    attacks::of(Piece { color: !turn, role }, king, position.occupied());
            }
            // A piece that stands alone between a slider and the king may uncover a check.
            for sniper in position.board.snipers(king, turn) {
                let blockers = attacks::between(king, sniper) & position.occupied();
                unusual_origins |= blockers.only_if(!blockers.is_many());
            }
        }
        unusual_origins |=
            position.board.kings().only_if((position.castling & position.ours()).is_any());
        self.for_each(
            #[inline(always)]
            |mut mv| {
                if unusual_origins.contains(mv.from)
                    | unusual_targets[mv.role as usize].contains(mv.to)
                {
                    if self.is_orthodox
                        && mv.role == Role::King
                        && mv.from.file().abs_diff(mv.to.file()) == 2
                    {
                        mv.to = Square::new(if mv.to.file() == 6 { 7 } else { 0 }, mv.to.rank());
                    }
                    out.push(|name| write::san(position, mv, name));
                    return;
                }
                // Each part is written, and then kept or not, since its presence is too irregular for a branch.
                let (is_pawn, captures) = (mv.role == Role::Pawn, theirs.contains(mv.to));
                let lead = if is_pawn { write::square(mv.from)[0] } else { mv.role.letter() as u8 };
                let before = usize::from(!is_pawn | captures) + usize::from(captures);
                let ([file, rank], end) = (write::square(mv.to), out.items.len() + before + 2);
                let target = u64::from_le_bytes([file, rank, 0, 0, 0, 0, 0, 0]) << (8 * before);
                let prefix =
                    u64::from(u16::from_le_bytes([lead, b'x'])) & ((1 << (8 * before)) - 1);
                out.push(|name| {
                    name.extend_from_slice(&(prefix | target).to_le_bytes());
                    name.truncate(end);
                });
            },
        );
    }

    /// Ascending: from + 64 × to + 4096 × promotion.
    #[inline(always)]
    pub fn write_ids(&self, out: &mut Vec<u16>) {
        // By target. The last place takes the writes of a bitboard that has run out.
        let (mut origins, mut targets, mut moves) = ([Bitboard::EMPTY; 65], Bitboard::EMPTY, 0);
        for from in self.origins {
            let Bitboard(mut left) = self.targets[from.index()];
            (targets, moves) = (targets | Bitboard(left), moves + left.count_ones() as usize);
            while left != 0 {
                for _ in 0..4 {
                    origins[left.trailing_zeros() as usize] |= from.bit();
                    left &= left.wrapping_sub(1);
                }
            }
        }
        let (mut end, promotions) = (out.len(), 4 * usize::from(self.promoting.is_any()));
        out.resize(end + (1 + promotions) * moves + 4, 0);
        let room = &mut out[..];
        for promotion in 0..promotions + 1 {
            let movers = if promotion == 0 { !self.promoting } else { self.promoting };
            for to in targets {
                // Few squares have over four moves to them, so four are written with no branch.
                let Bitboard(mut left) = origins[to.index()] & movers;
                let (mut at, rest) = (end, (64 * to.index() + 4096 * promotion) as u16);
                end += left.count_ones() as usize;
                while left != 0 {
                    for id in &mut room[at..at + 4] {
                        *id = rest + left.trailing_zeros() as u16;
                        left &= left.wrapping_sub(1);
                    }
                    at += 4;
                }
            }
        }
        out.truncate(end);
    }
}
