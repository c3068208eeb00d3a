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

pub(crate) mod answer;
pub(crate) mod endgame;
mod game;
pub(crate) mod hash_table;
pub(crate) mod helpmate;
mod kernel;
pub(crate) mod mate;
pub(crate) mod notation;
pub(crate) mod perft;
pub mod pgn;
mod position;
mod position_filter;
#[cfg(feature = "python")]
pub(crate) mod training;
mod types;

pub use answer::batch::Columns;
pub use answer::column::Column;
pub use answer::evaluate::{evaluate, evaluate_all, evaluate_columns};
pub(crate) use answer::evaluate::{
    for_each_fen, for_each_run, for_each_run_of_positions, read_all,
};
pub use answer::explain::{Explanation, PlacedPiece};
pub(crate) use answer::run::{BoardAnswer, Details, GamePart, Remark, Run};
pub use answer::value::{Attacks, Seconds, Times, Value, Words};
pub use endgame::{Score, Tablebase, Wdl};
pub use game::Game;
pub(crate) use game::answer_key::AnswerKey;
pub(crate) use game::audit::{Audit, StatedResult};
pub use game::grade::{Grade, MoveStatus, PlayedMove};
pub(crate) use game::main_line::MainLine;
pub use game::plies::{Plies, Ply};
pub use game::rules::NamedMove;
#[cfg(feature = "python")]
pub(crate) use game::snapshot::Snapshot;
pub(crate) use game::stretch;
pub use game::turn::Effects;
pub(crate) use game::turn::Turn;
pub use helpmate::Helpmate;
pub(crate) use kernel::Reports;
pub use mate::{Keys, Mate, MateQuery, MateSolver, MateStatus, Variation};
pub use notation::refusal::Fault;
pub use position::Position;
pub use position::builder::PositionBuilder;
pub use position::legal_moves::LegalMoves;
pub(crate) use position_filter::PositionFilter;
pub use types::bitboard::Bitboard;
pub use types::coord::{Coord, Size};
pub use types::flags::{Flag, Flags, Members};
pub use types::lines::{File, Rank};
pub use types::moves::{CastlingSide, Move};
pub use types::options::Options;
pub use types::piece::{Color, Piece, Role};
pub use types::report::{Draw, Oddity, Outcome, Report, Verdict};
pub use types::square::Square;
