//! One value of a column, borrowed from its array.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use super::layers::{Entries, Lists, Strings};
use crate::chess::{Draw, Flag, Flags, Oddity};

/// One value of a [`Column`](crate::chess::Column). A text or a list is never empty: the column then has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value<'a> {
    /// Such as a FEN or a move.
    Text(&'a str),
    /// Such as the length of a mate.
    Number(i64),
    /// Such as moves or squares.
    Words(Words<'a>),
    /// See [`Game::move_ids`](crate::chess::Game::move_ids).
    MoveIds(&'a [u16]),
    /// The squares that each piece attacks.
    Attacks(Attacks<'a>),
    /// A hash of the position.
    Key(u64),
    /// True or false.
    Flag(bool),
    /// A number that may not fit `i64`, such as a perft count.
    Count(u64),
    /// The time on a clock.
    Seconds(Seconds),
    /// PGN's numeric annotation glyphs, such as 2 for `?`.
    Nags(&'a [u16]),
    /// The clock after each move of a game.
    Times(Times<'a>),
}

impl<'a> Value<'a> {
    /// `None` for an empty text.
    pub(crate) fn text(text: &'a str) -> Option<Self> {
        (!text.is_empty()).then_some(Self::Text(text))
    }

    pub(crate) fn seconds(seconds: f64) -> Self {
        Self::Seconds(Seconds(seconds.to_bits()))
    }
}

/// A number of seconds, which may have a fraction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Seconds(pub(super) u64);

impl Seconds {
    /// The number.
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl fmt::Debug for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// A list of times, of which some may be missing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Times<'a>(pub(super) &'a [u64]);

impl<'a> Times<'a> {
    /// The times, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Option<Seconds>> + 'a {
        self.0.iter().map(|&bits| Some(Seconds(bits)).filter(|seconds| !seconds.get().is_nan()))
    }
}

impl fmt::Debug for Times<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// Room for a value that has no array to borrow from.
#[derive(Default)]
pub(crate) struct Scratch {
    pub text: String,
    times: Vec<u64>,
}

impl Scratch {
    /// `None` if every time is missing.
    pub fn times(&mut self, times: impl Iterator<Item = Option<f64>>) -> Option<Value<'_>> {
        self.times.clear();
        self.times.extend(times.map(|time| time.unwrap_or(f64::NAN).to_bits()));
        let times = Times(&self.times);
        times.iter().any(|time| time.is_some()).then_some(Value::Times(times))
    }
}

/// The names in every set of a small enum, by the set's bits. A value can then borrow its list.
fn every_set<T: Flag>() -> Lists<Strings> {
    let mut sets = Lists { offsets: vec![0], items: Lists { offsets: vec![0], items: Vec::new() } };
    for bits in 0..1 << T::ALL.len() {
        let members = T::ALL.iter().enumerate().filter(|(index, _)| bits >> index & 1 != 0);
        sets.push(|out| out.push_all(members.map(|(_, flag)| flag.name())));
    }
    sets
}

impl Words<'static> {
    pub(super) fn of_draws(draws: Flags<Draw>) -> Option<Self> {
        static SETS: LazyLock<Lists<Strings>> = LazyLock::new(every_set::<Draw>);
        (!draws.is_empty()).then(|| Self::of(&SETS.items, SETS.range(draws.low_bits() as usize)))
    }

    pub(super) fn of_oddities(oddities: Flags<Oddity>) -> Option<Self> {
        static SETS: LazyLock<Lists<Strings>> = LazyLock::new(every_set::<Oddity>);
        (!oddities.is_empty())
            .then(|| Self::of(&SETS.items, SETS.range(oddities.low_bits() as usize)))
    }
}

/// A list of short texts.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    /// Into `text`, which may hold other words too.
    offsets: &'a [i32],
    text: &'a [u8],
}

impl<'a> Words<'a> {
    #[inline(always)]
    pub(super) fn of(strings: &'a Strings, range: std::ops::Range<usize>) -> Self {
        Self { offsets: &strings.offsets[range.start..=range.end], text: &strings.items }
    }

    /// The words, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.offsets
            .windows(2)
            .map(move |ends| as_str(&self.text[ends[0] as usize..ends[1] as usize]))
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.offsets.len() == 1
    }

    /// Like [`join`](Self::join), for words that are mostly the names of squares. Such lists are so short
    /// that the end of a loop over them would be mispredicted, so eight are written, and then cut.
    #[inline(always)]
    pub(crate) fn join_squares<const N: usize>(self, separator: &[u8; N], out: &mut Vec<u8>) {
        let (start, words) = (self.offsets[0] as usize, self.offsets.len() - 1);
        // No name is shorter, so then each has two characters.
        let are_short = words <= 8 && self.characters().len() == 2 * words;
        let Some(names) = self.text[start..].first_chunk::<16>().filter(|_| are_short) else {
            return self.join(separator, out);
        };
        let end = out.len() + ((2 + N) * words).saturating_sub(N);
        let spell = |name: &[u8; 2]| {
            let mut word = [0; 8];
            word[..2].copy_from_slice(name);
            word[2..2 + N].copy_from_slice(separator);
            word
        };
        let at = out.len();
        out.extend_from_slice(&[0; 64]);
        let room = out[at..].first_chunk_mut::<64>().expect("it was just added");
        for (place, name) in names.as_chunks::<2>().0.iter().enumerate() {
            room[place * (2 + N)..][..8].copy_from_slice(&spell(name));
        }
        out.truncate(end);
    }

    pub(crate) fn first_character(self) -> Option<u8> {
        self.characters().first().copied()
    }

    fn characters(self) -> &'a [u8] {
        &self.text[self.offsets[0] as usize..self.offsets[self.offsets.len() - 1] as usize]
    }

    /// Appends the words with a separator between them. They vary too much in length for a call or a
    /// branch, so each is copied as eight bytes, of which the next overwrites some.
    #[inline(always)]
    pub(crate) fn join<const N: usize>(self, separator: &[u8; N], out: &mut Vec<u8>) {
        let (mut at, words) = (out.len(), self.offsets.len() - 1);
        let end = at + self.characters().len() + N * words.saturating_sub(1);
        out.resize(end + N + 8, 0);
        let room = &mut out[..];
        let widths = || self.offsets.iter().zip(&self.offsets[1..]).map(|(start, end)| end - start);
        // Moves in UCI, unless one promotes.
        if self.characters().len() == 4 * words
            && widths().fold(true, |all, width| all & (width == 4))
        {
            let words = self.characters().as_chunks::<4>().0;
            for (place, word) in room[at..].chunks_exact_mut(4 + N).zip(words) {
                place[..4].copy_from_slice(word);
                place[4..].copy_from_slice(separator);
            }
            return out.truncate(end);
        }
        for ends in self.offsets.windows(2) {
            let (rest, length) = (&self.text[ends[0] as usize..], (ends[1] - ends[0]) as usize);
            match rest.first_chunk::<8>() {
                Some(block) if length <= 8 => room[at..at + 8].copy_from_slice(block),
                _ => room[at..at + length].copy_from_slice(&rest[..length]),
            }
            room[at + length..][..N].copy_from_slice(separator);
            at += length + N;
        }
        out.truncate(end);
    }
}

#[inline]
pub(super) fn as_str(characters: &[u8]) -> &str {
    str::from_utf8(characters).expect("the characters are UTF-8")
}

/// Each piece's square, with the squares that the piece attacks.
#[derive(Clone, Copy)]
pub struct Attacks<'a> {
    pub(super) entries: &'a Entries,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl<'a> Attacks<'a> {
    /// By the pieces' squares, from a1 along each rank.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'a str, Words<'a>)> {
        self.as_bytes().map(|(square, targets)| (as_str(square), targets))
    }

    #[inline(always)]
    pub(crate) fn as_bytes(self) -> impl ExactSizeIterator<Item = (&'a [u8], Words<'a>)> {
        let Entries { keys, lists } = self.entries;
        (self.start as usize..self.end as usize).map(
            #[inline(always)]
            |index| (&keys.items[keys.range(index)], Words::of(&lists.items, lists.range(index))),
        )
    }
}

impl PartialEq for Words<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl PartialEq for Attacks<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Words<'_> {}
impl Eq for Attacks<'_> {}

impl Hash for Words<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.offsets.len(), self.characters()).hash(state);
    }
}

impl Hash for Attacks<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().for_each(|entry| entry.hash(state));
    }
}

impl fmt::Debug for Words<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Debug for Attacks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
