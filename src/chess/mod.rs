//! Chess boards: reading them, and answering questions about them.
//!
//! [`evaluate`] and [`evaluate_all`] give verdicts, and are the fast road. A [`Game`] answers
//! everything else.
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
mod census;
mod coord;
mod evaluate;
mod explain;
mod game;
mod grid;
mod kernel;
pub(crate) mod mate;
mod movegen;
mod notation;
mod options;
pub(crate) mod perft;
mod piece;
mod position;
mod report;
mod rules;
mod standard;
mod state;
mod write;

pub use coord::{Coord, Size};
pub use evaluate::{evaluate, evaluate_all};
pub use explain::{Explanation, PlacedPiece};
pub use game::Game;
pub use mate::{Keys, Mate, MateQuery, MateSolver, MateStatus};
pub(crate) use notation::epd::{is_opcode as is_epd_opcode, operations as epd_operations};
pub use options::Options;
pub use piece::{Color, Piece, Role};
pub use report::{Draw, Flag, Flags, Oddity, Report, Verdict};
pub use rules::NamedMove;
