//! Sizes of boards, and squares on a board of any size.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::base::error::{Quoted, error};
use crate::base::spelling::serde_as_text;

/// The number of files and ranks of a board, each from 1 to 26. Written as `10x8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    files: u8,
    ranks: u8,
}

impl Size {
    /// 8 by 8.
    pub const STANDARD: Self = Self { files: 8, ranks: 8 };
    pub(crate) const MAX_SIDE: usize = 26;

    /// Checks that both sides are from 1 to 26.
    pub fn new(files: u32, ranks: u32) -> Result<Self, Error> {
        if files == 0 || ranks == 0 {
            Err(error!(Malformed, "the size {files}x{ranks} has no squares; each side is 1 to 26"))
        } else if files.max(ranks) as usize > Self::MAX_SIDE {
            Err(error!(
                OverLimit,
                "the size {files}x{ranks} is over the limit of 26 squares a side"
            ))
        } else {
            Ok(Self { files: files as u8, ranks: ranks as u8 })
        }
    }

    /// The width.
    pub fn files(self) -> usize {
        self.files.into()
    }

    /// The height.
    pub fn ranks(self) -> usize {
        self.ranks.into()
    }

    pub(crate) fn squares(self) -> usize {
        self.files() * self.ranks()
    }

    /// Every square, from a1 along each rank.
    pub(crate) fn coords(self) -> impl Iterator<Item = Coord> {
        (0..self.ranks).flat_map(move |rank| (0..self.files).map(move |file| Coord { rank, file }))
    }

    pub(crate) fn contains(self, coord: Coord) -> bool {
        coord.file < self.files && coord.rank < self.ranks
    }
}

impl Default for Size {
    fn default() -> Self {
        Self::STANDARD
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.files, self.ranks)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (files, ranks) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        match (files.trim().parse(), ranks.trim().parse()) {
            (Ok(files), Ok(ranks)) => Self::new(files, ranks),
            _ => Err(error!(Malformed, "{} is not a size such as 10x8", Quoted(text))),
        }
    }
}

/// A square of a board of any size. Written as `e4`, and ordered from a1 up each file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coord {
    file: u8,
    rank: u8,
}

impl Coord {
    /// Both are from 0, and under 26.
    pub(crate) const fn new(file: usize, rank: usize) -> Self {
        Self { rank: rank as u8, file: file as u8 }
    }

    /// From 0, for the a-file.
    pub fn file(self) -> usize {
        self.file.into()
    }

    /// From 0, for the first rank.
    pub fn rank(self) -> usize {
        self.rank.into()
    }

    pub(crate) fn is_light(self) -> bool {
        (self.file + self.rank) % 2 == 1
    }

    /// Files and ranks from here to `other`.
    pub(crate) fn offset_to(self, other: Self) -> (i8, i8) {
        (other.file as i8 - self.file as i8, other.rank as i8 - self.rank as i8)
    }

    /// Reads a square from the start of the text, and returns the rest.
    pub(crate) fn read(text: &str) -> Option<(Self, &str)> {
        let file = text.bytes().next().filter(u8::is_ascii_lowercase)? - b'a';
        let digits = text[1..].bytes().take_while(u8::is_ascii_digit).count();
        let rank: usize = text[1..=digits].parse().ok()?;
        (1..=Size::MAX_SIDE)
            .contains(&rank)
            .then(|| (Self::new(file.into(), rank - 1), &text[digits + 1..]))
    }

    pub(crate) fn file_letter(self) -> char {
        char::from(b'a' + self.file)
    }

    /// Appends the name, several times faster than formatting it.
    pub(crate) fn write(self, text: &mut String) {
        let rank = self.rank + 1;
        text.push(self.file_letter());
        text.extend((rank > 9).then(|| char::from(b'0' + rank / 10)));
        text.push(char::from(b'0' + rank % 10));
    }
}

impl fmt::Display for Coord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.file_letter(), self.rank + 1)
    }
}

impl FromStr for Coord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match Self::read(text) {
            Some((coord, "")) => Ok(coord),
            _ => Err(error!(Malformed, "{} is not a square such as e4", Quoted(text))),
        }
    }
}

serde_as_text!(Size);
serde_as_text!(Coord);
