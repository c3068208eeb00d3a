//! The answer about one board.

use std::fmt;
use std::marker::PhantomData;

use crate::chess::Color;
use crate::spelling::spell_by_name;

/// The state of the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// Not in check, and has a legal move.
    Safe,
    /// In check, and has a legal move.
    Check,
    /// In check, with no legal move.
    Checkmate,
    /// Not in check, with no legal move.
    Stalemate,
}

impl Verdict {
    #[inline]
    pub(crate) fn new(in_check: bool, legal_moves: u32) -> Self {
        // A table, because checks come too irregularly for a branch.
        let by_state = [Self::Safe, Self::Check, Self::Stalemate, Self::Checkmate];
        by_state[usize::from(in_check) + 2 * usize::from(legal_moves == 0)]
    }

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        ["safe", "check", "checkmate", "stalemate"][self as usize]
    }
}

spell_by_name!(Verdict, "a verdict", {
    use Verdict::*;
    [Safe, Check, Checkmate, Stalemate]
});

/// The answer about one board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// The state of the side to move.
    pub verdict: Verdict,
    /// The side that the verdict is about.
    pub side_to_move: Color,
    /// Each of the four promotions counts as a move.
    pub legal_moves: u32,
    /// The draw rules that hold already. Empty beside checkmate.
    pub draws: Flags<Draw>,
    /// What no real game could reach.
    pub oddities: Flags<Oddity>,
    /// The board was read as the lone-king puzzle, so its `K` is the black king.
    pub lone_king: bool,
}

/// An enum whose values fit in [`Flags`]. Only this crate implements it.
pub trait Flag: Copy + 'static + sealed::Sealed {
    /// Every value.
    const ALL: &'static [Self];
    /// The name in `snake_case`.
    fn name(self) -> &'static str;
}

pub(crate) mod sealed {
    pub trait Sealed {
        fn bit(self) -> u16;
    }
}

macro_rules! flag {
    ($(#[$doc:meta])* $flag:ident, $what:literal { $($(#[$value_doc:meta])* $value:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $flag {
            $($(#[$value_doc])* $value,)*
        }

        impl Flag for $flag {
            const ALL: &'static [Self] = &[$(Self::$value),*];
            fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }

        impl sealed::Sealed for $flag {
            fn bit(self) -> u16 {
                1 << self as u16
            }
        }

        spell_by_name!($flag, $what, [$($flag::$value),*]);
    };
}

pub(crate) use flag;

flag! {
    /// A draw rule that holds.
    Draw, "a draw rule" {
        /// Bare kings, one knight in all, or only bishops on one colour.
        InsufficientMaterial = "insufficient_material",
        /// 100 plies without a capture or a pawn move.
        FiftyMoves = "fifty_moves",
        /// 150 plies without a capture or a pawn move.
        SeventyFiveMoves = "seventy_five_moves",
        /// The position stood three times.
        ThreefoldRepetition = "threefold_repetition",
        /// The position stood five times.
        FivefoldRepetition = "fivefold_repetition",
    }
}

flag! {
    /// Something that no real game could reach, but that leaves the answer defined.
    Oddity, "an oddity" {
        /// A side has no king.
        MissingKing = "missing_king",
        /// The king or rook of a stated right is not at home.
        CastlingRightDropped = "castling_right_dropped",
        /// No pawn can just have stepped over the stated square.
        EnPassantDropped = "en_passant_dropped",
        /// A pawn stands on the first or last rank.
        PawnOnBackRank = "pawn_on_back_rank",
        /// A side's pawns and promoted pieces come to more than eight.
        TooMuchMaterial = "too_much_material",
        /// No move could have given this check.
        ImpossibleCheck = "impossible_check",
        /// A side passed.
        NullMove = "null_move",
    }
}

/// A set of [`Draw`]s or of [`Oddity`]s.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flags<T>(u16, PhantomData<T>);

impl<T: Flag> Flags<T> {
    /// Whether the set has no member.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the flag is in the set.
    pub fn contains(self, flag: T) -> bool {
        self.0 & flag.bit() != 0
    }

    /// The members, in the order of their declaration.
    pub fn iter(self) -> impl Iterator<Item = T> {
        T::ALL.iter().copied().filter(move |&flag| self.contains(flag))
    }

    pub(crate) fn add_if(&mut self, condition: bool, flag: T) {
        self.0 |= if condition { flag.bit() } else { 0 };
    }
}

impl<T> Default for Flags<T> {
    fn default() -> Self {
        Self(0, PhantomData)
    }
}

impl<T: Flag + fmt::Debug> fmt::Debug for Flags<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl<T: Flag> FromIterator<T> for Flags<T> {
    fn from_iter<I: IntoIterator<Item = T>>(flags: I) -> Self {
        Self(flags.into_iter().fold(0, |bits, flag| bits | flag.bit()), PhantomData)
    }
}

#[cfg(feature = "serde")]
impl<T: Flag + serde::Serialize> serde::Serialize for Flags<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Some formats need the length first.
        self.iter().collect::<Vec<_>>().serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, T: Flag + serde::Deserialize<'de>> serde::Deserialize<'de> for Flags<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<T>::deserialize(deserializer).map(Self::from_iter)
    }
}
