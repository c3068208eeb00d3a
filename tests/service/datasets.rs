//! `queenside eval` on tables, games and archives.

use std::io::Write;

use serde_json::json;

use crate::support::{CHECK, Folder, START, finish, run};

fn clean_csv() -> String {
    format!("id,fen,note\na,{CHECK},one\nb,{START},two\nc,junk,three\n")
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(to_bytes).collect()
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text).and_then(|()| encoder.finish()).unwrap()
}

fn bzip2(text: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text).and_then(|()| encoder.finish()).unwrap()
}

fn zstd(text: &[u8]) -> Vec<u8> {
    zstd::encode_all(text, 1).unwrap()
}

#[test]
fn a_table_gives_the_same_however_it_was_saved() {
    let csv = clean_csv();
    let objects = [("a", CHECK), ("b", START), ("c", "junk")]
        .map(|(id, fen)| json!({"id": id, "puzzle": {"FEN": fen}}));
    let texts = [
        csv.replace(',', ";"),
        csv.replace(',', "\t"),
        csv.replace(',', " , "),
        csv.replace('\n', "\r\n"),
        csv.replace('\n', "\r"),
        csv.replace('\n', "\n,,\n\n"),
        csv.replace("fen", "FEN"),
        csv.replace("fen", "where"),
        csv.replace("one", "\"one,\n\"\"more\"\"\""),
        format!("\u{feff}{csv}"),
        format!("My positions\n\n{csv}"),
        objects.iter().map(|object| format!("{object}\n")).collect(),
        format!("{:#}", json!(objects)),
        format!("```json\n{:#}\n```\n", json!(objects)),
        objects.iter().map(|object| format!("// exported\n{object}\n")).collect(),
        objects
            .iter()
            .map(|object| format!("{{\"x\":NaN,{}\n", &object.to_string()[1..]))
            .collect(),
        format!("{:#}", json!(objects)).replace("\"id\"", "\"x\": [-Infinity, \"NaN\"], \"id\""),
    ];
    let (head, tail) = csv.as_bytes().split_at(30);
    let archives = [gzip, bzip2, zstd].map(|pack| [pack(head), pack(tail)].concat());
    let encoded = [utf16(&csv, u16::to_le_bytes), utf16(&csv, u16::to_be_bytes)];
    for file in texts.map(String::into_bytes).into_iter().chain(archives).chain(encoded) {
        let outcome = run("eval", &file).exits(1);
        let found = [outcome.column("id"), outcome.column("verdict")];
        assert_eq!(found, ["a b c", "check safe -"], "{}", file.escape_ascii());
    }
    let padded =
        run("eval", [gzip(csv.as_bytes()), vec![0; 512]].concat()).exits(2).says("gzip header");
    assert_eq!(padded.column("verdict"), "check safe -");
    assert_eq!(run("eval", csv.split_once('\n').unwrap().1).column("verdict"), "check safe -");
}

#[test]
fn columns_are_chosen_kept_and_played() {
    let two = format!("before,after,verdict,size\n{START},{CHECK},theirs,6\n");
    run("eval", &two).fails(2, "--board-column");
    run("eval --board-column nothing", &two).fails(2, "\"after\"");
    let by_number = run("eval --board-column 2", &two);
    assert_eq!(
        [by_number.column("verdict"), by_number.column("queenside_verdict")],
        ["theirs", "check"]
    );
    assert_eq!(run("eval --n-column size", &two).column("solutions"), "4");
    assert_eq!(
        run("eval --no-header --input-format csv --n-column 2", "x,4\ny,5\n").column("solutions"),
        "2 10"
    );

    let puzzle = format!("FEN,Moves\n{START},f2f3 e7e5 g2g4 d8h4\n");
    assert_eq!(run("eval", &puzzle).says("--play first").column("side_to_move"), "white");
    assert_eq!(run("eval --play first", &puzzle).column("side_to_move"), "black");
    assert_eq!(run("eval --play all --moves-column 2", &puzzle).column("verdict"), "checkmate");

    let late_key = format!(
        "{}{}",
        format!("{}\n", json!({"fen": CHECK})).repeat(100),
        json!({"fen": CHECK, "new": [1]})
    );
    assert!(
        run("eval --format csv", late_key)
            .text()
            .lines()
            .last()
            .unwrap()
            .contains(r#""{""new"":[1]}""#)
    );
}

#[test]
fn json_faults_are_placed_and_only_a_bare_nan_is_null() {
    let row = format!(r#"{{"fen":"{START}","x":[NaN,"NaN \" NaN"]}}"#);
    let outcome = run("eval", format!("{row}\n{{\"fen\":1,}}\n")).exits(1);
    assert_eq!(outcome.rows()[0]["x"], json!([null, "NaN \" NaN"]));
    outcome.says("line 2: the row cannot be read as JSON: trailing comma at its byte 10");
}

const GAMES: &[u8] = b"[Event \"mate\"]\n[White \"M\xfcller\"]\n[Opening \"a \\\"b\\\"\"]\n\n\
    1. f3 {a (comment} e5 (1... d5 2. g4 (2. e4) e6) 2. g4?? $4 ; rest of line\nQh4# 0-1 [Event \"no moves\"]\n\n*\n\n\
    [Event \"set up\"]\n[Variant \"From Position\"]\n[SetUp \"1\"]\n[FEN \"7k/8/8/8/8/8/8/K5R1 w - - 0 1\"]\n\n1. Rh1+\n\n\
    [Event \"960\"]\n[Variant \"Fischer Random\"]\n[FEN \"4k3/8/8/8/8/8/8/1R4K1 w Q - 0 1\"]\n\n1. O-O-O *\n\n\
    [Event \"atomic\"]\n[Variant \"Atomic\"]\n\n1. e4 *\n\n\
    [Event \"null\"]\n\n1. e4 -- 2. d4 *\n\n\
    [Event \"illegal\"]\n\n1. e4 e4 *\n";

#[test]
fn each_game_of_a_pgn_is_one_row() {
    let outcome = run("eval", GAMES).exits(1);
    assert_eq!(outcome.column("verdict"), "checkmate safe check safe - safe -");
    assert_eq!(outcome.column("error_code"), "- - - - unsupported - illegal_move");
    let rows = outcome.rows();
    assert_eq!(
        (&rows[0]["White"], &rows[0]["tags"]),
        (&json!("Müller"), &json!({"Opening": "a \"b\""}))
    );
    assert_eq!(rows[5]["oddities"], json!(["null_move"]));
}

#[test]
fn rows_are_filtered_and_originals_kept_as_they_were() {
    let folder = Folder::new();
    folder.write("games.pgn", GAMES);
    folder.run("eval games.pgn --only checkmate,odd -o kept.pgn --rejects rest.pgn").exits(1);
    assert_eq!(folder.run("eval kept.pgn").column("Event"), "mate null");
    assert_eq!(folder.run("eval rest.pgn").rows().len(), 5);
    let table = format!("\u{feff}fen;note\r\n{CHECK};=1+1\r\njunk;x\r\n");
    assert_eq!(run("eval --format original", &table).text(), table);
    assert_eq!(
        run("eval --format original --drop error", &table).text(),
        table.replace("junk;x\r\n", "")
    );
}

#[test]
fn every_output_format_can_be_read_back() {
    let folder = Folder::new();
    folder.write("in.csv", clean_csv());
    for name in ["out.csv", "out.tsv", "out.jsonl", "out.parquet", "out.csv.gz", "out.jsonl.zst"] {
        folder.run(&format!("eval in.csv --explain --mate 1 -o {name}")).exits(1);
        let again = folder.run(&format!("eval {name} --board-column fen"));
        assert_eq!(
            [again.column("note"), again.column("verdict"), again.column("queenside_verdict")],
            ["one two three", "check safe -", "check safe -"],
            "{name}"
        );
        assert_eq!(
            finish(&mut folder.command("eval --board-column fen"), &folder.read(name)).column("id"),
            "a b c"
        );
    }
    assert_eq!(
        folder.run("eval in.csv out.parquet --board-column fen").column("file"),
        "in.csv in.csv in.csv out.parquet out.parquet out.parquet"
    );
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let notes = ["=1+1", "@SUM(A1)", "+cmd", "-35", "+120", "-1.5"];
    let outcome = run(
        "eval --format csv",
        notes.iter().fold("note,fen\n".to_owned(), |csv, note| format!("{csv}{note},{CHECK}\n")),
    );
    let written: Vec<_> =
        outcome.text().lines().skip(1).map(|line| line.split(',').nth(1).unwrap()).collect();
    assert_eq!(written, ["'=1+1", "'@SUM(A1)", "'+cmd", "-35", "+120", "-1.5"]);
}

#[test]
fn damage_keeps_the_rows_before_it_and_leaves_nothing_that_looks_complete() {
    let folder = Folder::new();
    let rows: String = (0..60_000).map(|id| format!("{id},{CHECK}\n")).collect();
    for pack in [gzip, bzip2, zstd] {
        let archive = pack(format!("id,fen\n{rows}").as_bytes());
        folder.write("cut", &archive[..archive.len() * 3 / 4]);
        let printed = folder.run("eval cut").exits(2).says("cannot read cut to its end").rows();
        assert!(printed.len() > 10_000 && printed.iter().all(|row| row["verdict"] == "check"));
        folder.run("eval cut -o out.csv").exits(2).says("out.csv.partial");
        assert!(folder.has("out.csv.partial") && !folder.has("out.csv"));
    }
    folder.write("in.csv", clean_csv());
    folder.run("eval in.csv -o ./in.csv").fails(2, "both an input and the output");
    assert_eq!(folder.read("in.csv"), clean_csv().as_bytes());
    if cfg!(target_os = "linux") {
        folder.run("eval in.csv -o /dev/full").exits(2).says("No space left");
    }
}

#[test]
fn a_record_or_nesting_over_the_limit_is_one_error() {
    let long = format!("{CHECK}\n{}\n{CHECK}\n", "x".repeat(20 << 20));
    let deep_json = format!(
        "{{\"fen\":\"{CHECK}\"}}\n{{\"fen\":{}{}}}\n{{\"fen\":\"{CHECK}\"}}\n",
        "[".repeat(9999),
        "]".repeat(9999)
    );
    let deep_pgn =
        format!("1. e4 *\n\n1. e4 {}{} *\n\n1. d4 *\n", "(".repeat(9999), ")".repeat(9999));
    let tags: String = (0..100_000).map(|number| format!("[T{number} \"x\"]\n\n")).collect();
    let wide_pgn = format!("1. e4 *\n\n{tags}1. e4 *\n\n1. d4 *\n");
    let keys: String = (0..100_000).map(|number| format!(",\"k{number}\":1")).collect();
    let wide_json = ["", &keys, ""].map(|more| format!("{{\"fen\":\"{CHECK}\"{more}}}\n"));
    run("eval", &wide_json[1]).fails(2, "limit of 4096 columns");
    for text in [long, deep_json, deep_pgn, wide_pgn, wide_json.concat()] {
        assert_eq!(run("eval", text).exits(1).column("error_code"), "- over_limit -");
    }
}
