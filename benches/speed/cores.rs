//! Whole commands on one core and on two, in wall time.

use std::process::Command;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};

use crate::datasets::write_repeated;
use crate::inputs;
use crate::measure::{race, remove_output, timed};
use crate::support::{Folder, finish};

pub fn two_against_one() {
    let (positions, folder) = (inputs::positions(), Folder::new());
    write_repeated(&folder, "in.fen", &positions.join("\n"), 20);
    folder.run("eval in.fen -o in.csv").exits(0);
    folder.run("eval in.fen -o in.jsonl").exits(0);
    write_wide(&folder, "wide.parquet", &positions[..40_000]);
    let mut jobs = vec![
        ("2.4M FENs to Parquet", "in.fen -o out.parquet"),
        ("CSV to CSV", "in.csv -o out.csv"),
        ("JSON Lines to gzip", "in.jsonl -o out.jsonl.gz"),
        ("40,000 rows of 1,000 columns, Parquet to Parquet", "wide.parquet -o out.parquet"),
    ];
    if let Some(games) = inputs::public("files/lichess.pgn") {
        write_repeated(&folder, "in.pgn", &games, 200);
        jobs.push(("200 MB of PGN to CSV", "in.pgn -o out.csv"));
        jobs.push(("The same to verdicts", "in.pgn --columns verdict -o out.csv"));
    }
    for (label, words) in jobs {
        let seconds = race(5, 2, |contestant| {
            let mut command = Command::new("taskset");
            command.args([
                "--cpu-list",
                ["0", "0,1"][contestant],
                env!("CARGO_BIN_EXE_queenside"),
                "eval",
            ]);
            command.args(words.split(' ')).current_dir(folder.path(""));
            remove_output(&command);
            timed(|| finish(&mut command, b"").exits(0).code as u64)
        });
        let (one, two) = (seconds[0].median(), seconds[1].median());
        println!(
            "  {label}: {one:.2} s on one core, {two:.2} s on two, ratio {}",
            seconds[0].over(&seconds[1])
        );
    }
}

fn write_wide(folder: &Folder, name: &str, boards: &[String]) {
    let mut random = fastrand::Rng::with_seed(1);
    let numbers = (1..1000).map(|column| {
        let values = Int64Array::from_iter_values(boards.iter().map(|_| random.i64(0..1000)));
        (format!("c{column}"), Arc::new(values) as ArrayRef)
    });
    let fens = ("fen".to_owned(), Arc::new(StringArray::from_iter_values(boards)) as ArrayRef);
    let batch = RecordBatch::try_from_iter(std::iter::once(fens).chain(numbers)).unwrap();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    folder.write(name, writer.into_inner().unwrap());
}
