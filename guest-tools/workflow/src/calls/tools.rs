//! The arguments of Pawl's six tools. Models read the doc comments: see `schemas`.

#[cfg(test)]
use crate::config::forms;
use crate::config::{Specialist, Tier};
use crate::ids::{RunId, TaskId};
use crate::model::{Contract, Finding, TaskSpec};

/// Scores a request for a change and starts its run. Call it before any other step.
#[apply(input!)]
pub struct TriageArguments {
    /// What is to be changed
    pub request: String,
    /// The files it touches, new ones too
    #[serde(default)]
    pub files: Vec<String>,
    /// A git ref, such as HEAD: review the edits that exist beyond it
    pub review: Option<String>,
}

/// The plan. create: set its tasks. next: start what is ready. complete: finish a task that passed
/// the gate. fail: give one up. retriage: change a task's tier or add files. replan: add or rewrite
/// unfinished tasks.
#[apply(input!)]
pub struct DagArguments {
    pub action: DagAction,
    pub tasks: Option<Vec<TaskSpec>>,
    pub task_id: Option<TaskId>,
    pub retriage_tier: Option<Tier>,
    #[serde(default)]
    pub files: Vec<String>,
    pub reason: Option<String>,
    /// Specialists for this run
    #[serde(default)]
    pub roles: Vec<Specialist>,
    /// Interfaces that tasks share
    #[serde(default)]
    pub contracts: Vec<Contract>,
    /// A saved plan to create, with files in place of tasks
    pub plan: Option<String>,
}

#[apply(word!)]
pub enum DagAction {
    Create,
    Next,
    Complete,
    Fail,
    Retriage,
    Replan,
}

/// decide (default): judge a task on Pawl's evidence. verdict: the adversary's review. A coder's:
/// blocked (why, in summary), widen (ask for more files), restore (undo its edits to files).
#[apply(input!)]
pub struct GateArguments {
    pub task_id: TaskId,
    pub action: Option<GateAction>,
    #[serde(default)]
    pub files: Vec<String>,
    pub passed: Option<bool>,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub findings: Vec<Finding>,
}

#[apply(word!)]
pub enum GateAction {
    Decide,
    Verdict,
    Blocked,
    Widen,
    Restore,
}

/// The run: read, full (with evidence), update, reset (drop it), resume (one that was left), undo
/// (the last run, or your own edits to files), ask (the person to allow a command).
#[apply(input!)]
pub struct StateArguments {
    pub action: StateAction,
    pub patch: Option<Patch>,
    pub run_id: Option<RunId>,
    pub command: Option<String>,
    #[serde(default)]
    pub files: Vec<String>,
}

#[apply(word!)]
pub enum StateAction {
    Read,
    Full,
    Update,
    Reset,
    Resume,
    Undo,
    Ask,
}

#[apply(input!)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    pub goal: Option<String>,
    pub notes: Option<String>,
}

/// The project's lasting decisions. Query before deciding; store what the person decides for good.
/// A `convention` is a rule for all work on its `files`. Subagents only query.
#[apply(input!)]
pub struct MemoryArguments {
    pub action: MemoryAction,
    #[cfg_attr(test, schemars(transform = forms::category))]
    pub category: Option<String>,
    pub title: Option<String>,
    pub content: Option<String>,
    pub tags: Option<Vec<String>>,
    pub files: Option<Vec<String>>,
    pub query: Option<String>,
    #[cfg_attr(test, schemars(range(min = 1, max = 1000)))]
    pub max_results: Option<u32>,
    pub id: Option<String>,
    /// Only the command line has it.
    #[cfg_attr(test, schemars(skip))]
    pub method: Option<SearchMethod>,
}

#[apply(word!)]
pub enum MemoryAction {
    Store,
    Query,
    List,
    Update,
    Delete,
}

#[apply(word!)]
pub enum SearchMethod {
    Hybrid,
    Keyword,
    Vector,
}

/// Reads code in few tokens. With query: the code that a request concerns. With file: full (no
/// comments), signatures, or minimal (imports and exports).
#[apply(input!)]
pub struct CompressArguments {
    pub file: Option<String>,
    pub mode: Option<CompressMode>,
    pub query: Option<String>,
    #[cfg_attr(test, schemars(range(min = 1, max = 1_000_000)))]
    pub max_tokens: Option<usize>,
}

#[apply(word!)]
pub enum CompressMode {
    Full,
    Signatures,
    Minimal,
}
