//! From answered rows to parts that wait to be written.

use std::cell::LazyCell;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use crate::chess::BoardAnswer;
use crate::client::Reply;
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::observer::{MAX_NOTES, Note};
use crate::dataset::options::Filter;
use crate::dataset::pool::{Pool, Promise};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::chunk::{Chunk, RowTask};
use crate::dataset::rows::ordinary::{OrdinaryPlies, OrdinaryRows};
use crate::dataset::tally::Tally;
use crate::dataset::write::{Format, Layout, Part, PartBuilder, Values};

/// An output may repeat a text for every row, such as a column's name or a game's tag. So that its
/// size cannot multiply a chunk's, a part ends at this much of those.
const REPEATED_BYTES: usize = 8 << 20;

/// Consecutive rows, encoded for each output.
pub(super) struct EncodedRows {
    pub parts: Vec<Option<Part>>,
    pub tally: Tally,
    pub notes: Vec<(String, Note)>,
    /// What did not fit. A run must not be resumed from here, which may be inside a game.
    rest: Option<Rest>,
    /// What they were encoded from, where the output has a limit.
    start: Option<Rest>,
}

pub(super) type Encoding = Promise<Result<EncodedRows, DatasetError>>;

/// Any rows that are ready, and how far into the inputs the run is.
pub(super) struct Event {
    pub rows: Option<Encoding>,
    pub bytes_done: u64,
    /// How much of a slow chunk is done.
    pub of_chunk: Option<f64>,
}

/// Waits for each part of an event's rows. The next is encoded while the caller has one.
///
/// `room` is how many more rows the output takes. Parts are encoded side by side, with no regard to
/// it, so the one that fills the output is encoded again, as far as the last row that fits.
pub(super) fn parts_of(
    mut next: Option<Encoding>,
    room: &mut u64,
) -> impl Iterator<Item = Result<EncodedRows, DatasetError>> {
    std::iter::from_fn(move || {
        Some(next.take()?.wait().map_err(cannot_write).flatten().and_then(|mut encoded| {
            if let Some(start) = encoded.start.take().filter(|_| encoded.kept() >= *room) {
                encoded = EncodedRows { rest: None, ..start.encode_part(Some(*room))? };
            }
            *room -= encoded.kept();
            next = encoded.rest.take().map(Rest::encode);
            Ok(encoded)
        }))
    })
}

fn cannot_write(cause: io::Error) -> DatasetError {
    file_error!("cannot write the output: {cause}")
}

impl EncodedRows {
    fn kept(&self) -> u64 {
        self.parts[0].as_ref().map_or(0, |part| part.rows)
    }
}

pub(super) struct Encoder {
    /// For the kept rows, and then any for the rejects.
    pub formats: Vec<Arc<Format>>,
    pub layout: Arc<Layout>,
    pub filter: Filter,
    pub plies: bool,
    pub keeps_lines: bool,
    pub pool: Pool,
}

impl Encoder {
    /// Whether the row is kept, unless it `follows_match`. The tally takes it in.
    #[inline]
    fn sort(&self, answer: &mut Answer, follows_match: bool, tally: &mut Tally) -> bool {
        let selects = !self.filter.conditions.is_empty();
        let kept = !follows_match
            && self.layout.selection.passes_filters(answer)
            && (!selects || !answer.is_left_out() && self.meets_conditions(answer));
        if kept || !selects {
            tally.add(answer, kept);
        } else {
            tally.add_faults(answer);
        }
        kept
    }

    /// A cell that the conditions cannot read becomes the row's error.
    #[inline]
    fn meets_conditions(&self, answer: &mut Answer) -> bool {
        let truth = self.layout.selection.keeps(answer);
        truth.inspect_err(|error| answer.fail(error)) == Ok(Some(true))
    }
}

/// Answered rows of one chunk that are not encoded yet.
#[derive(Clone)]
pub(super) struct Rest {
    encoder: Arc<Encoder>,
    chunk: Arc<Chunk>,
    replies: Vec<Reply>,
    /// The number of rows in all earlier chunks.
    rows_before: u64,
    rows: Range<usize>,
    /// How far the game of the first row is done.
    game: GameSoFar,
    notes: Vec<(String, Note)>,
}

#[derive(Clone, Copy, Default)]
struct GameSoFar {
    next_ply: u32,
    has_kept: bool,
}

impl Rest {
    /// Some rows of a chunk, which has `rows_before` before it.
    pub fn new(
        encoder: &Arc<Encoder>,
        chunk: &Arc<Chunk>,
        rows_before: u64,
        rows: Range<usize>,
    ) -> Self {
        let notes = if rows.start == 0 { &chunk.notes[..] } else { &[] }.iter();
        let notes = notes.map(|(line, note)| (chunk.place_of_line(*line), note.clone())).collect();
        let (encoder, chunk, game) = (Arc::clone(encoder), Arc::clone(chunk), GameSoFar::default());
        Self { encoder, chunk, replies: Vec::new(), rows_before, rows, game, notes }
    }

    /// Has the pool get the replies, and encode the rows on the same thread.
    pub fn encode_with(
        self,
        replies: impl FnOnce() -> Result<Vec<Reply>, DatasetError> + Send + 'static,
    ) -> Encoding {
        self.encoder
            .pool
            .clone()
            .spawn(move || Self { replies: replies()?, ..self }.encode_part(None))
    }

    fn encode(self) -> Encoding {
        self.encoder.pool.clone().spawn(move || self.encode_part(None))
    }

    fn encode_part(mut self, limit: Option<u64>) -> Result<EncodedRows, DatasetError> {
        let start = self.encoder.filter.limit.map(|_| self.clone());
        let Self { encoder, chunk, replies, rows_before, rows, game, notes, .. } = &mut self;
        let builders = encoder.formats.iter().map(|format| format.start(chunk)).collect();
        let (mut tally, notes) = (Tally::default(), std::mem::take(notes));
        if rows.start == 0 && game.next_ply == 0 {
            tally.results = chunk.results;
        }
        let mut part = PartEncoder {
            encoder,
            chunk,
            replies,
            rows_before: *rows_before,
            builders,
            limit,
            tally,
            notes,
        };
        if encoder.plies {
            part.add_games(rows, game);
        } else if encoder.keeps_lines {
            part.add_replayed(std::mem::take(rows));
        } else {
            let end =
                rows.end.min(rows.start + 1 + REPEATED_BYTES / encoder.layout.name_bytes().max(1));
            part.add_rows(std::mem::replace(&mut rows.start, end)..end);
        }
        let encoded = part.finish().map_err(cannot_write)?;
        Ok(EncodedRows { rest: Some(self).filter(|rest| !rest.rows.is_empty()), start, ..encoded })
    }
}

struct PartEncoder<'a> {
    encoder: &'a Encoder,
    chunk: &'a Chunk,
    replies: &'a [Reply],
    rows_before: u64,
    builders: Vec<PartBuilder<'a>>,
    /// The part ends once it has this many kept rows.
    limit: Option<u64>,
    tally: Tally,
    notes: Vec<(String, Note)>,
}

impl PartEncoder<'_> {
    fn finish(self) -> io::Result<EncodedRows> {
        let parts = self.builders.into_iter().map(PartBuilder::finish).collect::<Result<_, _>>()?;
        Ok(EncodedRows { parts, tally: self.tally, notes: self.notes, rest: None, start: None })
    }

    fn add_rows(&mut self, mut rows: Range<usize>) {
        let Self { encoder, chunk, replies, rows_before, builders, limit, tally, notes } = self;
        let kept_verdicts = encoder.layout.selection.kept_verdicts();
        let takes_runs =
            (encoder.filter.keeps_every_row() || kept_verdicts.is_some()) && limit.is_none();
        while let Some(index) = rows.next().filter(|_| *limit != Some(builders[0].rows)) {
            let number = *rows_before + 1 + index as u64;
            if takes_runs
                && let Some(ordinary) =
                    OrdinaryRows::starting(number, chunk, index..rows.end, replies)
            {
                tally.add_ordinary(&ordinary);
                rows.start = ordinary.rows.end;
                let Some(kept_verdicts) = kept_verdicts else {
                    builders[0].add_ordinary(&ordinary);
                    continue;
                };
                for (is_kept, part) in ordinary.split_by(kept_verdicts) {
                    tally.kept -= if is_kept { 0 } else { part.rows.len() as u64 };
                    if let Some(builder) = builders.get_mut(usize::from(!is_kept)) {
                        builder.add_ordinary(&part);
                    }
                }
                continue;
            }
            tally.rows += 1;
            let mut answer = Answer::new(number, chunk, index, replies);
            let kept = encoder.sort(&mut answer, false, tally);
            if let Some(objection) =
                answer.verified.as_ref().and_then(|verified| verified.objection())
                && notes.len() <= MAX_NOTES
            {
                notes.push((chunk.place_of(index), Note::OnRow(format!("it claims {objection}"))));
            }
            if let Some(builder) = builders.get_mut(usize::from(!kept)) {
                builder.add(answer);
            }
        }
    }

    /// Adds each game that the reader has replayed. One with a bad move is added too, for its good ones.
    fn add_replayed(&mut self, rows: Range<usize>) {
        for index in rows {
            let answer =
                Answer::new(self.rows_before + 1 + index as u64, self.chunk, index, self.replies);
            self.tally.rows += 1;
            self.tally.add_faults(&answer);
            if !matches!(self.chunk.rows[index].task, RowTask::LeftOut) {
                self.builders[0].add(answer);
            }
        }
    }

    /// Adds plies until the part is full. An output of whole games takes a game once: if any ply
    /// is kept, or among the rejects if none is.
    fn add_games(&mut self, rows: &mut Range<usize>, game: &mut GameSoFar) {
        let Self { encoder, chunk, replies, rows_before, builders, limit, tally, .. } = self;
        let (mut values, mut repeated) = (Values::new(&encoder.layout, &chunk.source), 0);
        let name_bytes = encoder.layout.name_bytes();
        let takes_runs =
            encoder.filter.keeps_every_row() && !encoder.formats[0].takes_games && limit.is_none();
        for index in rows.clone() {
            if *limit == Some(builders[0].rows) {
                return;
            }
            let number = *rows_before + 1 + index as u64;
            let record = || Answer::ordinary(number, chunk, index, BoardAnswer::default());
            let ply_bytes = LazyCell::new(|| name_bytes + values.copied_bytes(&record()));
            while takes_runs
                && let room = REPEATED_BYTES.saturating_sub(repeated) / (*ply_bytes).max(1)
                && let plies = (game.next_ply..game.next_ply + room as u32)
                && let Some(ordinary) =
                    OrdinaryPlies::starting(number, chunk, index, plies, replies)
            {
                tally.plies += ordinary.plies.len() as u64;
                tally.add_kept(ordinary.answers());
                builders[0].add_ordinary_plies(&ordinary);
                repeated += ordinary.plies.len() * *ply_bytes;
                *game = GameSoFar { next_ply: ordinary.plies.end, has_kept: true };
            }
            for mut answer in Answer::plies(number, chunk, index, replies, game.next_ply) {
                if repeated > REPEATED_BYTES {
                    return;
                } else if *limit == Some(builders[0].rows) {
                    return tally.rows += 1;
                }
                let kept =
                    encoder.sort(&mut answer, game.has_kept & encoder.filter.first_match, tally);
                let next_ply = answer.ply.unwrap_or(game.next_ply) + 1;
                *game = GameSoFar { next_ply, has_kept: game.has_kept | kept };
                tally.plies += 1;
                let output = usize::from(!kept);
                if encoder.formats.get(output).is_some_and(|format| !format.takes_games) {
                    builders[output].add(answer);
                    repeated += *ply_bytes;
                }
            }
            let output = usize::from(!std::mem::take(game).has_kept);
            if encoder.formats.get(output).is_some_and(|format| format.takes_games) {
                builders[output].add(record());
            }
            (tally.rows, rows.start) = (tally.rows + 1, index + 1);
        }
    }
}
