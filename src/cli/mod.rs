//! The command line, with one module for each command. It is not part of the library's interface.

mod connect;
mod eval;
mod exit;
mod flags;
mod health;
mod load;
mod process;
mod progress;
mod queens;
mod serve;
mod show;
mod soundness;
mod summary;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use exit::{Exit, Failure};

/// Fast, exact answers about chess boards and N-Queens, as a gRPC worker and its clients.
#[derive(Parser)]
#[command(name = "queenside", version, max_term_width = 100, after_help = exit::HELP)]
enum Command {
    /// Run a worker
    Serve(serve::Args),
    /// Answer every row of the files, or of standard input
    #[command(after_long_help = format!("{}\n\n{}", eval::CONDITIONS, crate::dataset::describe_columns()))]
    Eval(Box<eval::Args>),
    /// Count, list or find the solutions of N-Queens
    Queens(queens::Args),
    /// Draw a board with its checkers, attacks and escapes
    Show(show::Args),
    /// Load-test a worker or a fleet
    Load(load::Args),
    /// Exit 0 if a worker is serving
    Health(health::Args),
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    hide_caught_panics();
    ExitCode::from(run(std::env::args_os()) as u8)
}

/// The Parquet decoder panics on some damaged files, and that is reported as bad input.
pub(crate) fn hide_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::dataset::is_decoding() {
            report(panic);
        }
    }));
}

/// It takes over the process, which must have no other thread yet. The first word is the program.
pub(crate) fn run(words: impl IntoIterator<Item = OsString>) -> Exit {
    process::survive_file_size_limit();
    process::keep_freed_memory();
    process::tidy_otel_variables();
    let outcome =
        Command::try_parse_from(words).map_err(usage_failure).and_then(|command| match command {
            Command::Serve(args) => serve::run(args),
            Command::Eval(args) => eval::run(*args),
            Command::Queens(args) => queens::run(args),
            Command::Show(args) => show::run(args),
            Command::Load(args) => load::run(args),
            Command::Health(args) => health::run(args),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Command::command(), "queenside", &mut script);
                exit::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Done)
            }
        });
    outcome.unwrap_or_else(Failure::report)
}

/// Puts clap's complaint on one line. Help and the version are printed as they are.
fn usage_failure(error: clap::Error) -> Failure {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.exit();
    }
    let text = error.to_string();
    let parts = text
        .split("\n\n")
        .filter(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
    let parts: Vec<_> =
        parts.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    Failure::usage(parts.join("; ").trim_start_matches("error: "))
}
