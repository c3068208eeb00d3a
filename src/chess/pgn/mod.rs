//! The one reader of PGN, for files, for cells of tables and for games on the wire, and its writer.

pub(crate) mod annotation;
pub(crate) mod bare;
pub(crate) mod cell;
mod clock;
pub(crate) mod comment;
mod debris;
pub(crate) mod export;
pub(crate) mod game;
pub(crate) mod latin_1;
mod numbering;
mod ply;
pub(crate) mod scan;
pub(crate) mod tag;
pub(crate) mod variant;
