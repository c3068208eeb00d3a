//! The laws on a board of any size: no castling, double step or en passant.
//!
//! It walks an array of squares, so the 8 by 8 code pays nothing for it.

use super::census::Census;
use super::{Checkers, CoordMove, Played, Rules};
use crate::chess::notation::Setup;
use crate::chess::notation::moves::MoveText;
use crate::chess::notation::refusal::{Fault, Refusal};
use crate::chess::position::attacks::{
    DIAGONAL_STEPS, KING_STEPS, KNIGHT_STEPS, STRAIGHT_STEPS, Step,
};
use crate::chess::{Color, Coord, Flags, Oddity, Piece, Role, Size};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    size: Size,
    cells: Vec<Option<Piece>>,
    turn: Color,
}

/// The directions in which a piece attacks.
fn steps(piece: Piece) -> &'static [Step] {
    match piece.role {
        Role::Pawn => piece.color.pick(&[(-1, 1), (1, 1)], &[(-1, -1), (1, -1)]),
        Role::Knight => &KNIGHT_STEPS,
        Role::Bishop => &DIAGONAL_STEPS,
        Role::Rook => &STRAIGHT_STEPS,
        Role::Queen | Role::King => &KING_STEPS,
    }
}

impl Grid {
    fn index(&self, coord: Coord) -> usize {
        coord.rank() * self.size.files() + coord.file()
    }

    fn put(&mut self, coord: Coord, piece: Option<Piece>) -> Option<Piece> {
        let index = self.index(coord);
        std::mem::replace(&mut self.cells[index], piece)
    }

    pub fn play(&self, mv: CoordMove) -> Self {
        let mut after = self.pass();
        let piece = after.put(mv.from, None);
        after.put(
            mv.to,
            piece.map(|piece| Piece { role: mv.promotion.unwrap_or(piece.role), ..piece }),
        );
        after
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Coord, Piece)> {
        self.size.coords().zip(&self.cells).filter_map(|(coord, &piece)| Some((coord, piece?)))
    }

    /// The squares from `from`, without it, to the edge.
    fn ray(&self, from: Coord, (files, ranks): Step) -> impl Iterator<Item = Coord> + use<> {
        let size = self.size;
        let next = move |coord: &Coord| {
            let file = coord.file().checked_add_signed(files.into())?;
            let rank = coord.rank().checked_add_signed(ranks.into())?;
            Some(Coord::new(file, rank)).filter(|&coord| size.contains(coord))
        };
        std::iter::successors(next(&from), next)
    }

    /// Every square that the piece attacks, up to and including the first piece in the way.
    pub fn attacks(&self, from: Coord, piece: Piece) -> Vec<Coord> {
        let mut attacks = Vec::new();
        for &step in steps(piece) {
            for to in self.ray(from, step) {
                attacks.push(to);
                if !piece.role.slides() || self.piece_on(to).is_some() {
                    break;
                }
            }
        }
        attacks
    }

    fn attackers(&self, target: Coord, color: Color) -> impl Iterator<Item = (Coord, Role)> {
        let lines = KING_STEPS.into_iter().map(|step| (step, Size::MAX_SIDE));
        lines.chain(KNIGHT_STEPS.map(|step| (step, 1))).filter_map(move |(step, reach)| {
            let mut squares = self.ray(target, step).take(reach).enumerate();
            let (gap, from, piece) =
                squares.find_map(|(gap, from)| Some((gap, from, self.piece_on(from)?)))?;
            let aims = piece.color == color && steps(piece).contains(&(-step.0, -step.1));
            (aims && (gap == 0 || piece.role.slides())).then_some((from, piece.role))
        })
    }

    /// The mover's pieces that alone stand between its king and an enemy slider.
    pub fn pinned(&self) -> Vec<Coord> {
        let Some(king) = self.king_of(self.turn) else { return Vec::new() };
        let pinned_along = |step: Step| {
            let mut met =
                self.ray(king, step).filter_map(|coord| Some((coord, self.piece_on(coord)?)));
            let ((coord, near), (_, far)) = (met.next()?, met.next()?);
            let pins = far.color != self.turn && far.role.slides() && steps(far).contains(&step);
            (near.color == self.turn && pins).then_some(coord)
        };
        KING_STEPS.into_iter().filter_map(pinned_along).collect()
    }

    /// Where the piece could go if its king did not matter.
    fn reach(&self, from: Coord, piece: Piece) -> Vec<Coord> {
        let is_pawn = piece.role == Role::Pawn;
        let mut reach = self.attacks(from, piece);
        reach.retain(|&to| self.piece_on(to).map_or(!is_pawn, |other| other.color != piece.color));
        if is_pawn {
            let ahead = self.ray(from, (0, piece.color.pick(1, -1))).next();
            reach.extend(ahead.filter(|&to| self.piece_on(to).is_none()));
        }
        reach
    }

    /// The legal moves of the mover's pieces on the squares that `wanted` accepts.
    pub fn legal_moves(&self, wanted: impl Fn(Coord) -> bool) -> Vec<CoordMove> {
        let king = self.king_of(self.turn);
        let in_check = !self.checkers_of(self.turn).is_empty();
        let pinned = self.pinned();
        let last_rank = self.turn.pick(self.size.ranks() - 1, 0);
        let (mut trial, mut moves) = (self.clone(), Vec::new());
        for (from, piece) in
            self.pieces().filter(|&(from, piece)| piece.color == self.turn && wanted(from))
        {
            let risky = in_check || piece.role == Role::King || pinned.contains(&from);
            for to in self.reach(from, piece) {
                let king = if piece.role == Role::King { Some(to) } else { king };
                if risky && king.is_some_and(|king| trial.exposes(king, from, to)) {
                    continue;
                } else if piece.role == Role::Pawn && to.rank() == last_rank {
                    moves.extend(Role::PROMOTIONS.map(|role| CoordMove {
                        from,
                        to,
                        promotion: Some(role),
                    }));
                } else {
                    moves.push(CoordMove { from, to, promotion: None });
                }
            }
        }
        moves
    }

    /// Tries a move and takes it back.
    fn exposes(&mut self, king: Coord, from: Coord, to: Coord) -> bool {
        let moved = self.put(from, None);
        let captured = self.put(to, moved);
        let exposed = self.attackers(king, !self.turn).next().is_some();
        self.put(to, captured);
        self.put(from, moved);
        exposed
    }
}

impl Rules for Grid {
    fn arrange(setup: &Setup) -> Self {
        let mut grid =
            Self { size: setup.size, cells: vec![None; setup.size.squares()], turn: Color::White };
        for &(coord, piece) in setup.pieces.listed() {
            grid.put(coord, Some(piece));
        }
        grid
    }

    fn pass(&self) -> Self {
        Self { turn: !self.turn, ..self.clone() }
    }

    fn claim_rights(&mut self, setup: &Setup, oddities: &mut Flags<Oddity>) -> bool {
        oddities.add_if(!setup.castling.is_empty(), Oddity::CastlingRightDropped);
        oddities.add_if(setup.en_passant.is_some(), Oddity::EnPassantDropped);
        false
    }

    fn size(&self) -> Size {
        self.size
    }

    fn turn(&self) -> Color {
        self.turn
    }

    fn piece_on(&self, coord: Coord) -> Option<Piece> {
        self.cells[self.index(coord)]
    }

    fn census(&self) -> Census {
        let mut census = Census::default();
        for (coord, Piece { color, role }) in self.pieces() {
            let army = &mut census.armies[color as usize];
            army.by_role[role as usize] += 1;
            army.light_bishops += u16::from(role == Role::Bishop && coord.is_light());
            census.pawn_on_back_rank |=
                role == Role::Pawn && [0, self.size.ranks() - 1].contains(&coord.rank());
        }
        census
    }

    fn king_of(&self, color: Color) -> Option<Coord> {
        let index =
            self.cells.iter().position(|&cell| cell == Some(Piece { color, role: Role::King }))?;
        Some(Coord::new(index % self.size.files(), index / self.size.files()))
    }

    fn checkers_of(&self, color: Color) -> Checkers {
        self.king_of(color).into_iter().flat_map(|king| self.attackers(king, !color)).collect()
    }

    fn move_count(&self) -> u32 {
        self.legal_moves(|_| true).len() as u32
    }

    fn play_text(&self, text: &MoveText) -> Result<Played<Self>, Refusal> {
        let MoveText::Normal(text) = text else {
            return Err(Refusal::Illegal(Fault::CannotCastle));
        };
        let (Some(file), Some(rank)) = (text.from_file, text.from_rank) else {
            return Err(Refusal::NeedsUci);
        };
        let from = Coord::new(file.into(), rank.into());
        let is_named = |piece: &Piece| {
            piece.color == self.turn && text.role.is_none_or(|role| role == piece.role)
        };
        let piece =
            self.size.contains(from).then(|| self.piece_on(from)).flatten().filter(is_named);
        let piece @ Piece { role, .. } = piece.ok_or(Refusal::Illegal(Fault::NoSuchPiece))?;
        let mut moves = self.legal_moves(|coord| coord == from);
        moves.retain(|mv| mv.to == text.to);
        if moves.is_empty() && self.reach(from, piece).contains(&text.to) {
            return Err(Refusal::Illegal(Fault::KingInCheck));
        } else if !moves.iter().any(|mv| mv.promotion == text.promotion) {
            return Err(if text.promotion.is_none() && !moves.is_empty() {
                Refusal::NoPromotion
            } else {
                Refusal::Illegal(Fault::CannotReach)
            });
        }
        let mv = CoordMove { from, to: text.to, promotion: text.promotion };
        let resets_clock = role == Role::Pawn || self.piece_on(mv.to).is_some();
        Ok(Played { mv, after: self.play(mv), resets_clock })
    }
}
