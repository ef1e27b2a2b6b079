//! Claude Code: starting it under Pawl, and its dialect of hooks.

mod agents;
mod arguments;
mod dialect;
mod given;
mod launch;
mod permissions;
mod settings;
mod spend;
mod wiring;

pub use self::dialect::ClaudeCode;
pub use self::launch::{examine, launch, version};
