//! The `pawl` binary: the command line, and the host that the OpenCode plugin talks to.
//!
//! Imports go one way, which `tests/layers.rs` holds: the entrances (`cli`, then `serve`, `setup`
//! and `views`), `machine`, `sandbox`, `capabilities`.

#![allow(
    clippy::indexing_slicing,
    reason = "what is indexed here is JSON, which reads as null where a key is missing"
)]

mod capabilities;
mod cli;
mod machine;
mod sandbox;
mod serve;
mod setup;
mod views;

use std::process::ExitCode;

fn main() -> ExitCode {
    // SAFETY: no other thread has started. ONNX Runtime reads this as it loads.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
    cli::run()
}
