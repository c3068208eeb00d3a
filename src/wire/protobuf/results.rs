//! A run of answers in its wire form: a `BoardResults`.
//!
//! CPU threads encode what they answer, so the network thread only joins bytes.

use prost::Message;

use super::fields::{put_joined, put_message, put_varint};
use crate::chess::answer::array::Array;
use crate::chess::{Column, Flags, GamePart, Run};
use crate::text::values::write_text;
use crate::wire::{details, proto};

/// How the columns of a run travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ColumnForm {
    Buffers,
    Lines,
}

#[derive(Debug)]
pub(crate) struct EncodedRun {
    pub game: Option<GamePart>,
    pub first_index: usize,
    /// A packed enum under 128 is one byte a value.
    verdicts: Vec<u8>,
    sides: Vec<u8>,
    move_counts: Vec<u8>,
    details: Vec<u8>,
    /// `left_out` and `indexes`, if any board is left out.
    gaps: Vec<u8>,
    /// Both are in the order of their numbers on the wire, and one of them is empty.
    arrays: Vec<(Column, Array)>,
    texts: Vec<(Column, Vec<u8>)>,
}

impl EncodedRun {
    pub fn new(mut run: Run, columns: Flags<Column>, form: ColumnForm) -> Self {
        let listed = if run.left_out > 0 { 0..run.len() } else { 0..0 };
        let (left_out, indexes) =
            (run.left_out as u32, listed.map(|row| run.index_of(row) as u32).collect());
        let gaps = proto::BoardResults { left_out, indexes, ..Default::default() }.encode_to_vec();
        let (mut arrays, mut texts) = (run.take_columns(columns), Vec::new());
        arrays.sort_unstable_by_key(|&(column, _)| proto::Column::from(column));
        if form == ColumnForm::Lines {
            texts.extend(arrays.drain(..).map(|(column, array)| (column, to_lines(&array))));
        }
        let (mut move_counts, mut details) = (Vec::new(), Vec::new());
        if run.move_counts.iter().fold(0, |bits, count| bits | count) < 0x80 {
            move_counts.extend(run.move_counts.iter().map(|&count| count as u8));
        } else {
            run.move_counts.iter().for_each(|&count| put_varint(&mut move_counts, count.into()));
        }
        for remark in std::mem::take(&mut run.remarks) {
            let detail = details::write(run.index_of(remark.row), remark);
            details.push(5 << 3 | 2);
            detail.encode_length_delimited(&mut details).expect("a vector grows");
        }
        let Run { game, first_index, verdicts, sides, .. } = run;
        let verdicts =
            verdicts.into_iter().map(|verdict| verdict.map_or(proto::Verdict::Error, Into::into));
        let sides =
            sides.into_iter().map(|side| side.map_or(proto::Color::Unspecified, Into::into));
        Self {
            game,
            first_index,
            verdicts: verdicts.map(|verdict| verdict as u8).collect(),
            sides: sides.map(|side| side as u8).collect(),
            move_counts,
            details,
            gaps,
            arrays,
            texts,
        }
    }

    pub fn len(&self) -> usize {
        self.verdicts.len()
    }

    /// At least the length on the wire.
    pub fn size(&self) -> usize {
        let texts = self.texts.iter().map(|(_, lines)| 16 + lines.len());
        let arrays = self.arrays.iter().map(|(_, array)| 48 + array.bytes());
        48 + 2 * self.len()
            + self.move_counts.len()
            + self.details.len()
            + self.gaps.len()
            + texts.chain(arrays).sum::<usize>()
    }

    /// Encodes runs that follow each other as one.
    pub fn encode(runs: &mut [Self], message: &mut Vec<u8>) {
        let mut arrays = std::mem::take(&mut runs[0].arrays);
        for run in &runs[1..] {
            for ((_, array), (_, more)) in arrays.iter_mut().zip(&run.arrays) {
                array.extend_from(more, 0..run.len());
            }
        }
        let join = |message: &mut Vec<u8>, number, part: &dyn Fn(&Self) -> &[u8]| {
            put_joined(message, number, runs.iter().map(part));
        };
        message.push(1 << 3);
        put_varint(message, runs[0].first_index as u64);
        join(message, 2, &|run| &run.verdicts);
        join(message, 3, &|run| &run.sides);
        join(message, 4, &|run| &run.move_counts);
        runs.iter().for_each(|run| message.extend_from_slice(&run.details));
        message.extend_from_slice(&runs[0].gaps);
        let put_column =
            |message: &mut Vec<u8>, number, column: Column, write: &dyn Fn(&mut Vec<u8>)| {
                put_message(message, number, |message| {
                    message.push(1 << 3);
                    put_varint(message, proto::Column::from(column) as u64);
                    write(message);
                });
            };
        for (at, (column, _)) in runs[0].texts.iter().enumerate() {
            put_column(message, 6, *column, &|text| join(text, 2, &|run| &run.texts[at].1));
        }
        for (column, array) in &arrays {
            let is_left_out = column.is_remark() && array.validity.iter().all(|&bits| bits == 0);
            put_column(message, 7, *column, &|typed| {
                if !is_left_out {
                    array.for_each_buffer(&mut |write| put_message(typed, 2, write))
                }
            });
        }
    }

    /// Typed columns must be copied to be joined, which only a short run is worth.
    pub fn is_joined_by(&self, next: &Self) -> bool {
        self.game.is_none()
            && self.first_index + self.len() == next.first_index
            && self.gaps.is_empty()
            && next.gaps.is_empty()
            && (self.arrays.is_empty() || self.size().max(next.size()) < 16 << 10)
    }
}

/// A line for each row, for callers that have no Arrow.
fn to_lines(array: &Array) -> Vec<u8> {
    let mut lines = Vec::with_capacity(array.bytes());
    for row in 0..array.len() {
        let start = lines.len();
        if let Some(text) = array.text(row) {
            lines.extend_from_slice(text);
        } else if let Some(value) = array.get(row) {
            write_text(value, &mut lines);
            lines[start..]
                .iter_mut()
                .for_each(|byte| *byte = if *byte == b'\n' { b' ' } else { *byte });
        }
        lines.push(b'\n');
    }
    lines
}
