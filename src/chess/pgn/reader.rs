//! The games of a stream, one at a time.

use std::borrow::Cow;
use std::io::{self, Read};

use super::annotation::Comments;
use super::bare::without_next_bare_game;
use super::game::{MAX_GAME_BYTES, PgnGame};
use super::latin_1::decode;
use super::scan::Scanner;
use super::tag::Tag;
use crate::Error;
use crate::base::error::error;
use crate::chess::game::main_line::MainLine;
use crate::chess::{Game, Move, Options, Plies};

/// The least that is read at once.
const BLOCK: usize = 64 << 10;

/// Yields each game of a stream, which needs no buffer of its own. A game with a fault is a [`Record`]
/// too. The reader ends after an error of the stream, or at a game of over 4 MiB.
pub struct Reader<R> {
    /// `None` once it has ended.
    stream: Option<R>,
    buffer: Vec<u8>,
    /// Where the next game is in the buffer.
    start: usize,
    scanner: Scanner,
}

/// One game's tags and main line. Its moves are checked when they are played.
#[derive(Clone, Debug)]
pub struct Record {
    text: Vec<u8>,
    tags: Vec<Tag>,
    game: Result<PgnGame, Error>,
}

impl<R: Read> Reader<R> {
    /// It leaves out the comments.
    pub fn new(stream: R) -> Self {
        Self { stream: Some(stream), buffer: Vec::new(), start: 0, scanner: Scanner::default() }
    }

    /// Makes it keep them for [`Record::comments`].
    #[must_use]
    pub fn with_comments(self) -> Self {
        Self { scanner: Scanner::new(true), ..self }
    }

    /// It at least doubles what is there, so that a long game is scanned only a few times.
    fn fill(&mut self) -> io::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let (wanted, mut stream) = (self.buffer.len().max(BLOCK), self.stream.take());
        if self.buffer.len() > MAX_GAME_BYTES {
            let error = error!(OverLimit, "a game is over the limit of {MAX_GAME_BYTES} bytes");
            return Err(io::Error::new(io::ErrorKind::InvalidData, error));
        }
        let read = stream
            .as_mut()
            .map_or(Ok(0), |stream| stream.take(wanted as u64).read_to_end(&mut self.buffer))?;
        self.stream = stream.filter(|_| read == wanted);
        Ok(())
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = io::Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (data, at_end) =
                (self.buffer[self.start..].trim_ascii_start(), self.stream.is_none());
            self.start = self.buffer.len() - data.len();
            if data.is_empty() && at_end {
                return None;
            }
            let bare = Some(data)
                .filter(|data| !data.is_empty())
                .and_then(|data| without_next_bare_game(data, at_end));
            let Some(length) = bare.and_then(|(data, at_end)| self.scanner.scan(data, at_end))
            else {
                if let Err(error) = self.fill() {
                    self.buffer.clear();
                    return Some(Err(error));
                }
                continue;
            };
            self.start += length;
            if self.scanner.is_game() {
                let (text, tags) = (data[..length].to_vec(), self.scanner.tags.clone());
                let game = PgnGame::scanned(&mut self.scanner, &text, length);
                return Some(Ok(Record { text, tags, game }));
            }
        }
    }
}

impl Record {
    /// The game as it was read.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Each tag's name and value, in order.
    pub fn tags(&self) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
        self.tags.iter().map(|tag| (decode(&self.text[tag.name.clone()]), tag.text(&self.text)))
    }

    /// The value of the last tag of this name, in any case.
    pub fn tag(&self, name: &str) -> Option<Cow<'_, str>> {
        Some(self.tags.iter().rfind(|tag| tag.is_named(&self.text, name))?.text(&self.text))
    }

    /// The comment before the first move, and then the one after each move. There are none unless the
    /// reader was made [`with_comments`](Reader::with_comments) and the game has any.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        Comments(self.game.as_ref().map_or("", |game| &game.comments)).each()
    }

    /// The game after all its moves.
    pub fn end(&self) -> Result<Game, Error> {
        self.board().and_then(|(board, options)| Game::read(board, &options))
    }

    /// Each position with its move, up to any move that cannot be played.
    pub fn plies(&self) -> Result<Plies<'_>, Error> {
        self.board().and_then(|(board, options)| Game::plies(board, &options))
    }

    /// The moves of the main line. A pass is no [`Move`], so it is an error here.
    pub fn moves(&self) -> Result<Vec<Move>, Error> {
        let (_, line, _) =
            self.board().and_then(|(board, options)| MainLine::read(board, &options, false))?;
        let moves = line.moves.iter().map(|noted| noted.mv).collect::<Option<_>>();
        moves.ok_or_else(|| error!(Unsupported, "the game has a pass"))
    }

    fn board(&self) -> Result<(&[u8], Options), Error> {
        let game = self.game.as_ref().map_err(Error::clone)?;
        Ok((&game.board, game.options(&Options::default())))
    }
}
