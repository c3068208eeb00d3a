//! The kinds of task, and what each gives to the threads that run it.

pub(super) mod boards;
pub(super) mod games;
pub(super) mod kinds;
mod ply_rows;
pub(super) mod position;
pub(super) mod queens;
pub(super) mod searched;
pub(super) mod searches;
pub(super) mod shallow;
pub(super) mod slow;
pub(super) mod task_kind;
