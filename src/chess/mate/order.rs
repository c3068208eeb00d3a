//! Which moves to try first. The order changes the time of a search, never its answer.

use arrayvec::ArrayVec;

use super::checks::CheckSquares;
use crate::chess::position::attacks;
use crate::chess::position::movegen::{ByPiece, MAX_MOVES, MoveList, PieceMoves};
use crate::chess::{Bitboard, Move, Position, Role, Square};
use crate::simd::with_bit_instructions;

/// The attacker's moves: those that leave the fewest replies first.
pub(super) fn attacks(position: &Position, killer: Option<Move>) -> MoveList {
    let mut moves = position.move_list();
    moves.sort_by_cached_key(|&mv| {
        let after = position.after(mv);
        let replies = if after.checkers().is_any() {
            after.count_moves() as i32
        } else {
            100 - gain(position, mv)
        };
        if mv.is(killer) { -1 } else { replies }
    });
    moves
}

/// The same with no move played to rate it: the killer, the checks, the captures and then the rest.
pub(super) fn forcing_first(position: &Position, killer: Option<Move>, list: &mut MoveList) {
    let checks = CheckSquares::against_other_king(position);
    let mut pieces = ByPiece::new();
    position.list_by_piece(&mut pieces);
    for stage in 0..3 {
        for moves in &mut pieces {
            let targets = moves.targets
                & [checks.for_role(moves.role), position.theirs(), Bitboard::ALL][stage];
            moves.targets ^= targets;
            PieceMoves { targets, ..*moves }.for_each(|mv| list.push(mv));
        }
    }
    if let Some(at) = list.iter().position(|mv| mv.is(killer)) {
        list[..=at].rotate_right(1);
    }
}

/// The countermove heuristic: a defence for each attacking move, by its role and target.
pub(super) struct CounterMoves([[Option<Move>; 64]; 6]);

impl CounterMoves {
    pub const NONE: Self = Self([[None; 64]; 6]);

    #[inline(always)]
    pub fn to(&mut self, attack: Move) -> &mut Option<Move> {
        &mut self.0[attack.role as usize][attack.to.index()]
    }
}

/// The defender's moves: those that are likeliest to hold, and cheapest to prove so, first.
/// A check is both, since it leaves the attacker few moves.
#[derive(Default)]
pub(super) struct Defences(ArrayVec<(i32, Move), MAX_MOVES>);

/// Which defences to list. Most of the time a check holds, and the others are never needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    All,
    Checks,
    Others,
    /// For a deep search, which is worth playing each move to rate it.
    OthersWithCare,
}

impl Defences {
    /// Fills the list in place, since it is too large to return cheaply.
    pub fn fill(
        &mut self,
        position: &Position,
        stage: Stage,
        killers: [Option<Move>; 2],
    ) -> &mut Self {
        with_bit_instructions(
            #[inline(always)]
            || self.list(position, stage, killers),
        );
        self
    }

    #[inline(always)]
    fn list(&mut self, position: &Position, stage: Stage, killers: [Option<Move>; 2]) {
        let occupied = position.board.occupied();
        let checks = CheckSquares::against_other_king(position);
        position.for_each_piece(
            #[inline(always)]
            |moves| {
                let checking = checks.for_role(moves.role);
                let wanted = match stage {
                    Stage::All => Bitboard::ALL,
                    Stage::Checks => checking,
                    Stage::Others | Stage::OthersWithCare => !checking,
                };
                PieceMoves { targets: moves.targets & wanted, ..moves }.for_each(
                    #[inline(always)]
                    |mv| self.0.push((300 * i32::from(checking.contains(mv.to)), mv)),
                );
            },
        );
        if self.0.len() <= 1 {
            return;
        }
        let attacked = position.attacked(occupied);
        let room = |king| (attacks::king(king) & !position.ours() & !attacked).len() as i32;
        for (score, mv) in &mut self.0 {
            let mv = *mv;
            let [is_killer, is_counter] = killers.map(|killer| i32::from(mv.is(killer)));
            let at_risk = i32::from(attacked.contains(mv.to)) * value(mv.role);
            *score += match stage {
                Stage::Checks | Stage::OthersWithCare => {
                    80 * is_killer + hold(position, mv, at_risk)
                }
                _ => {
                    33 * is_killer + 25 * is_counter - 2 * at_risk
                        + 22 * gain(position, mv)
                        + if mv.role == Role::King { 2 * room(mv.to) } else { 0 }
                }
            };
        }
    }
}

/// A refutation is small where the attacker has few moves, and the defender has checks to come. The
/// weights were fitted to the work of refutations in composed problems.
#[inline(always)]
fn hold(position: &Position, defence: Move, at_risk: i32) -> i32 {
    let after = position.after(defence);
    let attacks = log2(after.count_moves().max(1));
    let score = 84 * gain(position, defence)
        - 100 * i32::from(matches!(defence.role, Role::King | Role::Pawn));
    match after.board.king(after.turn) {
        Some(king) if after.checkers().is_empty() => {
            score - 21 * attacks - 20 * at_risk + counterplay(&after.pass(), king)
        }
        _ => score - 15 * attacks - 60 * at_risk,
    }
}

/// Rates the checks that the side to move has against this king. Pins are ignored.
#[inline(always)]
fn counterplay(position: &Position, king: Square) -> i32 {
    let (board, ours, occupied) = (&position.board, position.ours(), position.occupied());
    let (squares, pawns) = (CheckSquares::of(king, position.turn, occupied), board.pawns() & ours);
    let mut covered = attacks::pawns(position.turn, pawns);
    let pawn_moves = covered & position.theirs() | pawns.forward(position.turn) & !occupied;
    let promotions = pawn_moves & Bitboard::BACK_RANKS;
    let mut checks = (pawn_moves & squares.pawn | promotions & squares.queen).len();
    // A loop for each role, so that none branches on the role.
    macro_rules! add {
        ($($role:expr),*) => {$(
            for from in board.role($role) & ours {
                let reach = attacks::of(position.our($role), from, occupied);
                covered |= reach;
                checks += (reach & !ours & squares.for_role($role)).len();
            }
        )*};
    }
    add!(Role::Knight, Role::Bishop, Role::Rook, Role::Queen, Role::King);
    let flights = (attacks::king(king) & !position.theirs() & !covered).len();
    [0, 880, 1050, 1220][checks.min(3) as usize] - 112 * flights as i32
        + 200 * i32::from(promotions.is_any())
}

/// In sixteenths, and linear between the powers of two.
#[inline(always)]
pub(super) fn log2(number: u32) -> i32 {
    let whole = number.ilog2();
    (16 * whole + ((16 * number) >> whole) - 16) as i32
}

/// A selection sort, one step at a time, since the first is usually the last that is needed.
impl Iterator for Defences {
    type Item = Move;

    fn next(&mut self) -> Option<Move> {
        let best = (0..self.0.len()).max_by_key(|&index| self.0[index].0)?;
        Some(self.0.swap_remove(best).1)
    }
}

/// The material that a move wins, in pawns.
#[inline(always)]
pub(super) fn gain(position: &Position, mv: Move) -> i32 {
    let taken = position.board.role_at(mv.to).map_or(0, value)
        * i32::from(position.theirs().contains(mv.to));
    taken + value(mv.becomes) - value(mv.role)
}

#[inline(always)]
pub(super) fn value(role: Role) -> i32 {
    [1, 3, 3, 5, 9, 0][role as usize]
}
