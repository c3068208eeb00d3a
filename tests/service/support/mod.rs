//! Starts the program, as a worker or as a command.

mod certificates;
pub mod grpc;
pub mod http;
pub mod mock;
mod worker;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub use certificates::certify;
use serde_json::Value;
pub use worker::{Process, Worker, memory_mib};

pub const CHECK: &str = "3k4/8/1B6/8/8/8/8/4K3 b - - 0 1";
pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
pub const MATE_IN_2: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1";

/// `words` are split at spaces.
pub fn program(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_queenside"));
    command.args(words.split_whitespace()).env_remove("RUST_LOG");
    command
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub bytes: Vec<u8>,
    pub stderr: String,
}

pub fn run(words: &str, input: impl AsRef<[u8]>) -> Outcome {
    finish(&mut program(words), input.as_ref())
}

pub fn finish(command: &mut Command, input: &[u8]) -> Outcome {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    Outcome { code: output.status.code().expect(&stderr), bytes: output.stdout, stderr }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "{words:?} is not in: {}", self.stderr);
        self
    }

    /// It ended with one line, which holds these words.
    #[track_caller]
    pub fn fails(self, code: i32, words: &str) {
        let outcome = self.exits(code).says(words);
        assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
    }

    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.bytes).unwrap()
    }

    pub fn rows(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// One column of JSON Lines, with `-` for an empty cell.
    pub fn column(&self, name: &str) -> String {
        let cell = |row: &Value| match &row[name] {
            Value::Null => "-".to_owned(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        self.rows().iter().map(cell).collect::<Vec<_>>().join(" ")
    }
}

/// A temporary folder that commands run in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = program(words);
        command.current_dir(&self.0);
        command
    }

    pub fn run(&self, words: &str) -> Outcome {
        finish(&mut self.command(words), b"")
    }

    pub fn start(&self, words: &str) -> Process {
        Process::start(self.command(words))
    }
}

pub fn sample(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

pub fn public_data() -> String {
    std::env::var("QUEENSIDE_TEST_DATA").expect("QUEENSIDE_TEST_DATA names the data")
}

/// The time is far more than anything needs: it only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came to hold");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Compares a text with a file of the repository. `QUEENSIDE_RECORD=1` writes the file instead.
pub fn assert_snapshot(name: &str, text: &str) {
    let path = format!("{}/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("QUEENSIDE_RECORD").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let recorded = std::fs::read_to_string(path).unwrap();
    let first = recorded.lines().zip(text.lines()).find(|(old, new)| old != new);
    assert!(recorded == text, "{name} differs, first at {first:?}; QUEENSIDE_RECORD=1 updates it");
}
