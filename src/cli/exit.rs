//! How a command ends, and what it says on standard error.

use std::io::{self, Write};

use anstyle::AnsiColor;

use crate::client::ClientError;
use crate::dataset::DatasetError;

pub(super) const HELP: &str = "Exit codes:
  0  Every row was answered
  1  Some rows hold an error; all others were answered
  2  Wrong usage, or a file that cannot be read or written to its end
  3  No worker could be reached, or it refused us
  4  A check failed: --verify, or a threshold of load";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    RowErrors = 1,
    Usage = 2,
    NoWorker = 3,
    CheckFailed = 4,
}

/// An early end. A closed pipe has no message.
#[derive(Debug)]
pub(crate) struct Failure {
    pub exit: Exit,
    pub message: Option<String>,
}

impl Failure {
    pub fn new(exit: Exit, message: impl ToString) -> Self {
        Self { exit, message: Some(message.to_string()) }
    }

    pub fn usage(message: impl ToString) -> Self {
        Self::new(Exit::Usage, message)
    }

    pub fn report(self) -> Exit {
        self.message.iter().for_each(|message| complain(message));
        self.exit
    }
}

impl From<ClientError> for Failure {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Unavailable(_) => Self::new(Exit::NoWorker, error),
            // What a worker refuses in a whole batch comes from a flag.
            ClientError::Refused(_) | ClientError::Invalid(_) => Self::usage(error),
            ClientError::Task(_) => Self::new(Exit::RowErrors, error),
        }
    }
}

impl From<DatasetError> for Failure {
    fn from(error: DatasetError) -> Self {
        match error {
            DatasetError::File(message) => Self::usage(message),
            DatasetError::Client(error) => error.into(),
            DatasetError::ClosedPipe => Self { exit: Exit::Done, message: None },
        }
    }
}

/// Writes to standard output, without colours unless it is a terminal.
pub(super) fn print(text: &str) -> Result<(), Failure> {
    let mut output = anstream::stdout().lock();
    output.write_all(text.as_bytes()).and_then(|()| output.flush()).map_err(|cause| {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => DatasetError::ClosedPipe.into(),
            _ => Failure::usage(format!("cannot write standard output: {cause}")),
        }
    })
}

pub(super) fn write_file(path: &std::path::Path, text: &str) -> Result<(), Failure> {
    std::fs::write(path, text)
        .map_err(|cause| Failure::usage(format!("cannot write {}: {cause}", path.display())))
}

pub(super) fn complain(message: &str) {
    labelled("error", AnsiColor::Red, message);
}

pub(super) fn warn(message: &str) {
    labelled("warning", AnsiColor::Yellow, message);
}

pub(super) fn say(message: &str) {
    let _ = writeln!(io::stderr(), "{}", message.replace(char::is_control, " "));
}

fn labelled(label: &str, color: AnsiColor, message: &str) {
    let style = color.on_default().bold();
    let _ = writeln!(
        anstream::stderr(),
        "{style}{label}:{style:#} {}",
        message.replace(char::is_control, " ")
    );
}
