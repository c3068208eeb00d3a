//! Answers in their wire form, ready to be joined into responses.
//!
//! CPU threads encode what they answer, so the network thread only joins bytes.

use std::borrow::Cow;

use prost::Message;

use super::fields::{put_delimited, put_joined, put_message, put_varint};
use super::text_column;
use crate::Error;
use crate::chess::{Column, Columns, Flags, Report, Reports};
use crate::wire::{convert, proto};

/// The answers to consecutive boards: a `BoardResults`, column by column.
#[derive(Debug)]
pub(crate) struct BoardRun {
    first_index: usize,
    /// A packed enum under 128 is one byte a value.
    verdicts: Vec<u8>,
    sides: Vec<u8>,
    move_counts: Vec<u8>,
    details: Vec<u8>,
    /// Each board adds a row here before its report. One with an error need not.
    pub columns: Columns,
    /// Their lines instead, once the run is complete, where the caller wants text.
    texts: Vec<(Column, Vec<u8>)>,
    is_typed: bool,
}

impl BoardRun {
    pub(super) fn new(
        first_index: usize,
        boards: usize,
        columns: Flags<Column>,
        is_typed: bool,
    ) -> Self {
        let column = || Vec::with_capacity(boards);
        Self {
            first_index,
            verdicts: column(),
            sides: column(),
            move_counts: column(),
            details: Vec::new(),
            columns: Columns::with_capacity(columns, boards),
            texts: Vec::new(),
            is_typed,
        }
    }

    /// Makes any text here, so that the network thread need not.
    fn complete(mut self) -> Self {
        if !self.is_typed {
            let typed =
                std::mem::replace(&mut self.columns, Columns::with_capacity(Flags::default(), 0));
            self.texts = typed
                .arrays()
                .iter()
                .map(|(column, array)| (*column, text_column::to_lines(array)))
                .collect();
        }
        self
    }

    /// The index of the board that would come next.
    pub fn end(&self) -> usize {
        self.first_index + self.len()
    }

    /// Adds a board that has nothing to say beyond its report.
    #[inline(always)]
    pub fn push(&mut self, outcome: Result<Report, Error>) {
        match outcome {
            Ok(report)
                if report.draws.is_empty() & report.oddities.is_empty() & !report.lone_king =>
            {
                self.push_columns(&report);
            }
            outcome => self.push_detailed(outcome, proto::BoardDetail::default()),
        }
    }

    /// A column at a time, so that each loop is vectorised.
    #[inline]
    pub fn extend(&mut self, reports: Reports) {
        self.verdicts
            .extend(reports.iter().map(|report| proto::Verdict::from(report.verdict) as u8));
        self.sides
            .extend(reports.iter().map(|report| proto::Color::from(report.side_to_move) as u8));
        let counts = || reports.iter().map(|report| report.legal_moves);
        if counts().fold(0, |bits, count| bits | count) < 0x80 {
            self.move_counts.extend(counts().map(|count| count as u8));
        } else {
            counts().for_each(|count| put_varint(&mut self.move_counts, count.into()));
        }
    }

    #[inline(never)]
    pub fn push_detailed(
        &mut self,
        outcome: Result<Report, Error>,
        mut detail: proto::BoardDetail,
    ) {
        let index = self.end() as u32;
        match outcome {
            Ok(report) => {
                self.push_columns(&report);
                convert::add_findings(&mut detail, &report);
            }
            Err(error) => {
                self.verdicts.push(proto::Verdict::Error as u8);
                self.sides.push(proto::Color::Unspecified as u8);
                self.move_counts.push(0);
                detail.error = Some((&error).into());
                self.columns.push_nulls();
            }
        }
        detail.index = index;
        self.details.push(5 << 3 | 2);
        detail.encode_length_delimited(&mut self.details).expect("a vector grows");
    }

    #[inline(always)]
    fn push_columns(&mut self, report: &Report) {
        self.verdicts.push(proto::Verdict::from(report.verdict) as u8);
        self.sides.push(proto::Color::from(report.side_to_move) as u8);
        put_varint(&mut self.move_counts, report.legal_moves.into());
    }

    pub fn len(&self) -> usize {
        self.verdicts.len()
    }

    /// How many boards have this verdict.
    pub fn count(&self, verdict: proto::Verdict) -> usize {
        memchr::memchr_iter(verdict as u8, &self.verdicts).count()
    }

    /// At least the length on the wire.
    pub fn size(&self) -> usize {
        let texts = self.texts.iter().map(|(_, lines)| 16 + lines.len());
        let arrays = self.columns.arrays().iter().map(|(_, array)| 48 + array.bytes());
        32 + 2 * self.len()
            + self.move_counts.len()
            + self.details.len()
            + texts.chain(arrays).sum::<usize>()
    }

    /// Encodes runs that follow each other as one.
    fn encode(runs: &[Self], message: &mut Vec<u8>) {
        let join = |message: &mut Vec<u8>, number, part: &dyn Fn(&Self) -> &[u8]| {
            put_joined(message, number, runs.iter().map(part));
        };
        message.push(1 << 3);
        put_varint(message, runs[0].first_index as u64);
        join(message, 2, &|run| &run.verdicts);
        join(message, 3, &|run| &run.sides);
        join(message, 4, &|run| &run.move_counts);
        runs.iter().for_each(|run| message.extend_from_slice(&run.details));
        let put_column =
            |message: &mut Vec<u8>, number, column: Column, write: &dyn Fn(&mut Vec<u8>)| {
                put_message(message, number, |message| {
                    message.extend([1 << 3, proto::Column::from(column) as u8]);
                    write(message);
                });
            };
        for (at, (column, _)) in runs[0].texts.iter().enumerate() {
            put_column(message, 6, *column, &|text| join(text, 2, &|run| &run.texts[at].1));
        }
        let mut columns = Cow::Borrowed(&runs[0].columns);
        runs[1..].iter().for_each(|run| columns.to_mut().append(&run.columns));
        for (column, array) in columns.arrays() {
            put_column(message, 7, *column, &|typed| {
                array.for_each_buffer(&mut |write| put_message(typed, 2, write))
            });
        }
    }

    /// Typed columns must be copied to be joined, which only a short run is worth.
    fn is_joined_by(&self, next: &Self) -> bool {
        self.end() == next.first_index
            && (!self.is_typed || self.size().max(next.size()) < 16 << 10)
    }
}

/// Consecutive positions of one game: a `GameResults`.
#[derive(Debug)]
pub(crate) struct GamePart {
    pub index: usize,
    pub plies: BoardRun,
    pub is_last: bool,
}

impl From<GamePart> for Answers {
    fn from(part: GamePart) -> Self {
        let part = GamePart { plies: part.plies.complete(), ..part };
        Self { size: 16 + part.plies.size(), games: vec![part], ..Self::default() }
    }
}

/// Answers to some tasks of one batch, in any order.
#[derive(Debug, Default)]
pub(crate) struct Answers {
    boards: Vec<BoardRun>,
    games: Vec<GamePart>,
    /// Encoded results, by their index.
    queens: Vec<(u32, Vec<u8>)>,
    size: usize,
}

impl From<BoardRun> for Answers {
    fn from(run: BoardRun) -> Self {
        let run = run.complete();
        Self { size: run.size(), boards: vec![run], ..Self::default() }
    }
}

impl From<&proto::QueensResult> for Answers {
    fn from(result: &proto::QueensResult) -> Self {
        let encoded = result.encode_to_vec();
        Self { size: encoded.len() + 5, queens: vec![(result.index, encoded)], ..Self::default() }
    }
}

impl Answers {
    pub fn tasks(&self) -> usize {
        let games = self.games.iter().filter(|part| part.is_last).count();
        self.boards.iter().map(BoardRun::len).sum::<usize>() + games + self.queens.len()
    }

    pub fn append(&mut self, mut more: Self) {
        self.boards.append(&mut more.boards);
        self.games.append(&mut more.games);
        self.queens.append(&mut more.queens);
        self.size += more.size;
    }
}

/// An `EvaluateResponse` that more answers can still join.
#[derive(Debug, Default)]
pub(crate) struct Response {
    pub batch_id: u64,
    pub batch_index: u64,
    pub answers: Answers,
    pub complete: bool,
    pub progress: Option<f64>,
    pub error: Option<Error>,
}

impl Response {
    /// At least the length on the wire.
    pub fn size(&self) -> usize {
        64 + self.answers.size + self.error.as_ref().map_or(0, |error| error.message().len())
    }

    /// About how much memory it holds.
    pub fn weight(&self) -> usize {
        256 * (1 + self.answers.boards.len() + self.answers.games.len())
            + 64 * self.answers.queens.len()
            + self.size()
    }

    /// Takes in a later response to the same batch.
    pub fn absorb(&mut self, later: Self) {
        self.answers.append(later.answers);
        self.complete = later.complete;
        self.progress = later.progress.or(self.progress);
    }

    /// Puts the answers in task order, and joins the runs that touch.
    pub fn encode(self, message: &mut Vec<u8>) {
        let header = proto::EvaluateResponse {
            batch_id: self.batch_id,
            batch_index: self.batch_index,
            batch_complete: self.complete,
            progress: self.progress.map(|fraction| proto::Progress { fraction }),
            error: self.error.as_ref().map(Into::into),
            ..Default::default()
        };
        message.extend(header.encode_to_vec());
        let Answers { mut boards, mut games, mut queens, .. } = self.answers;
        boards.sort_unstable_by_key(|run| run.first_index);
        for runs in boards.chunk_by(BoardRun::is_joined_by) {
            put_message(message, 2, |results| BoardRun::encode(runs, results));
        }
        games.sort_by_key(|part| part.index);
        for GamePart { index, plies, is_last } in games {
            put_message(message, 8, |game| {
                game.push(1 << 3);
                put_varint(game, index as u64);
                put_message(game, 2, |results| BoardRun::encode(&[plies], results));
                game.extend([3 << 3, is_last.into()]);
            });
        }
        queens.sort_unstable_by_key(|&(index, _)| index);
        queens.iter().for_each(|(_, result)| put_delimited(message, 3, result));
    }
}
