//! The flags that say how boards are read.

use crate::chess::Size;
use crate::wire::proto;

#[derive(clap::Args)]
#[command(next_help_heading = "Boards")]
pub(super) struct BoardArgs {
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
    pub fn size(&self) -> Size {
        self.size
    }

    pub fn options(&self) -> proto::BoardOptions {
        let side_to_move = match self.side {
            None => proto::Color::Unspecified,
            Some(Side::White) => proto::Color::White,
            Some(Side::Black) => proto::Color::Black,
        };
        let size = proto::Size { files: self.size.files() as u32, ranks: self.size.ranks() as u32 };
        proto::BoardOptions {
            side_to_move: side_to_move.into(),
            chess960: self.chess960,
            strict: self.strict,
            literal_colors: self.literal_colors,
            size: (self.size != Size::STANDARD).then_some(size),
            ..Default::default()
        }
    }
}
