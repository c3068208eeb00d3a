//! Numbers as SQL has them: whole and decimal ones are exact, so that `0.1 + 0.2 = 0.3`.

use std::cmp::Ordering;

/// A longer text is no number. It bounds the work on a long one.
const MAX_BYTES: usize = 512;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    /// `digits` with a point before the last `places` of them.
    Exact {
        digits: i128,
        places: u32,
    },
    Float(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Number {
    #[inline]
    pub fn whole(number: impl Into<i128>) -> Self {
        Self::Exact { digits: number.into(), places: 0 }
    }

    /// Only an exponent, or too many digits, makes a float. Words such as `nan` are no numbers: they
    /// mark a missing value, or are a name.
    pub fn read(text: &str) -> Option<Self> {
        let text = Some(text).filter(|text| text.len() <= MAX_BYTES)?.trim();
        let decimal = || {
            let (whole, fraction) = text.split_once('.')?;
            let is_sound = fraction.bytes().all(|byte| byte.is_ascii_digit());
            let digits = is_sound.then(|| [whole, fraction].concat())?.parse().ok()?;
            Some(Self::Exact { digits, places: fraction.len() as u32 })
        };
        let float = || text.parse().ok().filter(|float: &f64| float.is_finite()).map(Self::Float);
        text.parse::<i128>().ok().map(Self::whole).or_else(decimal).or_else(float)
    }

    pub(super) fn is_exact(self) -> bool {
        matches!(self, Self::Exact { .. })
    }

    pub(super) fn is_nonzero(self) -> bool {
        self.compare(Self::whole(0)).is_ne()
    }

    pub fn as_whole(self) -> Option<i128> {
        if let Self::Exact { digits, places: 0 } = self { Some(digits) } else { None }
    }

    pub(super) fn to_float(self) -> f64 {
        match self {
            // A float holds both exactly, so the quotient is the nearest float.
            Self::Exact { digits, places: places @ ..=22 } if digits.unsigned_abs() < 1 << 53 => {
                digits as f64 / 10_i128.pow(places) as f64
            }
            Self::Exact { digits, places: 0 } => digits as f64,
            Self::Exact { digits, places } => {
                format!("{digits}e-{places}").parse().expect("it is the text of a float")
            }
            Self::Float(float) => float,
        }
    }

    /// The digits of both with the same number of places, and that number, unless that is not exact.
    #[inline]
    fn align(self, other: Self) -> Option<(i128, i128, u32)> {
        let (Self::Exact { digits: a, places: of_a }, Self::Exact { digits: b, places: of_b }) =
            (self, other)
        else {
            return None;
        };
        let shift = |digits: i128, places| digits.checked_mul(10_i128.checked_pow(places)?);
        Some(match of_a.cmp(&of_b) {
            Ordering::Equal => (a, b, of_a),
            Ordering::Less => (shift(a, of_b - of_a)?, b, of_b),
            Ordering::Greater => (a, shift(b, of_a - of_b)?, of_a),
        })
    }

    /// NaN equals itself, and is above all else.
    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        if let Some((a, b, _)) = self.align(other) {
            return a.cmp(&b);
        }
        let (a, b) = (self.to_float(), other.to_float());
        a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
    }

    pub(super) fn abs(self) -> Option<Self> {
        if self.to_float() < 0.0 {
            Self::whole(0).apply(Operator::Subtract, self)
        } else {
            Some(self)
        }
    }

    /// A quotient is a float, and so is what is too large to be exact. `None` for an exact `% 0`.
    pub(super) fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        let exact = match (operator, self.align(other)) {
            (Operator::Divide, _) | (_, None) => None,
            (Operator::Remainder, Some((_, 0, _))) => return None,
            (Operator::Remainder, Some((a, b, places))) => a.checked_rem(b).zip(Some(places)),
            (Operator::Add, Some((a, b, places))) => a.checked_add(b).zip(Some(places)),
            (Operator::Subtract, Some((a, b, places))) => a.checked_sub(b).zip(Some(places)),
            (Operator::Multiply, Some(_)) => self.exact_product(other),
        };
        if let Some((digits, places)) = exact {
            return Some(Self::Exact { digits, places });
        }
        let (a, b) = (self.to_float(), other.to_float());
        Some(Self::Float(match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            Operator::Remainder => a % b,
        }))
    }

    fn exact_product(self, other: Self) -> Option<(i128, u32)> {
        match (self, other) {
            (Self::Exact { digits: a, places: of_a }, Self::Exact { digits: b, places: of_b }) => {
                Some((a.checked_mul(b)?, of_a + of_b))
            }
            _ => None,
        }
    }
}

/// Whether the text is digits in groups, such as `1,500`, which is 1500 in one country and 1.5 in another.
pub(super) fn has_separators(text: &str) -> bool {
    let is_separator = |c: char| ",'’ \u{a0}\u{202f}".contains(c);
    let is_group =
        |group: &str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
    text.len() <= MAX_BYTES
        && text.contains(is_separator)
        && text.trim_start_matches(['-', '+']).split(|c| c == '.' || is_separator(c)).all(is_group)
}
