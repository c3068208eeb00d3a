//! Settings of the whole process, which only a program may make.

#![allow(unsafe_code, reason = "calls the C library")]

/// A write past the limit on a file's size is then an error to report, and no sudden death.
pub(super) fn survive_file_size_limit() {
    #[cfg(unix)]
    // SAFETY: no handler is installed, so no code runs in a signal's context.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// By itself glibc hands each chunk's buffers back to the system, and to fault them in again takes a
/// sixth of the time of a file of FENs. Call this before any thread starts.
pub(super) fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: both settings take any size.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
    }
}

/// OpenTelemetry's specification has an empty variable count as unset, and names of samplers ignore
/// case. Its SDK reads the environment itself, and does neither. Call this before any thread starts.
pub(super) fn tidy_otel_variables() {
    for (name, value) in
        std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"OTEL_"))
    {
        // SAFETY: no other thread can be reading the environment.
        unsafe {
            if value.as_encoded_bytes().trim_ascii().is_empty() {
                std::env::remove_var(name);
            } else if name == "OTEL_TRACES_SAMPLER" {
                std::env::set_var(name, value.to_ascii_lowercase());
            }
        }
    }
}
