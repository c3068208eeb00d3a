//! The output's columns, fixed before the first row, and each one's value in a row.

use std::fmt::Write;
use std::sync::Arc;

use crate::chess::{Flag, MateStatus};
use crate::dataset::answer::Answer;
use crate::dataset::chunk::{Cell, Column, ColumnKind, Source};
use crate::dataset::{DatasetError, Plan, file_error};
use crate::wire::{convert, proto};

/// A column's value. One that is empty is `Null`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value<'a> {
    Null,
    True,
    False,
    Number(u64),
    /// Text of ours that needs no escaping in any format.
    Word(&'a str),
    /// A list of words, with a space between them.
    Words(&'a str),
    Text(&'a str),
    Json(&'a str),
}

/// The type of one of our columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Number,
    /// A number that may not fit a signed 64-bit integer.
    Count,
    Flag,
    Text,
    List,
    /// From a square to a list of squares.
    Attacks,
}

macro_rules! fields {
    ($($field:ident $name:literal $type:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Field {
            $($field,)*
        }

        impl Field {
            const ALL: &[Self] = &[$(Self::$field),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub fn of_type(self) -> Type {
                [$(Type::$type),*][self as usize]
            }
        }
    };
}

fields! {
    Row "row" Number,
    File "file" Text,
    Verdict "verdict" Text,
    SideToMove "side_to_move" Text,
    LegalMoves "legal_moves" Number,
    Draws "draws" List,
    Oddities "oddities" List,
    LoneKing "lone_king" Flag,
    Fen "fen" Text,
    Checkers "checkers" List,
    KingEscapes "king_escapes" List,
    Pinned "pinned" List,
    Moves "moves" List,
    MovesSan "moves_san" List,
    Attacks "attacks" Attacks,
    MateStatus "mate_status" Text,
    MateIn "mate_in" Number,
    NoneWithin "none_within" Number,
    Keys "keys" List,
    Line "line" List,
    Perft "perft" Count,
    N "n" Number,
    Solutions "solutions" Count,
    Expected "expected" Text,
    Agrees "agrees" Flag,
    Error "error" Text,
    ErrorCode "error_code" Text,
}

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Ours(Field),
    /// One of the inputs' own columns.
    Theirs(ColumnKind),
}

pub(in crate::dataset) struct Layout {
    pub(super) columns: Vec<(String, Origin)>,
    sources: Vec<Arc<Source>>,
}

impl Layout {
    pub fn new(plan: &Plan, sources: &[Arc<Source>]) -> Self {
        let mut theirs: Vec<Column> = Vec::new();
        for column in sources.iter().flat_map(|source| &source.columns) {
            match theirs.iter_mut().find(|known| known.name == column.name) {
                Some(known) if !is_same_type(&known.kind, &column.kind) => {
                    known.kind = ColumnKind::Text
                }
                Some(_) => {}
                None => theirs.push(column.clone()),
            }
        }
        let (options, verifies) = (plan.questions, plan.verify.is_some());
        let is_wanted = |field: &&Field| match field {
            Field::File => sources.len() > 1,
            Field::Fen => options.fen,
            Field::Checkers
            | Field::KingEscapes
            | Field::Pinned
            | Field::Moves
            | Field::MovesSan
            | Field::Attacks => options.explain,
            Field::MateStatus | Field::MateIn | Field::NoneWithin | Field::Keys | Field::Line => {
                options.mate.is_some() || verifies
            }
            Field::Perft => options.perft_depth.is_some() || verifies,
            Field::Expected | Field::Agrees => verifies,
            _ => true,
        };
        let ours = |&field: &Field| {
            let mut name = field.name().to_owned();
            while theirs.iter().any(|column| column.name == name) {
                name.insert_str(0, "queenside_");
            }
            (name, Origin::Ours(field))
        };
        let mut columns: Vec<_> = Field::ALL.iter().filter(is_wanted).map(ours).collect();
        let after_place = 1 + usize::from(sources.len() > 1);
        columns.splice(
            after_place..after_place,
            theirs.into_iter().map(|column| (column.name, Origin::Theirs(column.kind))),
        );
        Self { columns, sources: sources.to_vec() }
    }

    /// The first source, if the records of all the others can follow its own.
    pub(super) fn common_source(&self) -> Result<Arc<Source>, DatasetError> {
        let first = self.sources.first().cloned().unwrap_or_default();
        let names = |source: &Source| {
            source.columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>()
        };
        let last_line = |source: &Source| {
            source.preamble.trim_ascii().rsplit(|&byte| byte == b'\n').next().map(<[u8]>::to_vec)
        };
        let is_json =
            |source: &Source| source.columns.iter().any(|column| column.kind == ColumnKind::Extra);
        let matches = |other: &Source| {
            other.framing == first.framing
                && (is_json(other) && is_json(&first)
                    || names(other) == names(&first) && last_line(other) == last_line(&first))
        };
        match self.sources.iter().find(|other| !matches(other)) {
            Some(other) => Err(file_error!(
                "the original records of {} and {} cannot share a file: their formats or columns differ",
                first.name,
                other.name
            )),
            None => Ok(first),
        }
    }
}

fn is_same_type(a: &ColumnKind, b: &ColumnKind) -> bool {
    match (a, b) {
        (ColumnKind::Arrow(a), ColumnKind::Arrow(b)) => a.data_type() == b.data_type(),
        _ => a == b,
    }
}

/// Looks up the values of rows.
pub(super) struct Values {
    pub layout: Arc<Layout>,
    source: Arc<Source>,
    /// For each column, where the current source has its cell.
    slots: Vec<Slot>,
    scratch: String,
}

#[derive(Clone, Copy)]
pub(super) enum Slot {
    Ours(Field),
    Cell(usize),
    Missing,
}

impl Values {
    pub fn new(layout: Arc<Layout>) -> Self {
        Self { layout, source: Arc::default(), slots: Vec::new(), scratch: String::new() }
    }

    #[inline]
    pub fn slots(&mut self, source: &Arc<Source>) -> &[Slot] {
        if !Arc::ptr_eq(&self.source, source) {
            let slot = |(name, origin): &(String, Origin)| match origin {
                Origin::Ours(field) => Slot::Ours(*field),
                Origin::Theirs(_) => source
                    .columns
                    .iter()
                    .position(|column| column.name == *name)
                    .map_or(Slot::Missing, Slot::Cell),
            };
            (self.slots, self.source) =
                (self.layout.columns.iter().map(slot).collect(), Arc::clone(source));
        }
        &self.slots
    }

    /// Calls `visit` with each column's index and value.
    pub fn each(&mut self, answer: &Answer, mut visit: impl FnMut(usize, Value)) {
        let left_out = self.each_leading(answer, &mut visit);
        let all = self.slots.len();
        (all - left_out..all).for_each(|index| visit(index, Value::Null));
    }

    /// Like `each`, but it may leave out a last run of nulls, and returns their number.
    #[inline(always)]
    pub fn each_leading(&mut self, answer: &Answer, mut visit: impl FnMut(usize, Value)) -> usize {
        self.slots(&answer.chunk.source);
        // Most rows have only a verdict.
        let is_plain = answer.board.detail.is_none()
            && answer.queens.is_none()
            && answer.error.is_none()
            && answer.verified.is_none();
        for (index, &slot) in self.slots.iter().enumerate() {
            let value = match slot {
                Slot::Cell(column) => match answer.chunk.cell(answer.index, column) {
                    Cell::Null => Value::Null,
                    Cell::Text(text) => Value::Text(text),
                    Cell::Json(json) => Value::Json(json),
                },
                Slot::Ours(field) if field as u8 <= Field::LegalMoves as u8 => {
                    main_value(field, answer)
                }
                Slot::Ours(_) if is_plain => return self.slots.len() - index,
                Slot::Ours(field) => {
                    rare_value(field, answer, &mut self.scratch).unwrap_or(Value::Null)
                }
                Slot::Missing => Value::Null,
            };
            visit(index, value);
        }
        0
    }
}

#[inline(always)]
fn main_value<'a>(field: Field, answer: &'a Answer) -> Value<'a> {
    match (field, answer.board.verdict) {
        (Field::Row, _) => Value::Number(answer.number),
        (Field::File, _) => Value::Text(&answer.chunk.source.name),
        (_, None) => Value::Null,
        (Field::Verdict, Some(verdict)) => Value::Word(verdict.name()),
        (Field::SideToMove, _) => {
            answer.board.side_to_move.map_or(Value::Null, |side| Value::Word(side.name()))
        }
        _ => Value::Number(answer.board.legal_moves.into()),
    }
}

fn rare_value<'a>(field: Field, answer: &'a Answer, scratch: &'a mut String) -> Option<Value<'a>> {
    let detail = answer.board.detail;
    let explanation = detail.and_then(|detail| detail.explanation.as_ref());
    let uci = |moves: &'a [proto::Move]| moves.iter().map(|mv| mv.uci.as_str());
    let status = || convert::mate_status(answer.mate()?.status());
    scratch.clear();
    match field {
        Field::Draws => words(detail?.draws().filter_map(convert::draw).map(Flag::name), scratch),
        Field::Oddities => {
            words(detail?.oddities().filter_map(convert::oddity).map(Flag::name), scratch)
        }
        Field::LoneKing => detail?.lone_king.then_some(Value::True),
        Field::Fen => Some(&detail?.fen).filter(|fen| !fen.is_empty()).map(|fen| Value::Text(fen)),
        Field::Checkers => words(explanation?.checkers.iter().map(String::as_str), scratch),
        Field::KingEscapes => words(explanation?.king_escapes.iter().map(String::as_str), scratch),
        Field::Pinned => words(explanation?.pinned.iter().map(String::as_str), scratch),
        Field::Moves => words(uci(&explanation?.legal_moves), scratch),
        Field::MovesSan => {
            words(explanation?.legal_moves.iter().map(|mv| mv.san.as_str()), scratch)
        }
        Field::Attacks => Some(attacks(&explanation?.pieces, scratch)),
        Field::MateStatus => Some(Value::Word(status()?.name())),
        Field::MateIn => {
            (status()? == MateStatus::Found).then_some(Value::Number(answer.mate()?.mate_in.into()))
        }
        Field::NoneWithin => Some(Value::Number(answer.mate()?.none_within.into())),
        Field::Keys => words(uci(&answer.mate()?.keys), scratch),
        Field::Line => words(uci(&answer.mate()?.line), scratch),
        Field::Perft => answer.perft().map(Value::Number),
        Field::N => Some(Value::Number(answer.queens?.n.into())),
        Field::Solutions => answer.queens?.solution_count.map(Value::Number),
        Field::Expected => {
            write!(scratch, "{}", answer.verified?.claim).ok().map(|()| Value::Text(scratch))
        }
        Field::Agrees => Some(if answer.verified?.agrees? { Value::True } else { Value::False }),
        Field::Error => Some(Value::Text(answer.error.as_ref()?.message())),
        Field::ErrorCode => Some(Value::Word(answer.error.as_ref()?.kind().name())),
        Field::Row | Field::File | Field::Verdict | Field::SideToMove | Field::LegalMoves => {
            Some(main_value(field, answer))
        }
    }
}

/// The words come from a worker, so only characters that a move or a name can have are passed on.
fn push_word(text: &mut String, word: &str) {
    text.extend(word.chars().filter(|c| c.is_ascii_alphanumeric() || "_+#=-".contains(*c)));
}

fn words<'a, 'b>(words: impl Iterator<Item = &'b str>, text: &'a mut String) -> Option<Value<'a>> {
    for word in words.filter(|word| !word.is_empty()) {
        text.extend((!text.is_empty()).then_some(' '));
        push_word(text, word);
    }
    (!text.is_empty()).then_some(Value::Words(text))
}

fn attacks<'a>(pieces: &[proto::Piece], json: &'a mut String) -> Value<'a> {
    json.push('{');
    for (index, piece) in pieces.iter().enumerate() {
        json.push_str(if index == 0 { "\"" } else { ",\"" });
        push_word(json, &piece.square);
        json.push_str("\":[");
        for (index, square) in piece.attacks.iter().enumerate() {
            json.push_str(if index == 0 { "\"" } else { ",\"" });
            push_word(json, square);
            json.push('"');
        }
        json.push(']');
    }
    json.push('}');
    Value::Json(json)
}
