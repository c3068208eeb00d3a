//! The built program, as its users meet it: real processes, real sockets and a stock gRPC client.

#![cfg(unix)]

mod access;
mod columns;
mod datasets;
mod deploy;
mod detection;
mod durability;
mod encodings;
mod endgames;
mod eval;
mod extraction;
mod facts;
mod fleet;
mod games;
mod inputs;
mod large_records;
mod library;
mod limit;
mod limits;
mod load;
mod mates;
mod overload;
mod plies;
mod promises;
mod protocol;
mod queens;
mod results;
mod rpc;
mod selection;
mod soak;
mod soundness;
mod support;
mod surface;
mod telemetry;
mod unix;
mod verify;
mod web;
mod whole_games;
