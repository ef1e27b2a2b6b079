//! What the host can do in the world outside. Nothing here knows of WIT or wasmtime.

pub mod channel;
pub mod clock;
pub mod config;
pub mod debug_log;
pub mod effects;
pub mod git;
pub mod lease;
pub mod memory;
pub mod project;
pub mod schema;
pub mod sources;
pub mod store;
pub mod syntax;
pub mod targets;
pub mod team;
pub mod terminal;
pub mod text;
pub mod tools;
