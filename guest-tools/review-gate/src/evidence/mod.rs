//! Gathering the evidence on a change: its files, its stray edits, and the project's checks.

pub mod examination;
pub mod findings;
mod reproduction;
