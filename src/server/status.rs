//! Why a call ends without its answers. gRPC's statuses are the words for that in every protocol.

use tonic::Status;

use crate::wire::PUSHBACK;

/// Tells the client when to come back. The times differ, so that clients do not all come at once.
pub(super) fn exhausted(message: String) -> Status {
    super::flood::note_refusal();
    let mut status = Status::resource_exhausted(message);
    status.metadata_mut().insert(PUSHBACK, fastrand::u32(100..300).into());
    status
}

pub(crate) fn went_away() -> Status {
    Status::cancelled("the client went away")
}

pub(super) fn shutting_down() -> Status {
    Status::unavailable("the worker is shutting down; send unanswered batches again")
}
