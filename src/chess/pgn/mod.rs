//! Reads PGN as people save it: with variations, comments, damaged tags or Latin-1.
//!
//! ```
//! use queenside::chess::{Outcome, pgn};
//!
//! let file = "[White \"Fool\"]\n\n1. f3 e5 2. g4 { too bold } Qh4# 0-1";
//! for record in pgn::Reader::new(file.as_bytes()) {
//!     let record = record?;
//!     assert_eq!(record.tag("White").as_deref(), Some("Fool"));
//!     assert_eq!(record.end()?.report().outcome(), Some(Outcome::Checkmate));
//!     assert_eq!(record.moves()?[0].to_string(), "f2f3");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// One scanner serves this reader, files, cells of tables and games on the wire.
pub(crate) mod annotation;
pub(crate) mod bare;
pub(crate) mod cell;
mod clock;
pub(crate) mod comment;
mod debris;
pub(crate) mod export;
pub(crate) mod game;
pub(crate) mod latin_1;
mod movetext;
mod numbering;
mod ply;
mod reader;
pub(crate) mod scan;
pub(crate) mod tag;
pub(crate) mod variant;

pub use reader::{Reader, Record};
