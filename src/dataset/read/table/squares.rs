//! Finds blocked or placed squares beside an N by what the cells hold, under any column name.

use super::nested::for_each_member;
use super::roles::Ignored;
use crate::dataset::rows::cells::Cell;

/// Under these names, squares are the row's label or its answer, and do not change the problem.
const OTHER_MEANINGS: [&str; 10] =
    ["id", "name", "label", "case", "key", "solution", "solutions", "answer", "expected", "output"];

/// The first cell at or under this path that holds squares of an N by N board: its path, and its text.
pub(super) fn find(path: &str, cell: Cell, n: u32, ignored: &Ignored) -> Option<(String, String)> {
    let name = path.rsplit(['.', '_', '-', ' ']).next().unwrap_or_default();
    if OTHER_MEANINGS.iter().any(|meaning| name.eq_ignore_ascii_case(meaning))
        || ignored.covers(&path.split('.').collect::<Vec<_>>())
    {
        return None;
    }
    let text = cell.text(&mut Vec::new()).to_owned();
    if are_squares(&text, n) {
        return Some((path.into(), text));
    }
    let mut found = None;
    for_each_member(cell, |key, member| {
        // Each level reads its text again, so the depth is bounded.
        if found.is_none() && path.matches('.').count() < 4 {
            found = find(&format!("{path}.{key}"), member, n, ignored);
        }
    });
    found
}

fn are_squares(text: &str, n: u32) -> bool {
    let is_punctuation = |c: char| c.is_whitespace() || "[](){},;:|\"'".contains(c);
    let words: Vec<_> = text.split(is_punctuation).filter(|word| !word.is_empty()).collect();
    are_coordinates(&words, n) || are_names(&words, n) || is_drawn(text, n)
}

/// Such as `[[0, 0], [1, 4]]`, `{"row": 1, "col": 4}`, or a column for each row with -1 for none.
fn are_coordinates(words: &[&str], n: u32) -> bool {
    const AXES: [&str; 9] = ["row", "col", "column", "rank", "file", "r", "c", "x", "y"];
    let numbers =
        || words.iter().filter(|word| !AXES.iter().any(|axis| axis.eq_ignore_ascii_case(word)));
    let is_line =
        |word: &str| word.parse::<u32>().is_ok_and(|line| line <= n && line.to_string() == word);
    let count = numbers().count();
    count >= 2
        && (count % 2 == 0 || count == n as usize)
        && numbers().any(|word| is_line(word))
        && numbers().all(|word| is_line(word) || matches!(*word, "-1" | "null" | "None"))
}

/// Such as `a1 b3`.
fn are_names(words: &[&str], n: u32) -> bool {
    let is_name = |word: &&str| match word.as_bytes() {
        [file @ b'a'..=b'z', ..] if u32::from(file - b'a') < n => {
            word[1..].parse().is_ok_and(|rank: u32| (1..=n).contains(&rank))
        }
        _ => false,
    };
    !words.is_empty() && words.iter().all(is_name)
}

/// Such as `.Q../..../..x./....`, or a matrix of zeros and ones.
fn is_drawn(text: &str, n: u32) -> bool {
    let squares = || text.chars().filter(|&c| !c.is_whitespace() && !"[],/|\"'".contains(c));
    let is_mark = |c: char| "QqXx#1♕♛".contains(c);
    n > 2
        && squares().count() as u64 == u64::from(n) * u64::from(n)
        && squares().any(is_mark)
        && squares().all(|c| is_mark(c) || "._-0Oo*".contains(c))
}
