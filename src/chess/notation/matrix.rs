//! Reads a board drawn as rows of letters or glyphs, top rank first.

use super::faults::{check_shape, unexpected_symbol};
use super::json;
use super::setup::{Pieces, Setup};
use super::words::{cells, read_turn};
use crate::Error;
use crate::chess::{Color, Coord, Options, Piece, Role, Size};

/// The cells of each row.
type Rows = Vec<Vec<char>>;

pub(super) fn read<'a>(text: &str, options: &Options) -> Result<Setup<'a>, Error> {
    let size = options.size;
    let (rows, turn) = if text.starts_with('[') { json::read(text)? } else { split(text, size) };
    let rows = fold(rows, size);

    let mut pieces = Vec::new();
    for (row, cells) in rows.iter().enumerate() {
        for (file, &cell) in cells.iter().enumerate().filter(|&(_, &cell)| !is_filler(cell)) {
            let expected = "a piece, or one of . - _ * for an empty square";
            let piece = Piece::from_char(cell)
                .ok_or_else(|| unexpected_symbol(cell, row, size, expected))?;
            if file < size.files() && row < size.ranks() {
                pieces.push((Coord::new(file, size.ranks() - 1 - row), piece));
            }
        }
    }
    check_shape(&rows.iter().map(Vec::len).collect::<Vec<_>>(), size)?;

    let cells = || rows.iter().flatten();
    let lone_king = !options.literal_colors
        && cells().all(|&cell| is_filler(cell) || cell.is_ascii_uppercase())
        && cells().filter(|&&cell| cell == 'K').count() == 1;
    for (_, piece) in pieces.iter_mut().filter(|(_, piece)| lone_king && piece.role == Role::King) {
        piece.color = Color::Black;
    }
    Ok(Setup { turn, lone_king, ..Setup::new(Pieces::Listed(pieces), options) })
}

/// The last two are what python-chess prints.
pub(crate) fn is_filler(symbol: char) -> bool {
    matches!(symbol, '.' | '-' | '_' | '*' | '·' | '⭘')
}

fn split(text: &str, size: Size) -> (Rows, Option<Color>) {
    let (grid, last) = text.rsplit_once(char::is_whitespace).unwrap_or((text, ""));
    let turn = read_turn(last).filter(|&turn| {
        // Among spaced cells a last `b` is a bishop, unless the grid is complete without it.
        let spaced =
            grid.split([' ', ',', '/', '\t', '\n', '\r']).all(|word| cells(word).count() <= 1);
        turn == Color::White
            || !spaced
            || cells(grid).filter(|&cell| cell != '/').count() >= size.squares()
    });
    let grid = if turn.is_some() { grid.trim_end() } else { text };

    let is_row_end = |c| matches!(c, '\n' | '\r' | '/');
    let rows_by = |is_end: &dyn Fn(char) -> bool| -> Rows {
        grid.split(is_end)
            .map(|row| cells(row).collect::<Vec<_>>())
            .filter(|row| !row.is_empty())
            .collect()
    };
    let words = rows_by(&|c| is_row_end(c) || c.is_whitespace() || c == ',');
    let rows = if words.iter().all(|word| word.len() == size.files()) && size.files() > 1 {
        words
    } else if grid.contains(is_row_end) {
        rows_by(&is_row_end)
    } else if grid.contains(char::is_whitespace) {
        rows_by(&char::is_whitespace)
    } else if words.iter().any(|word| word.len() > 1) {
        words
    } else {
        vec![words.concat()]
    };
    (rows, turn)
}

/// Cuts a plain run of cells, which shows no rows, into the rows of a board that it fills exactly.
fn fold(rows: Rows, size: Size) -> Rows {
    if rows.len() > 1 && rows.iter().any(|row| row.len() != 1) {
        return rows;
    }
    let cells = rows.concat();
    if cells.len() == size.squares() {
        cells.chunks(size.files()).map(<[char]>::to_vec).collect()
    } else {
        rows
    }
}
