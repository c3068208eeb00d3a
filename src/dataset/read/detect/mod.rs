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
use crate::dataset::plan::{Hints, InputFormat};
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
            let advice = "--input-format csv reads it as a table";
            return Err(format!(
                "it is text with no columns, so --play, --grade and the column flags do not apply; {advice}"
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
