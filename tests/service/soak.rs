//! Mixed work, overload, cancellations and killed workers, for as long as `QUEENSIDE_SOAK` says.

use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::support::{CHECK, Folder, MATE_IN_2, START, Worker};

const FLAGS: &str = "--threads 1 --hash-mib 2 --cache-entries 0 --max-memory-mib 256";

#[test]
#[ignore = "takes 20 seconds, or as long as QUEENSIDE_SOAK says"]
fn a_fleet_under_abuse_gives_every_answer_in_flat_memory() {
    let length = std::env::var("QUEENSIDE_SOAK")
        .map_or(Duration::from_secs(20), |time| humantime::parse_duration(&time).unwrap());
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(7));
    let rows = [CHECK, START, MATE_IN_2, "junk", "startpos moves e4 e5 Qh5 Nc6 Bc4 Nf6", "9"];
    let mut file =
        |count| (0..count).map(|_| format!("{}\n", rng.choice(rows).unwrap())).collect::<String>();
    folder.write("many.txt", file(100_000));
    folder.write("few.txt", file(3000));
    let jobs = [
        "eval many.txt --format csv",
        "eval few.txt --mate 2 --perft 3 --explain",
        "queens 17 14 --format jsonl",
        "queens 11 --list all",
    ];
    let expected = jobs.map(|job| folder.run(job).bytes);

    let (steady, mut victim) = (Worker::start(FLAGS), Worker::start(FLAGS));
    let servers = format!("--server {} --server {}", steady.address, victim.address);
    let (start, mut memory) = (Instant::now(), Vec::new());
    while start.elapsed() < length {
        let overload = format!("load {servers} --perft 4 --unary --deadline 200ms --rate 2k");
        let abandoned =
            [format!("queens 21 {servers}"), format!("load {servers} --rate 50k"), overload]
                .map(|job| folder.start(&job));
        victim = std::thread::scope(|scope| {
            for (job, expected) in jobs.iter().zip(&expected) {
                let (folder, servers) = (&folder, &servers);
                scope.spawn(move || {
                    let outcome = folder.run(&format!("{job} {servers}"));
                    assert!(outcome.bytes == *expected, "{job}: {}", outcome.stderr);
                });
            }
            std::thread::sleep(Duration::from_millis(rng.u64(100..900)));
            drop(abandoned);
            victim.process.signal(if rng.bool() { Signal::KILL } else { Signal::TERM });
            victim.process.exit_code();
            Worker::start(&format!("{FLAGS} --listen {}", victim.address))
        });
        steady.await_metric("queue_depth", |depth| depth == 0);
        memory.push(steady.process.resident_mib());
    }
    let peaks: Vec<_> = memory
        .chunks(memory.len().div_ceil(5).max(1))
        .map(|part| *part.iter().max().unwrap())
        .collect();
    println!("{} rounds; MiB in each fifth of them: {peaks:?}", memory.len());
    assert!(
        steady.process.peak_mib() < 320
            && steady.metric("refusals_total{reason=\"overloaded\"}") > 0
    );
    assert!(peaks.iter().all(|&peak| peak <= peaks[0] + 64), "{peaks:?}");
}
