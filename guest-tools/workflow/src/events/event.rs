//! Every event. They are stored as JSON and every release must read them: add cases and fields with
//! a default, and never rename or remove one. `wit/core/components.wit` says which component may
//! emit which.

use crate::config::{KeptConfig, Tier};
use crate::ids::{FilePath, LeaseId, RunId, SessionId, TaskId, Ticket, TreeId, WorktreeId};
use crate::model::{
    Assessment, CheckResult, Choice, Claim, Commit, Dispatch, Ending, Entry, Evidence, Failure,
    Field, FileChange, Head, Job, JobResult, Landing, Message, Owner, PriorAttempts, Proposal,
    Recap, Review, Spend, Task, Verdict, Via, Wait, WaitKey, WaitKind, Waiver, WayOut,
};

#[apply(cases!)]
pub enum Event {
    // The request
    Started(Started),
    /// With `files`, the request can go straight to a coder.
    Triaged {
        request: String,
        assessment: Assessment,
        files: Option<Vec<String>>,
        review: Option<Review>,
    },
    Preceded(Vec<PriorAttempts>),
    /// The planner has given its advice.
    Advised,
    Rescored(Assessment),
    Noted {
        goal: Option<String>,
        notes: Option<String>,
    },

    // The plan
    Anchored(Head),
    Proposed(Proposal),
    /// The proposal becomes the plan.
    Planned,
    Replanned,
    PlanRejected(String),
    /// The task was rewritten after a new message from the person, and starts afresh.
    Amended(TaskId),
    TaskStarted(TaskId),
    Claimed(Claimed),
    Completed(TaskId),
    Confirmed(TaskId),
    /// The run goes on after Pawl ended it by itself, and so does this task.
    Reopened(Option<TaskId>),
    TaskFailed {
        task: TaskId,
        reason: String,
    },
    TaskSkipped {
        task: TaskId,
        reason: String,
    },
    Ended(Ending),

    // Worktrees
    /// The run works in worktrees, starting from this commit of the person's files.
    Isolated(Commit),
    /// The task has a worktree, which is yet to be filled.
    Placed {
        task: TaskId,
        #[serde(rename = "place")]
        worktree: WorktreeId,
    },
    Filled {
        task: TaskId,
        base: TreeId,
        seen: TreeId,
    },
    WorktreeLost(TaskId),
    Integrated(Commit),
    /// The task's change does not merge with the tip,
    /// and goes back to its coder at no cost in attempts.
    Conflicted {
        task: TaskId,
        failure: Failure,
    },
    Combined(Vec<CheckResult>),
    Landing(Option<Landing>),
    Landed(Vec<FileChange>),
    /// A run that has landed goes on from the person's files as they are now.
    Rebased {
        origin: TreeId,
        tip: Commit,
    },

    // Dispatches
    Dispatched(Dispatch),
    Bound {
        ticket: Ticket,
        session: SessionId,
    },
    Returned(Returned),
    /// A dispatch was cut off from outside, at no cost to its task.
    Dropped(Ticket),
    /// The orchestrator stopped with work left, and was told the next step.
    Reminded,
    Adopted(Owner),
    Refused(Refused),
    Spent {
        agent: String,
        session: SessionId,
        spend: Spend,
        model: Option<String>,
    },

    // The change
    Based(Based),
    Inherited(Inherited),
    Observed(Observed),
    ChecksPassed(Vec<String>),
    Examined {
        task: TaskId,
        evidence: Evidence,
    },
    /// The task's change is to be examined afresh.
    Voided(TaskId),
    Reviewed {
        task: TaskId,
        verdict: Verdict,
    },
    Charged {
        task: TaskId,
        failure: Failure,
    },
    /// The person wants the change mended, at no cost in attempts.
    SentBack {
        task: TaskId,
        failure: Failure,
    },
    Retiered {
        task: TaskId,
        tier: Tier,
        reason: String,
    },
    GatePassed(TaskId),
    /// The task's work is no longer in the tree.
    Undone(TaskId),
    Settled(TaskId),

    // The person
    Waiting(Wait),
    Unanswered(WaitKey),
    /// The person said no at a prompt, and the wait stays.
    Declined {
        key: WaitKey,
        said: Option<String>,
    },
    Released(WaitKey),
    Decided(Decided),
    Waived(Waiver),
    /// The task has fresh attempts.
    Refreshed(TaskId),
    Reconfigured(KeptConfig),
    CapRaised,
    Messaged(Message),
    Paused,

    // Jobs, by the call that does them
    JobRequested(Job),
    JobFinished {
        by: LeaseId,
        result: JobResult,
    },
    JobClosed(LeaseId),
}

#[apply(data!)]
pub struct Started {
    pub owner: Owner,
    pub message: Message,
    pub config: KeptConfig,
    pub restarts: u32,
    /// Whether the person rejected a plan for the same message.
    #[serde(default)]
    pub was_rejected: bool,
    #[serde(default)]
    pub earlier: Vec<Recap>,
}

#[apply(data!)]
pub struct Claimed {
    pub task: TaskId,
    pub claims: Vec<Claim>,
    /// The files that only the person can give.
    pub withheld: Vec<String>,
    /// Where the person has edited a claimed file meanwhile, the base with their edit in it.
    pub base: Option<TreeId>,
}

#[apply(data!)]
pub struct Returned {
    pub ticket: Ticket,
    pub report: String,
    #[serde(rename = "mishap")]
    pub error: Option<String>,
    #[serde(default)]
    pub fields: Vec<Field>,
    #[serde(default)]
    pub millis: u32,
}

#[apply(data!)]
pub struct Refused {
    pub agent: String,
    pub task: Option<TaskId>,
    pub rule: String,
    pub reason: String,
}

#[apply(data!)]
pub struct Based {
    pub task: TaskId,
    pub base: TreeId,
    pub seen: TreeId,
    #[serde(rename = "carried")]
    pub taken_over: Vec<String>,
    /// The tasks whose unreviewed edits it takes over.
    pub absorbs: Vec<TaskRef>,
    #[serde(default)]
    pub adopted: Vec<Entry>,
    #[serde(default)]
    pub at_risk: Vec<String>,
    /// Whether the base now holds what the person had saved in the task's files.
    #[serde(default)]
    pub holds_saves: bool,
    /// When the coders of the edits that it takes over began and ended.
    #[serde(default)]
    pub shifts: Vec<(u64, u64)>,
}

#[apply(data!)]
pub struct TaskRef {
    pub run: RunId,
    pub task: TaskId,
}

#[apply(data!)]
pub struct Inherited {
    pub task: TaskId,
    pub tier: Tier,
    pub attempts: u32,
    #[serde(rename = "strikes")]
    pub on_tier: u32,
    pub failures: Vec<Failure>,
}

/// A snapshot, and who made each edit outside the task since the last.
#[apply(data!)]
pub struct Observed {
    pub task: TaskId,
    pub tree: TreeId,
    pub strays: Vec<Entry>,
    pub restored: Vec<FilePath>,
    pub litter: Vec<Entry>,
    /// What the checks wrote.
    #[serde(default)]
    pub outputs: Vec<FilePath>,
    /// What the person saved within the task's files.
    #[serde(default)]
    pub saved: Vec<FileChange>,
    /// All the files in which work of the person's is missing now.
    #[serde(default)]
    pub lost: Vec<String>,
    #[serde(rename = "theirs")]
    pub persons_edits: Vec<FilePath>,
    /// Whether its stray edits are the coder's own, which an open scope may claim.
    #[serde(default)]
    pub by_coder: bool,
    /// Files that a write claimed, and that a command has removed again.
    #[serde(default)]
    pub unclaimed: Vec<FilePath>,
    /// What the orchestrator's commands changed outside the task, which joins its change.
    #[serde(default)]
    pub joined: Vec<String>,
}

#[apply(data!)]
pub struct Decided {
    pub choice: Choice,
    pub via: Via,
    pub about: Option<WaitKind>,
    pub task: Option<TaskId>,
    pub reason: Option<String>,
    pub way_out: Option<WayOut>,
}

impl Event {
    /// Whether it only adds to the record, and so conflicts with no other writer's decision.
    pub fn is_note(&self) -> bool {
        use Event::{JobFinished, Refused, Spent};
        matches!(self, Refused(_) | Spent { .. } | JobFinished { .. })
    }
}

impl Claimed {
    pub fn nothing(task: &TaskId) -> Self {
        Self {
            task: task.clone(),
            claims: vec![],
            withheld: vec![],
            base: None,
        }
    }
}

impl Observed {
    /// With nothing new to tell.
    pub fn new(task: &Task, tree: &TreeId) -> Self {
        Self {
            task: task.id().clone(),
            tree: tree.clone(),
            strays: vec![],
            restored: vec![],
            litter: vec![],
            outputs: vec![],
            saved: vec![],
            lost: task.persons.lost.clone(),
            persons_edits: vec![],
            by_coder: false,
            unclaimed: vec![],
            joined: vec![],
        }
    }
}
