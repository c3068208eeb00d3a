//! Small sets of the values of an enum.

use std::fmt;
use std::marker::PhantomData;

/// An enum whose values fit in [`Flags`]. Only this crate implements it.
pub trait Flag: Copy + 'static + sealed::Sealed {
    /// Every value.
    const ALL: &'static [Self];
    /// The name in `snake_case`.
    fn name(self) -> &'static str;
}

pub(crate) mod sealed {
    pub trait Sealed {
        fn bit(self) -> u64;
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
            fn bit(self) -> u64 {
                1 << self as u64
            }
        }

        const _: () = assert!(<$flag as Flag>::ALL.len() <= 64, "each value needs a bit of Flags");

        spell_by_name!($flag, $what, [$($flag::$value),*]);
    };
}

pub(crate) use flag;

/// A set of [`Draw`](crate::chess::Draw)s, of [`Oddity`](crate::chess::Oddity)s or of [`Column`](crate::chess::Column)s.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flags<T>(u64, PhantomData<T>);

impl<T: Flag> Flags<T> {
    pub(crate) const NONE: Self = Self(0, PhantomData);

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
        self.into_iter()
    }

    /// The number of members.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Adds the flag.
    pub fn insert(&mut self, flag: T) {
        self.0 |= flag.bit();
    }

    /// Takes the flag out.
    pub fn remove(&mut self, flag: T) {
        self.0 &= !flag.bit();
    }

    pub(crate) fn add_if(&mut self, condition: bool, flag: T) {
        self.0 |= if condition { flag.bit() } else { 0 };
    }
}

/// The members of some [`Flags`], in the order of their declaration.
#[derive(Clone)]
pub struct Members<T>(Flags<T>);

impl<T: Flag> Iterator for Members<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let first = *T::ALL.get(self.0.0.trailing_zeros() as usize)?;
        self.0.remove(first);
        Some(first)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<T: Flag> ExactSizeIterator for Members<T> {}

impl<T: Flag + fmt::Debug> fmt::Debug for Members<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Members").field(&self.0).finish()
    }
}

impl<T: Flag> IntoIterator for Flags<T> {
    type Item = T;
    type IntoIter = Members<T>;

    fn into_iter(self) -> Members<T> {
        Members(self)
    }
}

impl<T: Flag> Extend<T> for Flags<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, flags: I) {
        flags.into_iter().for_each(|flag| self.insert(flag));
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
