//! Every figure of docs/performance.md, each beside its peer in the same run. It needs Linux.
//!
//! `cargo bench` runs the usual parts, and `cargo bench -- PART...` the named ones.

mod columns;
mod cores;
mod datasets;
mod deep_mates;
mod endgames;
mod games;
mod helpmates;
mod inputs;
mod library;
mod measure;
mod other_build;
mod overload;
mod searches;
mod serial;
mod service;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/service/support/mod.rs"]
mod support;
mod web;

/// Each part's name, whether it runs without being named, and its function.
const PARTS: &[(&str, bool, fn())] = &[
    ("verdicts", true, library::verdicts),
    ("grpc", true, service::worker_cpu),
    ("perft", true, library::perft),
    ("table", true, library::perft_table),
    ("mate", true, library::mate),
    ("deep", true, deep_mates::solved_by_length),
    ("tables", false, endgames::built),
    ("lookups", true, endgames::looked_up),
    ("queens", true, library::queens),
    ("blocked", true, library::blocked),
    ("service", true, service::under_stress),
    ("goodput", true, overload::goodput),
    ("flood", true, overload::flood),
    ("memory", true, overload::memory),
    ("stalls", true, overload::stalls),
    ("unary", true, overload::unary_cost),
    ("http", true, web::costs),
    ("http-goodput", true, overload::goodput_over_http),
    ("files", true, datasets::files),
    ("python", true, datasets::beside_python_chess),
    ("columns", true, columns::beside_python_chess),
    ("pgn", true, games::replayed),
    ("games", true, games::written),
    ("scaling", true, datasets::scaling),
    ("cores", true, cores::two_against_one),
    ("serial", true, serial::busiest_threads),
    ("helpmates", false, helpmates::beside_chasolver),
    ("searches", false, searches::beside_replay),
    ("other", false, other_build::same_jobs),
    ("other-searches", false, other_build::same_searches),
    ("twenty", false, service::twenty_queens),
    ("projections", false, library::projections),
];

fn main() {
    if std::env::var_os(overload::AS_IDLE_SERVICE).is_some() {
        return overload::serve_idly();
    } else if std::env::var_os(web::AS_IDLE_HANDLER).is_some() {
        return web::serve_idly();
    }
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<_> = PARTS.iter().map(|&(name, ..)| name).collect();
    assert!(named.iter().all(|name| names.contains(&name.as_str())), "the parts are {names:?}");
    for &(name, is_usual, part) in PARTS {
        if named.iter().any(|word| word == name) || named.is_empty() && is_usual {
            println!("\n{name}");
            part();
        }
    }
}
