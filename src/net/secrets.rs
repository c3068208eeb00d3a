//! Reads tokens, certificates and keys. No error shows any of their content.

use std::path::Path;

fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))
}

pub(crate) fn pem(path: &Path) -> Result<Vec<u8>, String> {
    let is_pem = |pem: &Vec<u8>| memchr::memmem::find(pem, b"-----BEGIN ").is_some();
    let pem = Some(read(path)?).filter(is_pem);
    pem.ok_or_else(|| format!("{} is not a PEM file", path.display()))
}

/// The token, without the space around it.
pub(crate) fn token(path: &Path) -> Result<String, String> {
    let text = String::from_utf8(read(path)?).unwrap_or_default();
    let token = text.trim_start_matches('\u{feff}').trim();
    if token.is_empty() || !token.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return Err(format!(
            "the token file {} must hold one line of printable ASCII",
            path.display()
        ));
    }
    Ok(token.to_owned())
}
