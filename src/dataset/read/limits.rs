//! What bounds the memory and the time of a reader.

/// The largest record, such as a line, a PGN game or a JSON object.
pub(super) const MAX_RECORD_BYTES: usize = crate::chess::pgn::game::MAX_GAME_BYTES;
/// How much a splitter is shown of the input: a record, and enough beyond it to tell where it ends.
pub(super) const WINDOW_BYTES: usize = MAX_RECORD_BYTES + (64 << 10);
/// The deepest nesting of JSON values.
pub(super) const MAX_NESTING: usize = 100;
/// The most columns of a table, or keys of a JSON row.
pub(super) const MAX_COLUMNS: usize = 4096;
/// `zstd --long=31` needs a window of 2 GiB, or as much as the file unpacks to.
pub(super) const MAX_ZSTD_WINDOW_LOG: u32 = 31;

pub(super) fn check_width(columns: usize) -> Result<(), String> {
    if columns > MAX_COLUMNS {
        Err(format!("it is over the limit of {MAX_COLUMNS} columns"))
    } else {
        Ok(())
    }
}
