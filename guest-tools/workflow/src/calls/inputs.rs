//! What each component can be asked to decide. `wit/core/components.wit` describes each case.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::calls::scene::Reader;
use crate::calls::tools::{
    CompressArguments, DagArguments, GateArguments, MemoryArguments, Patch, TriageArguments,
};
use crate::config::KeptConfig;
use crate::ids::{FilePath, RunId, TaskId, Ticket};
use crate::model::{Choice, Finding, Job, PriorAttempts, Request, Run, Spend, Wait, WayOut};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Triage(TriageInput),
    Dag(DagInput),
    Gate(GateInput),
    Enforcer(EnforcerInput),
    State(StateInput),
}

macro_rules! into_input {
    ($($case:ident($input:ty)),+) => {$(
        impl From<$input> for Input {
            fn from(input: $input) -> Self {
                Self::$case(input)
            }
        }
    )+};
}

into_input! { Dag(DagInput), Gate(GateInput), Enforcer(EnforcerInput), State(StateInput) }

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TriageInput {
    Request {
        arguments: TriageArguments,
        standing: Standing,
        abandoned: Vec<Abandoned>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        abandoned: Vec<Abandoned>,
    },
    FollowHead,
    Examine(TaskId),
    Resume(Box<Job>),
    Verdict(GateArguments),
    Blocked(GateArguments),
    Escalate(TaskId),
    Pass(TaskId),
    Judge(TaskId),
}

/// What is about to happen to a task, when the gate looks at its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Coder,
    Reviewer,
    Gate,
    Completion,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum EnforcerInput {
    Screen(DispatchRequest),
    Open(DispatchRequest, Option<TaskId>),
    Join(Ticket),
    Return(DispatchReturn),
    CatchUp,
    Interrupt,
    Idle,
    Spend(Spend),
    Rebrief,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StateInput {
    Update(Patch),
    Reset,
    Adopt,
    Decision(Decision),
    Answer { wait: Wait, answer: PromptAnswer },
    ApproveByConfig(Wait),
    Diff(TaskId),
    Revert(TaskId),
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
    Verify {
        runs: Vec<Arc<Run>>,
        allow_waived: bool,
    },
}

/// What triage is told of the session's latest run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Standing {
    /// There is none that bears on this request, but for the one that was done last.
    Fresh(Option<Recap>),
    /// It ended unfinished, and the person has not written since.
    Restart {
        count: u32,
        is_allowed: bool,
        was_rejected: bool,
        prior: Vec<PriorAttempts>,
    },
    Triaged(Request, KeptConfig),
    Paused,
    UnderWay,
}

/// What a follow-up needs to know of the run before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recap {
    pub goal: String,
    pub summary: String,
    pub files: String,
}

/// A task whose unreviewed edits nobody is working on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abandoned {
    pub run: Arc<Run>,
    pub task: TaskId,
}

/// What is worth remembering.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lesson {
    FailedReview {
        desc: String,
        files: Vec<FilePath>,
        findings: Vec<Finding>,
    },
    FinishedRun {
        run: RunId,
        goal: String,
        tasks: Vec<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DispatchRequest {
    pub call: String,
    pub agent: String,
    pub description: String,
    pub resumes: bool,
    pub overrides_model: bool,
    pub background: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispatchReturn {
    pub call: String,
    pub report: String,
    pub error: Option<String>,
}

/// One of the person's, from the command line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub choice: Choice,
    pub task: Option<TaskId>,
    pub check: Option<String>,
    pub reason: Option<String>,
    pub reload_config: bool,
    pub way_out: Option<WayOut>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PromptAnswer {
    Approved,
    Automatic,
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
