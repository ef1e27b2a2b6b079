//! What the host can do in the world outside. Nothing here knows of WIT or wasmtime.

pub mod channel;
pub mod clock;
pub mod config;
pub mod copies;
pub mod debug_log;
pub mod detect;
pub mod effects;
pub mod git;
pub mod ignored;
pub mod lease;
pub mod memory;
pub mod modes;
pub mod project;
pub mod runners;
pub mod schema;
pub mod sources;
pub mod store;
pub mod syntax;
pub mod targets;
pub mod team;
pub mod terminal;
pub mod text;
pub mod tools;
