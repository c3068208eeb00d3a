//! The cells of a table's row as the tags of its game.

use super::nested::for_each_member;
use super::roles::{Role, Roles};
use super::row::Record;
use crate::chess::pgn::cell::CellGame;
use crate::dataset::options::Play;
use crate::dataset::read::limits::MAX_NESTING;
use crate::dataset::rows::cells::{Cell, Tags};

/// They are packed as [`Tags`]. The tags of a whole game in a cell come last, so that they count.
pub(super) fn tags_of(roles: &Roles, record: &impl Record, game: &CellGame) -> String {
    let mut tags = String::new();
    record.for_each_cell(&roles.names, |name, cell| add_cell(roles, &[name], cell, &mut tags));
    game.tags.iter().for_each(|(name, value)| Tags::append_any(&mut tags, name, value));
    tags
}

/// The member `rating` of a column `white` becomes `white_rating`. Those of a column of tags keep their names.
fn add_cell(roles: &Roles, path: &[&str], cell: Cell, tags: &mut String) {
    let holds_tags = ["tags", "headers"].iter().any(|name| path[0].eq_ignore_ascii_case(name));
    let add_member =
        |key: &str, member: Cell| add_cell(roles, &[path, &[key]].concat(), member, tags);
    if is_written_as_game(roles, path)
        || path.len() <= MAX_NESTING && for_each_member(cell, add_member)
    {
        return;
    }
    let name = path[usize::from(holds_tags && path.len() > 1)..].join("_");
    Tags::append_any(tags, &name, cell.text(&mut Vec::new()));
}

fn is_written_as_game(roles: &Roles, path: &[&str]) -> bool {
    // The writer keeps the spelling of a tag FEN.
    path.last() != Some(&"FEN")
        && roles.picks.iter().any(|(role, pick)| {
            (*role == Role::Board || *role == Role::Moves && roles.play == Some(Play::All))
                && roles.names[pick.column] == path[0]
                && pick.keys.iter().eq(&path[1..])
        })
}
