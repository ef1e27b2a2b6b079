//! How a run went, step by step: what the report, the dashboard and the insights are made of.

use crate::events::{Decided, Refused};
use crate::ids::{TaskId, TreeId};
use crate::model::{
    CheckResult, ExtraRuns, Failure, Fate, Fault, FileChange, Finding, Role, Share, Spend, Verdict,
};
use crate::views::run::RunView;

#[apply(data!)]
pub struct History {
    #[serde(flatten)]
    pub run: RunView,
    pub updated_at: u64,
    pub steps: Vec<Step>,
    /// What the orchestrator spent, by model.
    pub orchestrator: Vec<Share>,
    pub attempts: Vec<Attempt>,
    /// The checks on the finished tasks together, in a run with worktrees.
    pub combined: Vec<CheckResult>,
    pub catches: Vec<Timed<Catch>>,
    pub refusals: Vec<Timed<Refused>>,
    pub decisions: Vec<Timed<Decided>>,
}

#[apply(data!)]
pub struct Timed<T> {
    #[serde(flatten)]
    pub what: T,
    pub at: u64,
}

/// A change that Pawl stopped. With no task, it is the combined result.
#[apply(data!)]
pub struct Catch {
    pub fault: Fault,
    pub task: Option<TaskId>,
    pub summary: String,
}

/// One dispatch.
#[apply(data!)]
pub struct Step {
    pub task: Option<TaskId>,
    pub agent: Role,
    pub role: Option<String>,
    pub model: Option<String>,
    pub routing: Option<String>,
    pub start: u64,
    pub end: Option<u64>,
    pub spend: Spend,
    /// A coder's by the gate, and an adversary's by its verdict.
    pub fate: Option<Fate>,
    pub is_first_try: bool,
}

/// One change that was examined.
#[apply(data!)]
pub struct Attempt {
    pub task: TaskId,
    pub at: u64,
    pub base: Option<TreeId>,
    pub tree: TreeId,
    pub files: Vec<FileChange>,
    pub checks: Vec<CheckResult>,
    pub extra_runs: ExtraRuns,
    /// What Pawl pointed out to the reviewer, or asked the person about.
    pub remarks: Vec<Finding>,
    pub verdicts: Vec<Verdict>,
    pub failure: Option<Failure>,
    pub report: String,
    pub passed: bool,
    /// Whether it went through with its failure set aside.
    pub waived: bool,
}
