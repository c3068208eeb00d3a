//! The result that a row of a table states for its game.

use super::names::Name;
use super::nested::for_each_member;
use super::roles::Ignored;
use crate::chess::Color;
use crate::chess::notation::result::{GameResult, names_forfeit};
use crate::dataset::rows::cells::Cell;

/// Gathers it from a row's cells. Cells that differ make it contradictory.
#[derive(Default)]
pub(super) struct RowResult {
    result: Option<GameResult>,
    is_forfeit: bool,
}

impl RowResult {
    pub fn add(&mut self, result: Option<GameResult>) {
        self.result = self.result.into_iter().chain(result).reduce(GameResult::beside);
    }

    /// A cell may also hold all of a game's tags.
    pub fn add_cell(&mut self, name: &str, cell: Cell, ignored: &Ignored) {
        let is_object = for_each_member(cell, |key, member| {
            if matches!(key, "Result" | "Termination") && !ignored.covers(&[name, key]) {
                self.add_value(key, member);
            }
        });
        if !is_object && !ignored.covers(&[name]) {
            self.add_value(name, cell);
        }
    }

    fn add_value(&mut self, name: &str, cell: Cell) {
        let text = || cell.text(&mut Vec::new()).trim().to_ascii_lowercase();
        match Name::new(name).as_str() {
            "result" | "gameresult" | "outcome" | "winner" => self.add(read(&text())),
            // Lichess's API names no winner for a draw.
            "termination" | "status" | "victorystatus" => {
                self.add(matches!(&*text(), "draw" | "stalemate").then_some(GameResult::Draw));
                self.is_forfeit |= names_forfeit(text().as_bytes());
            }
            _ => {}
        }
    }

    pub fn get(self) -> Option<GameResult> {
        self.result.map(|result| if self.is_forfeit { result.by_forfeit() } else { result })
    }
}

fn read(text: &str) -> Option<GameResult> {
    match text {
        "white" => Some(GameResult::Win(Color::White)),
        "black" => Some(GameResult::Win(Color::Black)),
        "draw" => Some(GameResult::Draw),
        _ => GameResult::read(text.to_ascii_uppercase().as_bytes()),
    }
}
