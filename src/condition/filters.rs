//! The filters of `--only`, each as a test on our columns. None of them is ever null.

pub(crate) const FILTERS: [(&str, &str); 13] = [
    ("safe", "verdict = 'safe' is true"),
    ("check", "verdict = 'check' is true"),
    ("checkmate", "verdict = 'checkmate' is true"),
    ("stalemate", "verdict = 'stalemate' is true"),
    ("draw", "draws is not null"),
    ("odd", "oddities is not null"),
    ("error", "error_code is not null"),
    ("mate", "mate_within is not null"),
    ("unique_key", "(mate_status = 'found' and len(keys) = 1) is true"),
    (
        "unique_line",
        "(mate_status = 'found' and len(keys) = 1 and (duals is null or first_dual = mate_in)) is true",
    ),
    (
        "missed_mate",
        "mate_within is not null and played_mate_in is null and error_code is null
         and (played is not null or played_status is not null)",
    ),
    ("bad_move", "played_status <> 'legal' is true"),
    ("disagrees", "agrees is false"),
];

pub(super) fn definition(name: &str) -> Option<&'static str> {
    FILTERS.iter().find(|(filter, _)| *filter == name).map(|(_, definition)| *definition)
}
