//! What a run tells its user.

/// The most notes on single rows that a run shows.
pub(super) const MAX_NOTES: usize = 20;

/// Shows a run to its user.
pub(crate) trait Observer {
    fn warn(&self, message: &str);
    /// `share` is of all the input, where its size is known. `of_batch` is that of slow rows in hand.
    fn advance(&self, rows: u64, share: Option<f64>, of_batch: Option<f64>);
    /// Runs something that writes to the terminal.
    fn make_room(&self, write: &mut dyn FnMut());
}

/// Counts the notes on single rows, of which only the first are shown.
#[derive(Default)]
pub(super) struct Notes(usize);

impl Notes {
    pub fn show(&mut self, notes: Vec<String>, observer: &dyn Observer) {
        for note in notes {
            self.0 += 1;
            match self.0 {
                ..=MAX_NOTES => observer.warn(&note),
                count if count == MAX_NOTES + 1 => observer.warn("there are more of these"),
                _ => {}
            }
        }
    }
}
