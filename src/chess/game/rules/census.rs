//! The rules that depend only on how many pieces of each kind there are.

use std::iter::repeat_n;

use crate::chess::{Color, Role};

/// The pieces of one side, counted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Army {
    pub by_role: [u16; 6],
    pub light_bishops: u16,
}

impl Army {
    pub fn count(&self, role: Role) -> u16 {
        self.by_role[role as usize]
    }

    pub fn is_empty(&self) -> bool {
        self.by_role == [0; 6]
    }

    fn dark_bishops(&self) -> u16 {
        self.count(Role::Bishop) - self.light_bishops
    }

    /// Whether it takes more than eight pawns to make these pieces.
    pub fn is_too_large(&self) -> bool {
        let promoted = self.count(Role::Queen).saturating_sub(1)
            + self.count(Role::Rook).saturating_sub(2)
            + self.count(Role::Knight).saturating_sub(2)
            + self.light_bishops.saturating_sub(1)
            + self.dark_bishops().saturating_sub(1);
        self.count(Role::Pawn) + promoted > 8
    }
}

/// The pieces of both sides, counted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Census {
    pub armies: [Army; 2],
    pub pawn_on_back_rank: bool,
}

impl Census {
    pub fn army(&self, color: Color) -> &Army {
        &self.armies[color as usize]
    }

    pub fn pieces(&self) -> u16 {
        self.armies.iter().flat_map(|army| army.by_role).sum()
    }

    /// Such as `KRPvKR`.
    pub fn write_material(&self, out: &mut Vec<u8>) {
        for color in Color::ALL {
            out.extend((color == Color::Black).then_some(b'v'));
            for role in Role::ALL.into_iter().rev() {
                out.extend(repeat_n(role.letter() as u8, self.army(color).count(role).into()));
            }
        }
    }

    pub fn has_king(&self, color: Color) -> bool {
        self.army(color).count(Role::King) > 0
    }

    pub fn has_both_kings(&self) -> bool {
        self.has_king(Color::White) && self.has_king(Color::Black)
    }

    pub fn is_insufficient(&self) -> bool {
        let [white, black] = &self.armies;
        let count = |role| white.count(role) + black.count(role);
        let (knights, bishops) = (count(Role::Knight), count(Role::Bishop));
        let light = white.light_bishops + black.light_bishops;
        self.has_both_kings()
            && count(Role::Pawn) + count(Role::Rook) + count(Role::Queen) == 0
            && if knights == 0 { light == 0 || light == bishops } else { knights + bishops == 1 }
    }
}
