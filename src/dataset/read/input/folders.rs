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
        } else if is_url(path) {
            return Err(file_error!(
                "{} is a URL, and only files are read; pipe it in, as in `curl -L URL | queenside eval`",
                path.display()
            ));
        } else if path.is_dir() {
            let mut found = list(path)
                .map_err(|cause| file_error!("cannot read {}: {cause}", path.display()))?;
            found.retain(|file| left_out.is_empty() || !left_out.contains(&resolve(file)));
            if found.is_empty() {
                return Err(file_error!("the folder {} holds no file of data", path.display()));
            }
            files.extend(found.into_iter().map(Some));
        } else {
            files.push(Some(path.clone()));
        }
    }
    Ok(files)
}

/// Hidden files and folders, and the `_SUCCESS` kind, are no inputs.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_'])
}

/// Whether a file only describes a dataset, as those that dataset hubs put beside the data do.
pub(crate) fn is_description(name: &str) -> bool {
    const STEMS: &str = "readme license licence copying notice citation changelog authors \
        dataset_info dataset_infos dataset_dict dataset-metadata datapackage croissant \
        checksums md5sums sha1sums sha256sums";
    const EXTENSIONS: &str = "md rst cff bib yaml yml toml py ipynb md5 sha1 sha256 crc torrent";
    let name = name.to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    STEMS.split(' ').any(|listed| listed == stem)
        || EXTENSIONS.split(' ').any(|listed| listed == extension)
}

fn is_url(path: &Path) -> bool {
    let text = path.to_string_lossy();
    let is_scheme = |word: &str| word.len() > 1 && word.chars().all(char::is_alphanumeric);
    text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme)) && !path.exists()
}

fn list(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let is_no_data = |entry: &DirEntry| {
        entry.file_type().is_dir() || is_description(&entry.file_name().to_string_lossy())
    };
    let entries = WalkDir::new(folder).min_depth(1).sort_by_key(natural_order).into_iter();
    entries
        .filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy()))
        .filter(|entry| !entry.as_ref().is_ok_and(is_no_data))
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
