//! Why a run waits for the person, and what they can answer.

use crate::config::{Check, Config};
use crate::ids::TaskId;
use crate::model::evidence::Failure;
use crate::model::results::CheckResult;

#[apply(word!)]
pub enum WaitKind {
    Plan,
    Exhausted,
    Blocked,
    #[serde(rename = "mishaps")]
    Errors,
    RedCheck,
    Moved,
    Replans,
    Merge,
    Conflict,
    Budget,
    /// The change takes away tests, or loosens a check.
    Tests,
    /// The files are different after each run of the checks.
    Unsettled,
    /// A coder's command destroyed work of the person's.
    Loss,
    /// The change brings a test runner or a linter that `pawl.json` lacks.
    NewChecks,
    /// The change is in files that the person's rules keep from the reviewer.
    Unread,
}

/// With no task, it holds up the whole run.
#[apply(data!)]
pub struct Wait {
    pub kind: WaitKind,
    pub task: Option<TaskId>,
    pub why: String,
    /// The check that a `RedCheck` is about.
    pub check: Option<String>,
    /// How that check failed.
    pub red: Option<Box<CheckResult>>,
    /// What the person is asked to allow in the task's change.
    pub doubt: Option<Box<Failure>>,
    /// The checks that they are offered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offered: Vec<Check>,
    /// The number of the person's message during which the prompt went unanswered.
    pub asked: Option<u64>,
    /// Whether they said no to it then.
    pub declined: Option<Declined>,
}

/// A person's no, with what they typed.
#[apply(data!)]
pub struct Declined {
    pub said: Option<String>,
}

#[apply(data!)]
pub struct WaitKey {
    pub kind: WaitKind,
    pub task: Option<TaskId>,
}

#[apply(word!)]
pub enum Choice {
    Approve,
    Reject,
    Waive,
    Abort,
}

/// How a decision came. Behind `Automatic` and `Config` stands no person.
#[apply(word!)]
pub enum Via {
    Prompt,
    Cli,
    Automatic,
    Config,
}

/// How to take a result that does not merge with the person's files.
#[apply(cases!)]
pub enum WayOut {
    Markers,
    Branch(Option<String>),
}

impl Wait {
    pub fn new(kind: WaitKind, task: Option<&TaskId>, why: String) -> Self {
        Self {
            kind,
            task: task.cloned(),
            why,
            check: None,
            red: None,
            doubt: None,
            offered: Vec::new(),
            asked: None,
            declined: None,
        }
    }

    pub fn key(&self) -> WaitKey {
        let (kind, task) = (self.kind, self.task.clone());
        WaitKey { kind, task }
    }
}

impl Declined {
    pub fn reason(&self) -> String {
        match &self.said {
            Some(said) => format!("The person rejected it: {said}"),
            None => "The person rejected it.".into(),
        }
    }
}

impl WaitKind {
    pub fn is_about_landing(self) -> bool {
        matches!(self, Self::Merge | Self::Conflict)
    }

    /// Whether a yes counts that no person gave. Nothing that lifts a limit or sets a failure
    /// aside does, or no loop would end.
    pub fn takes_automatic_yes(self) -> bool {
        matches!(self, Self::Plan | Self::Merge | Self::NewChecks)
    }

    /// Whether `pawl.json` says that the person need not be asked.
    pub fn is_approved_by(self, config: &Config) -> bool {
        (self == Self::Plan && !config.approve.plan)
            || (self == Self::Merge && !config.approve.merge)
    }

    pub fn on_run(self) -> WaitKey {
        let (kind, task) = (self, None);
        WaitKey { kind, task }
    }
}
