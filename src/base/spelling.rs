//! Gives the public types one spelling each, for `Display`, `FromStr` and serde.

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
                $crate::base::error::find_by_name(text, $what, &$all, Self::name)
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

/// Declares an enum whose values each have a name, with the list `ALL` and the method `name`.
macro_rules! named_enum {
    ($(#[$attribute:meta])* $visible:vis $type:ident, $what:literal { $($(#[$of_value:meta])* $value:ident = $name:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$attribute])*
        $visible enum $type {
            $($(#[$of_value])* $value,)*
        }

        impl $type {
            pub(crate) const ALL: [Self; [$($name),*].len()] = [$(Self::$value),*];

            /// The name in `snake_case`.
            pub fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$($name),*];
                NAMES[self as usize]
            }
        }

        $crate::base::spelling::spell_by_name!($type, $what, $type::ALL);
    };
}

pub(crate) use {named_enum, serde_as_text, spell_by_name};
