//! The core's reader of PGN.

use std::io::{self, Read};

use queenside::chess::{Position, pgn};

fn ends(text: impl Read) -> Vec<Result<String, String>> {
    let end = |record: io::Result<pgn::Record>| {
        let game = record.map_err(|error| error.to_string())?.end();
        game.map(|game| game.fen()).map_err(|error| error.to_string())
    };
    pgn::Reader::new(text).map(end).collect()
}

#[test]
fn a_fault_ends_only_its_own_game_wherever_a_block_ends() {
    let games = b"\xef\xbb\xbf[White \"J\xf6rg\"]\n{start} 1. e4 {one} (1. d4) e5 $1 *\n\n\
        [Event \"x\"]\n1. e4 e4 1-0\n[Variant \"Atomic\"]\n1. e4 *\n\ne4 e5\n\nd4 d5 *\n";
    let first = pgn::Reader::new(&games[..]).with_comments().next().unwrap().unwrap();
    assert!(first.tags().eq([("White".into(), "Jörg".into())]));
    assert!(first.comments().eq(["start", "one", ""]));
    let once = ends(&games[..]);
    assert_eq!(
        once.iter().map(Result::is_ok).collect::<Vec<_>>(),
        [true, false, false, true, true]
    );
    let all = ends(&games.repeat(20_000)[..]);
    assert!(all.len() == 100_000 && all.chunks(5).all(|some| some == once));
}

#[test]
fn an_endless_game_is_refused() {
    let all = ends(b"1. e4 * 1. d4 {".chain(io::repeat(b'x')));
    assert!(matches!(&all[..], [Ok(_), Err(error)] if error.contains("over the limit")));
}

#[test]
#[ignore = "needs the public data"]
fn the_moves_of_real_games_lead_to_their_ends() {
    let data = std::env::var("QUEENSIDE_TEST_DATA").unwrap();
    let file = std::fs::File::open(format!("{data}/files/lichess.pgn")).unwrap();
    let records: Vec<_> = pgn::Reader::new(file).map(Result::unwrap).collect();
    assert_eq!(records.len(), 438);
    for record in records {
        let (mut position, moves) = (Position::START, record.moves().unwrap());
        moves.iter().for_each(|&mv| position.play(mv).unwrap());
        assert_eq!(position.to_string(), record.end().unwrap().fen());
        let played = record.plies().unwrap().filter_map(|ply| ply.played?.unwrap().to_move());
        assert!(played.eq(moves));
    }
}
