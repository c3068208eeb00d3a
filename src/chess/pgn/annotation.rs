//! What a comment in a game says about its move.

/// Follows each ply's comment, where a game's are kept in one string.
pub(crate) const END: char = '\0';

/// The argument of a command such as `[%eval 0.17,20]`.
fn command<'a>(comment: &'a str, name: &str) -> Option<&'a str> {
    let rest = comment.split_once(name)?.1.strip_prefix(char::is_whitespace)?;
    Some(rest.split(']').next()?.trim())
}

/// Without the depth that may follow a comma.
pub(crate) fn eval(comment: &str) -> Option<&str> {
    command(comment, "[%eval")?.split(',').next().map(str::trim).filter(|eval| !eval.is_empty())
}

/// A time such as that of `[%clk 0:02:59.9]`.
pub(crate) struct Clock<'a> {
    /// Where the last part is taken for seconds.
    seconds: u64,
    /// The digits after a point or a comma.
    fraction: &'a str,
    /// It has two parts and no fraction, so it may as well be hours and minutes.
    may_be_hours: bool,
}

impl<'a> Clock<'a> {
    pub fn read(comment: &'a str) -> Option<Self> {
        let time = command(comment, "[%clk")?;
        let (whole, fraction) = time.split_once(['.', ',']).unwrap_or((time, ""));
        let add =
            |seconds: u64, part: &str| seconds.checked_mul(60)?.checked_add(part.parse().ok()?);
        let seconds = whole.split(':').try_fold(0, add)?;
        let may_be_hours = whole == time && whole.matches(':').count() == 1;
        let is_sound = fraction.bytes().all(|byte| byte.is_ascii_digit());
        is_sound.then_some(Self { seconds, fraction: fraction.trim_end_matches('0'), may_be_hours })
    }

    /// Two parts are hours and minutes, as Lichess reads them, unless the first clock of the game's
    /// `comments` would then be ten times what its time control starts with.
    pub fn seconds<'b>(
        &self,
        comments: &str,
        time_control: impl FnOnce() -> Option<&'b str>,
    ) -> f64 {
        let is_too_long = || {
            let period = time_control()?.split([':', '+']).next()?.rsplit('/').next()?;
            let start: u64 = period.parse().ok()?;
            Some(Clock::read(comments)?.seconds.saturating_mul(6) > start)
        };
        if self.may_be_hours && is_too_long() != Some(true) {
            return self.seconds.saturating_mul(60) as f64;
        }
        // One division of whole numbers gives the float that is nearest to the decimal.
        let fraction = &self.fraction[..self.fraction.len().min(9)];
        let scale = 10_u128.pow(fraction.len() as u32);
        (u128::from(self.seconds) * scale + fraction.parse().unwrap_or(0)) as f64 / scale as f64
    }
}
