//! The files that let a long job go on after it is interrupted.

pub(crate) mod checkpoint;
pub(crate) mod state_file;
