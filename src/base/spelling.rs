//! Gives the public types one spelling each, for `Display`, `FromStr` and serde.

use crate::base::error::{Error, ErrorKind, Quoted, error};

/// The value that has this name, in any letter case. `what` is the kind of value, for the error.
pub(crate) fn find<T: Copy>(
    text: &str,
    what: &str,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, Error> {
    all.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(text)).ok_or_else(|| {
        let names: Vec<_> = all.iter().copied().map(name).collect();
        error!(Malformed, "{} is not {what}; expected {}", Quoted(text), names.join(", "))
    })
}

/// Spells each of `$all` by its `name`.
macro_rules! spell_by_name {
    ($type:ty, $what:literal, $all:expr) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> Result<Self, $crate::Error> {
                $crate::base::spelling::find(text, $what, &$all, Self::name)
            }
        }

        $crate::base::spelling::serde_as_text!($type);
    };
}

/// With the feature `serde`, a value is the string that `Display` writes and `FromStr` reads.
macro_rules! serde_as_text {
    ($type:ty) => {
        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

spell_by_name!(ErrorKind, "a kind of error", ErrorKind::ALL);

/// Declares a choice of the command line, with the list `ALL` and each value's `name`.
#[cfg(feature = "service")]
macro_rules! named_enum {
    ($(#[$doc:meta])* $type:ident { $($(#[$value_doc:meta])* $value:ident = $name:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $type {
            $($(#[$value_doc])* $value,)*
        }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$value),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

#[cfg(feature = "service")]
pub(crate) use named_enum;
pub(crate) use {serde_as_text, spell_by_name};
