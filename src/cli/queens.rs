//! `queenside queens`
use super::exit::{Exit, Failure};
#[derive(clap::Args)]
pub(super) struct Args {}
pub(super) fn run(_: Args) -> Result<Exit, Failure> {
    Ok(Exit::Done)
}
