//! The flags about inputs that one input has no use for.

use crate::dataset::options::{Hints, InputFormat};
use crate::dataset::rows::source::Source;

/// A warning for each.
pub(crate) fn idle_flags(source: &Source, hints: &Hints) -> Vec<String> {
    use InputFormat::*;
    let (kind, has_columns) = match source.format {
        None | Some(Csv | Tsv) => return Vec::new(),
        Some(Text | Epd) => ("text with no columns", false),
        Some(Json | Jsonl) if source.columns.len() == 1 => ("JSON with no keys", false),
        Some(Json | Jsonl) => ("JSON", true),
        Some(Parquet) => ("Parquet", true),
        Some(Pgn) => ("PGN", false),
    };
    let has_tags_or_columns = has_columns || source.format == Some(Pgn);
    let flags = [
        ("no_header", hints.no_header),
        ("header_line", hints.header_line.is_some()),
        ("delimiter", hints.delimiter.is_some()),
        ("board_column", hints.board_column.is_some() && !has_columns),
        ("n_column", hints.n_column.is_some() && !has_columns),
        ("moves_column", hints.moves_column.is_some() && !has_columns),
        ("ignore_column", !hints.ignored_columns.is_empty() && !has_tags_or_columns),
        ("play", hints.play.is_some() && !has_tags_or_columns),
        ("grade", hints.grade_column.is_some() && !has_tags_or_columns),
        ("mate_column", hints.mate_column.is_some() && !has_tags_or_columns),
    ];
    let idle = flags.into_iter().filter(|&(_, is_idle)| is_idle);
    idle.map(|(key, _)| format!("{} does nothing here, since it is {kind}", hints.spelling.of(key)))
        .collect()
}
