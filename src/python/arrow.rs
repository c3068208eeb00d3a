//! Arrays to and from pyarrow with no copy, through Arrow's C data interface.

#![allow(unsafe_code, reason = "takes an array through the C data interface")]

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::{Array, LargeBinaryArray, RecordBatch, StructArray, make_array};
use arrow_buffer::Buffer;
use bytes::Bytes;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCapsule, PyType};

use super::errors::failure;

type Capsules<'py> = (Bound<'py, PyCapsule>, Bound<'py, PyCapsule>);

/// Rows for `pyarrow.record_batch` to take.
#[pyclass(frozen, module = "queenside._native")]
pub(super) struct ArrowBatch(pub RecordBatch);

#[pymethods]
impl ArrowBatch {
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Capsules<'py>> {
        // The protocol lets a producer pass this over.
        let _ = requested_schema;
        let schema = FFI_ArrowSchema::try_from(&**self.0.schema_ref()).map_err(failure)?;
        let array = FFI_ArrowArray::new(&StructArray::from(self.0.clone()).into_data());
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, array, c"arrow_array")?,
        ))
    }
}

/// The `pyarrow.RecordBatch` of these rows, which must have the types of the `pyarrow.Schema`. To send
/// a schema along with one row, as a capsule must, would take as long as all the rest.
pub(super) fn to_record_batch<'py>(
    rows: StructArray,
    schema: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let (py, mut array) = (schema.py(), FFI_ArrowArray::new(&rows.into_data()));
    let address = (&raw mut array).expose_provenance();
    CLASS
        .import(py, "pyarrow", "RecordBatch")?
        .call_method1(intern!(py, "_import_from_c"), (address, schema))
}

/// To give back a buffer of Python's may take the GIL, for which a worker's thread must never wait.
/// Inside a Python object it is safe to drop on any thread, since PyO3 puts that off.
#[pyclass(frozen)]
struct Lent(Buffer);

struct Loan(Py<Lent>);

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        &self.0.get().0
    }
}

/// The buffer, for a worker to read in place.
pub(super) fn lend(py: Python, buffer: Buffer) -> PyResult<Bytes> {
    Ok(Bytes::from_owner(Loan(Py::new(py, Lent(buffer))?)))
}

/// Borrows the buffers of an array of `large_binary`.
pub(super) fn borrow_texts(array: &Bound<PyAny>) -> PyResult<LargeBinaryArray> {
    let (schema, array): Capsules =
        array.call_method0(intern!(array.py(), "__arrow_c_array__"))?.extract()?;
    let schema_at = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
    let array_at = array.pointer_checked(Some(c"arrow_array"))?.cast::<FFI_ArrowArray>();
    // SAFETY: by the protocol, capsules of these names hold these structs, and the two describe one
    // array. The schema's capsule outlives this call, and the array is moved out of its own.
    let data = unsafe { from_ffi(FFI_ArrowArray::from_raw(array_at.as_ptr()), schema_at.as_ref()) };
    let data = data.map_err(failure)?;
    // pyarrow builds an array from any buffers without looking at their offsets.
    data.validate_full().map_err(super::errors::value_error)?;
    let texts = make_array(data).as_binary_opt().cloned();
    texts.ok_or_else(|| PyTypeError::new_err("expected an array of large_binary"))
}
