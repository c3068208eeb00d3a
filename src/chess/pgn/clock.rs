//! A player's clock, and the time control that it runs by.

use std::num::NonZeroUsize;

/// A time such as `0:02:59.9`.
pub(super) struct Clock<'a> {
    /// Where the last part is taken for seconds.
    seconds: u64,
    /// The digits after a point or a comma.
    fraction: &'a str,
    /// It has two parts and no fraction, so it may as well be hours and minutes.
    may_be_hours: bool,
}

impl<'a> Clock<'a> {
    pub fn read(time: &'a str) -> Option<Self> {
        if let &[hours @ b'0'..=b'9', b':', a, b, b':', c, d] = time.as_bytes()
            && [a, b, c, d].iter().all(u8::is_ascii_digit)
        {
            let [hours, a, b, c, d] = [hours, a, b, c, d].map(|digit| u64::from(digit - b'0'));
            let seconds = 3600 * hours + 600 * a + 60 * b + 10 * c + d;
            return Some(Self { seconds, fraction: "", may_be_hours: false });
        }
        let (whole, fraction) = time.split_once(['.', ',']).unwrap_or((time, ""));
        let add =
            |seconds: u64, part: &str| seconds.checked_mul(60)?.checked_add(part.parse().ok()?);
        let seconds = whole.split([':']).try_fold(0, add)?;
        let may_be_hours = whole == time && whole.matches(':').count() == 1;
        let is_sound = fraction.bytes().all(|byte| byte.is_ascii_digit());
        is_sound.then_some(Self { seconds, fraction: fraction.trim_end_matches('0'), may_be_hours })
    }

    /// Two parts are hours and minutes, as Lichess reads them, unless the game's first clock would
    /// then be ten times what its time control starts with.
    pub fn seconds(&self, control: TimeControl, first: impl FnOnce() -> Option<Self>) -> f64 {
        let is_too_long = || Some(first()?.seconds.saturating_mul(6) as f64 > control.start()?);
        if self.may_be_hours && is_too_long() != Some(true) {
            return self.seconds.saturating_mul(60) as f64;
        } else if self.fraction.is_empty() {
            return self.seconds as f64;
        }
        // One division of whole numbers gives the float that is nearest to the decimal.
        let fraction = &self.fraction[..self.fraction.len().min(9)];
        let scale = 10_u128.pow(fraction.len() as u32);
        (u128::from(self.seconds) * scale + fraction.parse().unwrap_or(0)) as f64 / scale as f64
    }
}

/// The value of the tag, such as `180+2` or `40/5400+30:1800+30`.
#[derive(Clone, Copy)]
pub(super) struct TimeControl<'a>(pub &'a str);

impl TimeControl<'_> {
    /// The seconds that each player starts with.
    pub fn start(self) -> Option<f64> {
        seconds(self.0.split([':', '+']).next()?.rsplit(['/']).next()?)
    }

    /// What a player's clock gains with this move of theirs, counted from 1. `None` where that is
    /// unknown, as at the end of a period, whose time clocks add at different moments.
    pub fn increment(self, mut number: usize) -> Option<f64> {
        let mut periods = self.0.split([':']).peekable();
        loop {
            let (period, is_last) = (periods.next()?, periods.peek().is_none());
            let (moves, time) = period.split_once(['/']).unzip();
            let time = time.unwrap_or(period);
            let (base, increment) = time.split_once(['+']).unwrap_or((time, "0"));
            let increment = seconds(base).and(seconds(increment))?;
            let Some(moves) = moves else { return is_last.then_some(increment) };
            let moves = moves.parse::<NonZeroUsize>().ok()?.get();
            if number <= moves || is_last {
                return (!number.is_multiple_of(moves)).then_some(increment);
            }
            number -= moves;
        }
    }
}

fn seconds(text: &str) -> Option<f64> {
    text.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds >= 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_increment_is_that_of_the_moves_period() {
        for (control, number, expected) in [
            ("180+2", 7, Some(2.0)),
            ("10+0.1", 7, Some(0.1)),
            ("600", 7, Some(0.0)),
            ("40/5400:1800+30", 39, Some(0.0)),
            ("40/5400:1800+30", 40, None),
            ("40/5400:1800+30", 41, Some(30.0)),
            ("40/60+1", 80, None),
            ("40/60+1", 81, Some(1.0)),
            ("1/86400", 7, None),
            ("5400+30:1800+30", 7, None),
            ("0/60", 7, None),
            ("60+inf", 7, None),
            ("*180", 7, None),
            ("-", 7, None),
            ("", 7, None),
        ] {
            assert_eq!(TimeControl(control).increment(number), expected, "{control} {number}");
        }
    }
}
