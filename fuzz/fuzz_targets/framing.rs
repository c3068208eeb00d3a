//! Any bytes as the body of a gRPC stream.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| queenside::fuzzing::grpc_stream(bytes));
