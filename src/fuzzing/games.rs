//! The round trip of a game through the writer of PGN.

use crate::chess::pgn::annotation::Comments;
use crate::chess::pgn::export::{Exporter, Header};
use crate::chess::pgn::game::PgnGame;
use crate::chess::pgn::{Reader, Record};
use crate::chess::{Game, Options};

pub fn pgn(text: &[u8]) {
    let records: Vec<_> = Reader::new(text).with_comments().map_while(Result::ok).collect();
    // A reader with no comments to keep scans ordinary movetext in another way.
    let bare: Vec<_> = Reader::new(text).map_while(Result::ok).collect();
    assert!(records.iter().map(Record::text).eq(bare.iter().map(Record::text)));
    for (record, bare) in records.iter().zip(&bare) {
        assert_eq!(end(record), end(bare));
        let Some(written) = end(record).and_then(|_| write(record)) else { continue };
        let again = only_game(&written);
        let (shown, tags) = (String::from_utf8_lossy(&written), again.tags().count());
        assert_eq!(end(&again), end(record), "{shown}");
        assert_eq!(shown.lines().take_while(|line| !line.is_empty()).count(), tags, "{shown}");
        // The first round may still trim a comment, or sort a tag by its new name.
        let settled = write(&again).expect("it was read with no fault");
        assert_eq!(write(&only_game(&settled)).as_ref(), Some(&settled), "{shown}");
    }
}

fn only_game(text: &[u8]) -> Record {
    let mut games: Vec<_> = Reader::new(text).with_comments().map(Result::unwrap).collect();
    assert_eq!(games.len(), 1, "{}", String::from_utf8_lossy(text));
    games.remove(0)
}

fn end(record: &Record) -> Option<(String, u32)> {
    record.end().ok().map(|game: Game| (game.fen(), game.plies_played()))
}

/// `None` for a game with a fault.
fn write(record: &Record) -> Option<Vec<u8>> {
    let game = PgnGame::read(record.text(), true)?.ok()?;
    let (tags, options): (Vec<_>, _) = (record.tags().collect(), game.options(&Options::default()));
    let tags: Vec<_> = tags.iter().map(|(name, value)| (&**name, &**value)).collect();
    let (header, mut written) = (
        Header { board: &game.board, options: &options, tags: &tags, result: game.result },
        Vec::new(),
    );
    Exporter::default().replay(header, Some(Comments(&game.comments)), &mut written).ok()?;
    Some(written)
}
