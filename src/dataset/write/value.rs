//! One value of an output, before any format has spelled it.

use crate::chess::notation::write;
use crate::dataset::escape::put_word;
use crate::dataset::rows::cells::Cell;

/// Text of ours holds no character that any format would escape.
#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Flag(bool),
    Number(u64),
    Word(&'a str),
    /// A list of words or of numbers, with a space between them.
    Words(&'a str),
    Numbers(&'a str),
    /// From each piece's square to the squares that it attacks, such as `a1:a2 b1;b1:a3 c3;`.
    Attacks(&'a str),
    Cell(Cell<'a>),
}

impl<'a> Value<'a> {
    pub const NULL: Self = Self::Cell(Cell::Null);

    pub fn text(text: &'a str) -> Self {
        Self::Cell(Cell::Text(text))
    }

    /// Whether JSON leaves it out.
    #[inline]
    pub fn is_empty(self) -> bool {
        match self {
            Self::Cell(Cell::Null | Cell::Text("")) => true,
            Self::Cell(Cell::Arrow(value)) => value.is_non_finite(),
            _ => false,
        }
    }

    #[inline]
    pub fn write_json(self, out: &mut Vec<u8>) {
        match self {
            Self::Flag(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
            Self::Number(number) => write::number(number, out),
            Self::Word(word) => {
                out.push(b'"');
                put_word(out, word);
                out.push(b'"');
            }
            Self::Words(words) => JSON_LIST.write(["[\"", words, "\"]"], out),
            Self::Numbers(numbers) => {
                out.push(b'[');
                out.extend(numbers.bytes().map(|byte| if byte == b' ' { b',' } else { byte }));
                out.push(b']');
            }
            Self::Attacks(attacks) => JSON.write_attacks(attacks, out),
            Self::Cell(cell) => cell.write_json(out),
        }
    }

    /// As a format with no types shows it. Where that is not at hand, `scratch` holds it.
    #[inline]
    pub fn to_text<'b>(self, scratch: &'b mut Vec<u8>) -> &'b str
    where
        'a: 'b,
    {
        match self {
            Self::Word(text) | Self::Words(text) | Self::Numbers(text) => text,
            Self::Cell(cell) => cell.text(scratch),
            _ => {
                scratch.clear();
                self.write_json(scratch);
                str::from_utf8(scratch).unwrap_or_default()
            }
        }
    }
}

/// Each piece's square, and the squares that it attacks.
pub(super) fn pieces(attacks: &str) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
    let pieces = attacks.split(';').filter_map(|piece| piece.split_once(':'));
    pieces.map(|(from, targets)| (from, targets.split_ascii_whitespace()))
}

/// Turns a list into JSON by a table of what each byte becomes: up to seven bytes, and their number.
/// Words vary too much in length for a branch at each of their ends.
pub(super) struct Spelling([[u8; 8]; 128]);

static JSON_LIST: Spelling = Spelling::new(false, false);
static JSON: Spelling = Spelling::new(true, false);
/// For a cell of CSV, in which each quote is doubled.
pub(super) static QUOTED_JSON: Spelling = Spelling::new(true, true);

impl Spelling {
    const fn new(is_map: bool, doubles_quotes: bool) -> Self {
        let (mut table, mut byte) = ([[0; 8]; 128], 0);
        while byte < 128 {
            let text: &[u8] = match byte as u8 {
                b' ' => b"\",\"",
                b':' if is_map => b"\":[\"",
                b';' if is_map => b"\"],\"",
                same => &[same],
            };
            let (mut at, mut length) = (0, 0);
            while at < text.len() {
                (table[byte][length], table[byte][length + 1]) = (text[at], text[at]);
                length += 1 + (doubles_quotes && text[at] == b'"') as usize;
                at += 1;
            }
            table[byte][7] = length as u8;
            byte += 1;
        }
        Self(table)
    }

    fn write(&self, texts: [&str; 3], out: &mut Vec<u8>) {
        let mut block = [0; 512 + 8];
        for bytes in texts.into_iter().flat_map(|text| text.as_bytes().chunks(64)) {
            let mut end = 0;
            for &byte in bytes {
                let spelled = &self.0[usize::from(byte % 128)];
                block[end % 512..][..8].copy_from_slice(spelled);
                end += usize::from(spelled[7]);
            }
            out.extend_from_slice(&block[..end]);
        }
    }

    pub fn write_attacks(&self, attacks: &str, out: &mut Vec<u8>) {
        let (start, inside) = (out.len(), attacks.strip_suffix(';').unwrap_or(attacks));
        self.write(["{\"", inside, "\"]}"], out);
        // A pawn on the last rank attacks nothing, and its list would hold one empty word.
        if attacks.contains(":;") {
            let json = String::from_utf8_lossy(&out.split_off(start)).into_owned();
            out.extend(json.replace("[\"\"\"\"]", "[]").replace("[\"\"]", "[]").bytes());
        }
    }
}
