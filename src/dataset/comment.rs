//! What a comment in a game says about its move.

/// Follows each ply's comment, where a game's are kept in one string.
pub(super) const END: char = '\0';

/// The argument of a command such as `[%eval 0.17,20]`, up to any comma.
fn command<'a>(comment: &'a str, name: &str) -> Option<&'a str> {
    let rest = comment.split_once(name)?.1.strip_prefix(char::is_whitespace)?;
    Some(rest.split([']', ',']).next()?.trim()).filter(|argument| !argument.is_empty())
}

pub(super) fn eval(comment: &str) -> Option<&str> {
    command(comment, "[%eval")
}

/// The time left, from `[%clk 0:02:59.9]`: its whole seconds, and the digits of their fraction.
pub(super) fn clock(comment: &str) -> Option<(u64, &str)> {
    let time = command(comment, "[%clk")?;
    let (whole, fraction) = time.split_once('.').unwrap_or((time, ""));
    let add = |seconds: u64, part: &str| seconds.checked_mul(60)?.checked_add(part.parse().ok()?);
    let seconds = whole.split(':').try_fold(0, add)?;
    fraction
        .bytes()
        .all(|byte| byte.is_ascii_digit())
        .then_some((seconds, fraction.trim_end_matches('0')))
}
