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
