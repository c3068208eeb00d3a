//! One output, which takes its parts in order and knows how many rows it really holds.

use std::collections::VecDeque;
use std::fs::File;
use std::io;

use std::sync::Arc;

use super::format::{Content, Format, Kind, Part};
use super::parquet::Segment;
use super::sink::Sink;
use super::text::compress::compress;
use super::text::table::TablePrinter;
use crate::dataset::destination::Destination;
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::observer::Observer;
use crate::dataset::pool::{Pool, Promise};
use crate::text::human::counted;

/// What an output holds.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::dataset) struct Held {
    pub bytes: u64,
    pub rows: u64,
}

pub(in crate::dataset) struct Output {
    name: String,
    format: Arc<Format>,
    sink: Sink,
    held: Held,
    synced: u64,
    table: Option<TablePrinter>,
    pool: Pool,
    /// Parquet's rows that are not written yet: those being gathered, and those being encoded.
    segment: Segment,
    encoding: VecDeque<(u64, Promise<io::Result<Vec<u8>>>)>,
    damaged: bool,
}

impl Output {
    /// `resumed` is what an interrupted run wrote.
    pub fn open(
        destination: &Destination,
        format: Arc<Format>,
        resumed: Option<Held>,
        pool: Pool,
    ) -> Result<Self, DatasetError> {
        let name = destination.name();
        let (mut table, mut footer, mut header) = (None, None, None);
        match &format.kind {
            Kind::Text(text) => header = resumed.is_none().then(|| text.header()),
            Kind::Table(layout) => {
                table = Some(TablePrinter::new(layout.clone(), destination.path.is_none()))
            }
            Kind::Arrow(_, parquet) => footer = parquet.clone(),
        }
        let held = resumed.unwrap_or_default();
        let sink = Sink::open(destination, footer, held.bytes)
            .map_err(|cause| file_error!("cannot write {name}: {cause}"))?;
        let (segment, encoding) = Default::default();
        let mut output = Self {
            name,
            format,
            sink,
            held,
            synced: 0,
            table,
            pool,
            segment,
            encoding,
            damaged: false,
        };
        let outcome = header.map_or(Ok(()), |header| output.write_text(header, 0));
        if let Err(error) = output.checked(outcome) {
            output.abandon(false, false);
            return Err(error);
        }
        Ok(output)
    }

    pub fn write(&mut self, part: Part, observer: &dyn Observer) -> Result<(), DatasetError> {
        let (mut part, mut outcome, is_terminal) = (Some(part), Ok(()), self.sink.is_terminal());
        let mut write = || outcome = part.take().map_or(Ok(()), |part| self.write_part(part));
        if is_terminal {
            observer.make_room(&mut write)
        } else {
            write()
        }
        self.checked(outcome)
    }

    fn write_part(&mut self, Part { rows, content }: Part) -> io::Result<()> {
        match (content, &self.format.kind, &mut self.table) {
            (Content::Bytes(bytes), Kind::Text(text), _)
                if self.held.rows > 0 && !text.separator().is_empty() =>
            {
                let separator = compress(text.separator().to_vec(), self.format.compression)?;
                self.write_bytes(&[separator, bytes].concat(), rows)
            }
            (Content::Bytes(bytes), ..) => self.write_bytes(&bytes, rows),
            (Content::Table(lines), _, Some(table)) => {
                let text = table.print(&lines, self.held.rows == 0);
                self.write_text(text, rows)
            }
            (Content::Table(_), _, None) => unreachable!("only a table has its rows"),
            (Content::Batch(batch), ..) => {
                let is_full = self.segment.add(batch);
                if is_full { self.end_segment(self.pool.threads()) } else { Ok(()) }
            }
        }
    }

    fn write_text(&mut self, text: Vec<u8>, rows: u64) -> io::Result<()> {
        self.write_bytes(&compress(text, self.format.compression)?, rows)
    }

    fn write_bytes(&mut self, bytes: &[u8], rows: u64) -> io::Result<()> {
        // Half a row would read as a whole one.
        self.sink.write(bytes).inspect_err(|_| self.sink.cut_back(self.held.bytes))?;
        self.held =
            Held { bytes: self.held.bytes + bytes.len() as u64, rows: self.held.rows + rows };
        Ok(())
    }

    /// Hands the segment to the pool, and writes the oldest ones until at most `keep` are there.
    fn end_segment(&mut self, keep: usize) -> io::Result<()> {
        let segment = std::mem::take(&mut self.segment);
        if let (1.., Kind::Arrow(_, Some(footer))) = (segment.rows, &self.format.kind) {
            let footer = Arc::clone(footer);
            self.encoding
                .push_back((segment.rows, self.pool.spawn(move || segment.encode(&footer))));
        }
        while self.encoding.len() > keep
            && let Some((rows, encoded)) = self.encoding.pop_front()
        {
            self.write_bytes(&encoded.wait()??, rows)?;
        }
        Ok(())
    }

    /// Writes every row so far. Returns the length to resume from, and the file to sync before that.
    pub fn settle(&mut self) -> Result<(u64, Option<Arc<File>>), DatasetError> {
        let outcome = self.end_segment(0);
        self.checked(outcome).map(|()| (self.held.bytes, self.sink.file()))
    }

    /// Ends the data and puts it on the disk, so that any reader of its format can read it.
    pub fn seal(&mut self) -> Result<(), DatasetError> {
        let footer =
            if let Kind::Text(text) = &self.format.kind { text.footer() } else { Vec::new() };
        let outcome = self.end_segment(0).and_then(|()| {
            // Even an empty compressed file has a frame.
            let needs_frame = self.held.bytes == 0 && !matches!(self.format.kind, Kind::Arrow(..));
            if needs_frame || !footer.is_empty() {
                self.write_text(footer, 0)?;
            }
            self.sink.seal()
        });
        self.checked(outcome)
    }

    /// Gives a sealed file its name.
    pub fn publish(&mut self) -> Result<(), DatasetError> {
        let outcome = self.sink.publish();
        self.checked(outcome)
    }

    /// The file, where so much was written to it that the disk should start on that.
    pub fn file_to_sync(&mut self) -> Option<Arc<File>> {
        const WORTH_A_SYNC: u64 = 8 << 20;
        let file = self.sink.file().filter(|_| self.held.bytes >= self.synced + WORTH_A_SYNC)?;
        self.synced = self.held.bytes;
        Some(file)
    }

    pub fn rows(&self) -> u64 {
        self.held.rows
    }

    pub fn is_damaged(&self) -> bool {
        self.damaged
    }

    /// Frees what only a resumed run would need, once the journal is gone.
    pub fn tidy(&self) {
        self.sink.tidy();
    }

    /// Leaves the output unfinished. If it is kept, returns what the user should know of its file.
    /// Unless it is `for_resuming`, that file is made readable.
    pub fn abandon(mut self, keep: bool, for_resuming: bool) -> Option<String> {
        if keep && !for_resuming {
            let _ = self.seal();
        }
        let (path, is_readable) = self.sink.abandon(keep)?;
        let (path, rows) = (path.display(), counted(self.held.rows, "row"));
        let form = if is_readable { "" } else { ", in a form that only --resume can read" };
        Some(format!("the output is not complete; {path} holds its first {rows}{form}"))
    }

    fn checked(&mut self, outcome: io::Result<()>) -> Result<(), DatasetError> {
        self.damaged |= outcome.is_err();
        outcome.map_err(|cause| match cause.kind() {
            io::ErrorKind::BrokenPipe => DatasetError::ClosedPipe,
            _ => file_error!("cannot write {}: {cause}", self.name),
        })
    }
}
