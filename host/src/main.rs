//! The `pawl` binary: the command line, and the host that the OpenCode plugin talks to.

#![allow(
    clippy::indexing_slicing,
    reason = "what is indexed here is JSON, which reads as null where a key is missing"
)]

mod app;
mod cli;
mod config;
mod debug_log;
mod effects;
mod git;
mod lease;
mod memory;
mod project;
mod schema;
mod serve;
mod setup;
mod sources;
mod store;
mod syntax;
mod targets;
mod team;
mod text;
mod tools;
mod trials;
mod views;
mod wasm;

use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use sha2::{Digest, Sha256};

fn main() -> ExitCode {
    // SAFETY: no other thread has started. ONNX Runtime reads this as it loads.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
    cli::run()
}

/// Milliseconds since 1970.
fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_millis() as u64)
}

/// A request that panicked is answered with an error, and must not take later ones with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
