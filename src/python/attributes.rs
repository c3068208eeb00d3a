//! Gives `Position` an attribute for each column that a position alone answers.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCFunction, PyDict, PyList, PyTuple};

use super::position::Position;
use crate::chess::answer::array::ColumnType;
use crate::chess::answer::column::Needs;
use crate::chess::{Column, Flag, Seconds, Value};

/// The class keeps the members that it has already, which are quicker.
pub(super) fn add_columns(py: Python) -> PyResult<()> {
    let (class, property) =
        (py.get_type::<Position>(), py.import("builtins")?.getattr("property")?);
    for &column in Column::ALL {
        let is_of_row = matches!(column, Column::Row | Column::Input) || column.is_error();
        let needs_only_board = matches!(column.needs(), Needs::Nothing | Needs::MateIfAsked);
        if is_of_row
            || !needs_only_board
            || column.needs_history()
            || class.hasattr(column.name())?
        {
            continue;
        }
        let get = move |arguments: &Bound<PyTuple>, _: Option<&Bound<PyDict>>| {
            let game = arguments.get_item(0)?.cast::<Position>()?.get().game();
            let row = game.columns([column].into_iter().collect());
            to_python(arguments.py(), row.get(column, 0), column.kind())
        };
        let getter = PyCFunction::new_closure(py, None, None, get)?;
        class.setattr(
            column.name(),
            property.call1((getter, py.None(), py.None(), column.description()))?,
        )?;
    }
    Ok(())
}

/// A list with no value is empty, and a flag with none is false.
fn to_python(py: Python, value: Option<Value>, kind: ColumnType) -> PyResult<Py<PyAny>> {
    match (value, kind) {
        (None, ColumnType::Flag) => false.into_py_any(py),
        (None, _) if kind.is_list() => PyList::empty(py).into_py_any(py),
        (None, _) => Ok(py.None()),
        (Some(value), _) => match value {
            Value::Text(text) => text.into_py_any(py),
            Value::Number(number) => number.into_py_any(py),
            Value::Key(number) | Value::Count(number) => number.into_py_any(py),
            Value::Flag(flag) => flag.into_py_any(py),
            Value::Seconds(seconds) => seconds.get().into_py_any(py),
            Value::Words(words) => PyList::new(py, words.iter())?.into_py_any(py),
            Value::MoveIds(numbers) | Value::Nags(numbers) => numbers.into_py_any(py),
            Value::Times(times) => {
                PyList::new(py, times.iter().map(|time| time.map(Seconds::get)))?.into_py_any(py)
            }
            Value::Attacks(attacks) => {
                let lists =
                    attacks.iter().map(|(from, targets)| (from, Vec::from_iter(targets.iter())));
                lists.into_py_dict(py)?.into_py_any(py)
            }
        },
    }
}
