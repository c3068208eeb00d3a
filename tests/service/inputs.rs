//! Files as people have them: each is read rightly, or refused with its cause.

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::builder::{MapBuilder, StringBuilder};
use arrow_array::types::Int8Type;
use arrow_array::{ArrayRef, BinaryViewArray, DictionaryArray, LargeBinaryArray, RecordBatch};
use serde_json::{Value, json};

use crate::support::{CHECK, Folder, START, finish, program, public_data, run};

#[test]
#[ignore = "needs public data"]
fn every_shared_case_holds() {
    assert_cases_hold("inputs");
    assert_cases_hold("reported");
    assert_cases_hold("misread");
}

fn assert_cases_hold(name: &str) {
    let folder = format!("{}/{name}", public_data());
    let cases = std::fs::read_to_string(format!("{folder}/cases.jsonl")).unwrap();
    assert!(!cases.is_empty());
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (file, args) = (case["file"].as_str().unwrap(), case["args"].as_array().unwrap());
        let mut command = program("eval --format jsonl");
        command.current_dir(&folder).arg(file).args(args.iter().filter_map(Value::as_str));
        let outcome = finish(&mut command, b"");
        if let Some(pattern) = case["expect_message"].as_str() {
            let said = outcome.stderr.replace(file, "");
            let pattern = regex_lite::Regex::new(&format!("(?i){pattern}")).unwrap();
            assert!(outcome.code != 0 && pattern.is_match(&said), "{file}: {said}");
            continue;
        }
        let (rows, expected) = (outcome.rows(), case["expect"].as_array().unwrap());
        assert_eq!(rows.len(), expected.len(), "{file}: {}", outcome.stderr);
        for (row, expected) in rows.iter().zip(expected) {
            for (name, value) in expected.as_object().unwrap() {
                assert_eq!(&row[name], value, "{file}: {row}");
            }
        }
    }
}

#[test]
fn a_number_is_an_n_only_where_nothing_else_is_meant() {
    let numbered = run("eval", format!("n,fen\n1,{CHECK}\n8,\n")).exits(1);
    assert_eq!(
        [numbered.column("solutions"), numbered.column("error_code")],
        ["- -", "- malformed"]
    );
    assert_eq!(run("eval", format!("n,fen\n,{CHECK}\n8,\n")).column("solutions"), "- 92");

    let barred = run("eval", "n,blocked,placed\n6,,[]\n6,\"0,1\",\n6,,a2\n").says("--block");
    assert_eq!(barred.column("error_code"), "- unsupported unsupported");
    let late = format!("{}{{\"n\":4,\"placed\":[[0,1]]}}", "{\"n\":4}\n".repeat(50));
    assert_eq!(run("eval --only error", late).column("row"), "51");
    for (command, drawn) in [("eval", "0100\n0001\n"), ("queens", "0 1 0 0\n0 0 0 1\n")] {
        let outcome = run(command, drawn).exits(1);
        assert!(format!("{}{}", outcome.text(), outcome.stderr).contains("zeros and ones"));
    }
}

#[test]
fn a_number_after_a_tab_is_no_clock() {
    let four_fields = "4k3/8/8/8/8/8/8/R3K3 w - -";
    let table = run("eval", format!("{four_fields}\t150\n")).exits(0);
    assert_eq!([table.column("column_2"), table.column("draws")], ["150", "-"]);
    run("eval", format!("{START}\n{four_fields}\t150\n")).exits(1).says("--input-format tsv");
    let text = run("eval --input-format text", format!("{four_fields}\t150\n"));
    assert_ne!(text.column("draws"), "-");
}

#[test]
fn cells_pass_through_unchanged() {
    let notes = |table: String| {
        run("eval", table).rows().iter().map(|row| row["note"].clone()).collect::<Value>()
    };
    assert_eq!(
        notes(format!("fen,note\n{START},\" a \"\n{START}, \"b,\"\"c\"\"\"\n{START},\"d\" e\n")),
        json!([" a ", "b,\"c\"", "\"d\" e"])
    );
    let quotes = ["\"open", "5\"", "\"a\" b", "\"whole\""];
    let tsv =
        quotes.iter().fold("fen\tnote\n".to_owned(), |tsv, note| format!("{tsv}{START}\t{note}\n"));
    assert_eq!(notes(tsv.clone()), json!(quotes));
    assert_eq!(notes(run("eval --format tsv", &tsv).text().into()), json!(quotes));
    assert_eq!(run("eval --format original", &tsv).text(), tsv);
    assert_eq!(notes(format!("\"fen\"\t\"note\"\n\"{START}\"\t\"a\"\n")), json!(["a"]));
    assert_eq!(run("eval", format!("fen\n\"\"\n{CHECK}\n")).column("verdict"), "- check");
}

#[test]
fn rows_inside_a_json_wrapper_are_read() {
    let rows = json!([{"fen": CHECK}, {"fen": START}]);
    let wrappers = [
        json!({"games": rows}),
        json!({"n": 2, "players": [{"name": "a"}], "data": {"rows": rows}, "more": null}),
        json!({"fens": [CHECK, START]}),
    ];
    for text in wrappers.iter().flat_map(|wrapper| [format!("{wrapper}"), format!("{wrapper:#}")]) {
        assert_eq!(run("eval", &text).exits(0).column("verdict"), "check safe", "{text}");
        assert_eq!(
            run("eval", run("eval --format original", &text).text()).column("verdict"),
            "check safe"
        );
        run("eval", &text[..text.len() - 1]).exits(2);
    }
    run("eval", json!({"test": rows, "train": rows}).to_string()).says("\"train\" is left out");
    run("eval", r#"{"games":[]}"#).exits(0).says("0 rows");
    let long = json!({"games": vec![json!({"fen": CHECK}); 120_000]});
    run("eval --only error", long.to_string()).exits(0).says("120,000 check");
}

#[test]
fn json_is_one_array_on_request() {
    let folder = Folder::new();
    folder.write("in.fen", format!("{CHECK}\n").repeat(20_000));
    for (filter, rows) in [("check", 20_000), ("error", 0)] {
        folder.run(&format!("eval in.fen --only {filter} -o array.json")).exits(0);
        let array: Vec<Value> = serde_json::from_slice(&folder.read("array.json")).unwrap();
        assert_eq!(array.len(), rows);
    }
}

#[test]
fn headings_are_no_rows_but_a_mistyped_board_is() {
    let headings = ["[Part 1]", "--- Two ---", "==========", "// three", "Mates in two:", "; five"];
    let suite = headings.map(|heading| format!("{heading}\n{CHECK}\n")).concat();
    run("eval", suite).exits(0).says("6 rows");
    let mistyped = format!("{CHECK}\n----k--x{}\n", "-".repeat(56));
    assert_eq!(run("eval", mistyped).column("error_code"), "- malformed");
    run("eval", "White: Kc8, Ra1\nBlack: Ka8\n").exits(1).says("both sides on one line");
}

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn each_member_of_a_zip_is_an_input() {
    let folder = Folder::new();
    let archive = zip(&[("a.pgn", "1. e4 *"), ("__MACOSX/._a.pgn", "\0"), ("d/b.fen", CHECK)]);
    folder.write("in.zip", &archive);
    assert_eq!(folder.run("eval in.zip").exits(0).column("file"), "in.zip/a.pgn in.zip/d/b.fen");
    assert_eq!(run("eval", &archive).exits(0).column("verdict"), "safe check");
    run("eval", &archive[..archive.len() - 30]).exits(2);
    run("eval", zip(&[("[Content_Types].xml", "")])).fails(2, "save it as CSV");
}

/// So short a text is the same in Deflate64, so only the method's number need change.
#[test]
fn a_member_in_deflate64_is_read() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("a.fen", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(CHECK.as_bytes()).unwrap();
    let mut archive = archive.finish().unwrap().into_inner();
    let directory = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    (archive[8], archive[directory + 10]) = (9, 9);
    assert_eq!(run("eval", archive).exits(0).column("verdict"), "check");
}

#[test]
fn many_threads_read_and_inflate_a_file_in_order() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let row = |id| format!("{id},{CHECK},{:x}{:x}\n", random.u128(..), random.u128(..));
    let csv = "id,fen,noise\n".to_owned() + &(0..80_000).map(row).collect::<String>();
    let frames = csv.as_bytes().chunks(500_000).map(|part| zstd::encode_all(part, 1).unwrap());
    folder.write("in.csv.zst", frames.collect::<Vec<_>>().concat());
    folder.write("in.csv", &csv);
    for name in ["in.csv", "in.csv.zst"] {
        let words = format!("eval {name} --threads 8 --columns id,fen,noise --format csv");
        assert!(folder.run(&words).exits(0).text() == csv, "{name}");
    }
}

#[test]
fn zstd_with_a_long_window_is_read() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.write_all(CHECK.as_bytes()).unwrap();
    let mut frame = encoder.finish().unwrap();
    // The frame's window descriptor, whose exponent counts from 2 to the 10th.
    frame[5] = (31 - 10) << 3;
    assert_eq!(run("eval", frame).exits(0).column("verdict"), "check");
}

#[test]
fn parquet_columns_of_any_text_type_are_read() {
    let boards = [CHECK.as_bytes(), "♔".as_bytes(), b"\xff"];
    let mut tags = MapBuilder::new(None, StringBuilder::new(), StringBuilder::new());
    for board in [CHECK, "♔", "é"] {
        tags.keys().append_value("FEN");
        tags.values().append_value(board);
        tags.append(true).unwrap();
    }
    let columns: [ArrayRef; 4] = [
        Arc::new(LargeBinaryArray::from_iter_values(boards)),
        Arc::new(BinaryViewArray::from_iter_values(boards)),
        Arc::new(DictionaryArray::<Int8Type>::from_iter([CHECK, "♔", "é"])),
        Arc::new(tags.finish()),
    ];
    for column in columns {
        let batch = RecordBatch::try_from_iter([("fen", column)]).unwrap();
        let mut writer =
            parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
        writer.write(&batch).unwrap();
        let file = writer.into_inner().unwrap();
        let again = run("eval --format parquet", &file).bytes;
        for file in [file, again] {
            assert_eq!(
                run("eval", file).exits(1).column("verdict"),
                "check - -",
                "{:?}",
                batch.schema()
            );
        }
    }
}

#[test]
fn a_message_points_to_what_was_meant() {
    let folder = Folder::new();
    folder.write("in.fen", CHECK);
    assert_eq!(
        folder.run("show in.fen").exits(0).text(),
        folder.run(&format!("show {CHECK}")).text()
    );
    folder.write("game.pgn", "\u{feff}[Event \"?\"]\r\n\r\n1. f3 e5 2. g4 Qh4# 0-1\r\n");
    assert!(folder.run("show game.pgn").exits(0).text().contains("White is in checkmate"));
    folder.write("small.txt", "k...\n....\n.Q..\n...K\n");
    folder.run("show small.txt").fails(1, "ask for that with --size 4x4");
    folder.run("show small.txt --size 4x4").exits(0);
    folder.write("two.fen", format!("{CHECK}\n{CHECK}\n"));
    folder.run("show two.fen").fails(2, "queenside eval FILE");
    folder.run(&format!("eval {CHECK}")).fails(2, "queenside show BOARD");
    folder.run("eval missing.fen").fails(2, "cannot read missing.fen");
    assert!(!run("eval", format!("fen,move\n{START},e2e4\n")).exits(0).stderr.contains("puzzle"));
}

#[test]
fn squares_beside_an_n_are_known_by_their_cells() {
    for squares in [
        json!([[0, 0], [1, 3]]),
        json!("(0, 1); (2, 3)"),
        json!([{"row": 1, "col": 2}]),
        json!([-1, 3, -1, -1]),
        json!(["a1", "c4"]),
        json!(".Q../..../..../...."),
        json!({"cells": [[2, 1]]}),
    ] {
        let row = json!({"n": 4, "taboo": squares}).to_string();
        run("eval", &row).exits(1).says("the column \"taboo");
        assert_eq!(run("eval --ignore-column taboo", &row).exits(0).column("solutions"), "2");
    }
    let harmless = json!({"n": 4, "case_id": "a1", "solution": [1, 3, 0, 2], "at": "01:02", "cost": "1,500", "tags": []});
    assert_eq!(run("eval", harmless.to_string()).exits(0).column("solutions"), "2");
}

#[test]
fn what_describes_a_dataset_is_no_input() {
    let folder = Folder::new();
    let files =
        [("README.md", "# Puzzles\nMany."), ("LICENSE", "Free."), ("dataset_infos.json", "{}")];
    std::fs::create_dir(folder.path("hub")).unwrap();
    files.iter().for_each(|(name, text)| folder.write(&format!("hub/{name}"), text));
    folder.run("eval hub").fails(2, "holds no file of data");
    folder.write("hub/train.fen", CHECK);
    folder.write("hub.zip", zip(&[&files[..], &[("data/train.fen", CHECK)]].concat()));
    assert_eq!(folder.run("eval hub hub.zip").exits(0).column("verdict"), "check check");
    folder.run("eval hub/LICENSE").exits(1);
    folder.run("eval https://example.org/games.pgn").fails(2, "pipe it in");
}
