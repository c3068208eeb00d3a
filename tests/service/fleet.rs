//! A run of `eval` that loses a worker, or is killed itself.

use std::io::Write;
use std::process::Command;

use rustix::process::Signal;

use crate::support::{CHECK, Folder, Worker, eventually, mock, run, sample};

/// A folder with `in.txt`, whose rows all differ, and with `whole.csv` from an undisturbed run.
fn job(rows: usize, flags: &str) -> Folder {
    let folder = Folder::new();
    let moves = ["e4", "d4 d5", "Nf3", "f3 e5 g4 Qh4", "e5"];
    folder.write(
        "in.txt",
        (0..rows)
            .map(|id| {
                format!(
                    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 {id} moves {}\n",
                    moves[id % 5]
                )
            })
            .collect::<String>(),
    );
    folder.run(&format!("eval in.txt {flags} -o whole.csv")).exits(1);
    folder
}

#[test]
fn losing_one_of_two_workers_changes_nothing() {
    let folder = job(6000, "--perft 3");
    for signal in [Signal::KILL, Signal::TERM] {
        let (lost, kept, piped) = (Worker::start(""), Worker::start(""), Folder::new());
        assert!(Command::new("mkfifo").arg(piped.path("in.txt")).status().unwrap().success());
        let servers = format!("--server {} --server {}", lost.address, kept.address);
        let mut client = piped.start(&format!("eval in.txt --perft 3 -o out.csv {servers}"));
        let mut pipe = std::fs::File::options().write(true).open(piped.path("in.txt")).unwrap();
        let mut first_half = folder.read("in.txt");
        let second_half = first_half.split_off(first_half.len() / 2);
        pipe.write_all(&first_half).unwrap();
        eventually(|| lost.metric("tasks_total") + kept.metric("tasks_total") >= 3000);

        // A stopped worker takes batches and holds them, so it is sure to be lost with some.
        lost.process.signal(Signal::STOP);
        let before = kept.metric("tasks_total");
        std::thread::spawn(move || pipe.write_all(&second_half));
        kept.await_metric("tasks_total", |tasks| tasks > before + 256);
        assert!(!piped.has("out.csv"));
        lost.process.signal(signal);
        lost.process.signal(Signal::CONT);

        assert_eq!(client.exit_code(), Some(1), "{}", client.log());
        assert!(piped.read("out.csv") == folder.read("whole.csv"));
        eventually(|| signal == Signal::TERM || client.log().contains("sending its batches again"));
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_output() {
    let folder = job(6000, "--perft 3");
    for name in ["out.csv", "out.csv.zst", "out.parquet"] {
        let (worker, journal) = (Worker::start(""), format!("{name}.resume"));
        let client =
            folder.start(&format!("eval in.txt --perft 3 -o {name} --server {}", worker.address));
        // A run saves its place once a second, so the worker is held back for most of each.
        eventually(|| {
            worker.process.signal(Signal::STOP);
            std::thread::sleep(std::time::Duration::from_millis(300));
            worker.process.signal(Signal::CONT);
            folder.has(&journal) && !folder.read(&journal).windows(9).any(|at| at == b"\"rows\":0,")
        });
        drop((client, worker));
        assert!(!folder.has(name));

        folder
            .run(&format!("eval in.txt --perft 2 -o {name} --resume"))
            .fails(2, "options changed");
        let words = format!("eval in.txt --perft 3 --table-pieces 5 -o {name} --resume");
        folder.run(&words).fails(2, "(table-pieces)");
        let worker = Worker::start("");
        let resume =
            format!("eval in.txt --perft 3 -o {name} --resume --server {}", worker.address);
        let said = folder.run(&resume).exits(1).says("6,000 rows").stderr;
        let saved = said.split_once("resuming after row ").unwrap().1.lines().next().unwrap();
        let saved: u64 = saved.parse().unwrap();
        assert!(saved > 0 && worker.metric("tasks_total") == 6000 - saved, "{said}");

        folder.run(&format!("eval in.txt --perft 3 -o whole.{name}")).exits(1);
        let rows = |name: &str| {
            folder.run(&format!("eval {name} --board-column input --drop error")).bytes
        };
        assert!(rows(name) == rows(&format!("whole.{name}")) && !folder.has(&journal));
    }
    assert!(folder.read("out.csv") == folder.read("whole.csv"));
}

#[test]
fn a_resume_file_of_version_1_is_completed_unless_the_input_changed() {
    let folder = Folder::new();
    for name in ["in.txt", "out.csv.partial", "out.csv.resume"] {
        std::fs::copy(sample("resume-1").join(name), folder.path(name)).unwrap();
    }
    folder.run("eval in.txt -o out.csv --resume").fails(2, "in.txt changed");
    let input = std::fs::File::options().append(true).open(folder.path("in.txt")).unwrap();
    input
        .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000))
        .unwrap();
    folder.run("eval in.txt -o out.csv --resume").exits(0).says("resuming after row 2");
    assert_eq!(folder.read("out.csv"), folder.run("eval in.txt --format csv").bytes);
}

#[test]
fn json_lines_that_an_earlier_version_began_under_a_name_of_json_stay_lines() {
    let folder = Folder::new();
    for name in ["in.txt", "out.json.partial", "out.json.resume"] {
        std::fs::copy(sample("resume-1-json").join(name), folder.path(name)).unwrap();
    }
    let input = std::fs::File::options().append(true).open(folder.path("in.txt")).unwrap();
    input
        .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000))
        .unwrap();
    folder.run("eval in.txt --perft 10 --task-timeout 2s -o out.json --resume").says("after row 2");
    let text = String::from_utf8(folder.read("out.json")).unwrap();
    let rows = text.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    assert!(rows.map(|row| row["row"].clone()).eq([1, 2, 3]), "{text}");
}

#[test]
fn a_worker_that_drops_a_task_is_not_believed() {
    let (address, _runtime) = mock::worker(|response| response.boards.clear());
    let outcome =
        run(&format!("eval --server {address}"), CHECK).exits(3).says("broke the contract");
    assert_eq!(outcome.text(), "");
}

#[test]
fn an_older_worker_is_refused_with_the_step_to_take() {
    let (address, _runtime) = mock::of_version("0.2.0");
    for command in ["eval", "queens 8", "load --duration 100ms"] {
        run(&format!("{command} --server {address}"), CHECK).fails(3, "upgrade the workers first");
    }
    let (newer, _runtime) = mock::of_version("0.100.0");
    run(&format!("eval --server {newer}"), CHECK).exits(0);
}
