//! The rows of `--format jsonl`, for boards that came from no file.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use super::choice::searches_for;
use super::columns::{ANSWERS, Asked, LEADING, Needs, OutputColumn, Source, Type};
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::client::BoardAnswer;
use crate::dataset::escape::json_string;
use crate::dataset::plan::Class;
use crate::dataset::rows::answer::Answer;
use crate::text::nearest;
use crate::wire::Questions;

/// A column that such a row can have.
#[derive(Debug)]
pub(crate) struct JsonColumn {
    pub name: &'static str,
    pub kind: Type,
    pub meaning: &'static str,
    /// `None` for the board's own text.
    ours: Option<&'static OutputColumn>,
    /// `,"name":`
    key: Vec<u8>,
}

/// In their usual order.
pub(crate) static JSON_COLUMNS: LazyLock<Vec<JsonColumn>> = LazyLock::new(|| {
    let column = |name, kind, meaning: &'static str, ours| {
        let key = format!(",\"{name}\":").into();
        JsonColumn { name, kind, meaning: meaning.trim(), ours, key }
    };
    let ours = |all: &'static [OutputColumn]| {
        let needs_no_file =
            |own: &&OutputColumn| !matches!(own.needs, Needs::SeveralInputs | Needs::Verify);
        all.iter()
            .filter(needs_no_file)
            .map(|own| column(own.name, own.kind, own.meaning, Some(own)))
    };
    let input = column("input", Type::Text, "The board as it was given.", None);
    ours(LEADING).chain([input]).chain(ours(&ANSWERS)).collect()
});

/// The columns of one request's rows. A row with an error has that too, be it named or not.
#[derive(Debug)]
pub(crate) struct JsonRows(Cow<'static, [&'static JsonColumn]>);

static OF_ERRORS: LazyLock<[&JsonColumn; 2]> =
    LazyLock::new(|| ["error", "error_code"].map(|name| find(name).expect("it is a column")));

fn find(name: &str) -> Option<&'static JsonColumn> {
    JSON_COLUMNS.iter().find(|column| column.name == name)
}

impl JsonRows {
    pub fn usual(asked: Asked) -> Self {
        // Most small requests ask nothing more, and to choose their columns would cost more than a verdict.
        static OF_VERDICTS: OnceLock<Vec<&JsonColumn>> = OnceLock::new();
        let plain = Questions { options: asked.questions.options, ..Questions::default() };
        if *asked.questions == plain && !asked.grades {
            return Self(OF_VERDICTS.get_or_init(|| Self::choose(asked)).into());
        }
        Self(Self::choose(asked).into())
    }

    fn choose(asked: Asked) -> Vec<&'static JsonColumn> {
        let plies = asked.questions.plies;
        let is_usual =
            |column: &&JsonColumn| column.ours.map_or(!plies, |own| own.is_usual(asked, 1));
        let mut columns: Vec<_> = JSON_COLUMNS.iter().filter(is_usual).collect();
        if plies {
            columns.sort_by_key(|column| column.ours.map(OutputColumn::place_in_plies));
        }
        columns
    }

    pub fn named(names: &[impl AsRef<str>], asked: Asked) -> Result<Self, Error> {
        let mut columns = Vec::<&JsonColumn>::with_capacity(names.len() + OF_ERRORS.len());
        for name in names.iter().map(AsRef::as_ref) {
            let column = find(name).ok_or_else(|| {
                let nearest = nearest(name, JSON_COLUMNS.iter().map(|column| column.name));
                error!(Malformed, "{} is no column; the nearest is {nearest:?}", Quoted(name))
            })?;
            if let Some(flags) = column.ours.and_then(|own| own.needs.missing_flags(asked)) {
                let keys = flags.replace("--", "").replace('-', "_");
                return Err(error!(Malformed, "the column {name} needs {keys}"));
            } else if columns.iter().any(|other| other.name == name) {
                return Err(error!(Malformed, "columns names {name:?} twice"));
            } else if column.ours.is_none() && asked.questions.plies {
                // A game of 128 KiB would take gigabytes.
                return Err(error!(Malformed, "with plies there is no column input; use row"));
            }
            columns.push(column);
        }
        let is_unnamed = |own: &&JsonColumn| names.iter().all(|name| name.as_ref() != own.name);
        columns.extend(OF_ERRORS.into_iter().filter(is_unnamed));
        Ok(Self(columns.into()))
    }

    /// For a row that is told only for its error.
    pub fn of_errors() -> Self {
        Self(["row", "ply"].into_iter().filter_map(find).chain(*OF_ERRORS).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|column| column.name)
    }

    /// What a worker must be asked for these columns, and for the names that conditions test. The
    /// second value says whether the comments of games are among that.
    pub fn questions(&self, asked: &Questions, tested: &[String]) -> (Questions, bool) {
        let is_tested = |name: &str| tested.iter().any(|own| own.eq_ignore_ascii_case(name));
        let written = self.0.iter().filter_map(|column| column.ours);
        let others = if tested.is_empty() { &[][..] } else { &ANSWERS };
        let used = written.clone().chain(others.iter().filter(|column| is_tested(column.name)));
        let tests_mate =
            Class::ALL.iter().any(|class| class.needs_mate() && is_tested(class.name()));
        let has_comments =
            asked.plies && used.clone().any(|column| column.needs == Needs::Comments);
        let columns = written.filter_map(OutputColumn::core).collect();
        (Questions { columns, ..searches_for(used, tests_mate, asked) }, has_comments)
    }

    /// Appends the object for a board, or for one of its plies. Empty values are left out.
    #[inline(always)]
    pub fn write(&self, row: Row, scratch: &mut String, out: &mut Vec<u8>) {
        let answer = Answer::of_no_file(row.index as u64 + 1, row.index, row.ply, row.board);
        let start = out.len();
        for column in self.0.iter() {
            match column.ours {
                Some(OutputColumn { source: Source::Detail(_), .. })
                    if row.board.detail.is_none() => {}
                Some(ours) => {
                    if let Some(value) =
                        ours.value(&answer, scratch).filter(|value| !value.is_empty())
                    {
                        out.extend_from_slice(&column.key);
                        value.write_json(out);
                    }
                }
                None if row.input.is_empty() => {}
                None => {
                    out.extend_from_slice(&column.key);
                    json_string(out, &String::from_utf8_lossy(row.input));
                }
            }
        }
        // The first value's comma becomes the brace.
        out.resize(out.len().max(start + 1), 0);
        out[start] = b'{';
        out.push(b'}');
    }
}

/// A board or one of its plies, with its answer.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    /// The board's place in its request, from 0.
    pub index: usize,
    pub input: &'a [u8],
    pub ply: Option<u32>,
    pub board: BoardAnswer<'a>,
}
