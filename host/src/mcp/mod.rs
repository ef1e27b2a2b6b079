//! `pawl mcp`: Pawl's tools for any MCP client, and the hooks of an assistant that can send them
//! to an MCP server.
//!
//! `relay` makes requests of such hooks. What is particular to one assistant is its `Dialect`.

mod answers;
mod batches;
mod dialect;
mod event;
mod exchange;
mod relay;
mod server;
mod starts;
mod transcripts;

pub use self::dialect::{Dialect, Entry, Launch, Usage};
pub use self::event::Event;
pub use self::server::{HOOK_TOOL, NAME, serve};
