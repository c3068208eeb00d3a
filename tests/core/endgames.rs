//! Endgame tables, against published distances, and against their own successors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use queenside::chess::{
    self, Game, Keys, MateQuery, MateSolver, MateStatus, Options, Position, Tablebase, Verdict,
};
use queenside::{Effort, ErrorKind, Kernel};

use crate::public_data::read;
use crate::{game, names};

fn dtm(tables: &Tablebase, position: &Position) -> Option<i32> {
    tables.score(position).unwrap().unwrap_or_else(|| panic!("{position} has no score")).dtm()
}

fn fen_of(pieces: &[u8], squares: impl Iterator<Item = usize>, turn: char) -> Option<String> {
    let mut board = [b'.'; 64];
    for (&piece, square) in pieces.iter().zip(squares) {
        let is_misplaced = piece.eq_ignore_ascii_case(&b'p') && !(8..56).contains(&square);
        if std::mem::replace(&mut board[square], piece) != b'.' || is_misplaced {
            return None;
        }
    }
    let mut ranks = board.chunks(8).map(String::from_utf8_lossy).collect::<Vec<_>>().join("/");
    for run in (1..=8).rev() {
        ranks = ranks.replace(&".".repeat(run), &run.to_string());
    }
    Some(format!("{ranks} {turn} - -"))
}

/// The score must be the best over the legal moves, by the scalar move generator.
fn assert_follows(tables: &Tablebase, position: &Position) {
    let rank = |dtm: Option<i32>| {
        dtm.map_or(0, |plies| if plies > 0 { 1000 - plies } else { -1000 - plies })
    };
    let mut best = (position.legal_moves().is_empty() && position.is_check()).then_some(0);
    for (index, mv) in position.legal_moves().enumerate() {
        let mut after = *position;
        after.play_unchecked(mv);
        let own = dtm(tables, &after).map(|plies| if plies > 0 { -plies - 1 } else { 1 - plies });
        best = if index == 0 || rank(own) > rank(best) { own } else { best };
        if after.en_passant().is_some() {
            assert_follows(tables, &after);
        }
    }
    assert_eq!(dtm(tables, position), best, "{position}");
}

fn assert_sample_follows(tables: &Tablebase, pieces: &[u8], tries: usize) {
    let mut random = fastrand::Rng::with_seed(37);
    for turn in ['w', 'b'].into_iter().cycle().take(tries) {
        let fen = fen_of(pieces, std::iter::repeat_with(|| random.usize(..64)), turn);
        if let Some(position) = fen.and_then(|fen| fen.parse().ok()) {
            assert_follows(tables, &position);
        }
    }
}

#[test]
fn every_entry_of_a_small_ending_follows_from_its_successors() {
    let tables = Tablebase::default();
    for (pieces, turn) in [(b"KkR", 'w'), (b"KkR", 'b'), (b"Kkp", 'w'), (b"Kkp", 'b')] {
        for squares in 0..64 * 64 * 64 {
            let fen =
                fen_of(pieces, [0, 6, 12].into_iter().map(|shift| squares >> shift & 63), turn);
            if let Some(position) = fen.and_then(|fen| fen.parse().ok()) {
                assert_follows(&tables, &position);
            }
        }
    }
}

#[test]
fn a_sample_of_each_ending_follows_from_its_successors() {
    let (tables, pieces) = (Tablebase::default(), b"QRBNPqrbnp");
    for (index, &first) in pieces.iter().enumerate() {
        for &second in &pieces[index..] {
            assert_sample_follows(&tables, &[b'K', b'k', first, second], 3000);
        }
    }
}

#[test]
fn the_best_moves_keep_the_score() {
    let tables = Tablebase::default();
    let best = |fen: &str| names(tables.best_moves(&fen.parse().unwrap()).unwrap());
    assert_eq!(best("k7/2P5/1K6/8/8/8/8/8 w"), "c7c8q c7c8r");
    assert_eq!(best("8/k1P5/2K5/8/8/8/8/8 w"), "c7c8r");
    assert_eq!(best("8/8/8/8/8/2k5/1R6/7K b"), "c3b2");
    assert_eq!(best("k1R5/8/1K6/8/8/8/8/8 b"), "");
}

#[test]
fn some_positions_have_no_score() {
    let odd = ["4k3/8/8/8/8/8/8/4K2R w K", "8/8/8/8/8/8/r7/4K3 w", "4k3/8/8/8/8/8/8/P3K3 w"];
    for fen in ["startpos", "4k3/8/8/8/8/8/PPP5/4K3 w"].iter().chain(&odd) {
        assert_eq!(Tablebase::default().score(&fen.parse().unwrap()), Ok(None), "{fen}");
    }
}

#[test]
fn every_kernel_tells_insufficient_material_from_other_minor_pieces() {
    let mut random = fastrand::Rng::with_seed(37);
    let mut fen = |_| {
        let (count, turn) = (random.usize(..5), random.choice(['w', 'b'])?);
        let minor = std::iter::repeat_with(|| b"BBbbNn"[random.usize(..6)]).take(count);
        let pieces: Vec<_> = minor.chain(*b"Kk").collect();
        fen_of(&pieces, std::iter::repeat_with(|| random.usize(..64)), turn)
    };
    let fens: Vec<_> = (0..20_000).filter_map(&mut fen).collect();
    for kernel in Kernel::available() {
        let mut options = Options::default();
        options.kernel = kernel;
        for (fen, report) in fens.iter().zip(chess::evaluate_all(&fens, &options)) {
            assert_eq!(report, Game::read(fen, &options).map(|game| game.report()), "{fen}");
        }
    }
}

#[test]
fn insufficient_material_is_a_draw_with_no_table() {
    let tables = Tablebase::for_five_pieces(0);
    assert_eq!(dtm(&tables, &"k7/1b6/8/8/8/8/8/1B1BK3 w".parse().unwrap()), None);
    assert!(tables.score(&"k7/1b6/8/8/8/8/8/2B1K3 w".parse().unwrap()).is_err());
}

#[test]
fn little_memory_changes_no_score_or_is_refused() {
    let (small, large) = (Tablebase::for_five_pieces(10 << 20), Tablebase::default());
    for fen in ["k7/8/8/8/8/8/8/1BNK4 w", "k7/r7/8/8/8/8/8/2QK4 w"].repeat(2) {
        let position = fen.parse().unwrap();
        assert_eq!(dtm(&small, &position), dtm(&large, &position));
    }
    let error = small.score(&"k7/r7/8/8/8/8/8/1BRK4 w".parse().unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverLimit);
    assert!(error.message().starts_with("the table of KRBvKR needs 5"), "{error}");
}

#[test]
fn threads_that_want_more_than_fits_all_get_their_scores() {
    let fens = ["k7/8/8/8/8/8/8/1BNK4 w", "k7/r7/8/8/8/8/8/2QK4 b", "k7/p7/8/8/8/8/8/2RK4 w"];
    let positions = fens.map(|fen| fen.parse::<Position>().unwrap());
    let (small, large) = (Tablebase::for_five_pieces(30 << 20), Tablebase::default());
    std::thread::scope(|scope| {
        for position in positions.iter().chain(&positions) {
            scope.spawn(|| assert_eq!(small.best_moves(position), large.best_moves(position)));
        }
    });
}

#[test]
fn a_mate_search_answers_the_same_with_tables() {
    let (tables, mut random) = (Tablebase::default(), fastrand::Rng::with_seed(37));
    let alone = MateSolver::with_memory(16 << 20).unwrap();
    let (helped, mut mates) = (alone.clone().with_tablebase(tables.clone()), 0);
    for pieces in [&b"KkQ"[..], b"KkP", b"KkRR", b"KkQr", b"Kkqp", b"KkPp"].repeat(150) {
        let turn = random.choice(['w', 'b']).unwrap();
        let Some(fen) = fen_of(pieces, std::iter::repeat_with(|| random.usize(..64)), turn) else {
            continue;
        };
        let Ok(position) = fen.parse::<Position>() else { continue };
        let mut query = MateQuery::within(random.u32(4..=5));
        query.defending = dtm(&tables, &position).map_or(random.bool(), |plies| plies <= 0);
        (query.keys, query.solution) =
            (random.choice([Keys::Shortest, Keys::All, Keys::One]).unwrap(), true);
        let [expected, found] = [&alone, &helped]
            .map(|solver| solver.solve(&game(&fen), query, Effort::default().threads(1)).unwrap());
        assert_eq!(found, expected, "{fen} {query:?}");
        mates += usize::from(found.status == MateStatus::Found);
    }
    assert!(mates > 50, "{mates}");
}

#[test]
fn long_mates_and_draws_are_settled_by_tables() {
    let solver = MateSolver::default();
    for (fen, moves, defending, any_mate, length) in [
        ("2K5/8/8/2k5/8/8/8/R7 w", 30, false, false, Some(13)),
        ("2K5/8/8/2k5/8/8/8/R7 w", 13, false, true, Some(13)),
        ("2K5/8/8/2k5/8/8/8/R7 w", 12, false, false, None),
        ("k7/8/8/8/8/8/8/1BNK4 w", 60, false, false, Some(25)),
        ("k7/8/8/8/8/8/P7/K7 w", 250, false, false, None),
        ("k7/8/8/8/8/8/P7/K7 b", 250, true, false, None),
        ("k7/8/1K6/8/8/8/8/2R5 b", 250, true, false, Some(2)),
    ] {
        let mut query = MateQuery::within(moves);
        (query.defending, query.any_mate) = (defending, any_mate);
        let mate = solver.solve(&game(fen), query, Effort::default()).unwrap();
        let status = length.map_or(MateStatus::None, |_| MateStatus::Found);
        assert_eq!((mate.status, mate.mate_within), (status, length), "{fen}");
        let mut end: Position = fen.parse().unwrap();
        mate.line_moves().into_iter().for_each(|mv| end.play(mv).unwrap());
        assert_eq!(end.verdict() == Verdict::Checkmate, length.is_some(), "{fen}");
    }
}

/// The side with more pieces comes first, each from its queens down. So in this order an ending follows
/// those that it promotes to, and is near them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ending {
    has_defender: bool,
    sides: [Vec<usize>; 2],
}

impl Ending {
    const LETTERS: &str = "KQRBNP";

    fn of(position: &Position) -> Self {
        let mut sides = [vec![], vec![]];
        for (_, piece) in position.pieces() {
            sides[piece.color as usize].extend(Self::LETTERS.find(piece.role.letter()));
        }
        sides.iter_mut().for_each(|side| side.sort_unstable());
        sides.sort_by_key(|side| (Reverse(side.len()), side.clone()));
        Self { has_defender: sides[1].len() > 1, sides }
    }

    fn pieces(&self) -> String {
        let letters = |side: &[usize]| {
            side.iter().map(|&role| &Self::LETTERS[role..=role]).collect::<String>()
        };
        letters(&self.sides[0]) + &letters(&self.sides[1]).to_lowercase()
    }
}

/// The published positions with their plies to mate.
fn published() -> BTreeMap<Ending, Vec<(Position, Option<i32>)>> {
    let mut endings = BTreeMap::<_, Vec<_>>::new();
    for (name, counts_moves) in [("endgames/mates.csv", true), ("endgames/longest.csv", false)] {
        for line in read(name).lines().skip(1) {
            let (fen, number) = line.split_once(',').unwrap();
            let (position, number): (Position, i32) =
                (fen.parse().unwrap(), number.parse().unwrap());
            let plies = if counts_moves { 2 * number - i32::from(number > 0) } else { number };
            let plies = Some(plies).filter(|&plies| plies != 0);
            endings.entry(Ending::of(&position)).or_default().push((position, plies));
        }
    }
    endings
}

/// With `QUEENSIDE_TEST_ALL_TABLES`, it builds every ending of five pieces, which takes 16 GiB.
#[test]
#[ignore = "needs public data"]
fn the_published_distances_agree() {
    let (tables, mut checked) = (Tablebase::for_five_pieces(16 << 30), 0);
    let has_time = std::env::var_os("QUEENSIDE_TEST_ALL_TABLES").is_some();
    for (ending, positions) in published() {
        let pieces = ending.pieces();
        if has_time || pieces.len() < 5 || ["KBBkn", "KRBkr", "KNNNk"].contains(&&*pieces) {
            eprintln!("{pieces}");
            for (position, plies) in &positions {
                assert_eq!(dtm(&tables, position), *plies, "{position}");
            }
            assert_sample_follows(&tables, pieces.as_bytes(), 1000);
            checked += positions.len();
        }
    }
    assert!(checked > 1000, "{checked}");
}
