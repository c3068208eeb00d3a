//! Compiles the wire contract with protox, so that nobody needs `protoc`.

#[cfg(any(feature = "client", feature = "server"))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use prost::Message;

    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["queenside/v1/evaluator.proto"], ["proto"])?;
    let out_dir = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    // Reflection and the check for unknown fields read this.
    std::fs::write(out_dir.join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure()
        .type_attribute(".", "#[non_exhaustive]")
        .compile_fds(descriptors)?;

    let health = protox::compile(["grpc/health/v1/health.proto"], ["proto"])?;
    std::fs::write(out_dir.join("health.bin"), health.encode_to_vec())?;
    tonic_prost_build::configure().build_client(false).build_server(false).compile_fds(health)?;
    Ok(())
}

#[cfg(not(any(feature = "client", feature = "server")))]
fn main() {}
