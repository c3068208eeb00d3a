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

/// Something that the user should know about a place in an input.
#[derive(Clone, Debug)]
pub(super) enum Note {
    OnRow(String),
    /// It holds for many rows, and is shown only for the first.
    Once(String),
}

/// Counts the notes on single rows, of which only the first are shown.
#[derive(Default)]
pub(super) struct Notes {
    on_rows: usize,
    shown_once: Vec<String>,
}

impl Notes {
    /// Each note comes after its place.
    pub fn show(&mut self, notes: Vec<(String, Note)>, observer: &dyn Observer) {
        for (place, note) in notes {
            self.on_rows += usize::from(matches!(note, Note::OnRow(_)));
            match note {
                Note::OnRow(text) if self.on_rows <= MAX_NOTES => {
                    observer.warn(&format!("{place}: {text}"))
                }
                Note::OnRow(_) if self.on_rows == MAX_NOTES + 1 => {
                    observer.warn("there are more of these")
                }
                Note::Once(text) if !self.shown_once.contains(&text) => {
                    observer.warn(&format!("{place}: {text}"));
                    self.shown_once.push(text);
                }
                _ => {}
            }
        }
    }
}
