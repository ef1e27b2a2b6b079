//! Runs as people see them. Each view reads the model's typed views, and keeps agents' text as
//! text.

pub mod dashboard;
pub mod insights;
mod markdown;
mod mermaid;
pub mod notices;
pub mod pull_request;
pub mod report;
pub mod status;
pub mod verification;

use serde::Serialize;
use workflow::text::{duration, name};
use workflow::views::RunView;

/// An enum's case, for a sentence.
fn words(case: impl Serialize) -> String {
    name(case).replace('_', " ")
}

/// `2 of 3 tasks`
fn progress(run: &RunView) -> String {
    let done = run.tasks.iter().filter(|it| it.status == "done").count();
    format!("{done} of {} tasks", run.tasks.len())
}
