//! The extension `queenside._native`. It converts values and calls down, and holds no rule of its own.
//!
//! The package in `clients/python` wraps all of it but `Position`, and `_native.pyi` there has its types.

mod arrays;
mod arrow;
mod attributes;
mod errors;
mod evaluate;
mod position;
mod request;
mod scan;
mod self_play;
mod waiting;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the command line, and ends the process.
#[pyfunction]
fn main(words: Vec<OsString>) {
    std::process::exit(crate::cli::run(words) as i32)
}

#[pymodule(name = "_native")]
mod native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        arrays::{
            describe_encoding, fill_actions, fill_masks, fill_planes, name_actions, pack_positions,
            pack_texts,
        },
        arrow::ArrowBatch,
        evaluate::{Call, Worker},
        main,
        position::Position,
        request::{Request, plan_query},
        scan::{Scan, scan_inputs, scan_keys},
        self_play::SelfPlay,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // The hook belongs to this library alone, and not to the process.
        crate::cli::hide_caught_panics();
        super::attributes::add_columns(module.py())?;
        let names = super::position::action_names(module.py());
        module.add("ACTIONS", pyo3::types::PyTuple::new(module.py(), names)?)
    }
}
