//! The workflow's rules, as transcripts of what each caller is told. `script` has their language.
//!
//! `UPDATE_EXPECT=1 cargo test --package model rules` writes the replies in. Read what that changes.

mod approvals;
mod attempts;
mod briefs;
mod budget;
mod calls;
mod checks;
mod claims;
mod commands;
mod laws;
mod leftovers;
mod new_checks;
mod outputs;
mod plans;
mod receipts;
mod reminders;
mod reopening;
mod review;
mod script;
mod steps;
mod tests;
mod undo;
mod worktrees;
