//! A board that is printed in a frame, as Stockfish and python-chess do.

use super::words::cells;
use crate::Error;
use crate::base::error::error;

const BARS: [char; 2] = ['|', '│'];

/// The squares of a row such as `8 |♜| |♝|`, and any label beside them.
pub(crate) fn row(line: &str) -> Option<(String, Option<u32>)> {
    let (before, rest) = line.split_once(BARS)?;
    let (inside, after) = rest.rsplit_once(BARS)?;
    let square = |cell: &str| {
        let mut symbols = cells(cell);
        Some(symbols.next().unwrap_or('.')).filter(|_| symbols.next().is_none())
    };
    let label = [before, after].iter().find_map(|label| label.trim().parse().ok());
    Some((inside.split(BARS).map(square).collect::<Option<_>>()?, label))
}

/// The line above, between or below the rows, or any other rule.
pub(crate) fn is_border(line: &str) -> bool {
    line.chars().nth(2).is_some() && line.chars().all(|c| matches!(c, '+' | '-' | '=' | '─'..='╿'))
}

/// The letters of the files, in either direction.
pub(crate) fn is_files(line: &str) -> bool {
    let letters: Vec<_> = cells(line).map(|letter| letter.to_ascii_lowercase()).collect();
    let is_run =
        |letters: &mut dyn Iterator<Item = &char>| letters.zip('a'..='z').all(|(&a, b)| a == b);
    letters.len() > 1 && (is_run(&mut letters.iter()) || is_run(&mut letters.iter().rev()))
}

/// The FEN that is printed below the frame, or else its rows as a matrix. `None` if it has no frame.
pub(super) fn unframe(text: &str) -> Option<Result<String, Error>> {
    let lines = || text.lines().map(str::trim).filter(|line| !is_border(line));
    lines().find(|line| !line.is_empty() && !is_files(line)).and_then(row)?;
    if let Some(fen) = lines().find_map(|line| line.strip_prefix("Fen:")) {
        return Some(Ok(fen.into()));
    }
    let labels: Vec<_> = lines().filter_map(|line| row(line)?.1).collect();
    if labels.first() < labels.last()
        || lines().any(|line| is_files(line) && line.ends_with(['a', 'A']))
    {
        return Some(Err(error!(
            Malformed,
            "the board is drawn from Black's side; draw it from White's"
        )));
    }
    let rows = lines()
        .filter(|line| !is_files(line))
        .map(|line| row(line).map_or(line.into(), |row| row.0));
    Some(Ok(rows.collect::<Vec<_>>().join("\n")))
}
