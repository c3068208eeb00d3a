//! One whole game in a text of its own, as a board on the wire may be.

use super::latin_1::decode;
use super::scan::Scanner;
use super::variant::{check_usual_start, is_chess960};
use crate::Error;
use crate::base::error::error;
use crate::chess::game::main_line::MainLine;
use crate::chess::notation::result::GameResult;
use crate::chess::notation::{moves, with_moves};
use crate::chess::{Game, Options, Report};

/// The longest game in a file, with its tags and comments. Python takes the same.
pub(crate) const MAX_GAME_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub(crate) struct PgnGame {
    /// Its start and its main line, as `Game::read` takes them.
    pub board: Vec<u8>,
    pub result: Option<GameResult>,
    is_chess960: bool,
    /// The text of its [`Comments`](super::annotation::Comments).
    pub comments: String,
}

impl PgnGame {
    /// `None` if the text does not start as a game does, so that it may be a faulty board.
    pub fn read(text: &[u8], keeps_comments: bool) -> Option<Result<Self, Error>> {
        let mut scanner = Scanner::new(keeps_comments);
        let length = scanner.scan(text, true)?;
        let is_only_result = scanner.has_result && scanner.moves.is_empty() && length == text.len();
        (is_only_result || starts_as_game(&scanner, text))
            .then(|| Self::scanned(&mut scanner, text, length))
    }

    /// The last position of a text that is no board, for this reason, if it is a game.
    #[cold]
    pub fn read_instead(
        text: &[u8],
        options: &Options,
        as_board: Error,
    ) -> Result<(Game, Report), Error> {
        let pgn = Self::read(text, false).ok_or(as_board)??;
        let game = Game::read(&pgn.board, &pgn.options(options))?;
        let report = game.report();
        Ok((game, report))
    }

    /// The end and the main line of a board's text, or else of a whole game.
    pub fn read_line(
        text: &[u8],
        options: &Options,
        has_san: bool,
    ) -> Result<(Game, MainLine), Error> {
        let read = |board: &[u8], options: &Options| {
            MainLine::read(board, options, has_san).map(|(game, line, _)| (game, line))
        };
        read(text, options).or_else(|as_board| {
            let pgn = Self::read(text, false).ok_or(as_board)??;
            read(&pgn.board, &pgn.options(options))
        })
    }

    /// The scanner has found a game of this length. No other game may follow it in the text.
    pub(super) fn scanned(
        scanner: &mut Scanner,
        text: &[u8],
        length: usize,
    ) -> Result<Self, Error> {
        let tag = |name| scanner.tag(text, name);
        let variant = tag("Variant").unwrap_or_default();
        let usual = || check_usual_start(&variant).map(|()| "startpos".into());
        let start = tag("FEN").map_or_else(usual, Ok)?;
        let game = Self {
            board: with_moves(start.as_bytes(), &decode(&scanner.moves)).into(),
            is_chess960: is_chess960(&variant)?,
            result: scanner.result(text),
            comments: scanner.comments(text),
        };
        scanner.fault.take().map_or(Ok(()), Err)?;
        let mut rest = &text[length..];
        while let Some(length @ 1..) = scanner.scan(rest, true) {
            if scanner.is_game() {
                return Err(error!(Malformed, "the text holds more than one game"));
            }
            rest = &rest[length..];
        }
        Ok(game)
    }

    /// How its board is read, where the others of its batch are read like this.
    pub fn options(&self, usual: &Options) -> Options {
        Options { chess960: usual.chess960 || self.is_chess960, ..*usual }
    }
}

/// A lone word such as `e4` is as likely a scrap of a board. A faulty piece list also starts with what
/// reads as moves, but only a pawn or a knight can open a game.
fn starts_as_game(scanner: &Scanner, text: &[u8]) -> bool {
    let moves = decode(&scanner.moves);
    let mut words = moves::words(&moves);
    let (first, second) = (words.next(), words.next());
    let has_bare_moves = first.is_some_and(|first| !first.starts_with(['K', 'Q', 'R', 'B', 'P']))
        && second.is_some_and(moves::is_move);
    !scanner.tags.is_empty()
        || text.trim_ascii_start().starts_with(b"1. ") && (first.is_some() || scanner.has_result)
        || first.is_some_and(moves::is_move)
            && (scanner.has_number || scanner.has_result || has_bare_moves)
}
