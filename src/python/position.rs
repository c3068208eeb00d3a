//! `queenside.Position`

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyDict, PyList, PyString};
use pyo3::{Borrowed, intern};

use super::errors::value_error;
use crate::Error;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::pgn::game::{MAX_GAME_BYTES, PgnGame};
use crate::chess::training::Actions;
use crate::chess::{Bitboard, Game, Move, Options, Piece, Snapshot, Verdict};
use crate::picture::{Diagram, svg};
use crate::query::Limits;

/// A chess position that never changes. `text` is a FEN or any other notation, a game, a
/// python-chess board, or a list of lists.
#[pyclass(frozen, module = "queenside")]
pub(super) struct Position(pub Snapshot);

/// A string for each action, so that listing moves makes none.
pub(super) fn action_names(py: Python<'_>) -> &'static [Py<PyString>] {
    static NAMES: PyOnceLock<Vec<Py<PyString>>> = PyOnceLock::new();
    NAMES.get_or_init(py, || {
        let moves = (0..).map_while(|index| Actions::uci().move_of(index));
        moves.map(|mv| PyString::intern(py, &mv.to_string()).unbind()).collect()
    })
}

/// Reads one board or game, as a worker would.
#[inline]
fn read(text: &[u8], chess960: bool) -> Result<Snapshot, Error> {
    let options = Options { chess960, ..Options::default() };
    Snapshot::of_fen(text, &options).map_or_else(|| read_game(text, &options), Ok)
}

#[inline(never)]
fn read_game(text: &[u8], options: &Options) -> Result<Snapshot, Error> {
    let is_game = || text.len() <= MAX_GAME_BYTES && PgnGame::read(text, false).is_some();
    Limits::DEFAULT
        .check_board(text)
        .or_else(|error| if is_game() { Ok(()) } else { Err(error) })?;
    PgnGame::read_line(text, options, false).map(|(game, line)| Snapshot::of_game(&game, &line))
}

/// A board's text, or what the package can make one from.
enum Board<'a, 'py> {
    Text(&'a str),
    Other(Borrowed<'a, 'py, PyAny>),
}

impl<'a, 'py> FromPyObject<'a, 'py> for Board<'a, 'py> {
    type Error = PyErr;

    #[inline]
    fn extract(board: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        Ok(board.extract().map_or(Self::Other(board), Self::Text))
    }
}

/// The name of a move, which may be one of python-chess.
fn name_of<'py>(mv: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
    match mv.cast::<PyString>() {
        Ok(name) => Ok(name.clone()),
        Err(_) if mv.hasattr("from_square")? => mv.str(),
        Err(error) => Err(error.into()),
    }
}

fn sorted_names(squares: Bitboard) -> Vec<String> {
    let mut names: Vec<_> = squares.map(|square| square.to_string()).collect();
    names.sort_unstable();
    names
}

impl Position {
    #[inline]
    fn legal(&self, mv: &Bound<PyAny>) -> PyResult<Move> {
        self.0.position().parse_move(name_of(mv)?.to_str()?).map_err(value_error)
    }

    pub fn game(&self) -> Game {
        self.0.game()
    }
}

#[pymethods]
impl Position {
    #[new]
    #[pyo3(signature = (text=Board::Text("startpos"), chess960=false), text_signature = "(text='startpos', chess960=False)")]
    fn new(text: Board, chess960: bool) -> PyResult<Self> {
        let board = match text {
            Board::Text(text) => {
                return read(text.as_bytes(), chess960).map(Self).map_err(value_error);
            }
            Board::Other(board) => board,
        };
        if let Ok(position) = board.cast::<Self>() {
            let mut copy = position.get().0.clone();
            copy.style = if chess960 { CastlingStyle::Shredder } else { copy.style };
            return Ok(Self(copy));
        }
        let texts =
            board.py().import("queenside._texts")?.call_method1("position_texts", (board,))?;
        let (text, with_past): (Vec<u8>, Option<Vec<u8>>) = texts.extract()?;
        let alone = read(&text, chess960).map_err(value_error)?;
        // A python-chess board may have been edited, or given an illegal move, so that its moves do not lead to it.
        let with_past = with_past.and_then(|text| read(&text, chess960).ok());
        Ok(Self(with_past.filter(|position| position.fen() == alone.fen()).unwrap_or(alone)))
    }

    /// `safe`, `check`, `checkmate` or `stalemate`, for the side to move.
    #[getter]
    fn verdict<'py>(&self, py: Python<'py>) -> &Bound<'py, PyString> {
        match self.0.verdict() {
            Verdict::Safe => intern!(py, "safe"),
            Verdict::Check => intern!(py, "check"),
            Verdict::Checkmate => intern!(py, "checkmate"),
            Verdict::Stalemate => intern!(py, "stalemate"),
        }
    }

    /// The position as FEN. It names an en passant square only where the capture is legal.
    #[getter]
    fn fen(&self) -> String {
        self.0.fen()
    }

    /// The first four fields of the FEN, which are equal where positions repeat.
    #[getter]
    fn epd(&self) -> String {
        self.0.epd()
    }

    /// `white` or `black`.
    #[getter]
    fn side_to_move<'py>(&self, py: Python<'py>) -> &Bound<'py, PyString> {
        self.0.position().turn().pick(intern!(py, "white"), intern!(py, "black"))
    }

    /// The squares of the pieces that give check, sorted.
    #[getter]
    fn checkers(&self) -> Vec<String> {
        sorted_names(self.0.position().checkers())
    }

    /// Why the game is over here, with no claim, or `None` while it goes on.
    #[getter]
    fn outcome<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyString>> {
        self.0.outcome().map(|outcome| PyString::new(py, outcome.name()))
    }

    /// The plies since the last capture or pawn move.
    #[getter]
    fn halfmove_clock(&self) -> u32 {
        self.0.clocks().halfmoves
    }

    /// From 1, rising after each of Black's moves.
    #[getter]
    fn fullmove_number(&self) -> u32 {
        self.0.clocks().move_number
    }

    /// The letters of the FEN, such as `KQk`. It is empty where there is no right.
    #[getter]
    fn castling_rights(&self) -> String {
        write::to_string(|out| write::castling(self.0.position(), self.0.style, out))
            .replace('-', "")
    }

    /// The square on which a pawn can legally capture en passant, or `None`.
    #[getter]
    fn en_passant(&self) -> Option<String> {
        self.0.position().en_passant().map(|square| square.to_string())
    }

    /// The legal moves in UCI, sorted.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let (names, mut actions) = (action_names(py), arrayvec::ArrayVec::new());
        Actions::uci().list_legal(&self.0, &mut actions);
        PyList::new(py, actions.iter().map(|action| &names[action.index()]))
    }

    /// The name in SAN of a legal move, which is given in UCI or SAN.
    #[pyo3(signature = (r#move))]
    fn san(&self, r#move: &Bound<PyAny>) -> PyResult<String> {
        Ok(self.0.position().san(self.legal(r#move)?))
    }

    /// The name in UCI of a legal move.
    #[pyo3(signature = (r#move))]
    fn uci(&self, r#move: &Bound<PyAny>) -> PyResult<String> {
        self.legal(r#move).map(|mv| write::to_string(|out| write::uci(mv, self.0.style, out)))
    }

    /// Whether a legal move takes a piece.
    #[pyo3(signature = (r#move))]
    fn is_capture(&self, r#move: &Bound<PyAny>) -> PyResult<bool> {
        Ok(self.0.position().captures(self.legal(r#move)?))
    }

    /// Whether a legal move gives check.
    #[pyo3(signature = (r#move))]
    fn gives_check(&self, r#move: &Bound<PyAny>) -> PyResult<bool> {
        Ok(self.0.position().after(self.legal(r#move)?).is_check())
    }

    /// The position after a legal move, which is given in UCI or SAN.
    #[pyo3(signature = (r#move))]
    fn play(&self, r#move: &Bound<PyAny>) -> PyResult<Self> {
        self.0.after(name_of(r#move)?.to_str()?).map(Self).map_err(value_error)
    }

    /// The FEN letter of the piece on a square such as `e4`, or `None`.
    fn piece_at(&self, square: &str) -> PyResult<Option<char>> {
        let piece = self.0.position().piece_at(square.parse().map_err(value_error)?);
        Ok(piece.map(Piece::letter))
    }

    /// The FEN letter of each piece, by its square.
    fn pieces<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let pieces = self.0.position().pieces();
        pieces.map(|(square, piece)| (square.to_string(), piece.letter())).into_py_dict(py)
    }

    /// The squares of the pieces of `white` or `black` that attack a square, pinned or not, sorted.
    fn attackers(&self, color: &str, square: &str) -> PyResult<Vec<String>> {
        let (color, square) =
            (color.parse().map_err(value_error)?, square.parse().map_err(value_error)?);
        Ok(sorted_names(self.0.position().attackers(square, color)))
    }

    /// The position with its ranks reversed and its colours swapped. It has no past.
    fn mirror(&self) -> Self {
        Self(self.0.mirror())
    }

    /// A text to evaluate it from. It has the past only if a draw may depend on that.
    fn _text(&self) -> String {
        self.0.text_for_draws()
    }

    /// The reverse of `__reduce__`.
    #[staticmethod]
    fn _restore(text: &str, plies: u32) -> PyResult<Self> {
        let position = read(text.as_bytes(), false).map_err(value_error)?;
        Ok(Self(position.with_plies(plies)))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.fen() == other.0.fen()
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.fen().hash(&mut hasher);
        hasher.finish()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String, u32))> {
        Ok((py.get_type::<Self>().getattr("_restore")?, (self.0.text(), self.0.plies())))
    }

    fn __str__(&self) -> String {
        self.0.fen()
    }

    fn __repr__(&self) -> String {
        format!("Position('{}')", self.0.fen())
    }

    fn _repr_svg_(&self) -> Option<String> {
        Diagram::of_game(&self.0.game()).map(|diagram| svg(&[diagram]))
    }
}
