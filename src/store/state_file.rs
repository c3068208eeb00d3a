//! Small JSON files that outlive a run: versioned, checksummed and replaced atomically.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

const MAX_BYTES: u64 = 64 << 20;

pub(crate) struct Format {
    pub name: &'static str,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: &'a str,
    version: u32,
    /// Of the text of `state`.
    crc32: u32,
    #[serde(borrow)]
    state: &'a RawValue,
}

impl Format {
    /// `None` if there is no such file.
    pub fn load<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>, String> {
        let mut bytes = Vec::new();
        match std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
        {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(format!("cannot read {}: {cause}", path.display())),
            Ok(_) => {
                self.decode(&bytes).map(Some).map_err(|why| format!("{} {why}", path.display()))
            }
        }
    }

    pub fn decode<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, String> {
        let damaged =
            |cause: serde_json::Error| format!("is damaged, or is no {} file: {cause}", self.name);
        let envelope: Envelope = serde_json::from_slice(bytes).map_err(damaged)?;
        if envelope.format != self.name {
            Err(format!("is no {} file", self.name))
        } else if envelope.version != self.version {
            Err(format!(
                "has format version {}, and this program reads version {}",
                envelope.version, self.version
            ))
        } else if envelope.crc32 != crc32(envelope.state.get().as_bytes()) {
            Err("is damaged: its checksum does not match".into())
        } else {
            serde_json::from_str(envelope.state.get()).map_err(damaged)
        }
    }

    /// A crash at any moment leaves either the old file or the new one.
    pub fn save(&self, path: &Path, state: &impl Serialize) -> Result<(), String> {
        let write = || -> io::Result<()> {
            let state = serde_json::value::to_raw_value(state)?;
            let crc32 = crc32(state.get().as_bytes());
            let mut text = serde_json::to_vec(&Envelope {
                format: self.name,
                version: self.version,
                crc32,
                state: &state,
            })?;
            text.push(b'\n');
            let mut file = temporary_beside(path)?;
            file.write_all(&text)?;
            file.as_file().sync_all()?;
            // Windows renames no file that is open.
            Ok(file.into_temp_path().persist(path)?)
        };
        write().map_err(|cause| format!("cannot write {}: {cause}", path.display()))
    }
}

/// A hidden file that can take the path's place, with the permissions of any new file.
pub(crate) fn temporary_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(std::path::absolute(path)?.parent().unwrap_or(path))
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(crate) fn crc32(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
