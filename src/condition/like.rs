//! SQL's `like`, in time that is linear in the text. A part with `_` is found by the shift-and method:
//! one word holds a bit for each start of the part that fits the text so far.

use crate::Error;
use crate::base::error::error;

/// The most characters between two `%`, where one of them is `_`.
const LONGEST_PART: usize = u128::BITS as usize;

/// Refuses a pattern that [`is_like`] could not match quickly.
pub(super) fn check_pattern(pattern: &str) -> Result<(), Error> {
    if cut(pattern).is_some_and(|(_, mut parts, _)| parts.any(is_too_long)) {
        return Err(error!(
            OverLimit,
            "the pattern has a part with _ that is over the limit of {LONGEST_PART} characters between two %"
        ));
    }
    Ok(())
}

fn is_too_long(part: &str) -> bool {
    part.contains('_') && part.chars().nth(LONGEST_PART).is_some()
}

/// What stands before the first `%`, the parts between them, and what follows the last.
fn cut(pattern: &str) -> Option<(&str, impl Iterator<Item = &str>, &str)> {
    let (start, last) = pattern.rsplit_once('%')?;
    let (first, middle) = start.split_once('%').unwrap_or((start, ""));
    Some((first, middle.split('%').filter(|part| !part.is_empty()), last))
}

/// `%` is any text, and `_` any one character. Each part between two `%` takes the first place that
/// fits it, since a later one could only leave less for the rest.
pub(super) fn is_like(text: &str, pattern: &str) -> Result<bool, Error> {
    check_pattern(pattern)?;
    let Some((first, mut parts, last)) = cut(pattern) else {
        return Ok(after_start(text, pattern) == Some(""));
    };
    let rest = after_start(text, first).and_then(|rest| parts.try_fold(rest, after_part));
    Ok(rest.is_some_and(|rest| starts_with(&mut rest.chars().rev(), last.chars().rev())))
}

fn starts_with(
    text: &mut impl Iterator<Item = char>,
    mut part: impl Iterator<Item = char>,
) -> bool {
    part.all(|wanted| text.next().is_some_and(|found| wanted == '_' || found == wanted))
}

/// What follows the part, if the text starts with it.
fn after_start<'a>(text: &'a str, part: &str) -> Option<&'a str> {
    let mut rest = text.chars();
    starts_with(&mut rest, part.chars()).then_some(rest.as_str())
}

/// What follows the first place that fits the part.
fn after_part<'a>(text: &'a str, part: &str) -> Option<&'a str> {
    if !part.contains('_') {
        return text.split_once(part).map(|(_, rest)| rest);
    }
    // Each character of the part, sorted, with a bit for each of its places.
    let mut places: Vec<(char, u128)> =
        part.chars().zip(0..).map(|(character, at)| (character, 1 << at)).collect();
    let whole = places.last()?.1;
    places.sort_unstable();
    places.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 |= later.1).is_some());
    let places_of = |character| {
        places
            .binary_search_by_key(&character, |&(character, _)| character)
            .map_or(0, |at| places[at].1)
    };
    let (wild, mut fitting, mut rest) = (places_of('_'), 0, text.chars());
    while fitting & whole == 0 {
        fitting = (fitting << 1 | 1) & (wild | places_of(rest.next()?));
    }
    Some(rest.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_what_its_regular_expression_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut word = |letters: &[char], longest| -> String {
                (0..random.usize(..longest))
                    .map(|_| letters[random.usize(..letters.len())])
                    .collect()
            };
            let (text, pattern) = (word(&['a', 'é', '_'], 12), word(&['a', 'é', '_', '%'], 8));
            let expression = format!("^{}$", pattern.replace('_', ".").replace('%', ".*"));
            let expected = regex_lite::Regex::new(&expression).unwrap().is_match(&text);
            assert_eq!(is_like(&text, &pattern), Ok(expected), "{text} like {pattern}");
        }
    }

    #[test]
    fn only_a_part_that_must_be_searched_for_has_a_limit() {
        let (text, part) = ("a".repeat(500) + "b", |length: usize| "_".repeat(length - 1) + "b");
        assert_eq!(is_like(&text, &format!("%{}%", part(128))), Ok(true));
        assert_eq!(is_like(&text, &format!("%{}", part(400))), Ok(true));
        assert!(is_like(&text, &format!("%{}%", part(129))).is_err());
    }
}
