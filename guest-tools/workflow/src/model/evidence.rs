//! What Pawl and the reviewers have seen of a change.

use crate::ids::{Fingerprint, TaskId, Ticket, TreeId};
use crate::model::tree::FileChange;

#[apply(state!)]
pub struct Assessment {
    pub score: u8,
    pub complex: bool,
    pub risky: bool,
    pub signals: Vec<String>,
}

#[apply(word!)]
pub enum CheckStatus {
    Passed,
    Failed,
    TimedOut,
}

#[apply(data!)]
pub struct CheckResult {
    pub name: String,
    pub status: CheckStatus,
    pub exit_code: Option<i32>,
    pub output: String,
    pub millis: u32,
}

#[apply(input!)]
pub struct Finding {
    pub file: String,
    #[cfg_attr(test, schemars(range(max = 1_000_000_000)))]
    pub line: Option<u32>,
    pub issue: String,
}

#[apply(data!)]
pub struct Evidence {
    pub fingerprint: Fingerprint,
    pub tree: TreeId,
    pub files: Vec<FileChange>,
    pub checks: Vec<CheckResult>,
    pub assessment: Assessment,
    /// What the gates on the diff point out to the reviewer.
    #[serde(default)]
    pub remarks: Vec<Finding>,
}

#[apply(data!)]
pub struct Verdict {
    pub ticket: Ticket,
    pub fingerprint: Fingerprint,
    pub passed: bool,
    pub summary: String,
    pub findings: Vec<Finding>,
    pub specialist: Option<String>,
}

#[apply(word!)]
pub enum Fault {
    Checks,
    Review,
    Stray,
    Empty,
    Weakened,
    Secret,
    Untested,
    Conflict,
    WorktreePath,
    Gate,
    Unproven,
    Report,
    Oversized,
}

#[apply(data!)]
pub struct Failure {
    pub fault: Fault,
    pub fingerprint: Fingerprint,
    pub summary: String,
    /// The failing check's output.
    pub output: String,
    pub findings: Vec<Finding>,
    /// What a waiver would name: checks, paths or the fingerprint.
    pub subjects: Vec<String>,
    /// What the coder said on handing in the change.
    pub report: String,
}

/// With no task, it holds for the whole run.
#[apply(data!)]
pub struct Waiver {
    pub fault: Fault,
    pub subject: String,
    pub task: Option<TaskId>,
    pub reason: String,
}

impl CheckResult {
    pub fn passed(&self) -> bool {
        self.status == CheckStatus::Passed
    }
}
