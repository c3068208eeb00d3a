//! Numbers and times as people read and type them.

use std::time::Duration;

/// Such as `1,200,000`.
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// Such as `1 row` or `2 rows`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Such as `0.25` or `1.2M`.
pub(crate) fn short(value: f64) -> String {
    let (value, unit) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|&(scale, _)| value >= scale)
        .map_or((value, ""), |(scale, unit)| (value / scale, unit));
    format!("{}{unit}", rounded(value))
}

/// In the largest unit that gives at least about two, such as `350 ms` or `4.2 days`.
pub(crate) fn time(seconds: f64) -> String {
    let units = [
        (31_557_600.0, "years"),
        (86_400.0, "days"),
        (3600.0, "hours"),
        (60.0, "minutes"),
        (0.5, "s"),
    ];
    match units.into_iter().find(|&(scale, _)| seconds >= 2.0 * scale) {
        Some((scale, unit)) => format!("{} {unit}", rounded(seconds / f64::max(scale, 1.0))),
        None => format!("{} ms", rounded(seconds * 1e3)),
    }
}

/// To three digits at most.
fn rounded(value: f64) -> f64 {
    let scale = if value >= 100.0 {
        1.0
    } else if value >= 10.0 {
        10.0
    } else if value >= 0.1 {
        100.0
    } else {
        1000.0
    };
    (value * scale).round() / scale
}

/// Reads `5s`, `250ms` or `1h 30m`. A bare number is seconds.
pub(crate) fn parse_time(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(100 * 365 * 86_400);
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time =
        bare.or_else(|| humantime::parse_duration(text).ok()).filter(|&time| time <= LONGEST);
    time.ok_or_else(|| "expected a time such as 5s or 250ms".into())
}

pub(crate) fn parse_positive_time(text: &str) -> Result<Duration, String> {
    parse_time(text).and_then(|time| {
        if time.is_zero() { Err("expected a time above zero".into()) } else { Ok(time) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_times_read_well() {
        assert_eq!([grouped(0), grouped(999), grouped(1_200_000)], ["0", "999", "1,200,000"]);
        assert_eq!([short(0.25), short(1_234_567.0)], ["0.25", "1.23M"]);
        assert_eq!(
            [time(0.35), time(1.5), time(90.0), time(400_000.0)],
            ["350 ms", "1.5 s", "90 s", "4.63 days"]
        );
        assert_eq!(parse_time("1.5"), parse_time("1500ms"));
        assert!(parse_time("-1").is_err() && parse_positive_time("0s").is_err());
    }
}
