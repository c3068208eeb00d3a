//! The file that keeps the progress of an N-Queens count.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::client::Ledger;
use crate::queens::{Cell, CountQuery, Counts};
use crate::store::state_file::Format;

const FORMAT: Format = Format { name: "queenside-checkpoint", version: 1 };

/// What a count is of, as a checkpoint says it.
#[derive(Serialize, Deserialize, PartialEq)]
struct Subject {
    n: u32,
    placed: Vec<[u32; 2]>,
    blocked: Vec<[u32; 2]>,
    shard: [u32; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    problem: Subject,
    shard_scheme: String,
    pieces: u32,
    done: Vec<[u32; 2]>,
    solutions: u64,
    unique: Option<u64>,
}

fn subject(ledger: &Ledger) -> Subject {
    let pairs = |cells: &[Cell]| cells.iter().map(|cell| [cell.row, cell.column]).collect();
    let (problem, shard) = (ledger.problem(), ledger.shard());
    Subject {
        n: problem.n(),
        placed: pairs(problem.placed()),
        blocked: pairs(problem.blocked()),
        shard: [shard.index(), shard.count()],
    }
}

pub(crate) fn save(ledger: &Ledger, path: &Path) -> Result<(), String> {
    let Counts { solutions, unique, scheme } = ledger.counts();
    let saved = Saved {
        problem: subject(ledger),
        shard_scheme: scheme.name().into(),
        pieces: ledger.pieces(),
        done: ledger.done().iter().map(|run| [run.start, run.end]).collect(),
        solutions,
        unique,
    };
    FORMAT.save(path, &saved)
}

/// What the file holds, or the fresh ledger if there is no file. Both must be of the same count.
pub(crate) fn load(fresh: Ledger, path: &Path) -> Result<Ledger, String> {
    match FORMAT.load(path)? {
        Some(saved) => restore(fresh, saved).map_err(|why| format!("{} {why}", path.display())),
        None => Ok(fresh),
    }
}

#[cfg(feature = "_fuzzing")]
pub(crate) fn decode(fresh: Ledger, bytes: &[u8]) -> Result<Ledger, String> {
    restore(fresh, FORMAT.decode(bytes)?)
}

fn restore(fresh: Ledger, saved: Saved) -> Result<Ledger, String> {
    let Saved { problem, shard_scheme, pieces, done, solutions, unique } = saved;
    let n = fresh.problem().n();
    if problem.n != n {
        return Err(format!("is the checkpoint of N = {}, not {n}", problem.n));
    } else if problem != subject(&fresh) || unique.is_some() != fresh.counts().unique.is_some() {
        return Err("is the checkpoint of a count with other flags".into());
    }
    let query = |scheme| CountQuery { unique: unique.is_some(), shard: fresh.shard(), scheme };
    let scheme = (shard_scheme.parse())
        .and_then(|scheme| fresh.problem().scheme_for(query(Some(scheme))))
        .map_err(|error| format!("cannot be used: {error}"))?;
    let restored = fresh.restored(pieces, &done, Counts { solutions, unique, scheme });
    restored.ok_or_else(|| "is damaged: its pieces do not fit together".into())
}
