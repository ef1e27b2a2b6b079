//! What an entrance asks of the driver, and what it gets back.

use serde_json::Value;
use workflow::calls::{
    CompressArguments, DagArguments, Decision, DispatchRequest, DispatchReturn, GateArguments,
    Instruction, MemoryArguments, Refusal, StateArguments, TriageArguments,
};
use workflow::ids::{RunId, TaskId, Ticket};
use workflow::model::Spend;

/// `since` is when the earliest of the calling coder's unfinished commands began.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// The person wrote to the orchestrator.
    Message,
    Dispatch(DispatchRequest),
    /// A subagent's session opened with the brief that bears this ticket.
    Joined(RunId, Ticket),
    Returned(DispatchReturn),
    /// A coder's command has ended.
    Ran {
        since: u64,
    },
    /// A coder is about to write files that its task does not have yet. With none, it is about
    /// to run a command that may.
    Claim {
        files: Vec<String>,
        since: Option<u64>,
    },
    /// A command of the orchestrator's that may change files is about to run.
    Watch(String),
    /// It has ended. With when it began, if that was later.
    Unwatch(String, Option<u64>),
    /// One that needs the person's yes is about to run. `can_ask` where this call can ask them.
    Consent {
        command: String,
        can_ask: bool,
    },
    /// The hook has refused a call.
    Refused(Refusal),
    Tool {
        name: String,
        call: ToolCall,
        since: Option<u64>,
    },
    /// With the model that was paid, where that is known.
    Spent(Spend, Option<String>),
    Interrupted,
    Idle,
    Compacted,
    Command(RunId, Command),
    /// The person takes what the orchestrator's commands changed as their own.
    Accept,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolCall {
    Triage(TriageArguments),
    Dag(DagArguments),
    Gate(GateArguments),
    State(StateArguments),
    Memory(MemoryArguments),
    Compress(CompressArguments),
    /// One of the project's own.
    Project(Value),
    /// Its arguments are wrong, for this reason.
    Invalid(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Decide(Decision),
    Diff(TaskId),
    Revert(TaskId),
    RevertAll,
    Restore(TaskId, Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub refused: bool,
    /// A refusal, a tool's reply, or text to add to a prompt or a result.
    pub text: String,
    pub model: Option<String>,
    /// Whether `text` takes the place of the call's own result.
    pub replaces: bool,
    /// The step that `text` ends with.
    pub next: Option<Instruction>,
    /// For the person: the step that begins, and how the run has ended.
    pub step: Option<String>,
    pub summary: Option<String>,
}

impl ToolCall {
    pub fn parse(name: &str, arguments: Value) -> Self {
        let parsed = match name {
            "pawl_triage" => serde_json::from_value(arguments).map(Self::Triage),
            "pawl_dag" => serde_json::from_value(arguments).map(Self::Dag),
            "pawl_review_gate" => serde_json::from_value(arguments).map(Self::Gate),
            "pawl_state" => serde_json::from_value(arguments).map(Self::State),
            "pawl_memory" => serde_json::from_value(arguments).map(Self::Memory),
            "pawl_compress" => serde_json::from_value(arguments).map(Self::Compress),
            _ => Ok(Self::Project(arguments)),
        };
        parsed.unwrap_or_else(|error| Self::Invalid(error.to_string()))
    }
}

impl Reply {
    pub(crate) fn ending_with(next: Instruction, text: String) -> Self {
        let mut reply = Self::say(text);
        reply.next = Some(next);
        reply
    }

    pub(crate) fn say(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}
