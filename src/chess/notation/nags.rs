//! A move's numeric annotation glyphs, which the PGN standard numbers from 0 to 255.

use super::write;

/// A set of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Nags([u64; 4]);

impl Nags {
    /// Those that are anywhere in the text: as numbers such as `$14`, or as suffixes such as `!?`.
    pub fn read(mut text: &str) -> Self {
        const SUFFIXES: [(&str, u8); 10] = [
            ("!!", 3),
            ("??", 4),
            ("!?", 5),
            ("?!", 6),
            ("‼", 3),
            ("⁇", 4),
            ("⁉", 5),
            ("⁈", 6),
            ("!", 1),
            ("?", 2),
        ];
        let mut nags = Self::default();
        while let Some(at) = text.find(['$', '!', '?', '‼', '⁇', '⁉', '⁈']) {
            text = &text[at..];
            let (length, nag) = match SUFFIXES.iter().find(|(suffix, _)| text.starts_with(suffix)) {
                Some(&(suffix, nag)) => (suffix.len(), Some(nag)),
                None => {
                    let end = 1 + text[1..].bytes().take_while(u8::is_ascii_digit).count();
                    (end, text[1..end].parse().ok())
                }
            };
            nag.inspect(|nag| nags.0[usize::from(nag / 64)] |= 1 << (nag % 64));
            text = &text[length..];
        }
        nags
    }

    /// In rising order.
    pub fn iter(self) -> impl Iterator<Item = u16> {
        let end = if self == Self::default() { 0 } else { 256 };
        (0..end).filter(move |nag| self.0[usize::from(nag / 64)] >> (nag % 64) & 1 != 0)
    }

    /// Appends each number with the prefix before it.
    pub fn write(self, prefix: &str, out: &mut Vec<u8>) {
        for nag in self.iter() {
            out.extend_from_slice(prefix.as_bytes());
            write::number(nag, out);
        }
    }
}
