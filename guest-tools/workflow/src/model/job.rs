//! Slow work, which the host does outside WASM.

use crate::config::{Check, WorktreeSettings};
use crate::ids::{CommitId, LeaseId, TaskId, TreeId, WorktreeId};
use crate::model::evidence::{CheckResult, Finding};

/// An effect, from the moment that a component asks for it until that component has taken its
/// result.
#[apply(data!)]
pub struct Job {
    /// The call that does it, which holds this lease for as long as it lives.
    pub by: LeaseId,
    pub task: Option<TaskId>,
    pub effect: Effect,
    pub purpose: Purpose,
    pub result: Option<JobResult>,
}

#[apply(cases!)]
pub enum Effect {
    Checks(CheckJob),
    Prepare(Preparation),
    Checkout(Checkout),
    Branch { name: String, commit: CommitId },
}

#[apply(cases!)]
pub enum JobResult {
    Checked(CheckReport),
    /// The worktree's tree, as its set-up left it.
    Prepared(TreeId),
    Done,
    Failed(String),
}

/// What a job is for, with all that its component needs to go on from there.
#[apply(cases!)]
pub enum Purpose {
    Examine(Examination, Probe),
    /// Giving a task's worktree its base and its earlier edits.
    Fill,
    /// Checking the finished tasks together.
    CheckTip(Probe),
    /// Checking them as merged with the person's edits.
    CheckLanding(Probe),
    Land,
    Branch,
    Revert,
}

#[apply(cases!)]
pub enum Examination {
    /// The task's checks. They are repeated once where they rewrite its files, as a formatter does.
    Change { is_repeat: bool },
    /// Its tests without the rest of its change, on a copy.
    WithoutFix(Box<Checked>),
    /// The whole change on a copy, where this check was red there even without the new test.
    WithFix(Box<Checked>, CheckResult),
    /// The checks on a copy, to tell what they write from what the person saved meanwhile.
    Authorship(Box<Checked>, Proof),
}

/// Whether a task's tests were seen to fail without its fix.
#[apply(cases!)]
pub enum Proof {
    NotDue,
    /// What the reviewer is told, who alone can say whether they fail for the right reason.
    Shown(Finding),
    Missing(String),
}

/// A red check is run again, and then on the base, to tell whose fault it is.
#[apply(cases!)]
pub enum Probe {
    First,
    Again(Box<Checked>),
    OnBase(Box<Checked>),
}

#[apply(word!)]
pub enum Blame {
    Change,
    Flaky,
    AlreadyRed,
}

#[apply(data!)]
pub struct CheckJob {
    /// None for checks that take no earlier result as known.
    pub task: Option<TaskId>,
    pub site: Site,
    pub tree: TreeId,
    pub checks: Vec<Check>,
    /// Checks whose failure does not stop the rest.
    pub tolerated: Vec<String>,
    /// Checks that have passed on this tree before, and are not run again.
    pub known: Vec<String>,
}

/// Where checks run. `Copy` is a throw-away copy of the job's tree.
#[apply(cases!)]
pub enum Site {
    Project,
    Worktree(WorktreeId),
    Copy,
}

#[apply(data!)]
pub struct CheckReport {
    pub results: Vec<CheckResult>,
    /// The tree as the checks left it.
    pub after: TreeId,
}

/// A job's checks, with the blame for the one that stopped it.
#[apply(data!)]
pub struct Checked {
    pub job: CheckJob,
    pub report: CheckReport,
    pub blame: Blame,
    /// The tree as the last check that ran in it left it.
    pub last: TreeId,
}

/// Makes a worktree hold a commit, with the ignored files that its checks need.
#[apply(data!)]
pub struct Preparation {
    pub worktree: WorktreeId,
    pub commit: CommitId,
    pub settings: WorktreeSettings,
    /// Drops what agents did to its ignored files, but for build outputs.
    pub afresh: bool,
}

/// Moves the files that differ between two trees, in a worktree or else in the person's tree.
#[apply(data!)]
pub struct Checkout {
    pub worktree: Option<WorktreeId>,
    pub before: TreeId,
    pub after: TreeId,
}

impl Purpose {
    /// Whether it writes what is the person's,
    /// so that its result counts whatever became of the run.
    pub fn writes(&self) -> bool {
        matches!(self, Self::Land | Self::Branch | Self::Revert)
    }
}

impl CheckJob {
    /// The checks that are really run.
    pub fn fresh(&self) -> impl Iterator<Item = &Check> {
        let is_fresh = |check: &&Check| !self.known.contains(&check.name);
        self.checks.iter().filter(is_fresh)
    }

    pub fn is_stopped_by(&self, result: &CheckResult) -> bool {
        !result.passed() && !self.tolerated.contains(&result.name)
    }
}

impl Checked {
    pub fn red(&self) -> Option<&CheckResult> {
        let results = &self.report.results;
        results.iter().find(|it| self.job.is_stopped_by(it))
    }
}
