//! Why a run ends early.

#[derive(Debug, thiserror::Error)]
pub(crate) enum DatasetError {
    /// A file that cannot be read or written to its end, or a plan that does not fit the files.
    #[error("{0}")]
    File(String),
    #[error(transparent)]
    Client(#[from] crate::client::ClientError),
    /// Whoever read the output has had enough.
    #[error("the pipe is closed")]
    ClosedPipe,
}

impl From<String> for DatasetError {
    fn from(message: String) -> Self {
        Self::File(message)
    }
}

/// Builds a [`DatasetError::File`] from a format string.
macro_rules! file_error {
    ($($message:tt)*) => {
        $crate::dataset::error::DatasetError::File(format!($($message)*))
    };
}
pub(super) use file_error;
