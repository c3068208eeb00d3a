//! The named patterns of checkmate, by Lichess's names. `docs/boards.md` defines each.

use crate::chess::position::attacks;
use crate::chess::{Bitboard, Color, Position, Role, Square};

type Test = fn(&Checkmate) -> bool;

const PATTERNS: [(&str, Test); 8] = [
    ("backRankMate", Checkmate::is_back_rank),
    ("smotheredMate", Checkmate::is_smothered),
    ("anastasiaMate", Checkmate::is_anastasia),
    ("arabianMate", Checkmate::is_arabian),
    ("hookMate", Checkmate::is_hook),
    ("bodenMate", |mate| mate.bishops_cross() == Some(true)),
    ("doubleBishopMate", |mate| mate.bishops_cross() == Some(false)),
    ("dovetailMate", Checkmate::is_dovetail),
];

pub(crate) fn names() -> Vec<&'static str> {
    PATTERNS.map(|(name, _)| name).into()
}

/// The names of the patterns that hold. There are none unless the side to move is mated.
pub(super) fn of(position: &Position) -> impl Iterator<Item = &'static str> {
    let mate = Checkmate::new(*position);
    mate.into_iter().flat_map(|mate| {
        PATTERNS.into_iter().filter_map(move |(name, holds)| holds(&mate).then_some(name))
    })
}

struct Checkmate {
    position: Position,
    loser: Color,
    king: Square,
    neighbours: Bitboard,
    checkers: Bitboard,
}

impl Checkmate {
    fn new(position: Position) -> Option<Self> {
        let (loser, checkers) = (position.turn(), position.checkers());
        let king = position.king(loser).filter(|_| checkers.is_any())?;
        let neighbours = attacks::king(king);
        position.legal_moves().is_empty().then_some(Self {
            position,
            loser,
            king,
            neighbours,
            checkers,
        })
    }

    fn winners(&self, role: Role) -> Bitboard {
        self.position.theirs() & self.position.by_role(role)
    }

    fn attackers(&self, square: Square) -> Bitboard {
        self.position.attackers(square, !self.loser)
    }

    fn holds_own_pieces(&self, squares: Bitboard) -> bool {
        (squares & !self.position.ours()).is_empty()
    }

    /// The knights that guard a rook, which gives check from next to the king.
    fn knights_behind_rook(&self) -> Bitboard {
        let rook = (self.checkers & self.neighbours & self.winners(Role::Rook)).first();
        rook.map_or(Bitboard::EMPTY, attacks::knight) & self.winners(Role::Knight)
    }

    fn is_back_rank(&self) -> bool {
        let home = Bitboard::relative_rank(self.loser, 0);
        let mut in_front = self.neighbours & !home;
        home.contains(self.king)
            && (self.checkers & home).is_any()
            && self.holds_own_pieces(in_front)
            && in_front.all(|square| self.attackers(square).is_empty())
    }

    fn is_smothered(&self) -> bool {
        self.holds_own_pieces(self.neighbours)
    }

    fn is_anastasia(&self) -> bool {
        let (file, rank) = (self.king.file(), self.king.rank());
        let inwards = |steps: usize| Square::new(file.abs_diff(steps), rank);
        is_edge(file)
            && !is_edge(rank)
            && (self.checkers & Bitboard::file(file)).is_any()
            && self.holds_own_pieces(inwards(1).bit())
            && self.winners(Role::Knight).contains(inwards(3))
    }

    fn is_arabian(&self) -> bool {
        let (file, rank) = (self.king.file(), self.king.rank());
        is_edge(file)
            && is_edge(rank)
            && self.knights_behind_rook().contains(Square::new(file.abs_diff(2), rank.abs_diff(2)))
    }

    fn is_hook(&self) -> bool {
        (self.knights_behind_rook() & self.neighbours)
            .any(|knight| (self.attackers(knight) & self.winners(Role::Pawn)).is_any())
    }

    /// Where two bishops alone attack the king and its neighbours: whether they are on either side of it.
    fn bishops_cross(&self) -> Option<bool> {
        let bishops = self.winners(Role::Bishop);
        let attackers =
            (self.neighbours).fold(self.checkers, |all, square| all | self.attackers(square));
        let has_bishop =
            |side| attackers.into_iter().any(|bishop| bishop.file().cmp(&self.king.file()) == side);
        (attackers.is_many() && (attackers & !bishops).is_empty()).then(|| {
            has_bishop(std::cmp::Ordering::Less) && has_bishop(std::cmp::Ordering::Greater)
        })
    }

    fn is_dovetail(&self) -> bool {
        let (file, rank) = (self.king.file(), self.king.rank());
        let corners = self.neighbours & !Bitboard::file(file) & !Bitboard::rank(rank);
        let queen = self.checkers & corners & self.winners(Role::Queen);
        let fits = |square| match self.attackers(square) {
            Bitboard::EMPTY => true,
            attackers => attackers == queen && !self.position.occupied().contains(square),
        };
        !is_edge(file) && !is_edge(rank) && queen.is_any() && (self.neighbours & !queen).all(fits)
    }
}

/// For a file or a rank.
fn is_edge(line: usize) -> bool {
    line == 0 || line == 7
}
