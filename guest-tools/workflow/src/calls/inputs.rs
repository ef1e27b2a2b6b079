//! What each component can be asked to decide. `wit/core/components.wit` describes each case.

use std::sync::Arc;

use serde_json::Value;

use crate::calls::audit::Audit;
use crate::calls::scene::Reader;
use crate::calls::tools::{
    CompressArguments, DagArguments, GateArguments, MemoryArguments, Patch, TriageArguments,
};
use crate::calls::watch::WatchInput;
use crate::config::KeptConfig;
use crate::ids::{FilePath, RunId, TaskId, Ticket};
use crate::model::{Choice, Finding, Job, PriorAttempts, Recap, Request, Run, Spend, Wait, WayOut};

#[apply(data!)]
#[derive(derive_more::From)]
pub enum Input {
    Triage(TriageInput),
    Dag(DagInput),
    Gate(GateInput),
    Enforcer(EnforcerInput),
    State(StateInput),
}

#[apply(data!)]
pub enum TriageInput {
    Request {
        arguments: TriageArguments,
        standing: Standing,
        abandoned: Vec<Abandoned>,
    },
}

#[apply(data!)]
pub enum DagInput {
    Tool(DagArguments),
    /// `why` is what the coder said, where it asked in so many words.
    Claim {
        task: TaskId,
        files: Vec<String>,
        why: Option<String>,
    },
    ClaimWritten(TaskId),
    ProposeWithheld(TaskId),
    HandOver,
    Adopt,
    Start,
    Reopen(TaskId),
    Place(TaskId),
    Complete(TaskId),
    WindUp,
    CheckTip,
    AskToLand,
    Land,
    TakeWayOut(WayOut),
    Resume(Box<Job>),
}

#[apply(data!)]
pub enum GateInput {
    Look {
        task: TaskId,
        before: Occasion,
    },
    /// `since` is when the earliest of the coder's unfinished commands began.
    Attribute {
        since: Option<u64>,
    },
    LastLook(Option<TaskId>),
    NoticeUndone,
    Base {
        task: TaskId,
        for_coder: bool,
        abandoned: Vec<Abandoned>,
    },
    FollowHead,
    Examine(TaskId),
    Resume(Box<Job>),
    Verdict(GateArguments),
    Blocked(GateArguments),
    Restore {
        task: TaskId,
        files: Vec<String>,
    },
    Escalate(TaskId),
    Pass(TaskId),
    Judge(TaskId),
}

/// What is about to happen to a task, when the gate looks at its tree.
#[apply(word!)]
pub enum Occasion {
    Coder,
    Reviewer,
    Gate,
    Completion,
}

#[apply(data!)]
pub enum EnforcerInput {
    Screen(DispatchRequest),
    Open(DispatchRequest, Option<TaskId>),
    Join(Ticket),
    Return(DispatchReturn),
    CatchUp,
    Interrupt,
    Idle,
    /// With the model that was paid, where that is known.
    Spend(Spend, Option<String>),
    Rebrief,
}

#[apply(data!)]
pub enum StateInput {
    Update(Patch),
    Reset,
    /// Drops a run whose change the person wants undone.
    Withdraw,
    Adopt,
    Decision(Decision),
    Answer {
        wait: Wait,
        answer: PromptAnswer,
    },
    ApproveByConfig(Wait),
    Diff(TaskId),
    Revert(TaskId),
    /// Refuses unless every task could be reverted, one after the other.
    TryRevertAll,
    Resume(Box<Job>),
}

/// What a component answers without a run, and with no events.
#[derive(Clone, Debug)]
pub enum Query {
    Memory(Reader, MemoryArguments),
    Learn(Lesson),
    Compress(Reader, CompressArguments),
    ProjectTool(Reader, String, Value),
    ValidatePlan(Value),
    /// With the project's latest runs, newest first.
    Audit(Vec<Arc<Run>>, Box<Audit>),
    Watch(WatchInput),
}

/// What triage is told of the session's latest run.
#[apply(data!)]
pub enum Standing {
    /// There is none that this request is another try at.
    Fresh(Vec<Recap>),
    /// It ended unfinished, and the person has not written since.
    Restart {
        count: u32,
        is_allowed: bool,
        was_rejected: bool,
        prior: Vec<PriorAttempts>,
        earlier: Vec<Recap>,
    },
    Triaged(Box<Request>, KeptConfig),
    Paused,
    UnderWay,
}

/// A task whose unreviewed edits nobody is working on.
#[apply(data!)]
pub struct Abandoned {
    pub run: Arc<Run>,
    pub task: TaskId,
}

/// What is worth remembering.
#[apply(data!)]
pub enum Lesson {
    FailedReview {
        desc: String,
        files: Vec<FilePath>,
        findings: Vec<Finding>,
    },
    FinishedRun {
        assistants: String,
        run: RunId,
        goal: String,
        tasks: Vec<String>,
    },
    UndoneRun(RunId),
}

#[apply(state!)]
pub struct DispatchRequest {
    #[serde(default)]
    pub call: String,
    pub agent: String,
    pub description: String,
    pub resumes: bool,
    pub overrides_model: bool,
    pub background: bool,
}

#[apply(data!)]
pub struct DispatchReturn {
    pub call: String,
    pub report: String,
    pub error: Option<String>,
}

/// One of the person's, from the command line.
#[apply(data!)]
pub struct Decision {
    pub choice: Choice,
    pub task: Option<TaskId>,
    pub check: Option<String>,
    pub reason: Option<String>,
    pub reload_config: bool,
    pub way_out: Option<WayOut>,
}

#[apply(data!)]
pub enum PromptAnswer {
    Approved,
    Automatic,
    /// With what the person typed.
    Rejected(Option<String>),
    Unanswered,
}

impl Decision {
    pub fn new(choice: Choice) -> Self {
        Self {
            choice,
            task: None,
            check: None,
            reason: None,
            reload_config: false,
            way_out: None,
        }
    }
}
