//! Chess boards: reading them, and answering questions about them.
//!
//! [`evaluate`] and [`evaluate_all`] give verdicts, and are the fast road. A [`Position`] is a
//! small value to play [`Move`]s on. A [`Game`] is a board of any size with its history: it knows
//! repetitions and oddities, explains a verdict, grades a move, lists its plies, and is what perft and a [`MateSolver`] start from.
//!
//! ```
//! use queenside::chess::{self, Options, Verdict};
//!
//! let report = chess::evaluate("startpos moves f3 e5 g4 Qh4", &Options::default())?;
//! assert_eq!(report.verdict, Verdict::Checkmate);
//! # Ok::<(), queenside::Error>(())
//! ```

mod attacks;
mod bitboard;
mod board;
pub(crate) mod buckets;
mod census;
mod column;
mod coord;
mod describe;
mod evaluate;
mod explain;
mod game;
mod grid;
mod kernel;
mod legal_moves;
mod lists;
pub(crate) mod mate;
mod move_reader;
mod movegen;
mod moves;
pub(crate) mod notation;
mod options;
pub(crate) mod perft;
mod piece;
mod play;
mod played;
mod plies;
mod position;
mod report;
mod rules;
mod square;
mod standard;
mod state;
pub(crate) mod write;

pub use bitboard::Bitboard;
pub use column::Column;
pub use coord::{Coord, Size};
pub use evaluate::{evaluate, evaluate_all};
pub(crate) use evaluate::{for_each_fen, for_each_run, read_all};
pub use explain::{Explanation, PlacedPiece};
pub use game::Game;
pub(crate) use kernel::Reports;
pub use legal_moves::LegalMoves;
pub use mate::{Keys, Mate, MateQuery, MateSolver, MateStatus};
pub use moves::Move;
pub use options::Options;
pub use piece::{Color, Piece, Role};
pub use played::{Grade, MoveStatus, PlayedMove};
pub use plies::{Plies, Ply};
pub use position::Position;
pub use report::{Draw, Flag, Flags, Oddity, Report, Verdict};
pub use rules::NamedMove;
pub use square::Square;
