//! Dates and times, in the spellings of PGN, ISO 8601 and SQL.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use chrono::{Datelike, NaiveDate};

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// A date, a time of day, or both. A time with no zone is taken as UTC.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub form: Form,
    /// Nanoseconds from the start of the calendar, or from midnight for a time of day. The two differ
    /// where a part of the date is left out or unknown.
    earliest: i128,
    latest: i128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// A year or a month, such as `2025` or `2025-05`.
    Period,
    /// A date with or without a time. As in SQL, a date alone is the midnight that starts its day.
    Date,
    /// A date such as PGN's `2025.??.??`.
    PartlyKnownDate,
    TimeOfDay,
}

impl Moment {
    pub fn read(text: &str) -> Option<Self> {
        let text = Some(text).filter(|text| text.len() <= 64)?.trim();
        if text.bytes().take(4).any(|byte| byte == b':') {
            let time = read_time(text)?;
            return Some(Self { form: Form::TimeOfDay, earliest: time, latest: time });
        }
        let Some((date, time)) = text.split_once(['T', 't', ' ']) else { return read_date(text) };
        let day = read_date(date).filter(|day| day.form == Form::Date)?;
        let time = day.earliest + read_time(time.trim_start())?;
        Some(Self { form: Form::Date, earliest: time, latest: time })
    }

    /// Whether the two can be compared: both have a date, or neither has.
    pub fn is_like(self, other: Self) -> bool {
        (self.form == Form::TimeOfDay) == (other.form == Form::TimeOfDay)
    }

    /// The orders that the two may have, given what is unknown about them.
    pub fn orders(self, other: Self) -> RangeInclusive<Ordering> {
        self.earliest.cmp(&other.latest)..=self.latest.cmp(&other.earliest)
    }

    /// Like [`Self::orders`], but every moment within the period equals it.
    pub fn orders_to_period(self, period: Self) -> RangeInclusive<Ordering> {
        let order = |time: i128| time.cmp(&time.clamp(period.earliest, period.latest));
        order(self.earliest)..=order(self.latest)
    }
}

/// Whether the text is a date such as `01/02/2024`, whose day and month could be either way round.
pub(super) fn is_ambiguous_date(text: &str) -> bool {
    let date = text.as_bytes()[..text.len().min(11)].split(|&byte| byte == b' ').next();
    let digits = |part: &[u8]| part.iter().all(u8::is_ascii_digit).then_some(part.len());
    let mut parts = date.unwrap_or_default().split(|byte| b"./-".contains(byte)).map(digits);
    matches!(
        [(); 4].map(|()| parts.next()),
        [Some(Some(1 | 2)), Some(Some(1 | 2)), Some(Some(4)), None]
    )
}

fn read_date(text: &str) -> Option<Moment> {
    let mut parts = text.split(['.', '-', '/']);
    let (year, month, day) = match [(); 4].map(|()| parts.next()) {
        [Some(all), None, ..] if all.len() == 8 && all.is_ascii() => {
            (&all[..4], Some(&all[4..6]), Some(&all[6..]))
        }
        [Some(year), month, day, None] if year.len() == 4 => (year, month, day),
        _ => return None,
    };
    let (years, months, days) = (digit_range(year)?, part_range(month, 12)?, part_range(day, 31)?);
    let first = NaiveDate::from_ymd_opt(years[0] as i32, months[0], days[0])?;
    let mut last_days = (days[0]..=days[1]).rev();
    let last =
        last_days.find_map(|day| NaiveDate::from_ymd_opt(years[1] as i32, months[1], day))?;
    let [earliest, last_day] = [first, last].map(|day| i128::from(day.num_days_from_ce()) * DAY);
    Some(match day {
        None if !text.contains('?') => {
            Moment { form: Form::Period, earliest, latest: last_day + DAY - 1 }
        }
        _ if first == last => Moment { form: Form::Date, earliest, latest: earliest },
        _ => Moment { form: Form::PartlyKnownDate, earliest, latest: last_day },
    })
}

/// The least and the most that a month or a day can be. Some programs write an unknown one as `00`.
fn part_range(part: Option<&str>, most: u32) -> Option<[u32; 2]> {
    let Some(part) = part.filter(|&part| part != "00") else { return Some([1, most]) };
    let [low, high] =
        Some(part).filter(|part| (1..=2).contains(&part.len())).and_then(digit_range)?;
    Some([low.max(1), high.min(most)]).filter(|[low, high]| low <= high)
}

/// The least and the most that a few digits can be, where `?` is any digit.
fn digit_range(digits: &str) -> Option<[u32; 2]> {
    digits.chars().try_fold([0, 0], |[low, high], symbol| {
        let [least, most] = if symbol == '?' { [0, 9] } else { [symbol.to_digit(10)?; 2] };
        Some([10 * low + least, 10 * high + most])
    })
}

/// Such as `9:30`, `09:30:00.25` or `09:30:00+02:00`, as nanoseconds from midnight in UTC.
fn read_time(text: &str) -> Option<i128> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len());
    let (clock, zone) = text.split_at(end);
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, ""));
    let mut parts = clock.split(':');
    let hours = parts.next()?.parse::<u16>().ok()?;
    let (minutes, seconds) = (parts.next()?, parts.next().unwrap_or("00"));
    let seconds = 3600 * i128::from(hours) + 60 * sixtieths(minutes)? + sixtieths(seconds)?;
    let mut digits = fraction.chars().chain(std::iter::repeat('0')).take(9);
    let nanoseconds =
        digits.try_fold(0, |sum, digit| Some(10 * sum + i128::from(digit.to_digit(10)?)))?;
    let offset = read_zone(zone.trim_start())?;
    parts.next().is_none().then_some((seconds - offset) * SECOND + nanoseconds)
}

/// Such as `Z`, `+02`, `-0530` or `+02:00`, as seconds ahead of UTC.
fn read_zone(zone: &str) -> Option<i128> {
    if matches!(zone, "" | "Z" | "z" | "UTC" | "GMT") {
        return Some(0);
    }
    let (sign, rest) = zone.split_at_checked(1)?;
    let (hours, minutes) = rest.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { 0 } else { sixtieths(minutes.trim_start_matches(':'))? };
    let seconds = 3600 * sixtieths(hours)? + 60 * minutes;
    [("+", seconds), ("-", -seconds)]
        .into_iter()
        .find(|&(choice, _)| choice == sign)
        .map(|(_, choice)| choice)
}

/// Two digits of minutes or seconds. A leap second is 60.
fn sixtieths(digits: &str) -> Option<i128> {
    let is_sound = |&number: &u8| digits.len() == 2 && number <= 60;
    digits.parse().ok().filter(is_sound).map(i128::from)
}
