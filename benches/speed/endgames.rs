//! Endgame tables: to build them from a cold start, beside two generators, and to look positions up.

use std::process::Command;

use queenside::chess::Position;

use crate::inputs;
use crate::measure::{Spread, cost, spreads};
use crate::support::{Folder, Worker, public_data};

/// Each job's endings, of which the last needs those before it.
const JOBS: [&str; 4] = [
    "KBvK KNvK KBNvK",
    "KQvK KRvK KQvKR",
    "KRvK KBvK KRBvK KRvKR KRvKB KRBvKR",
    "KBvK KNvK KBBvK KBvKN KBBvKN",
];

/// Its CPU seconds for these endings, if it is there.
type Peer = fn(&[&str]) -> Option<f64>;

pub fn built() {
    let Some(small) = small_endings() else { return };
    let (small, folder) = (small.iter().map(String::as_str).collect(), Folder::new());
    let jobs = JOBS.map(|job| job.split(' ').collect::<Vec<_>>());
    for endings in jobs.into_iter().chain([small, vec!["KRPvKR"]]) {
        let label = if endings.len() == 35 { "all 35" } else { endings[endings.len() - 1] };
        let mut rng = fastrand::Rng::with_seed(37);
        let boards: Vec<_> = endings.iter().map(|ending| random_fen(ending, &mut rng)).collect();
        folder.write("boards.fen", boards.join("\n"));
        let (name, peer): (_, Peer) = match endings.len() {
            1 => ("none", |_| None),
            3 => ("Prophet", prophet),
            _ => ("Syzygy", syzygy),
        };
        let [ours, mib, theirs] = spreads(3, || {
            let words = "eval boards.fen --columns dtm --threads 1 --table-pieces 5";
            let ours = cost(folder.command(words));
            [ours.cpu_seconds, ours.peak_mib as f64, peer(&endings).unwrap_or(f64::NAN)]
        });
        println!("  {label}: {ours} s in {:.0} MiB", mib.median());
        if !theirs.median().is_nan() {
            println!("    {name} {theirs} s, ratio {:.1}", theirs.over(&ours));
        }
    }
}

pub fn looked_up() {
    let Some(small) = small_endings() else { return };
    let (folder, worker) = (Folder::new(), Worker::start("--threads 1"));
    for (label, endings) in [("KQvKR", vec!["KQvKR".into()]), ("all 35, shuffled", small)] {
        let mut rng = fastrand::Rng::with_seed(37);
        let mut board = |_| random_fen(rng.choice(&endings).unwrap(), &mut rng) + "\n";
        folder.write("boards.fen", (0..1_000_000).map(&mut board).collect::<String>().repeat(4));
        // The nanoseconds for a row of the worker, and of the worker with the command.
        let times = |columns: &str| {
            let words = format!("eval boards.fen --format csv --server {}", worker.address);
            let before = worker.process.cpu_seconds();
            let client = cost(folder.command(&format!("{words} --columns {columns}"))).cpu_seconds;
            let own = worker.process.cpu_seconds() - before;
            [own, own + client].map(|seconds| seconds * 1e9 / 4e6)
        };
        times("wdl");
        let [verdict, whole_verdict, lookup, whole_lookup]: [Spread; 4] =
            spreads(7, || [times("verdict"), times("wdl,dtm")].concat().try_into().unwrap());
        println!("  {label}: the worker {lookup:.0} ns, {} times a verdict", lookup.over(&verdict));
        println!(
            "    with the command {whole_lookup:.0} ns, {} times",
            whole_lookup.over(&whole_verdict)
        );
    }
}

/// Each comes after those that it turns into.
fn small_endings() -> Option<Vec<String>> {
    inputs::public("endgames/longest.csv")?;
    let files = std::fs::read_dir(syzygy_folder()).unwrap();
    let name = |path: std::path::PathBuf| Some(path.file_stem()?.to_str()?.to_owned());
    let mut endings: Vec<_> = files.filter_map(|file| name(file.unwrap().path())).collect();
    endings.sort_by_key(|name| (name.len(), name.matches('P').count(), name.clone()));
    Some(endings)
}

fn random_fen(ending: &str, rng: &mut fastrand::Rng) -> String {
    let (white, black) = ending.split_once('v').unwrap();
    loop {
        let mut place = |piece| format!("{piece}{}{}", rng.char('a'..='h'), rng.u8(1..=8));
        let [white, black] =
            [white, black].map(|side| side.chars().map(&mut place).collect::<Vec<_>>().join(" "));
        let has_odd_pawn = [&white, &black]
            .iter()
            .flat_map(|side| side.split(' '))
            .any(|piece| piece.starts_with('P') && piece.ends_with(['1', '8']));
        let (stronger, weaker) = if rng.bool() { (white, black) } else { (black, white) };
        if let Ok(position) = format!("white {stronger} black {weaker}").parse::<Position>()
            && !has_odd_pawn
        {
            return position.to_string();
        }
    }
}

fn prophet(endings: &[&str]) -> Option<f64> {
    let (mut command, folder) =
        (Command::new(std::env::var_os("QUEENSIDE_BENCH_PROPHET")?), Folder::new());
    command.args(endings).current_dir(folder.path(""));
    Some(cost(command).cpu_seconds)
}

/// It saves nothing, and reads the smaller tables that it needs from the public data.
fn syzygy(endings: &[&str]) -> Option<f64> {
    let programs = std::env::var("QUEENSIDE_BENCH_SYZYGY").ok()?;
    let generate = |ending: &&str| {
        let with_pawns = if ending.contains('P') { "p" } else { "" };
        let mut command = Command::new(format!("{programs}/rtbgen{with_pawns}"));
        command.args(["--threads", "1", "-g", ending]).env("RTBPATH", syzygy_folder());
        cost(command).cpu_seconds
    };
    Some(endings.iter().map(generate).sum())
}

fn syzygy_folder() -> String {
    public_data() + "/endgames/syzygy"
}
