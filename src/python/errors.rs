//! Our errors as Python's.

use pyo3::exceptions::PyValueError;
use pyo3::{PyErr, import_exception};

import_exception!(queenside._errors, Error);
import_exception!(queenside._errors, InputError);
import_exception!(queenside._errors, TaskError);
import_exception!(queenside._errors, Unavailable);

/// For a bad board or move.
pub(super) fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// For a count, or a whole batch, that has no answer.
pub(super) fn task_error(error: crate::Error) -> PyErr {
    TaskError::new_err((error.kind().name(), error.to_string()))
}

/// For what no caller could have helped.
pub(super) fn failure(error: impl ToString) -> PyErr {
    Error::new_err(error.to_string())
}
