//! Text that users write, and text that we write for them.

#[cfg(feature = "service")]
pub(crate) mod escape;
#[cfg(feature = "service")]
pub(crate) mod human;
pub(crate) mod values;

/// How programs write that a cell has no value.
pub(crate) fn is_missing(text: &str) -> bool {
    matches!(text, "" | "-" | "?" | "NA" | "N/A" | "NaN" | "nan" | "None" | "null" | "NULL" | "\\N")
}

/// The name that a user most likely meant.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> &'a str {
    let typed = name.chars().take(100).collect::<String>().to_lowercase();
    let distance = |known: &&str| strsim::osa_distance(&known.to_lowercase(), &typed);
    known.into_iter().min_by_key(distance).unwrap_or_default()
}
