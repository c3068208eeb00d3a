//! The flags that say how boards are read.

use crate::chess::{Color, Options, Size};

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
    pub fn options(&self) -> Options {
        let Self { chess960, strict, literal_colors, size, .. } = *self;
        let side_to_move = self.side.map(|side| match side {
            Side::White => Color::White,
            Side::Black => Color::Black,
        });
        Options { side_to_move, chess960, strict, literal_colors, size, ..Options::default() }
    }
}
