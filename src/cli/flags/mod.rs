//! The flags that several commands share.

pub(super) mod board_args;
pub(super) mod connect;
pub(super) mod secrets;
pub(super) mod values;
