//! Slow work, which the host does outside WASM.

use crate::config::{Check, WorktreeSettings};
use crate::ids::{CommitId, LeaseId, TaskId, TreeId, WorktreeId};
use crate::model::results::CheckResult;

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
    Branch {
        name: String,
        commit: CommitId,
    },
    /// Writes them into `pawl.json`.
    AddChecks(Vec<Check>),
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
    Examine(Round, Vec<Performed>),
    /// Giving a task's worktree its base and its earlier edits.
    Fill,
    /// Checking the finished tasks together.
    CheckTip(Vec<Performed>),
    /// Checking them as merged with the person's edits.
    CheckLanding(Vec<Performed>),
    Land,
    Branch,
    Revert,
    /// Putting files back to what they held when a task began.
    Restore,
    AddChecks,
}

/// One look at a task's change. Another follows where the checks leave a different tree.
#[apply(data!)]
pub struct Round {
    pub number: u8,
    pub tree: TreeId,
    /// What its coders wrote that git does not see.
    pub unseen: Vec<String>,
}

/// An earlier job on the way to the same decision.
#[apply(data!)]
pub struct Performed {
    pub effect: Effect,
    pub result: JobResult,
}

#[apply(word!)]
pub enum Blame {
    Change,
    Flaky,
    AlreadyRed,
}

#[apply(data!)]
pub struct CheckJob {
    pub site: Site,
    pub tree: TreeId,
    pub checks: Vec<Check>,
    /// Checks whose failure does not stop the rest.
    pub tolerated: Vec<String>,
    /// How long they may take together, besides each one's own limit.
    pub seconds: Option<u32>,
    /// Caches of tools that were written from this time on are removed.
    pub since: u64,
}

/// Where checks run.
#[apply(cases!)]
pub enum Site {
    Project,
    Worktree(WorktreeId),
    /// A throw-away copy of the job's tree, with the ignored files of that worktree or else of the
    /// person's tree, but for these.
    Copy {
        of: Option<WorktreeId>,
        without: Vec<String>,
    },
}

#[apply(data!)]
pub struct CheckReport {
    pub results: Vec<CheckResult>,
    /// The tree as the checks left it.
    pub after: TreeId,
}

/// Makes a worktree hold a commit, with the ignored files that its checks need.
#[apply(data!)]
pub struct Preparation {
    pub worktree: WorktreeId,
    pub commit: CommitId,
    pub settings: WorktreeSettings,
    /// Drops all that git does not see in it, but for the caches of build tools.
    pub afresh: bool,
}

/// Moves the files that differ between two trees, in a worktree or else in the person's tree.
#[apply(data!)]
pub struct Checkout {
    pub worktree: Option<WorktreeId>,
    pub before: TreeId,
    pub after: TreeId,
    /// The task's raw copies, by their name. A file that is back at its base is taken from there.
    pub copies: Option<String>,
    /// Files that the two trees can't tell apart, to be taken from those copies too.
    pub also: Vec<String>,
}

impl Checkout {
    pub fn new(worktree: Option<&WorktreeId>, before: TreeId, after: TreeId) -> Self {
        Self {
            worktree: worktree.cloned(),
            before,
            after,
            copies: None,
            also: Vec::new(),
        }
    }
}

impl Site {
    pub fn of(worktree: Option<&WorktreeId>) -> Self {
        worktree.cloned().map_or(Self::Project, Self::Worktree)
    }
}

impl Purpose {
    /// Whether it writes what is the person's,
    /// so that its result counts whatever became of the run.
    pub fn writes(&self) -> bool {
        matches!(
            self,
            Self::Land | Self::Branch | Self::Revert | Self::Restore | Self::AddChecks
        )
    }
}

impl CheckJob {
    pub fn is_stopped_by(&self, result: &CheckResult) -> bool {
        !result.passed() && !self.tolerated.contains(&result.name)
    }
}
