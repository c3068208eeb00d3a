//! The flags that say how boards are read.

use crate::chess::{Color, Options, Size};
use crate::query::Query;

#[derive(clap::Args)]
#[command(next_help_heading = "Boards")]
pub(crate) struct BoardArgs {
    /// Whose turn it is where a board does not say
    #[arg(long, ignore_case = true)]
    side: Option<Side>,
    /// Castle as in Chess960
    #[arg(long)]
    chess960: bool,
    /// Refuse a position that no game could reach
    #[arg(long)]
    strict: bool,
    /// Read K as White's, also in a matrix with no black piece
    #[arg(long)]
    literal_colors: bool,
    /// Files by ranks, from 1x1 to 26x26
    #[arg(long, default_value = "8x8")]
    size: Size,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Side {
    #[value(alias = "w")]
    White,
    #[value(alias = "b")]
    Black,
}

impl BoardArgs {
    /// A query that says only how boards are read.
    pub fn query(&self) -> Query {
        let Self { chess960, strict, literal_colors, size, .. } = *self;
        let side = self.side.map(|side| match side {
            Side::White => Color::White,
            Side::Black => Color::Black,
        });
        Query { side, chess960, strict, literal_colors, size, ..Query::default() }
    }

    pub fn options(&self) -> Options {
        self.query().options()
    }
}
