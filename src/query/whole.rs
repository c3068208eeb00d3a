//! A whole number in a request.

use std::fmt::{self, Formatter};

use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};

/// As in JSON Schema, `8.0` is one too. Data frames write them so.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whole(pub u32);

impl From<Whole> for u32 {
    fn from(number: Whole) -> Self {
        number.0
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self(0))
    }
}

impl Visitor<'_> for Whole {
    type Value = Self;

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "a whole number from 0 to {}", u32::MAX)
    }

    fn visit_u64<F: Error>(self, number: u64) -> Result<Self, F> {
        number
            .try_into()
            .map(Self)
            .map_err(|_| F::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_f64<F: Error>(self, number: f64) -> Result<Self, F> {
        let whole = Some(number as u32).filter(|&whole| f64::from(whole) == number);
        whole.map(Self).ok_or_else(|| F::invalid_value(Unexpected::Float(number), &self))
    }
}
