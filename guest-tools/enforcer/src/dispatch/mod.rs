//! A dispatch, from the orchestrator's call to the subagent's return.

pub mod admission;
mod brief;
mod conventions;
mod models;
pub mod returns;
mod routing;
pub mod world;
