//! Keeps a run from writing over what it reads.

use std::io;
use std::path::Path;

use crate::dataset::destination::{Destination, resolve};
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::plan::Plan;

/// Refuses a plan that would write over an input, or write two outputs to one file.
pub(in crate::dataset) fn check_destinations(
    plan: &Plan,
    inputs: &[Option<&Path>],
) -> Result<(), DatasetError> {
    use same_file::Handle;
    // Opening a named pipe would wait for its other end.
    let handle = |path: Option<&Path>, standard: fn() -> io::Result<Handle>| match path {
        Some(path) => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
        None => standard()
            .ok()
            .filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file())),
    };
    let mut written = Vec::new();
    for destination in plan.destinations() {
        let path = destination.path.as_deref();
        written.extend(handle(path, Handle::stdout));
        written.extend(
            destination.partial_path().and_then(|path| handle(Some(&path), Handle::stdout)),
        );
    }
    if let Some(input) = inputs
        .iter()
        .find(|&&input| handle(input, Handle::stdin).is_some_and(|input| written.contains(&input)))
    {
        let name = input.map_or("standard input".into(), |path| path.display().to_string());
        return Err(file_error!("{name} is both an input and the output, and is left as it is"));
    }
    let resolved = |destination: &Destination| destination.path.as_deref().map(resolve);
    if plan.rejects.as_ref().is_some_and(|rejects| resolved(rejects) == resolved(&plan.output)) {
        return Err(file_error!("--rejects and the output are the same file"));
    }
    Ok(())
}
