//! The tree of a mate's variations, and its PGN movetext.

use crate::base::search::pause;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::{Color, Move, Position, Variation};

/// The most defences in a solution. Its text is then about a megabyte.
pub(crate) const MAX_DEFENCES: u32 = 50_000;

/// A defence, the attacker's answer, and the defences to that.
pub(super) struct Branch {
    pub defence: Move,
    pub attack: Move,
    /// Of the mate that starts with the attack.
    pub length: u8,
    pub then: Vec<Branch>,
}

/// The defences that a solution may still have.
pub(super) struct Budget(u32);

impl Budget {
    pub fn new() -> Self {
        Self(MAX_DEFENCES)
    }

    pub async fn spend(&mut self) -> Option<()> {
        self.0 = self.0.checked_sub(1)?;
        if self.0.is_multiple_of(128) {
            pause().await;
        }
        Some(())
    }
}

/// Appends each branch as a variation, followed by those that come after its answer.
pub(super) fn list(
    start: &Position,
    branches: &[Branch],
    style: CastlingStyle,
    depth: u32,
    out: &mut Vec<Variation>,
) {
    for branch in branches {
        let defended = start.after(branch.defence);
        let defence = write::name(start, branch.defence, style);
        out.push(Variation {
            depth,
            defence,
            answer: write::name(&defended, branch.attack, style),
        });
        list(&defended.after(branch.attack), &branch.then, style, depth + 1, out);
    }
}

/// The moves count from 1. With no `key`, the defender is to move.
pub(super) fn movetext(start: &Position, key: Option<Move>, branches: &[Branch]) -> String {
    write::to_string(|out| {
        let mut writer = Writer { out, needs_number: true };
        let start = (*start, start.turn.pick(0, 1));
        let start = key.map_or(start, |key| writer.play(start, key));
        writer.write(start, branches);
    })
}

struct Writer<'a> {
    out: &'a mut Vec<u8>,
    /// Black's move has its number only at a start, and after a variation.
    needs_number: bool,
}

/// A position, and the plies since White's first move.
type Place = (Position, u32);

impl Writer<'_> {
    fn play(&mut self, (position, plies): Place, mv: Move) -> Place {
        self.out.extend(self.out.last().is_some_and(|&last| last != b'(').then_some(b' '));
        if std::mem::take(&mut self.needs_number) || position.turn == Color::White {
            write::number(plies / 2 + 1, self.out);
            self.out.extend_from_slice(position.turn.pick(&b". "[..], b"... "));
        }
        write::san(&position, mv, self.out);
        (position.after(mv), plies + 1)
    }

    /// The first is the main line. The others stand in brackets after its defence.
    fn write(&mut self, place: Place, branches: &[Branch]) {
        let Some((main, others)) = branches.split_first() else { return };
        let defended = self.play(place, main.defence);
        for other in others {
            self.out.extend_from_slice(b" (");
            self.needs_number = true;
            self.write(place, std::slice::from_ref(other));
            self.out.push(b')');
            self.needs_number = true;
        }
        let answered = self.play(defended, main.attack);
        self.write(answered, &main.then);
    }
}
