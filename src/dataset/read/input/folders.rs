//! The files that paths stand for.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::dataset::destination::resolve;
use crate::dataset::error::{DatasetError, file_error};

/// Standard input is `None`.
pub(crate) fn expand(
    paths: &[PathBuf],
    left_out: &[PathBuf],
) -> Result<Vec<Option<PathBuf>>, DatasetError> {
    let mut files = Vec::new();
    for path in paths {
        if path.as_os_str() == "-" {
            if files.contains(&None) {
                return Err(file_error!("standard input can be read only once"));
            }
            files.push(None);
        } else if path.is_dir() {
            let mut found = list(path)
                .map_err(|cause| file_error!("cannot read {}: {cause}", path.display()))?;
            found.retain(|file| left_out.is_empty() || !left_out.contains(&resolve(file)));
            if found.is_empty() {
                return Err(file_error!("the folder {} holds no file", path.display()));
            }
            files.extend(found.into_iter().map(Some));
        } else {
            files.push(Some(path.clone()));
        }
    }
    Ok(files)
}

/// Hidden files and the `_SUCCESS` kind are no inputs.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_'])
}

fn list(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_key(natural_order).into_iter();
    entries
        .filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy()))
        .filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()))
        .map(|entry| entry.map(DirEntry::into_path))
        .collect()
}

/// Puts `part.2` before `part.10`.
fn natural_order(entry: &DirEntry) -> Vec<(usize, Vec<u8>)> {
    let name = entry.file_name().as_encoded_bytes();
    let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec()))
        .collect()
}
