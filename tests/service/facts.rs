//! The columns that come only by name. The Python tests compare them with python-chess.

use crate::support::{Folder, public_data, run};

fn facts(flags: &str, boards: &[&str]) -> Vec<String> {
    let outcome = run(&format!("eval --format csv {flags}"), boards.join("\n"));
    outcome.text().lines().skip(1).map(str::to_owned).collect()
}

#[test]
fn keys_are_those_of_the_polyglot_specification() {
    let games = ["", "e4", "e4 d5 e5 f5", "e4 d5 e5 f5 Ke2 Kf7", "a4 b5 h4 b4 c4 bxc3 Ra3"];
    let games = games.map(|moves| format!("startpos moves {moves}"));
    let keys =
        "463b96181691fc9c 823c9b50fd114196 22a48b5a8e47ff78 00fdd303c946bdd9 5c3f9b829b279560";
    assert_eq!(run("eval --columns zobrist", games.join("\n")).column("zobrist"), keys);
}

#[test]
fn material_is_counted_on_a_board_of_any_size() {
    let columns = "--columns material,piece_count";
    assert_eq!(facts(columns, &["white Kg1 Pa2 Ra1 black Ke8 Rh8", "junk"]), ["KRPvKR,5", ","]);
    let sized = format!("{columns},zobrist --size 10x10");
    assert_eq!(facts(&sized, &["white Nj1 Kg1 Qa2 Bb1 black Kj10"]), ["KQBNvK,5,"]);
}

#[test]
fn the_plies_that_were_played_stand_beside_an_error() {
    let boards = ["startpos", "startpos moves e4 e5", "startpos moves e4 e5 Ke3 Nc6", "junk"];
    for (flags, more) in [("", ""), ("--mate 1", ",mate_in"), ("--perft 1", ",perft")] {
        let outcome = run(&format!("eval {flags} --columns plies_played{more}"), boards.join("\n"));
        assert_eq!(outcome.exits(1).column("plies_played"), "0 2 2 -");
    }
    assert_eq!(facts("--plies --columns plies_played", &boards[2..3]), ["0", "1", "2"]);
}

#[test]
fn each_pattern_is_found_and_its_near_miss_is_not() {
    for (pieces, patterns) in [
        ("Kg1 Ra8 black Kg8 f7 g7 h7", "backRankMate"),
        ("Kg1 Ra8 Bd3 black Kg8 f7 g7", ""),
        ("Kg1 Nf7 black Kh8 Rg8 g7 h7", "smotheredMate"),
        ("Kg1 Nf7 Bd3 black Kh8 Rg8 g7", ""),
        ("Kg1 Rh1 Ne7 black Kh7 g7", "anastasiaMate"),
        ("Kg1 Rh7 Nf6 black Kh8", "arabianMate"),
        ("Kg1 Re8 Nf6 e5 black Ke7 f7 Bd6", "hookMate"),
        ("Kg1 Ba6 Bf4 black Kc8 Rd8 d7", "bodenMate"),
        ("Kg1 Be5 Bd5 black Kh8 h7", "doubleBishopMate"),
        ("Kg1 Qe5 f4 black Kd6 Qc6 Rd7", "dovetailMate"),
    ] {
        let rows = facts("--columns verdict,mate_patterns", &[&format!("white {pieces}")]);
        assert_eq!(rows, [format!("checkmate,{patterns}")], "{pieces}");
    }
}

#[test]
fn a_search_gives_its_line_in_san_with_the_pattern_at_its_end() {
    let board = "4r2k/6pp/7N/3Q4/8/8/8/6K1 w";
    let rows = facts("--mate 2 --columns keys_san,line_san,mate_patterns", &[board]);
    assert_eq!(rows, ["Qg8+,Qg8+ Rxg8 Nf7#,smotheredMate"]);
    assert_eq!(facts("--mate 2 --columns mate_patterns", &[board]), ["smotheredMate"]);
}

#[test]
fn a_name_that_both_have_goes_to_what_describes_the_row_with_a_warning() {
    let folder = Folder::new();
    folder.write("a.csv", "fen,material\n7k/8/8/8/8/8/8/K7 w,wood\n");
    folder.write("a.pgn", "[material \"wood\"]\n[FEN \"7k/8/8/8/8/8/8/K7 w\"]\n\n*\n");
    for (input, meant, other) in [
        ("a.csv", "wood", "queenside_material"),
        ("a.pgn", "wood", "queenside_material"),
        ("a.csv --plies", "KvK", "input_material"),
        ("a.pgn --plies", "KvK", "input_material"),
    ] {
        let bare = folder.run(&format!("eval {input} --columns material")).says(other);
        assert_eq!(bare.column("material"), meant, "{input}");
        let tested = folder.run(&format!("eval {input} --columns row --where material='{meant}'"));
        assert_eq!(tested.says(other).column("row"), "1");
        let both = folder.run(&format!("eval {input} --columns input_material,queenside_material"));
        assert_eq!(
            ["input_material", "queenside_material"].map(|name| both.column(name)),
            ["wood", "KvK"]
        );
        assert!(!both.stderr.contains("warning"), "{}", both.stderr);
    }
    folder.write("b.csv", "fen,check\nstartpos,yes\n");
    assert_eq!(folder.run("eval b.csv --where check").says("--only").column("row"), "1");
}

#[test]
#[ignore = "needs the public data"]
fn patterns_agree_with_the_themes_of_lichess() {
    let puzzles = format!("{}/files/puzzles.csv", public_data());
    let rows = run(&format!("eval {puzzles} --play all --columns Themes,mate_patterns"), "").rows();
    for pattern in ["backRankMate", "smotheredMate", "anastasiaMate", "hookMate"] {
        let count = |columns: &[&str]| {
            let names = |row: &serde_json::Value, column| row[column].to_string().contains(pattern);
            rows.iter().filter(|row| columns.iter().all(|&column| names(row, column))).count()
        };
        let [theirs, ours] = [count(&["Themes"]), count(&["mate_patterns"])];
        let both = count(&["Themes", "mate_patterns"]);
        assert!(both > 0 && 10 * both >= 9 * theirs.max(ours), "{pattern}: {theirs} {ours} {both}");
    }
}

#[test]
fn an_illegal_move_has_its_fault_in_a_column_and_in_words() {
    let board = "4k3/4r3/8/8/8/8/4NP2/4K2R w - -";
    for (claim, fault, words) in [
        ("Qd1", "no_such_piece", "has no such piece"),
        ("a3", "no_such_piece", "has no such piece"),
        ("f5", "cannot_reach", "cannot reach that square"),
        ("f3=Q", "cannot_reach", "cannot reach that square"),
        ("Nc3", "king_in_check", "would have the king in check"),
        ("O-O", "cannot_castle", "cannot castle"),
        ("e1g1", "cannot_castle", "cannot castle"),
    ] {
        let table = format!("fen,claim\n{board},{claim}\n");
        assert_eq!(facts("--grade claim --columns played_fault", &[&table]), [fault], "{claim}");
        run("eval", format!("{board} moves {claim}")).says(&format!("for white, who {words}"));
    }
}

#[test]
fn false_marks_are_counted_in_a_game_file_but_evaluations_are_none() {
    let game =
        "[Event \"?\"]\n\n1. f3+ e5+- 2. g2xg4# {+} Qh4+!! =+ 0-1\n\n1. e4=+ e5 2. Nf3+/- *\n";
    assert_eq!(facts("--columns false_marks", &[game]), ["3", "0"]);
    let by_ply = run("eval --plies --columns false_marks", game).column("false_marks");
    assert_eq!(by_ply, "1 0 2 0 - 0 0 0 -");
}
