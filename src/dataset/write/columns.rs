//! Our columns of an output: those of the core's table, and the few that only a file's rows have.

use super::value::Value;
use crate::chess::answer::array::ColumnType;
use crate::chess::answer::column::{Fill, Needs};
use crate::chess::answer::run::RowBasics;
use crate::chess::answer::value::Scratch;
use crate::chess::{self, Column, Flag};
use crate::dataset::rows::answer::Answer;
use crate::query::Given;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OurColumn {
    Core(Column),
    File,
    N,
    Solutions,
    Expected,
    Agrees,
}

/// Where the table for people shows a column. All but the first kind are empty in a row that has
/// only a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shown {
    InColumn,
    InNotes,
    BelowRow,
    /// Each `name:value` of a list has a line below the row.
    AsLines,
}

impl OurColumn {
    /// The core's `input` is not among them: a text file has a column of that name itself.
    pub fn all() -> impl Iterator<Item = Self> {
        let of_core = Column::ALL.iter().copied().filter(|&column| column != Column::Input);
        of_core.map(Self::Core).chain([
            Self::File,
            Self::N,
            Self::Solutions,
            Self::Expected,
            Self::Agrees,
        ])
    }

    /// Its name, its type and its meaning.
    fn declaration(self) -> (&'static str, ColumnType, &'static str) {
        match self {
            Self::Core(column) => (column.name(), column.kind(), column.meaning()),
            Self::File => ("file", ColumnType::FreeText, "The input that the row is from."),
            Self::N => ("n", ColumnType::Number, "The N of an N-Queens count."),
            Self::Solutions => {
                ("solutions", ColumnType::Count, "The number of solutions for that N.")
            }
            Self::Expected => ("expected", ColumnType::FreeText, "The claim that was checked."),
            Self::Agrees => ("agrees", ColumnType::Flag, "Whether the row's claims hold."),
        }
    }

    pub fn name(self) -> &'static str {
        self.declaration().0
    }

    pub fn kind(self) -> ColumnType {
        self.declaration().1
    }

    fn description(self) -> String {
        self.core().map_or(self.declaration().2.into(), Column::description)
    }

    pub fn core(self) -> Option<Column> {
        if let Self::Core(column) = self { Some(column) } else { None }
    }

    /// Says what the column needs, unless that is given. `name` is what the user called it.
    pub fn check(self, given: Given, name: &str) -> Result<(), String> {
        match self {
            Self::Core(column) => given.check_column(column, name),
            Self::Expected | Self::Agrees if !given.verifies => {
                Err(format!("the column {name} needs {}", given.spelling.phrase(&["verify"])))
            }
            _ => Ok(()),
        }
    }

    /// Whether it is empty in every [ordinary](Answer::is_ordinary) row.
    pub fn is_rare(self) -> bool {
        self.core().map_or(self != Self::File, Column::is_remark)
    }

    pub fn shown(self) -> Shown {
        use Column::*;
        let Self::Core(column) = self else {
            return if self == Self::File { Shown::InColumn } else { Shown::InNotes };
        };
        match column {
            Clock | Eval => Shown::InColumn,
            _ if column.is_derived() && !column.is_remark() => Shown::InColumn,
            PlayedVerdict => Shown::InNotes,
            Divide => Shown::AsLines,
            _ if matches!(column.needs(), Needs::Move | Needs::Grade | Needs::AnswerKey) => {
                Shown::InColumn
            }
            _ if column.declaration().usual_bytes > 32 => Shown::BelowRow,
            _ => Shown::InNotes,
        }
    }

    /// `None` for an empty value.
    #[inline(always)]
    pub fn value<'a>(self, answer: &'a Answer, scratch: &'a mut Scratch) -> Option<Value<'a>> {
        let number = |number: u64| Some(Value::Ours(chess::Value::Number(number as i64)));
        match self {
            Self::Core(Column::Row) => number(answer.number),
            Self::Core(Column::LegalMoves) => {
                answer.board.verdict.and(number(answer.board.legal_moves.into()))
            }
            Self::Core(column) if !self.is_of_file() => {
                let board = answer.board_for(column);
                board
                    .plain_text(column)
                    .map(Value::Plain)
                    .or_else(|| board.value(column).map(Value::Ours))
            }
            _ => self.value_of_file(answer, scratch).map(Value::Ours),
        }
    }

    /// Whether its value comes from the file, and not from a worker's run. A file's errors have their place.
    #[inline(always)]
    pub fn is_of_file(self) -> bool {
        use Column::*;
        self.core().is_none_or(|column| {
            matches!(column, Row | Error | ErrorCode) || column.is_of_comments()
        })
    }

    fn value_of_file<'a>(
        self,
        answer: &'a Answer,
        scratch: &'a mut Scratch,
    ) -> Option<chess::Value<'a>> {
        use chess::Value;
        let Answer { chunk, queens, .. } = *answer;
        match self {
            Self::Core(column) => match column.declaration().fill {
                Fill::Comments(_, get) => get(answer.annotated()?, scratch),
                _ => column.derive(&RowBasics {
                    error: Some(answer.error.as_ref()?),
                    ..RowBasics::default()
                }),
            },
            Self::File => Value::text(&chunk.source.name),
            Self::N => Some(Value::Number(queens?.n.into())),
            Self::Solutions => queens?.solution_count.map(Value::Count),
            Self::Expected => {
                scratch.text = answer.verified.as_ref()?.expected();
                Value::text(&scratch.text)
            }
            Self::Agrees => answer.verified.as_ref()?.agrees().map(Value::Flag),
        }
    }
}

/// Each column's name and meaning, for `--help`.
pub(crate) fn describe_columns() -> String {
    let line = |column: OurColumn| {
        format!("\n  {:19}{}", column.name(), column.description().trim_end_matches('.'))
    };
    format!("Columns:{}", OurColumn::all().map(line).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `QUEENSIDE_RECORD=1` writes the page's table instead.
    #[test]
    fn the_reference_page_has_the_table() {
        let line = |column: OurColumn| {
            let needs = match column.core().map(Column::needs) {
                None if matches!(column, OurColumn::Expected | OurColumn::Agrees) => "`--verify`",
                None
                | Some(Needs::Nothing | Needs::MateIfAsked | Needs::Helpmate | Needs::Endgame) => {
                    ""
                }
                Some(Needs::Plies) => "`--plies`",
                Some(Needs::WholeGame) => "No `--plies`",
                Some(Needs::Grade) => "`--grade`",
                Some(Needs::AnswerKey) => "`--grade` and `--answer-key`",
                Some(Needs::Move | Needs::EndgameAfterMove) => "`--plies` or `--grade`",
                Some(Needs::Mate | Needs::Solution | Needs::Duals) => "`--mate`",
                Some(Needs::MateAfterMove) => "`--mate`, and `--plies` or `--grade`",
                Some(Needs::Perft | Needs::Divide) => "`--perft`",
            };
            let (name, kind) = (column.name(), column.kind().name().replace("bool8", "bool"));
            format!("| `{name}` | `{kind}` | {needs} | {} |\n", column.description())
        };
        let mut columns: Vec<_> = OurColumn::all().collect();
        columns.insert(1, OurColumn::Core(Column::Input));
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/columns.md");
        let page = std::fs::read_to_string(path).unwrap();
        let (prose, _) = page.split_once("| column | type | needs |").unwrap();
        let table: String = columns.into_iter().map(line).collect();
        let expected =
            format!("{prose}| column | type | needs | meaning |\n|---|---|---|---|\n{table}");
        if std::env::var_os("QUEENSIDE_RECORD").is_some() {
            return std::fs::write(path, expected).unwrap();
        }
        assert_eq!(page, expected);
    }
}
