//! Games, in PGN, in tables and in text.

use serde_json::json;

use crate::support::{CHECK, Folder, START, run};

const FOOL: &str = "1. f3 e5 2. g4 Qh4#";
/// With no queen, the fool's mate cannot be played.
const NO_QUEEN: &str = "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

fn verdicts(words: &str, input: &str) -> String {
    run(words, input).exits(0).column("verdict")
}

#[test]
fn one_flaw_loses_no_game() {
    let tags = [
        "[Site “x”]",
        "[Site \"x]",
        "[Site x\"]",
        "[Site \"x\"",
        "Site \"x\"]",
        "[Variant \"Standard Chess\"]",
    ];
    let movetexts = [
        "1. f3 {a {b} c} e5 2. g4 Qh4# 0–1",
        "1. f3 {a { b} e5 2. g4 {c}} Qh4# 0 - 1",
        "1. f3N e5± N 2. g4 (2. e4)) Qh4#0-1",
        "1.\u{200b}f3\u{a0}e5 2. g4 Qh4#*",
        "1. f3 e5 2. g4 Qh4# 1/2-0 1/2-0",
    ];
    let games = tags
        .map(|tag| format!("{tag}\n\n{FOOL}"))
        .into_iter()
        .chain(movetexts.map(|text| format!("\n{text}")));
    for game in games {
        let pgn = format!("[Event \"a\"]\n{game}\n\n[Event \"b\"]\n\n1. e4 *\n");
        assert_eq!(verdicts("eval", &pgn), "checkmate safe", "{pgn}");
    }
    run("eval", "1. e4 e5 2. Lc4 *\n").exits(1).says("another language");
}

#[test]
fn games_are_told_apart_from_each_other_and_from_stray_text() {
    assert_eq!(
        verdicts("eval", &format!("1. e4 e5\n{FOOL}\n1. d4\n1. c4\n")),
        "safe checkmate safe safe"
    );
    assert_eq!(verdicts("eval", &format!("[FEN \"{CHECK}\"]\n[FEN \"{START}\"]\n")), "check safe");
    let titled = format!("[Event \"a\"]\n\n{FOOL} 0-1\n\nRound two\n\n[Event \"b\"]\n\n1. e4 *\n");
    let outcome = run("eval", titled).exits(0).says("line 5: \"Round two\" is no game");
    assert_eq!(outcome.column("Event"), "a b");

    let may_castle = "1. e4 e5 2. Nf3 Nf6 3. Be2 Be7";
    let turn = |result, end| {
        run("eval", format!("[Result \"{result}\"]\n\n{may_castle} {end}\n")).column("side_to_move")
    };
    assert_eq!(
        [turn("0-0", "0-0"), turn("0-0", "4. 0-0"), turn("*", "0-0")],
        ["white", "black", "black"]
    );
}

#[test]
fn a_cell_of_moves_is_read_in_every_spelling_and_needs_no_flag() {
    let cells = [
        FOOL,
        "f3 e5 g4 Qh4",
        "f2f3;e7e5;g2g4;d8h4",
        "1. f3 { [%clk 0:03:00] } 1... e5 2. g4?? (2. e4) Qh4# 0-1",
        "[Event \"a, b\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n",
        "['f3', 'e5', 'g4', 'Qh4#']",
        "['f3' 'e5' 'g4' 'Qh4#']",
    ];
    for (cell, name) in cells.into_iter().flat_map(|cell| [(cell, "moves"), (cell, "game")]) {
        let quoted = cell.replace('"', "\"\"");
        for table in
            [format!("n,{name}\n1,\"{quoted}\"\n"), json!({"n": 1, name: cell}).to_string()]
        {
            assert_eq!(verdicts("eval", &table), "checkmate", "{table}");
        }
    }
    assert_eq!(verdicts("eval", "id,line\n7,f3;e5;g4;Qh4\n8,e4;e5;Nf3;Nc6\n"), "checkmate safe");
    assert_eq!(verdicts("eval", &format!("Board,opening,all\n3,1. f3 e5,{FOOL}\n")), "checkmate");
    assert_eq!(verdicts("eval", r#"{"moves":["f3","e5","g4","Qh4"]}"#), "checkmate");
    assert_eq!(
        verdicts("eval", &format!("f3 e5 g4 Qh4\n{CHECK}\n{FOOL}\ne2e4\n")),
        "checkmate check checkmate safe"
    );
}

#[test]
fn a_row_with_no_moves_is_a_game_only_if_it_looks_like_one() {
    let table = format!(
        "white,black,elo,date,moves\na,b,1,x,{FOOL}\nc,d,2,y,\nTotal,,3,,\ne,f,3,z,**{FOOL}**\n"
    );
    assert_eq!(run("eval", table).exits(1).column("verdict"), "checkmate safe - -");
}

#[test]
fn a_start_position_counts_wherever_it_first_appears() {
    let usual = format!("{}\n", json!({"moves": FOOL, "headers": {"Site": "x"}}));
    let starts = [
        json!({"moves": FOOL, "initialFen": NO_QUEEN}),
        json!({"moves": FOOL, "FEN": NO_QUEEN}),
        json!({"moves": FOOL, "headers": {"FEN": NO_QUEEN}}),
        json!({"moves": format!("[FEN \"{NO_QUEEN}\"]\n{FOOL}")}),
    ];
    let tables = [1, 100].into_iter().flat_map(|before| {
        let json = starts.iter().map(|start| format!("{}{start}\n", usual.repeat(before)));
        let rows = format!(",{FOOL}\n").repeat(before);
        let csv =
            ["FEN", "start_fen"].map(|name| format!("{name},moves\n{rows}{NO_QUEEN},{FOOL}\n"));
        json.chain(csv).collect::<Vec<_>>()
    });
    for table in tables {
        for words in ["eval --drop checkmate", "eval --drop checkmate --play all"] {
            assert_eq!(run(words, &table).column("error_code"), "illegal_move", "{words}: {table}");
        }
    }
    let ended = json!({"moves": FOOL, "lastFen": "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3"});
    assert_eq!(verdicts("eval --play all", &ended.to_string()), "checkmate");
}

#[test]
fn a_variant_column_acts_as_the_tag_does() {
    let usual = format!("{}\n", json!({"moves": FOOL})).repeat(50);
    let tables = [
        format!("Variant,moves\nStandard,{FOOL}\n,{FOOL}\natomic,{FOOL}\n"),
        format!("rules,moves\nchess,{FOOL}\nkingofthehill,{FOOL}\n"),
        format!("{usual}{}", json!({"moves": FOOL, "variant": "antichess"})),
        json!({"moves": FOOL, "variant": {"key": "horde"}}).to_string(),
    ];
    for table in tables {
        assert_eq!(
            run("eval --drop checkmate", &table).column("error_code"),
            "unsupported",
            "{table}"
        );
    }
    let castles = "variant,fen\nchess960,4k3/8/8/8/8/8/8/1R4K1 w Q - 0 1 moves O-O-O\n";
    assert_eq!(verdicts("eval", castles), "safe");
}

#[test]
fn a_file_named_for_positions_gets_positions() {
    let folder = Folder::new();
    folder.write("games.pgn", "1. e4 *\n\n1. e5 *\n");
    let after = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -";
    folder.run("eval games.pgn -o out.fen").exits(1);
    assert_eq!(folder.read("out.fen"), format!("{after} 0 1\n").as_bytes());
    folder.run("eval games.pgn -o out.epd --drop error --rejects bad.fen").exits(1);
    assert_eq!(folder.read("out.epd"), format!("{after} hmvc 0; fmvn 1;\n").as_bytes());
    assert!(folder.read("bad.fen").starts_with(b"# row 2: games.pgn, line 3"));

    folder.write("suite.epd", format!("{after} id \"kept\";\n"));
    folder.run("eval suite.epd -o same.epd").exits(0);
    assert_eq!(folder.read("same.epd"), folder.read("suite.epd"));
}

#[test]
fn what_the_standard_or_common_tools_write_is_one_game() {
    let from_zero = format!("[FEN \"{}0\"]\n", &START[..START.len() - 1]);
    let (head, tail) = START.split_once(" KQ").unwrap();
    for game in [
        format!("{from_zero}0. f3 {{a}} e5 1. g4 Qh4#"),
        "0. f3 e5\n1. g4 Qh4#".into(),
        format!("[Site \"a\"]\n[FEN\n\"{START}\"]\n[\nWhite\r\n\"b\"\n]\n{FOOL}"),
        format!("[Site \"a\"]\n[FEN \"{head}\r\nKQ{tail}\"]\n{FOOL}"),
        "1. f3 <> 2. g4 e5 3. --! Qh4#".into(),
        "1. f3 ! D 1... e5 2. g4 Qh4# D".into(),
        "1. f3 {better is 1. d4 {says the book} e5 2. g4 Qh4#".into(),
        "1. f3 {expecting 1... d5 {says the book} e5 2. g4 Qh4#".into(),
        "1. f3 e5 2. g4 {better is 2. d4 {says the book} Qh4#".into(),
    ] {
        let pgn = format!("[Event \"a\"]\n{game} *\n\n1. e4 e5\n1. d4 *\n");
        assert_eq!(verdicts("eval", &pgn), "checkmate safe safe", "{pgn}");
    }
    let wrapped = run("eval", "[Event \"a\"]\n[Site \"long\nname\"]\n1. e4 *");
    assert_eq!(wrapped.column("Site"), "long name");
    run("eval", "1. e4 e5 2. D f3 *").exits(1);
}

#[test]
fn a_stray_brace_costs_a_warning_unless_the_numbers_show_a_lost_one() {
    for (text, line) in [
        (format!("}}\n[Event \"a\"]\n{FOOL}"), 1),
        (format!("}} {FOOL}"), 1),
        ("[Event \"a\"]\n1. f3 } e5 2. g4} Qh4#".into(), 2),
        ("moves\n1. f3 e5 } 2. g4 Qh4#".into(), 2),
    ] {
        let outcome = run("eval", &text).exits(0).says(&format!("line {line}: a '}}' closes"));
        assert_eq!(outcome.column("verdict"), "checkmate", "{text}");
    }
    for lost in [
        "1. e4 {good 1... e5 2. Nf3 {fine} Nc6 3. Bc4 *",
        "1. e4 {good 1... e5 2. Nf3 {fine} Nc6 *",
        "1. e4 e5 Nf3 Nc6} 2. Bc4 *",
    ] {
        assert_eq!(run("eval", lost).column("error_code"), "malformed", "{lost}");
    }
}

#[test]
fn text_around_the_moves_of_a_cell_is_named() {
    for (cell, named) in
        [("Game:\n1. e4 e5", "\"Game:\" stands"), ("1. e4 * 1. d4", "\"1. d4\" follows")]
    {
        run("eval --moves-column game", json!({"game": cell}).to_string()).exits(1).says(named);
    }
}

#[test]
fn damage_to_a_tag_line_never_changes_the_number_of_games() {
    const TAGS: [&str; 8] = [
        "[Event \"Open e4\"]",
        "[Site \"https://example.org/a\"]",
        "[Date \"2025.05.01\"]",
        "[White \"Player, A\"]",
        "[Result \"1-0\"]",
        "[WhiteElo \"1500\"]",
        "[EventDate \"2025.04.30\"]",
        "[ECO \"B20\"]",
    ];
    const MOVES: [&str; 3] = ["1. e4 e5 2. Nf3 1-0", "1.e4 {a} e5 {b} 2.Nf3 1-0", "e4 e5 Nf3 1-0"];
    const STRAYS: [&str; 26] = [
        ",", ".", ";", ":", "\"", "'", "[", "]", "{", "}", "(", ")", "*", "%", "$", "\\", "/", "-",
        " ", "\t", "\n", "x", "1", "é", " x y", "\u{200b}",
    ];
    let (mut random, mut games) = (fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..12_000 {
        let mut tags = TAGS.map(String::from);
        let (line, stray) = (&mut tags[random.usize(..8)], STRAYS[random.usize(..STRAYS.len())]);
        let at = random.usize(..line.len());
        match random.u8(..7) {
            0 => line.insert_str(at, stray),
            1 => line.replace_range(at..=at, stray),
            2 => _ = line.remove(at),
            3 => line.truncate(at),
            4 => *line = line.split_off(at),
            5 => line.insert_str(0, stray),
            _ => line.push_str(stray),
        }
        let gap = ["\n", "\n\n"][random.usize(..2)];
        games.push(format!("{}{gap}{}{gap}", tags.join("\n"), MOVES[random.usize(..3)]));
    }
    let rows = run("eval --input-format pgn --columns plies_played,error", games.concat()).rows();
    for (row, game) in rows.iter().zip(&games) {
        assert!(row["plies_played"] == 3 || row["error"].is_string(), "{row}\n{game}");
    }
    assert_eq!(rows.len(), games.len());
    assert!(rows.iter().filter(|row| row["error"].is_string()).count() < games.len() / 50);
}

#[test]
fn a_stray_mark_after_a_tag_loses_no_tag_and_a_lost_fen_is_an_error() {
    let outcome =
        run("eval", "[Event \"a\"]\n[White \"x\"],\n[Black \"y\"]\n\n1. e4 e5 *\n").exits(0);
    assert_eq!([outcome.column("White"), outcome.column("Black")], ["x", "y"]);
    let lost = "[Event \"a\"]\n[FEN \"]4k3/8/8/8/8/8/4P3/4K3 w - -\"]\n[White \"x\"]\n\n1. e4 *\n";
    assert_eq!(run("eval", lost).column("error_code"), "malformed");
    let headless = lost.replace("[FEN \"]", "");
    assert_eq!(run("eval", headless).column("error_code"), "malformed");
}

#[test]
fn numeric_moves_are_an_error_and_no_game_without_moves() {
    for input in [
        "[Event \"a\"]\n\n1. 6263 5755 2. 7274 4884 0-1\n",
        "[Event \"a\"]\n\n1 5254 5755 *\n",
        "[Event \"a\"]\n\n1.5254 *\n",
        "id,pgn\na,1. e4 e5 2. 7163\n",
    ] {
        run("eval", input).exits(1).says("numeric notation");
    }
    run("eval --input-format pgn", "1. 5254 5755 *\n").exits(1).says("numeric notation");
}

#[test]
fn a_game_after_a_semicolon_is_no_comment() {
    let lines = format!(";{FOOL}\n;1. Openings\n; 1. e4 is next\n;1.d4 d5 2.c4\n");
    assert_eq!(verdicts("eval", &lines), "checkmate safe");
    assert_eq!(run("eval", ";1.e5 e4\n").column("error_code"), "illegal_move");
    assert_eq!(verdicts("eval", &format!("id,transcript\na,;{FOOL}\n")), "checkmate");
}

#[test]
fn a_pgn_file_needs_neither_tags_nor_numbers() {
    let folder = Folder::new();
    for (text, plies) in [
        ("e4 e5 Nf3 Nc6\nBc4 Nf6 1-0\n\nd4 d5 c4 e6\nNc3 *\n", "6 5"),
        ("e4 e5\nd4 d5 1-0\nc4 c5 0-1\n", "4 2"),
        ("e4 e5 Nf3\nNc6 Bc4\nBc5\n\nd4 d5\nc4\n", "6 3"),
        ("e4 e5\nd4 d5 c4\n", "2 3"),
    ] {
        folder.write("games.pgn", text);
        let outcome = folder.run("eval games.pgn --columns plies_played").exits(0);
        assert_eq!(outcome.column("plies_played"), plies, "{text}");
    }
}

#[test]
fn the_usual_start_is_not_assumed_for_a_variant_with_starts_of_its_own() {
    let game = "[Variant \"Chess960\"]\n\n1. c4 c5 *\n";
    for input in [
        game.into(),
        game.replace("Chess960", "From Position"),
        "Variant,Moves\nChess960,1. c4 c5\n".into(),
        json!({"pgn": game}).to_string(),
    ] {
        run("eval", input).exits(1).says("has no FEN to start from");
    }
    run("show", game).exits(1).says("has no FEN to start from");
}

#[test]
fn a_puzzle_is_graded_only_once_it_is_said_where_it_starts() {
    let puzzles = format!("FEN,Moves,answer\n{START},e2e4 e7e5,e5\n");
    run("eval --grade answer", &puzzles).exits(2).says("--play first").says("--play none");
    assert_eq!(run("eval --grade answer --play first", &puzzles).column("played_status"), "legal");
    let unplayed = run("eval --grade answer --play none", &puzzles).exits(0);
    assert!(unplayed.column("played_status") == "illegal" && !unplayed.stderr.contains("warning"));
    let choices = format!("fen,legal_moves,answer\n{START},e2e4 d2d4,e4\n");
    assert_eq!(run("eval --grade answer", choices).exits(0).column("played_status"), "legal");
    for game in [FOOL.into(), format!("id,pgn\na,{FOOL}\n")] {
        assert_eq!(run("eval --play none --fen", game).exits(0).column("fen"), START);
    }
}

#[test]
fn a_fen_of_chess960_names_its_rooks_files_and_so_reads_back_the_same() {
    let start = "bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w";
    let mixed = format!(
        "[Variant \"Chess960\"]\n[FEN \"{start} KQkq - 0 1\"]\n\n*\n\n[Event \"b\"]\n\n*\n"
    );
    let written = run("eval --format fen", &mixed).exits(0);
    assert_eq!(written.text(), format!("{start} GEge - 0 1\n{START}\n"));
    let moves = |input: &str| run("eval --columns moves", input).exits(0).column("moves");
    assert!(moves(written.text()) == moves(&mixed) && moves(&mixed).contains("f1g1"));
    let flagged = run("eval --chess960 --columns fen", START).column("fen");
    assert_eq!(flagged, START.replace("KQkq", "HAha"));
}

#[test]
fn any_dash_of_print_may_stand_in_a_move_or_a_result() {
    for dash in ["-", "‐", "‑", "‒", "–", "—", "―", "−"] {
        let game = "1. d2-d4 e5 2. Nc3 Nf6 3. Bf4 Be7 4. Qd2 O-O 5. 0-0-0 1-0".replace('-', dash);
        let outcome = run("eval --columns plies_played,result_agrees", game).exits(0);
        assert_eq!(
            [outcome.column("plies_played"), outcome.column("result_agrees")],
            ["9", "true"]
        );
    }
}
