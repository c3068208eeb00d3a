//! Small sets of the values of an enum.

use std::fmt;

/// An enum whose values fit in [`Flags`]. Only this crate implements it.
pub trait Flag: Copy + 'static + sealed::Sealed {
    /// Every value.
    const ALL: &'static [Self];
    /// The name in `snake_case`.
    fn name(self) -> &'static str;
}

pub(crate) mod sealed {
    pub trait Sealed {
        /// As many words as the enum needs, with a bit for each value.
        type Bits: Copy + Eq + AsRef<[u64]> + AsMut<[u64]>;
        const NO_BITS: Self::Bits;
        fn index(self) -> usize;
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
                const NAMES: &[&str] = &[$($name),*];
                NAMES[self as usize]
            }
        }

        impl sealed::Sealed for $flag {
            type Bits = [u64; <$flag as Flag>::ALL.len().div_ceil(64)];
            const NO_BITS: Self::Bits = [0; _];
            fn index(self) -> usize {
                self as usize
            }
        }

        $crate::base::spelling::spell_by_name!($flag, $what, [$($flag::$value),*]);
    };
}

pub(crate) use flag;

/// A set of [`Draw`](crate::chess::Draw)s, of [`Oddity`](crate::chess::Oddity)s or of [`Column`](crate::chess::Column)s.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flags<T: Flag>(T::Bits);

impl<T: Flag> Flags<T> {
    pub(crate) const NONE: Self = Self(T::NO_BITS);

    /// Whether the set has no member.
    pub fn is_empty(self) -> bool {
        self.0 == T::NO_BITS
    }

    /// Whether the flag is in the set.
    pub fn contains(self, flag: T) -> bool {
        self.0.as_ref()[flag.index() / 64] >> (flag.index() % 64) & 1 != 0
    }

    /// The members, in the order of their declaration.
    pub fn iter(self) -> impl Iterator<Item = T> {
        self.into_iter()
    }

    /// The number of members.
    pub fn len(self) -> usize {
        self.0.as_ref().iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Adds the flag.
    pub fn insert(&mut self, flag: T) {
        self.add_if(true, flag);
    }

    /// Takes the flag out.
    pub fn remove(&mut self, flag: T) {
        self.0.as_mut()[flag.index() / 64] &= !(1 << (flag.index() % 64));
    }

    pub(crate) fn add_if(&mut self, condition: bool, flag: T) {
        self.0.as_mut()[flag.index() / 64] |= u64::from(condition) << (flag.index() % 64);
    }

    /// The bits of the first 64 values.
    pub(crate) fn low_bits(self) -> u64 {
        self.0.as_ref()[0]
    }
}

/// The members of some [`Flags`], in the order of their declaration.
#[derive(Clone)]
pub struct Members<T: Flag>(Flags<T>);

impl<T: Flag> Iterator for Members<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let (place, word) = self.0.0.as_ref().iter().enumerate().find(|(_, word)| **word != 0)?;
        let first = T::ALL[64 * place + word.trailing_zeros() as usize];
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

impl<T: Flag> Default for Flags<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T: Flag + fmt::Debug> fmt::Debug for Flags<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl<T: Flag> FromIterator<T> for Flags<T> {
    fn from_iter<I: IntoIterator<Item = T>>(flags: I) -> Self {
        let mut set = Self::NONE;
        set.extend(flags);
        set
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

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Wide(usize);

    impl Flag for Wide {
        const ALL: &'static [Self] = &{
            let (mut all, mut index) = ([Self(0); 130], 0);
            while index < all.len() {
                (all[index], index) = (Self(index), index + 1);
            }
            all
        };
        fn name(self) -> &'static str {
            "wide"
        }
    }

    impl sealed::Sealed for Wide {
        type Bits = [u64; 3];
        const NO_BITS: [u64; 3] = [0; 3];
        fn index(self) -> usize {
            self.0
        }
    }

    #[test]
    fn a_set_may_have_more_than_64_values() {
        let mut set: Flags<_> = [129, 64, 0, 63].map(Wide).into_iter().collect();
        set.remove(Wide(0));
        assert!(
            set.iter().eq([63, 64, 129].map(Wide)) && set.len() == 3 && !set.contains(Wide(65))
        );
    }
}
