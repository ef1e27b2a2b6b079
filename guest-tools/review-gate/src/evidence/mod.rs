//! Gathering the evidence on a change: its files, its stray edits, the project's checks and its tests.

pub mod examination;
pub mod findings;
pub mod new_checks;
mod old_tests;
mod reproduction;
mod sorted;
mod trials;
mod unseen;
