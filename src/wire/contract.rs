//! The contract as `build.rs` generates it, and the paths of its calls.

/// The messages and stubs of `queenside.v1`, as prost and tonic generate them. The contract may
/// grow, so start a message from `default()`.
#[allow(missing_docs, clippy::all, reason = "generated")]
pub mod proto {
    tonic::include_proto!("queenside.v1");
}

/// The contract, as an encoded `FileDescriptorSet`.
#[cfg(feature = "server")]
pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

pub(crate) const SERVICE: &str = proto::evaluator_service_server::SERVICE_NAME;
pub(crate) const EVALUATE: &str = "/queenside.v1.EvaluatorService/Evaluate";
pub(crate) const EVALUATE_STREAM: &str = "/queenside.v1.EvaluatorService/EvaluateStream";
pub(crate) const GET_INFO: &str = "/queenside.v1.EvaluatorService/GetInfo";

/// The trailer of a refusal that says how many milliseconds to wait. A negative number says never.
pub(crate) const PUSHBACK: &str = "grpc-retry-pushback-ms";

/// gRPC's health protocol.
#[allow(dead_code, clippy::all, reason = "generated")]
pub(crate) mod health {
    tonic::include_proto!("grpc.health.v1");

    pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/health.bin"));
    pub const CHECK: &str = "/grpc.health.v1.Health/Check";
    pub const LIST: &str = "/grpc.health.v1.Health/List";
    pub const WATCH: &str = "/grpc.health.v1.Health/Watch";
}

/// Such as `resource_exhausted`.
pub(crate) fn code_name(code: tonic::Code) -> String {
    let name = format!("{code:?}");
    let letters = name.char_indices().flat_map(|(at, c)| {
        [(at > 0 && c.is_uppercase()).then_some('_'), Some(c.to_ascii_lowercase())]
    });
    letters.flatten().collect()
}
