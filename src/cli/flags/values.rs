//! Lets clap read the enums of the lower layers, which know nothing of it.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::dataset::{InputFormat, OutputFormat, Play};
use crate::telemetry::LogFormat;

/// Each enum has `ALL` and `name`. Some of its names have aliases.
macro_rules! value_enum {
    ($type:ty $(, $name:literal => $aliases:expr)*) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &Self::ALL
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                let value = PossibleValue::new(self.name());
                $(let value = if self.name() == $name { value.aliases($aliases) } else { value };)*
                Some(value)
            }
        }
    };
}

value_enum!(InputFormat, "text" => ["fen", "txt"], "jsonl" => ["ndjson"]);
value_enum!(OutputFormat, "jsonl" => ["ndjson"]);
value_enum!(Play);
value_enum!(LogFormat);

#[derive(Clone, Copy, clap::ValueEnum)]
pub(in crate::cli) enum Keys {
    Shortest,
    All,
    One,
}

impl From<Keys> for crate::chess::Keys {
    fn from(keys: Keys) -> Self {
        match keys {
            Keys::Shortest => Self::Shortest,
            Keys::All => Self::All,
            Keys::One => Self::One,
        }
    }
}
