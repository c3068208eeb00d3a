//! Nothing is lost: not a finished row, and not a file that has a name like one of ours.

use std::process::Command;

use crate::support::{CHECK, Folder, START, eventually, finish};

/// Two rows that are answered at once, and one that takes hours, in one batch.
fn stalling_job() -> Folder {
    let (folder, stalemate) = (Folder::new(), "7k/5Q2/8/8/8/8/8/K7 b - - 0 1");
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/boards.fen", format!("{stalemate}\n{stalemate}\n{START}\n"));
    folder
}

#[test]
fn rows_before_a_slow_one_are_saved_and_resumed_from_inside_the_input_folder() {
    for (format, header) in [("csv", "row,input"), ("table", "verdict")] {
        let folder = stalling_job();
        let words =
            format!("eval in --perft 10 --task-timeout 3s --format {format} -o in/out --resume");
        let job = folder.start(&words);
        let is_saved =
            |journal: Vec<u8>| String::from_utf8(journal).unwrap().contains("\"rows\":2,");
        eventually(|| std::fs::read(folder.path("in/out.resume")).is_ok_and(is_saved));
        drop(job);
        folder.run(&words).says("resuming after row 2").says("3 rows");
        let output = String::from_utf8(folder.read("in/out")).unwrap();
        assert_eq!(
            [output.matches(header).count(), output.matches("stalemate").count()],
            [1, 2],
            "{output}"
        );
    }
}

#[test]
fn a_selection_is_resumed_and_only_with_its_own_conditions() {
    let folder = stalling_job();
    let words =
        "eval in --perft 10 --task-timeout 2s -o out.csv --rejects rest.csv --resume --where";
    let job = folder.start(&format!("{words} row<>1"));
    let is_saved = |journal: Vec<u8>| String::from_utf8(journal).unwrap().contains("\"rows\":2,");
    eventually(|| std::fs::read(folder.path("out.csv.resume")).is_ok_and(is_saved));
    drop(job);
    folder.run(&format!("{words} row<>2")).exits(2).says("where");
    folder.run(&format!("{words} row<>1")).says("resuming after row 2").says("2 kept");
    let lines = |name| String::from_utf8(folder.read(name)).unwrap().lines().count();
    assert_eq!([lines("out.csv"), lines("rest.csv")], [3, 2]);
}

#[test]
fn a_file_with_the_name_of_a_journal_is_left_alone() {
    let folder = Folder::new();
    for output in ["z.csv", "z.parquet"] {
        let input = format!("{output}.resume");
        folder.write(&input, CHECK);
        folder.run(&format!("eval {input} -o {output}")).exits(0);
        folder
            .run(&format!("eval {input} -o {output} --resume"))
            .fails(2, "no queenside-resume file");
        assert_eq!(folder.read(&input), CHECK.as_bytes());
    }
}

#[test]
fn at_a_limit_on_file_size_the_rows_that_are_reported_are_there() {
    let folder = Folder::new();
    folder.write("in.fen", format!("{CHECK}\n").repeat(100_000));
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        "ulimit -f 4000; exec \"$0\" eval in.fen -o out.jsonl",
        env!("CARGO_BIN_EXE_queenside"),
    ]);
    let said = finish(limited.current_dir(folder.path("")), b"").exits(2).stderr.replace(',', "");
    let kept = folder.run("eval out.jsonl.partial").exits(0).rows().len();
    assert!(kept > 0 && said.contains(&format!("holds its first {kept} rows")), "{said}");
}

#[test]
fn a_file_with_the_name_of_a_partial_output_is_left_as_it_is() {
    let folder = Folder::new();
    folder.write("in.txt", "4\nstartpos\n");
    for name in ["k.csv.partial", "k.csv.2.partial", "r.csv.partial"] {
        folder.write(name, "mine");
    }
    let command = "eval in.txt --only safe --columns row -o k.csv --rejects r.csv";
    folder.run(&format!("{command} --resume")).fails(2, "k.csv.partial is not from a run");
    folder.run(command).exits(0).says("k.csv.partial");
    assert_eq!([folder.read("k.csv"), folder.read("r.csv")], [b"row\n2\n", b"row\n1\n"]);
    for name in ["k.csv.partial", "k.csv.2.partial", "r.csv.partial"] {
        assert_eq!(folder.read(name), b"mine");
    }
    assert!(!folder.has("k.csv.3.partial") && !folder.has("k.csv.resume"));
}
