//! Turns the answers of a chunk into a part of an output.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::RecordBatch;

use super::arrow::{Batches, Span};
use super::layout::Layout;
use super::parquet::footer::Footer;
use super::text::compress::compress;
use super::text::csv::Csv;
use super::text::encoder::{RowEncoder, TextFormat};
use super::text::fen::Fen;
use super::text::json::Json;
use super::text::original::Original;
use super::text::pgn::Pgn;
use super::text::table::{self, TableRow};
use crate::dataset::destination::{Compression, Destination, OutputFormat};
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::rows::ordinary::{OrdinaryPlies, OrdinaryRows};
use crate::dataset::rows::source::Framing;

pub(in crate::dataset) struct Format {
    /// With `--plies`, it takes each game once.
    pub takes_games: bool,
    pub(super) kind: Kind,
    pub(super) compression: Compression,
    /// The length of the latest part, as a guess at the next.
    latest_bytes: AtomicUsize,
}

pub(super) enum Kind {
    Text(Box<dyn TextFormat>),
    Table(Arc<Layout>),
    /// With no footer they stay in memory, and are not written as Parquet.
    Arrow(Batches, Option<Arc<Footer>>),
}

/// Consecutive rows of an output, as far as they can be encoded without the rows before them.
pub(in crate::dataset) struct Part {
    pub rows: u64,
    pub(super) content: Content,
}

#[cfg(feature = "python")]
impl Part {
    pub fn into_batch(self) -> Option<RecordBatch> {
        if let Content::Batch(batch) = self.content { Some(batch) } else { None }
    }
}

pub(super) enum Content {
    /// Compressed already.
    Bytes(Vec<u8>),
    Table(Vec<TableRow>),
    Batch(RecordBatch),
}

impl Format {
    pub fn new(
        destination: &Destination,
        layout: &Arc<Layout>,
        is_rejects: bool,
        warn: &mut dyn FnMut(String),
    ) -> Result<Self, DatasetError> {
        let takes_games = destination.format == OutputFormat::Original
            || destination.format == OutputFormat::Pgn && layout.questions.mate.is_none();
        let (layout, has_comments) = (Arc::clone(layout), destination.has_comments);
        let mut parquet = |layout: Arc<Layout>| {
            let batches = Batches::new(Arc::clone(&layout));
            let footer = Footer::new(&layout, &batches.schema, warn);
            let footer = footer
                .map_err(|cause| file_error!("cannot write {}: {cause}", destination.name()))?;
            Ok::<_, DatasetError>(Kind::Arrow(batches, Some(footer.into())))
        };
        let kind = match destination.format {
            OutputFormat::Table => Kind::Table(layout),
            OutputFormat::Jsonl => Kind::Text(Box::new(Json::new(layout, false))),
            OutputFormat::Json => Kind::Text(Box::new(Json::new(layout, true))),
            OutputFormat::Fen => Kind::Text(Box::new(Fen { as_epd: false, is_rejects })),
            OutputFormat::Epd => Kind::Text(Box::new(Fen { as_epd: true, is_rejects })),
            OutputFormat::Pgn => Kind::Text(Box::new(Pgn { layout, has_comments, is_rejects })),
            OutputFormat::Csv => Kind::Text(Box::new(Csv { layout, delimiter: b',' })),
            OutputFormat::Tsv => Kind::Text(Box::new(Csv { layout, delimiter: b'\t' })),
            OutputFormat::Parquet => parquet(layout)?,
            OutputFormat::Original => match layout.common_source()? {
                source if source.framing == Framing::Parquet => {
                    parquet(layout.original(&source).into())?
                }
                source => Kind::Text(Box::new(Original::new(source))),
            },
        };
        Ok(Self {
            takes_games,
            kind,
            compression: destination.compression,
            latest_bytes: AtomicUsize::new(0),
        })
    }

    #[cfg(feature = "python")]
    pub fn in_memory(
        layout: &Arc<Layout>,
        encoding: Option<crate::chess::training::Encoding>,
    ) -> (Self, arrow_schema::SchemaRef) {
        let (mut batches, compression) = (Batches::new(Arc::clone(layout)), Compression::None);
        batches.encoding = encoding;
        let (schema, kind) = (Arc::clone(&batches.schema), Kind::Arrow(batches, None));
        (Self { takes_games: false, kind, compression, latest_bytes: AtomicUsize::new(0) }, schema)
    }

    pub fn start<'a>(&'a self, chunk: &'a Chunk) -> PartBuilder<'a> {
        let (text, capacity) = match &self.kind {
            Kind::Text(text) => {
                let encoder = (text.encoder(chunk), text.separator());
                (Some(encoder), self.latest_bytes.load(Ordering::Relaxed) * 9 / 8)
            }
            _ => (None, 0),
        };
        let bytes = Vec::with_capacity(capacity);
        PartBuilder { format: self, chunk, text, bytes, rows: 0, spans: Vec::new() }
    }
}

/// Text is encoded row by row. The other formats want all the answers at once.
pub(in crate::dataset) struct PartBuilder<'a> {
    format: &'a Format,
    chunk: &'a Chunk,
    /// The encoder, and what comes between two rows.
    text: Option<(Box<dyn RowEncoder + 'a>, &'a [u8])>,
    bytes: Vec<u8>,
    pub rows: u64,
    spans: Vec<Span<'a>>,
}

impl<'a> PartBuilder<'a> {
    #[inline(always)]
    pub fn add(&mut self, answer: Answer<'a>) {
        self.rows += 1;
        let Some((encoder, separator)) = &mut self.text else {
            return self.spans.push(Span { first: answer, rows: 1 });
        };
        if !separator.is_empty() && self.rows > 1 {
            self.bytes.extend_from_slice(separator);
        }
        encoder.row(&answer, &mut self.bytes);
    }

    pub fn add_ordinary(&mut self, ordinary: &OrdinaryRows<'a>) {
        if let (Kind::Arrow(..), Some(first)) = (&self.format.kind, ordinary.answers().next()) {
            self.rows += ordinary.rows.len() as u64;
            return self.spans.push(Span { first, rows: ordinary.rows.len() });
        }
        let Some((encoder, [])) = &mut self.text else {
            return ordinary.answers().for_each(|answer| self.add(answer));
        };
        self.rows += ordinary.rows.len() as u64;
        encoder.ordinary(ordinary, &mut self.bytes);
    }

    pub fn add_ordinary_plies(&mut self, ordinary: &OrdinaryPlies<'a>) {
        let Some((encoder, [])) = &mut self.text else {
            return ordinary.answers().for_each(|answer| self.add(answer));
        };
        self.rows += ordinary.plies.len() as u64;
        encoder.ordinary_plies(ordinary, &mut self.bytes);
    }

    /// `None` if it has no row.
    pub fn finish(self) -> io::Result<Option<Part>> {
        let Self { format, chunk, bytes, rows, spans, .. } = self;
        let content = match &format.kind {
            _ if rows == 0 => return Ok(None),
            Kind::Text(_) => {
                format.latest_bytes.store(bytes.len(), Ordering::Relaxed);
                Content::Bytes(compress(bytes, format.compression)?)
            }
            Kind::Table(layout) => {
                let answers: Vec<_> = spans.into_iter().map(|span| span.first).collect();
                Content::Table(table::rows(layout, &chunk.source, &answers))
            }
            Kind::Arrow(batches, _) => {
                Content::Batch(batches.build(chunk, &spans).map_err(io::Error::other)?)
            }
        };
        Ok(Some(Part { rows, content }))
    }
}
