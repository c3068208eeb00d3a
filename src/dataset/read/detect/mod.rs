//! Guesses what an input is, in three steps of which none leans on a later one: its format, a table's
//! header, and the role of each column. Each step has the same order of precedence:
//!
//! 1. What a flag says.
//! 2. A name, be it a column's or the file's, that the content fits.
//! 3. The content alone.
//! 4. The name alone, so that each row gets an error that says what is wrong with it.

mod csv;
mod flags;
mod format;
mod header;
mod json;
pub(super) mod roles;

use super::splitter::{Found, Sample};
use super::{pgn, text};
use crate::dataset::options::{Hints, InputFormat};
pub(super) use flags::idle_flags;

/// For an input of text. Parquet is known by its first bytes, whatever its name.
pub(super) fn recognise(sample: Sample, name: &str, hints: &Hints) -> Found {
    if sample.data.get(257..263).is_some_and(|magic| matches!(magic, b"ustar\0" | b"ustar "))
        && sample.data[..257].contains(&0)
    {
        return Err("it is a tar archive; unpack it, and name the folder".into());
    }
    let Some(format) = format::decide(sample, name, hints) else { return Ok(None) };
    let mut found = match format {
        InputFormat::Text | InputFormat::Epd if hints.wants_table() => {
            let [format, play, grade] = ["input_format", "play", "grade"].map(hints.spelling.0);
            return Err(format!(
                "it is text with no columns, so {play}, {grade} and the names of columns do not apply; {format} csv reads it as a table"
            ));
        }
        InputFormat::Text | InputFormat::Epd => {
            let mut found = text::rows::recognise(hints);
            found.source.lists_boards = format::lists_boards(sample, hints);
            Some(found)
        }
        InputFormat::Csv | InputFormat::Tsv => csv::recognise(sample, hints)?,
        InputFormat::Json | InputFormat::Jsonl => json::recognise(sample, hints)?,
        InputFormat::Pgn => pgn::recognise(sample, hints)?,
        InputFormat::Parquet => return Err("it is not Parquet, which starts with PAR1".into()),
    };
    if let Some(found) = &mut found {
        found.source.format = Some(format);
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The format and the number of columns, unless a longer sample is asked for.
    fn shape(data: &[u8], is_all: bool, hints: &Hints) -> Option<(Option<InputFormat>, usize)> {
        let found = recognise(Sample { data, at_end: is_all, is_all }, "", hints).unwrap()?;
        Some((found.source.format, found.source.columns.len()))
    }

    #[test]
    fn a_table_is_the_same_wherever_a_pipe_pauses_in_a_cell_of_many_lines() {
        let (fen, notes) = ("4k3/8/8/8/8/8/8/R3K3 w - - 0 1", "some words\n".repeat(35));
        for delimiter in [',', ';', '|'] {
            let text = format!("a1{delimiter}{fen}{delimiter}\"{notes}\"\n").repeat(2);
            for format in [None, Some(InputFormat::Csv)] {
                let (hints, table) =
                    (Hints { format, ..Hints::default() }, (Some(InputFormat::Csv), 3));
                assert_eq!(shape(text.as_bytes(), true, &hints), Some(table));
                for length in (0..text.len()).step_by(7) {
                    let early = shape(&text.as_bytes()[..length], false, &hints);
                    assert_eq!(early.unwrap_or(table), table, "{delimiter} {format:?} at {length}");
                }
            }
        }
    }
}
