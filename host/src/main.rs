//! The `pawl` binary: the command line, and the host that assistants talk to.
//!
//! Imports go one way, which `tests/layers.rs` holds: the entrances (`cli`, then `claude`, then
//! `serve`, `mcp`, `setup` and `views`), `hooks`, `machine`, `sandbox`, `capabilities`.

#![allow(
    clippy::indexing_slicing,
    reason = "what is indexed here is JSON, which reads as null where a key is missing"
)]

mod capabilities;
mod claude;
mod cli;
mod hooks;
mod machine;
mod mcp;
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
