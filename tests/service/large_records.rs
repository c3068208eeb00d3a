//! Records at and over the limit: each is one row, whatever the threads and wherever a run resumes.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{CHECK, Folder, START, memory_mib, run, sample};

const OVER_LIMIT: usize = 4_700_000;

/// The rows of the file, which must be the same from a pipe and with any number of threads.
fn errors(text: &str) -> String {
    let (folder, flags) = (Folder::new(), "--columns row,error_code");
    folder.write("in", text);
    let piped = run(&format!("eval {flags}"), text).column("error_code");
    for threads in [1, 16] {
        let outcome = folder.run(&format!("eval in {flags} --threads {threads}"));
        assert_eq!(outcome.column("error_code"), piped, "{threads} threads");
    }
    piped
}

#[test]
fn a_record_over_the_limit_is_one_row() {
    let (long, row) = ("x".repeat(OVER_LIMIT), format!("9,{START},x\n"));
    let rows = row.repeat(OVER_LIMIT / row.len());
    let objects =
        [json!({"fen": CHECK}), json!({"x": [format!("]\"}}{long}")]}), json!({"fen": CHECK})];
    for text in [
        format!("id,fen,note\n{row}2,{START},\"\"\"{rows}\"\n{row}"),
        format!("id,fen,note\n{row}2,{long},\"a\nb\"\r\n{row}"),
        format!("{:#}", json!(objects)),
        format!("white Ke1 black Ke8\n{long}\n{CHECK}\n"),
        format!("white Ke1\n{long}\n{CHECK}\n"),
        format!("{CHECK}\n{}{CHECK}\n", "[\n".repeat(OVER_LIMIT / 2)),
        format!("1. e4 *\n\n1. e4 {{{long} 1-0 [a \"b\"]}} e5 * [White \"b\"] 1. d4 *\n"),
        format!("1. e4 *\n\n1. e4 {{{long}}} e5 *\n\n1. d4 *\n"),
        format!(
            "1. e4 *\n\n[Event \"{long}\"]\n[Site \"*\"]\n\n1. e4\n\n[White \"b\"]\n\n1. d4 *\n"
        ),
        format!("1. e4 *\n\n1. e4 {{{long}\n\n[Event \"b\"]\n\n1. d4 *\n"),
    ] {
        assert_eq!(errors(&text), "- over_limit -", "{}", &text[..100]);
    }
}

#[test]
fn a_stray_quote_costs_one_row_however_far_the_next_quote_is() {
    let rows = format!("9,{START},x\n").repeat(76_000);
    let text = format!("id,fen,note\n1,{START},\"a\n{rows}2,{START},\"b\n{rows}");
    let outcome = run("eval --only error", text).says("152,002 rows");
    assert_eq!(outcome.column("row"), "1 76002");
    assert!(outcome.column("error").ends_with("line 76003: a quote is never closed"));
}

#[test]
fn games_need_no_line_ends() {
    run("eval --only error", "[Event \"a\"] [Site \"b\"] 1. e4 e5 * ".repeat(130_000))
        .exits(0)
        .says("130,000 safe");
}

/// Scanned from each brace or bracket to the end of the line, any of these would take many seconds.
#[test]
fn a_long_line_of_punctuation_is_scanned_once() {
    for (unit, times) in [
        ("{{} ", 40_000),
        ("[%clk 0:01] ", 100_000),
        ("[a \"b ", 100_000),
        ("* e4 e5 ", 100_000),
        ("*\n[Event \"a\"] {", 100_000),
    ] {
        let text = format!(
            "[Event \"a\"]\n1. e4 {} *\n[Event \"b\"]\n1. f3 e5 2. g4 Qh4#",
            unit.repeat(times)
        );
        assert_eq!(run("eval --only checkmate", text).column("Event"), "b", "{unit}");
    }
}

/// Some records of one format: short ones, ones of several lines, and a few around the limit.
fn random_file(format: usize, random: &mut fastrand::Rng) -> String {
    let mut text = ["id,fen,note\n", "", "", ""][format].to_owned();
    for id in 0..6000 {
        let length = match id % 2000 {
            1000 => random.usize((4 << 20) - 1000..5 << 20),
            _ => random.usize(..200),
        };
        let filler = |line: &str| line.repeat(length / line.len());
        text += &match (format, random.bool()) {
            (0, true) => format!("{id},{CHECK},\"{}\"\n", filler(&format!("1,{START},\"\"\r\n"))),
            (0, false) => format!("{id},{CHECK},{}\r\n", filler("x")),
            (1, true) => {
                format!("[Event \"{id}\"]\n\n1. e4 {{{}}} *\n\n", filler("[Site \"a\"]\n"))
            }
            (1, false) => format!("[White \"{id}\"] 1. d4 ; {}\r\n1-0 ", filler("x")),
            (2, _) => format!("{}\n", json!({"id": id, "fen": CHECK, "note": filler("x\n")})),
            (_, true) => format!("{CHECK} c0 \"{id}{}\";\r\n", filler("x")),
            (_, false) => format!("....k...\n{}....K...\n\n", filler("........\n")),
        };
    }
    text
}

/// Leaves what a run would that was interrupted after these rows of its CSV.
fn interrupt(folder: &Folder, rows: usize, written: &[u8]) {
    let crc32 = |bytes: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(bytes);
        crc.sum()
    };
    let (input, modified) = (folder.read("in"), folder.path("in").metadata().unwrap().modified());
    let modified = modified.unwrap().duration_since(std::time::UNIX_EPOCH).unwrap();
    let ends = [&input[..64 << 10], &input[input.len() - (64 << 10)..]].concat();
    let stored = std::fs::read(sample("resume-1/out.csv.resume")).unwrap();
    let mut journal: Value = serde_json::from_slice(&stored).unwrap();
    let state = &mut journal["state"];
    state["inputs"] = json!([{
        "name": "in",
        "bytes": input.len(),
        "modified": [modified.as_secs(), modified.subsec_nanos()],
        "crc32": crc32(&ends),
    }]);
    state["options"]["columns"] = json!(["row", "verdict", "error"]);
    state["mark"]["lengths"] = json!([written.len()]);
    (state["mark"]["tally"]["rows"], state["mark"]["tally"]["kept"]) = (rows.into(), rows.into());
    journal["crc32"] = crc32(journal["state"].to_string().as_bytes()).into();
    folder.write("out.csv.resume", journal.to_string());
    folder.write("out.csv.partial", written);
}

#[test]
fn rows_depend_neither_on_the_threads_nor_on_where_a_run_resumes() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(20));
    let command = "eval in --columns row,verdict,error -o out.csv";
    for format in 0..4 {
        folder.write("in", random_file(format, &mut random));
        folder.run(&format!("{command} --threads 1")).says("6,000 rows");
        let whole = folder.read("out.csv");
        for rows in [0, random.usize(..1000), 1001, random.usize(1001..6000)] {
            let lines = whole.split_inclusive(|&byte| byte == b'\n').take(1 + rows);
            interrupt(&folder, rows, &lines.collect::<Vec<_>>().concat());
            let threads = random.usize(2..=16);
            folder.run(&format!("{command} --threads {threads} --resume")).says("resuming");
            assert!(
                folder.read("out.csv") == whole,
                "format {format}, after row {rows}, {threads} threads"
            );
        }
    }
}

/// The peak memory of a command that prints this many lines.
fn peak_mib(command: &str, input: &str, lines: usize) -> u64 {
    let folder = Folder::new();
    folder.write("in", input);
    // The second input keeps it alive until its peak is read.
    let mut command = folder.command(&format!("eval in - --threads 2 {command}"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(b"8\n").unwrap();
    let printed = BufReader::new(child.stdout.take().unwrap()).split(b'\n');
    assert_eq!(printed.take(lines).count(), lines);
    let peak = memory_mib(child.id(), "VmHWM:");
    child.kill().and_then(|()| child.wait()).unwrap();
    peak
}

#[test]
fn what_is_repeated_for_each_claim_or_row_takes_little_memory() {
    let long = "e".repeat(40_000);
    let (claims, moves) = ("D1 20; ".repeat(8000), "Nf3 Nf6 Ng1 Ng8 ".repeat(2000));
    for (command, input, lines) in [
        ("--verify", format!("{START} {claims}\n"), 1),
        ("--plies --columns ply,Event", format!("[Event \"{long}\"]\n\n{moves}*\n"), 8001),
        ("", format!("fen,{long}\n{}", format!("{CHECK},1\n").repeat(8000)), 8000),
    ] {
        let peak = peak_mib(command, &input, lines);
        assert!(peak < 150, "{command}: {peak} MiB");
    }
}

#[test]
fn a_game_that_fills_several_parts_is_written_whole_and_once() {
    let game =
        format!("[Event \"{}\"]\n\n{}*\n", "e".repeat(40_000), "Nf3 {a} Nf6 Ng1 Ng8 ".repeat(150));
    let folder = Folder::new();
    folder.write("in.pgn", game.repeat(2));
    let flags = "--plies --columns ply,comment,Event --only check";
    let outcome = folder
        .run(&format!("eval in.pgn {flags} -o none.pgn --rejects all.jsonl"))
        .says("1,202 positions of 2 games");
    assert!(outcome.code == 0 && folder.read("none.pgn").is_empty());
    let rows = String::from_utf8(folder.read("all.jsonl")).unwrap();
    for (ply, row) in (0..=600).cycle().zip(rows.lines()) {
        let comment = if ply % 4 == 0 && ply < 600 { r#""comment":"a","# } else { "" };
        assert!(row.starts_with(&format!(r#"{{"ply":{ply},{comment}"Event""#)), "{ply}");
    }
    assert_eq!(rows.lines().count(), 1202);
}

/// With many threads, one read brings both the rows before the record and all of the record.
#[test]
fn a_run_that_resumes_after_a_record_over_the_limit_loses_no_row() {
    let (folder, rows) =
        (Folder::new(), "[Event \"a\"]\n\n1. e4 e5 2. Nf3 Nc6 *\n\n".repeat(10_000));
    let command = "eval in --columns row,verdict,error -o out.csv --threads 16";
    folder.write("in", format!("{rows}1. e4 {{{}}} *\n\n{rows}", "x".repeat(OVER_LIMIT)));
    folder.run(command).says("20,001 rows");
    let whole = folder.read("out.csv");
    let lines = whole.split_inclusive(|&byte| byte == b'\n').take(1 + 10_005);
    interrupt(&folder, 10_005, &lines.collect::<Vec<_>>().concat());
    folder.run(&format!("{command} --resume")).says("resuming");
    assert!(folder.read("out.csv") == whole);
}
