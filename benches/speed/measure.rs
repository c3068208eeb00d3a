//! Clocks, and the peers.

use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::inputs::START_FEN;
use crate::support::finish;

/// A checksum of the answers, and the seconds that they took.
pub type Timing = (u64, f64);

pub fn timed(work: impl FnOnce() -> u64) -> Timing {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// Runs the contestants in turn, so that a noisy moment hits all alike, and gives each one's seconds.
/// They must agree on the checksum.
pub fn race(rounds: usize, contestants: usize, run: impl Fn(usize) -> Timing) -> Vec<Spread> {
    let (mut all, mut checksum) = (vec![Vec::new(); contestants], None);
    for contestant in (0..contestants).cycle().take(rounds * contestants) {
        let (sum, seconds) = run(contestant);
        assert_eq!(*checksum.get_or_insert(sum), sum, "contestant {contestant} disagrees");
        all[contestant].push(seconds);
    }
    all.into_iter().map(Spread).collect()
}

/// A figure in each of an odd number of rounds. It prints as its median and its range.
pub struct Spread(pub Vec<f64>);

impl Spread {
    pub fn median(&self) -> f64 {
        self.sorted()[self.0.len() / 2]
    }

    /// The ratio within each round.
    pub fn over(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own / other).collect())
    }

    fn sorted(&self) -> Vec<f64> {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted
    }
}

impl std::fmt::Display for Spread {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (digits, sorted) = (f.precision().unwrap_or(2), self.sorted());
        let (least, most) = (sorted[0], sorted[sorted.len() - 1]);
        write!(f, "{:.digits$} ({least:.digits$} to {most:.digits$})", self.median())
    }
}

/// Each round gives some figures. A ratio is one of them, so that a noisy moment hits both its sides.
pub fn spreads<const N: usize>(rounds: usize, round: impl FnMut() -> [f64; N]) -> [Spread; N] {
    let rounds: Vec<_> = std::iter::repeat_with(round).take(rounds).collect();
    std::array::from_fn(|figure| Spread(rounds.iter().map(|round| round[figure]).collect()))
}

/// Runs a job of `benches/peer`, in its best build for this very CPU.
pub fn peer(job: &str, boards: &[String]) -> Timing {
    static PROGRAM: LazyLock<String> = LazyLock::new(|| {
        let mut programs = vec![build_peer("")];
        // Some CPUs that have PEXT run it slowly.
        #[cfg(target_arch = "x86_64")]
        programs.extend(is_x86_feature_detected!("bmi2").then(|| build_peer("pext")));
        let perft = |at| read_timing(Command::new(&programs[at]).args(["perft", "5"]), START_FEN);
        let times: Vec<_> = race(5, programs.len(), perft).iter().map(Spread::median).collect();
        programs.swap_remove(usize::from(times.last() < times.first()))
    });
    read_timing(Command::new(&*PROGRAM).args(job.split(' ')), &boards.join("\n"))
}

fn build_peer(features: &str) -> String {
    let target = format!("{}/peer{features}", env!("CARGO_TARGET_TMPDIR"));
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--release", "--target-dir", &target, "--features", features]);
    build.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peer"));
    assert!(build.env("RUSTFLAGS", "-C target-cpu=native").status().unwrap().success());
    format!("{target}/release/peer")
}

pub fn read_timing(command: &mut Command, input: &str) -> Timing {
    let outcome = finish(command, input.as_bytes()).exits(0);
    let (checksum, seconds) = outcome.text().trim().split_once(' ').unwrap();
    (checksum.parse().unwrap(), seconds.parse().unwrap())
}

/// cozy-chess's seconds for a verdict. It runs for about as long as a round of ours does, so that
/// noise has the same chance to hit both.
pub fn peer_verdict(boards: &[String]) -> f64 {
    peer("verdicts", &[boards; 8].concat()).1 / (8 * boards.len()) as f64
}

pub struct Cost {
    pub cpu_seconds: f64,
    pub peak_mib: u64,
}

/// Deletes the file that the command will write, since to replace a large file takes time too.
pub fn remove_output(command: &Command) {
    let output = command.get_args().skip_while(|&word| word != "-o").nth(1);
    if let Some((folder, output)) = command.get_current_dir().zip(output) {
        let _ = std::fs::remove_file(folder.join(output));
    }
}

/// What a command costs, over all its threads. Its output is thrown away.
pub fn cost(mut command: Command) -> Cost {
    remove_output(&command);
    let children_cpu = || {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
        stat.split(' ')
            .skip(15)
            .take(2)
            .map(|ticks| ticks.parse::<f64>().unwrap() / 100.0)
            .sum::<f64>()
    };
    let (before, mut peak_kib) = (children_cpu(), 0);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status
            .split_once("VmHWM:")
            .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
        peak_kib = peak.unwrap_or(peak_kib);
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(child.wait().unwrap().success(), "{command:?}");
    Cost { cpu_seconds: children_cpu() - before, peak_mib: peak_kib / 1024 }
}
