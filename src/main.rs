//! The `queenside` command.

fn main() -> std::process::ExitCode {
    queenside::cli::main()
}
