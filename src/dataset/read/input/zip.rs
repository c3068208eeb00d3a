//! The members of a zip archive, each of which is an input.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use ::zip::ZipArchive;

use super::folders::{is_description, is_hidden};
use super::read_ahead::ReadAhead;

/// The path of a file, which may be a temporary one that goes when this does.
pub(crate) type SharedPath = Arc<dyn AsRef<Path> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Member {
    archive: ZipArchive<LazyFile>,
    index: usize,
    pub name: String,
    /// Once it is unpacked.
    pub bytes: u64,
}

pub(crate) fn members(path: SharedPath) -> io::Result<Vec<Member>> {
    let mut archive = ZipArchive::new(LazyFile { path, file: None })?;
    if archive.file_names().any(|name| matches!(name, "[Content_Types].xml" | "mimetype")) {
        return Err(io::Error::other("it is a workbook or a document; save it as CSV"));
    }
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        let (name, bytes, is_file) = (entry.name().to_owned(), entry.size(), entry.is_file());
        drop(entry);
        let is_data = is_file && !is_description(name.rsplit('/').next().unwrap_or_default());
        if is_data && !name.split('/').any(|part| part != "." && is_hidden(part)) {
            members.push(Member { archive: archive.clone(), index, name, bytes });
        }
    }
    if members.is_empty() {
        Err(io::Error::other("the zip archive holds no file of data"))
    } else {
        Ok(members)
    }
}

impl Member {
    pub fn open(&self) -> ReadAhead {
        let (mut archive, index) = (self.archive.clone(), self.index);
        ReadAhead::spawn(move |pump| pump(&mut archive.by_index(index)?))
    }
}

/// A file that each clone opens when it is first used, since there may be thousands of members.
struct LazyFile {
    path: SharedPath,
    file: Option<BufReader<File>>,
}

impl Clone for LazyFile {
    fn clone(&self) -> Self {
        Self { path: Arc::clone(&self.path), file: None }
    }
}

impl LazyFile {
    fn opened(&mut self) -> io::Result<&mut BufReader<File>> {
        let file =
            self.file.take().map_or_else(|| File::open(&*self.path).map(BufReader::new), Ok)?;
        Ok(self.file.insert(file))
    }
}

impl Read for LazyFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.opened()?.read(buffer)
    }
}

impl Seek for LazyFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.opened()?.seek(to)
    }
}
