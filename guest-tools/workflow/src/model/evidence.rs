//! What Pawl and the reviewers have seen of a change.

use crate::ids::{Fingerprint, TaskId, Ticket, TreeId};
use crate::model::results::CheckResult;
use crate::model::tree::FileChange;

#[apply(state!)]
pub struct Assessment {
    pub score: u8,
    pub complex: bool,
    pub risky: bool,
    pub signals: Vec<String>,
}

#[apply(input!)]
pub struct Finding {
    pub file: String,
    #[cfg_attr(test, schemars(range(max = 1_000_000_000)))]
    pub line: Option<u32>,
    pub issue: String,
    /// Whether `line` is one that the change removes, and so counts in the file as it was.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, schemars(skip))]
    pub is_removed: bool,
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
    /// What the reviewer is told besides, where there is one.
    #[serde(default)]
    pub notes: Vec<Finding>,
    /// Whether there is something in it that only a reviewer can judge, however low its score.
    #[serde(default)]
    pub needs_reviewer: bool,
    #[serde(default)]
    pub extra_runs: ExtraRuns,
}

/// The checks on other mixes of tests and code. Each is empty where Pawl had no need or no time.
#[apply(state!)]
pub struct ExtraRuns {
    pub base: Vec<CheckResult>,
    pub old_tests_on_new_code: Vec<CheckResult>,
    pub new_tests_on_old_code: Vec<CheckResult>,
}

#[apply(data!)]
pub struct Verdict {
    pub ticket: Ticket,
    pub fingerprint: Fingerprint,
    pub passed: bool,
    pub summary: String,
    pub findings: Vec<Finding>,
    pub specialist: Option<String>,
    pub model: Option<String>,
    /// Its reviewer's place in a panel.
    pub angle: Option<usize>,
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
    /// The checks pass only with something that git would not commit.
    Ignored,
    Unsettled,
    Loss,
    Unread,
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
    /// The one failure of a check that it excuses. With none, it excuses any.
    pub only: Option<Box<CheckResult>>,
    /// Whether the person said that this is what they want, so that `verify` accepts it.
    #[serde(default)]
    pub is_approval: bool,
}

impl Finding {
    pub fn new(file: &str, line: Option<u32>, issue: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            line,
            issue: issue.into(),
            is_removed: false,
        }
    }
}

impl Evidence {
    pub fn has_passed(&self, check: &str) -> bool {
        self.checks.iter().any(|it| it.name == check && it.passed())
    }
}

impl Waiver {
    /// The reason of one that came with the approval of a plan.
    pub const DECLARED: &str = "declared in the approved plan";

    pub fn new(fault: Fault, subject: &str, task: Option<&TaskId>, reason: &str) -> Self {
        Self {
            fault,
            subject: subject.into(),
            task: task.cloned(),
            reason: reason.into(),
            only: None,
            is_approval: false,
        }
    }
}
