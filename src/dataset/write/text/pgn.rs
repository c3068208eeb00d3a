//! Each row as a game of PGN. After a mate search, it is the row's position with its solution.

use std::sync::Arc;

use super::encoder::{RowEncoder, TextFormat};
use crate::chess::notation::result::GameResult;
use crate::chess::pgn::export::{Exporter, Header, Tag};
use crate::chess::pgn::tag::ROSTER;
use crate::chess::{Column, Value};
use crate::dataset::options::InputFormat;
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::cells::{Cell, Tags};
use crate::dataset::rows::chunk::{Chunk, KeptGame};
use crate::dataset::write::layout::{Layout, Values};
use crate::text::escape::printable;

pub(crate) struct Pgn {
    pub layout: Arc<Layout>,
    pub has_comments: bool,
    /// A row with no game is left out, unless it is among the rejects, where it is an escaped line.
    pub is_rejects: bool,
}

impl TextFormat for Pgn {
    fn encoder(&self, chunk: &Chunk) -> Box<dyn RowEncoder + '_> {
        let (mut exporter, mut values) =
            (Exporter::default(), Values::new(&self.layout, &chunk.source));
        Box::new(move |answer: &Answer, bytes: &mut Vec<u8>| {
            let named = self.named_tags(answer, &mut values);
            let is_written = self.write(answer, Tags(&named), &mut exporter, bytes).is_some();
            if !is_written && self.is_rejects {
                let why = answer.error.as_ref().map_or("no game", |error| error.message());
                bytes
                    .extend(format!("% row {}: {}\n", answer.number, printable(why, 1000)).bytes());
            }
        })
    }
}

impl Pgn {
    /// The columns that the user has named, packed as [`Tags`].
    fn named_tags(&self, answer: &Answer, values: &mut Values) -> String {
        let mut tags = String::new();
        for (column, (name, _)) in
            self.layout.columns.iter().enumerate().take_while(|_| self.layout.is_named)
        {
            Tags::append_any(&mut tags, name, values.get(column, answer).to_text(&mut Vec::new()));
        }
        tags
    }

    fn write(
        &self,
        answer: &Answer,
        named: Tags,
        exporter: &mut Exporter,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let (questions, game) =
            (&self.layout.questions, answer.chunk.games[answer.index].as_ref()?);
        let options = &questions.options.for_game(game.chess960);
        let mut tags = own_tags(answer, game);
        if self.layout.is_named {
            tags.retain(|(name, _)| ROSTER.iter().any(|known| known.eq_ignore_ascii_case(name)));
            tags.extend(named.iter());
        }
        let header = Header { board: &game.board, options, tags: &tags, result: game.result };
        if let Some(query) = questions.mate {
            let side = answer.board.side_to_move?;
            let (solution, result) = match answer.board.value(Column::Solution) {
                Some(Value::Text(text)) => {
                    (text, Some(GameResult::Win(if query.defending { !side } else { side })))
                }
                _ => ("", None),
            };
            return exporter
                .problem(
                    Header { board: answer.fen()?.as_bytes(), result, ..header },
                    solution,
                    out,
                )
                .ok();
        } else if questions.columns.contains(Column::GameMovetext) && !self.has_comments {
            let movetext = answer.board.plain_text(Column::GameMovetext).unwrap_or_default();
            return exporter.game(header, movetext, answer.board.report()?, out).ok();
        }
        // With `--plies` the row stands for all its game's positions, and has no verdict.
        (questions.plies || answer.board.verdict.is_some()).then_some(())?;
        exporter
            .replay(header, self.has_comments.then(|| answer.chunk.comments(answer.index)), out)
            .ok()
    }
}

fn own_tags<'a>(answer: &Answer<'a>, game: &'a KeptGame) -> Vec<Tag<'a>> {
    let (mut tags, source) = (Vec::with_capacity(24), &answer.chunk.source);
    let of_folders = source.partitions.iter();
    tags.extend(
        of_folders
            .filter_map(|partition| Some((&*partition.column.name, partition.value.as_deref()?))),
    );
    let of_pgn = source.columns.iter().filter(|_| source.format == Some(InputFormat::Pgn));
    for (index, column) in of_pgn.enumerate() {
        match answer.chunk.cell(answer.index, index) {
            Cell::Text(value) => tags.push((column.name.as_str(), value)),
            Cell::Tags(others) => tags.extend(others.iter()),
            _ => {}
        }
    }
    tags.extend(Tags(&game.tags).iter());
    tags
}
