//! Decides whether there is a mate within a given number of moves, on one thread.
//!
//! It is a depth-first AND/OR search with internal iterative deepening and a transposition table.
//! Killer moves and countermoves are tried first.

use std::pin::Pin;

use super::last_move::can_mate;
use super::order::{self, Defences, Stage};
use super::table::View;
use crate::chess::{Move, Position};
use crate::search::pause;

/// The countermove heuristic: a defence for each attacking move, by its role and target.
struct CounterMoves([[Option<Move>; 64]; 6]);

impl CounterMoves {
    const NONE: Self = Self([[None; 64]; 6]);

    fn to(&mut self, attack: Move) -> &mut Option<Move> {
        &mut self.0[attack.role as usize][attack.to.index()]
    }
}

pub(super) struct Prover<'a> {
    table: View<'a>,
    /// Killer moves, by the number of moves left: the attack and the defence that worked last.
    attack_killers: [Option<Move>; 256],
    defence_killers: [Option<Move>; 256],
    /// The defence that last met each attack: before the mating move, and earlier.
    last_counters: CounterMoves,
    early_counters: CounterMoves,
    /// Positions tried since the last pause.
    work: u32,
}

impl<'a> Prover<'a> {
    pub fn new(table: View<'a>) -> Self {
        Self {
            table,
            attack_killers: [None; 256],
            defence_killers: [None; 256],
            last_counters: CounterMoves::NONE,
            early_counters: CounterMoves::NONE,
            work: 0,
        }
    }

    /// Whether the side to move mates in at most `moves`.
    pub async fn mates(&mut self, position: &Position, moves: u8) -> bool {
        if moves <= 1 {
            return moves == 1 && can_mate(position);
        }
        let mut bounds = self.table.get(position);
        if let Some(known) = bounds.decide(moves) {
            return known;
        }
        // A short mate is far cheaper to find than a long one, so deepen at every node.
        while bounds.decide(moves).is_none() {
            let depth = bounds.none_within + 1;
            let mates = match depth {
                1 => can_mate(position),
                2 => self.mates_in_two(position),
                _ => self.mates_in_more(position, depth).await,
            };
            bounds.learn(depth, mates);
        }
        self.table.put(position, bounds);
        self.rest().await;
        bounds.mate_within <= moves
    }

    /// The same for one move or two, of a position that will not come again.
    pub async fn mates_soon(&mut self, position: &Position, moves: u8) -> bool {
        self.work += 8;
        self.rest().await;
        if moves == 1 { can_mate(position) } else { self.mates_in_two(position) }
    }

    async fn rest(&mut self) {
        if self.work > 1000 {
            self.work = 0;
            pause().await;
        }
    }

    /// Whether the attack forces mate in at most `moves`, itself included.
    pub async fn wins(&mut self, position: &Position, attack: Move, moves: u8) -> bool {
        match moves {
            1 => return position.after(attack).is_mated(),
            2 => return self.wins_in_two(position, attack),
            _ => {}
        }
        let position = position.after(attack);
        let killers = [self.defence_killers[usize::from(moves)], *self.early_counters.to(attack)];
        let mut can_move = false;
        for stage in [Stage::Checks, if moves == 3 { Stage::Others } else { Stage::OthersWithCare }]
        {
            for mv in Defences::default().fill(&position, stage, killers) {
                can_move = true;
                self.work += 4;
                if !self.mates(&position.after(mv), moves - 1).await {
                    self.defence_killers[usize::from(moves)] = Some(mv);
                    *self.early_counters.to(attack) = Some(mv);
                    return false;
                }
            }
        }
        can_move || position.checkers().is_any()
    }

    fn mates_in_more<'b>(
        &'b mut self,
        position: &'b Position,
        moves: u8,
    ) -> Pin<Box<dyn Future<Output = bool> + Send + 'b>> {
        Box::pin(async move {
            for &mv in &order::attacks(position, self.attack_killers[usize::from(moves)]) {
                if self.wins(position, mv, moves).await {
                    self.attack_killers[usize::from(moves)] = Some(mv);
                    return true;
                }
            }
            false
        })
    }

    fn mates_in_two(&mut self, position: &Position) -> bool {
        let mut moves = position.move_list();
        if let Some(at) = moves.iter().position(|&mv| mv.is(self.attack_killers[2])) {
            moves.swap(0, at);
        }
        let key = moves.iter().find(|&&mv| self.wins_in_two(position, mv));
        self.attack_killers[2] = key.copied().or(self.attack_killers[2]);
        key.is_some()
    }

    /// Nearly always a defence that held a moment ago holds again, and no move is generated.
    fn wins_in_two(&mut self, position: &Position, attack: Move) -> bool {
        self.work += 1;
        let position = position.after(attack);
        let holds = |mv: Option<Move>| {
            mv.and_then(|mv| position.try_after(mv)).is_some_and(|after| !can_mate(&after))
        };
        let (counter, killer) = (self.last_counters.to(attack), &mut self.defence_killers[2]);
        if holds(*counter) {
            return false;
        } else if !killer.is_some_and(|mv| mv.is(*counter)) && holds(*killer) {
            *counter = *killer;
            return false;
        }
        let mut can_move = false;
        for mv in Defences::default().fill(&position, Stage::All, [None; 2]) {
            can_move = true;
            self.work += 1;
            if !can_mate(&position.after(mv)) {
                *counter = Some(mv);
                if position.checkers().is_empty() {
                    *killer = Some(mv);
                }
                return false;
            }
        }
        can_move || position.checkers().is_any()
    }
}
