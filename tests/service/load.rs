//! `queenside load` and `queenside health`

use std::sync::Once;
use std::time::Duration;

use serde_json::Value;

use crate::support::{CHECK, Folder, Outcome, Worker, mock, run};

fn load(address: &str, flags: &str) -> Outcome {
    run(&format!("load --server {address} --format json --warmup 0s --batch 50 {flags}"), "")
}

fn report(outcome: &Outcome) -> Value {
    serde_json::from_str(outcome.text()).unwrap()
}

#[test]
fn a_sound_worker_passes_and_thresholds_fail_it() {
    let (worker, folder) = (Worker::start(""), Folder::new());
    folder.write("boards.csv", format!("id,fen\n1,{CHECK}\n"));
    let flags = format!(
        "--rate 2000 --duration 1s --queens 8 --streams 3 --connections 2 --max-errors 0 --input {}",
        folder.path("boards.csv").display()
    );
    let passed = report(&load(&worker.address, &flags).exits(0));
    assert_eq!((&passed["wrong"], &passed["errors"]), (&0.into(), &0.into()));
    assert!(
        passed["boards_per_second"].as_f64() > Some(0.0) && passed["counts"].as_u64() > Some(0)
    );
    assert!(
        ["p50", "p99", "max"].map(|key| passed["latency_ms"][key].as_f64().unwrap()).is_sorted()
    );
    assert_eq!(worker.metric("cache_hits"), 0);

    load(&worker.address, "--duration 200ms --min-rate 1e12").exits(4).says("--min-rate");
    load(&worker.address, "--duration 200ms --max-p99 1us").exits(4).says("--max-p99");
}

#[test]
fn every_question_can_be_sent_and_is_checked() {
    let worker = Worker::start("");
    for flags in
        ["--mate 1 --grade", "--explain --unary", "--plies", "--perft 2 --unary --deadline 30s"]
    {
        let found = report(
            &load(&worker.address, &format!("--rate 500 --duration 300ms {flags}")).exits(0),
        );
        assert!(found["batches"].as_u64() > Some(0) && found["wrong"] == 0, "{flags}: {found}");
    }
    for kind in ["mate", "board", "game", "perft"] {
        assert!(worker.metric(&format!("tasks_total{{kind=\"{kind}\"")) > 0, "{kind}");
    }
    let late = report(
        &load(&worker.address, "--perft 9 --unary --deadline 100ms --duration 300ms").exits(1),
    );
    assert!(
        late["in_time_boards_per_second"] == 0.0
            && late["latency_ms"]["p99"].is_null()
            && late["notes"][0] == "No batch was answered, so there is no latency."
            && late["errors_by_code"]["deadline_exceeded"].as_u64() > Some(0)
    );
    // The mock answers no mate search.
    let (address, _runtime) = mock::worker(|_| ());
    load(&address, "--mate 1 --duration 200ms").exits(4).says("wrong");
}

#[test]
fn a_ramp_finds_a_rate_under_what_the_worker_can_do() {
    // One stream of this worker answers at most 5,000 boards a second.
    let (address, _runtime) = mock::worker(|_| std::thread::sleep(Duration::from_millis(10)));
    let folder = Folder::new();
    let flags = format!(
        "--ramp --streams 1 --duration 4s --max-p99 300ms --svg {}",
        folder.path("plot.svg").display()
    );
    let found = report(&load(&address, &flags).exits(0));
    assert!((1.0..4500.0).contains(&found["highest_rate"].as_f64().unwrap()), "{found}");
    let failed = found["lowest_failed_rate"].as_f64();
    assert!(failed.is_none_or(|rate| Some(rate) > found["highest_rate"].as_f64()), "{found}");
    assert!(found["steps_disagree"].is_boolean(), "{found}");
    let proof = found["ramp"].as_array().unwrap().iter().rev().take(3);
    let is_proof = |step: &&Value| {
        step["held"] == true && step["offered_boards_per_second"] == found["highest_rate"]
    };
    assert_eq!(proof.filter(is_proof).count(), 3, "{found}");
    assert!(folder.read("plot.svg").starts_with(b"<svg"));
}

#[test]
fn a_worker_that_lies_fails_the_check() {
    let (address, _runtime) = mock::worker(|response| response.boards[0].legal_move_counts[7] += 1);
    assert!(
        report(&load(&address, "--duration 300ms").exits(4).says("wrong"))["wrong"].as_u64()
            > Some(0)
    );
}

#[test]
fn a_worker_that_stalls_cannot_hide_it() {
    let once = Once::new();
    let (address, _runtime) =
        mock::worker(move |_| once.call_once(|| std::thread::sleep(Duration::from_millis(1500))));
    // Three quarters of the batches fall due in the stall. Timed from their sending, few would be slow.
    let found = report(&load(&address, "--rate 5000 --streams 1 --duration 2s").exits(0));
    assert!(found["latency_ms"]["p50"].as_f64() > Some(300.0), "{found}");
}

#[test]
fn the_figures_of_an_overload_agree() {
    // One stream of this worker answers at most 100 batches a second.
    let (address, _runtime) = mock::worker(|_| std::thread::sleep(Duration::from_millis(10)));
    let words = format!("load --server {address} --format json --batch 50 --streams 1 --rate 100k");
    let found =
        report(&run(&format!("{words} --warmup 500ms --duration 1s --max-p99 1h"), "").exits(0));
    let figure = |name: &str| found[name].as_f64().unwrap();
    let bars = found["histogram"].as_array().unwrap().iter();
    let in_histogram: f64 = bars.map(|bar| bar["batches"].as_f64().unwrap()).sum();
    assert!(figure("batches") > 0.0 && in_histogram == figure("batches"), "{found}");
    assert_eq!(figure("boards"), 50.0 * figure("batches"));
    assert!((figure("boards_per_second") * figure("seconds") - figure("boards")).abs() < 1.0);
    // A stream had up to 64 batches in flight as the warm-up ended.
    assert!((2000.0..=2065.0).contains(&(figure("batches") + figure("unsent_batches"))), "{found}");
    assert!(found["notes"][0].as_str().unwrap().contains("never sent"), "{found}");
}

#[test]
fn calls_that_are_late_already_are_not_sent() {
    let worker = Worker::start("");
    let flags = "--unary --rate 500M --deadline 600ms --duration 2s --max-errors 100000";
    let found = report(&load(&worker.address, flags).exits(0));
    let figure = |name: &str| found[name].as_f64().unwrap();
    assert!(figure("in_time_boards_per_second") > 0.5 * figure("boards_per_second"), "{found}");
    let all = figure("batches") + figure("errors") + figure("unsent_batches");
    assert!((all - 2e7).abs() <= 1.0, "{found}");
}

#[test]
fn health_says_whether_a_worker_serves() {
    let worker = Worker::start("");
    let health = format!("health --wait 200ms --server http://{}", worker.address);
    run(&health, "").exits(0);
    // A stopped worker keeps its port, so the check reaches nobody else.
    worker.process.signal(rustix::process::Signal::STOP);
    run(&health, "").fails(3, "no worker is serving");
}

#[test]
fn a_row_keeps_its_chess960_flag() {
    let (worker, folder) = (Worker::start(""), Folder::new());
    let castles = "4k3/8/8/8/8/8/8/1R4K1 w Q - 0 1 moves O-O-O";
    folder.write("in.csv", format!("variant,fen\nchess960,{castles}\nstandard,{CHECK}\n"));
    load(&worker.address, &format!("--duration 300ms --input {}", folder.path("in.csv").display()))
        .exits(0);
    let answered = ["safe", "check", "error"].map(|result| {
        worker.metric(&format!("tasks_total{{kind=\"board\",result=\"{result}\"")) > 0
    });
    assert_eq!(answered, [true, true, false]);
}
