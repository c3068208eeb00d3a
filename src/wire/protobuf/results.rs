//! A run of answers in its wire form: a `BoardResults`.
//!
//! CPU threads encode what they answer, so the network thread only joins bytes.

use std::borrow::Cow;

use prost::Message;

use super::fields::{put_joined, put_message, put_varint};
use super::text_column;
use crate::chess::{Column, Columns, Flags};
use crate::wire::proto;
use crate::wire::run::BoardRun;

/// How the columns of a run travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ColumnForm {
    Buffers,
    Lines,
}

#[derive(Debug)]
pub(crate) struct EncodedRun {
    pub first_index: usize,
    /// A packed enum under 128 is one byte a value.
    verdicts: Vec<u8>,
    sides: Vec<u8>,
    move_counts: Vec<u8>,
    details: Vec<u8>,
    /// `left_out` and `indexes`, if any board is left out.
    gaps: Vec<u8>,
    /// One of these two has no column.
    columns: Columns,
    texts: Vec<(Column, Vec<u8>)>,
}

impl EncodedRun {
    pub fn new(mut run: BoardRun, form: ColumnForm) -> Self {
        let (left_out, indexes) = (run.left_out as u32, run.take_indexes());
        let gaps = proto::BoardResults { left_out, indexes, ..Default::default() }.encode_to_vec();
        let BoardRun { first_index, verdicts, sides, move_counts: counts, mut columns, .. } = run;
        let (mut move_counts, mut details, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        if counts.iter().fold(0, |bits, count| bits | count) < 0x80 {
            move_counts.extend(counts.iter().map(|&count| count as u8));
        } else {
            counts.iter().for_each(|&count| put_varint(&mut move_counts, count.into()));
        }
        for detail in run.details {
            details.push(5 << 3 | 2);
            detail.encode_length_delimited(&mut details).expect("a vector grows");
        }
        if form == ColumnForm::Lines {
            let arrays = columns.arrays().iter();
            texts.extend(arrays.map(|(column, array)| (*column, text_column::to_lines(array))));
            columns = Columns::with_capacity(Flags::default(), 0);
        }
        let verdicts =
            verdicts.into_iter().map(|own| own.map_or(proto::Verdict::Error, Into::into));
        let sides = sides.into_iter().map(|own| own.map_or(proto::Color::Unspecified, Into::into));
        Self {
            first_index,
            verdicts: verdicts.map(|verdict| verdict as u8).collect(),
            sides: sides.map(|side| side as u8).collect(),
            move_counts,
            details,
            gaps,
            columns,
            texts,
        }
    }

    pub fn len(&self) -> usize {
        self.verdicts.len()
    }

    /// At least the length on the wire.
    pub fn size(&self) -> usize {
        let texts = self.texts.iter().map(|(_, lines)| 16 + lines.len());
        let arrays = self.columns.arrays().iter().map(|(_, array)| 48 + array.bytes());
        32 + 2 * self.len()
            + self.move_counts.len()
            + self.details.len()
            + self.gaps.len()
            + texts.chain(arrays).sum::<usize>()
    }

    /// Encodes runs that follow each other as one.
    pub fn encode(runs: &[Self], message: &mut Vec<u8>) {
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
    pub fn is_joined_by(&self, next: &Self) -> bool {
        self.first_index + self.len() == next.first_index
            && self.gaps.is_empty()
            && next.gaps.is_empty()
            && (self.columns.arrays().is_empty() || self.size().max(next.size()) < 16 << 10)
    }
}
