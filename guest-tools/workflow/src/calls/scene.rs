//! Who calls, and in which circumstances.

use crate::calls::repository::Settings;
use crate::calls::stop::{Flow, refuse};
use crate::config::{Component, Guards, KeptConfig};
use crate::ids::{LeaseId, RunId, SessionId, TaskId, WorktreeId};
use crate::model::{Assistant, Dispatch, Message, Owner, Role, Run};
use crate::paths;

#[apply(data!)]
pub enum Caller {
    /// On the command line.
    Person,
    Agent(Agent),
}

#[apply(data!)]
pub struct Agent {
    pub name: String,
    pub role: Role,
    pub session: SessionId,
    /// Names the assistant's process.
    pub lease: LeaseId,
    pub assistant: Assistant,
}

#[apply(data!)]
pub struct Scene {
    pub caller: Caller,
    /// The person's latest message to the calling session.
    pub message: Option<Message>,
    /// The lease under which this call does its jobs.
    pub call: LeaseId,
    /// The other run that is working in the person's tree, where this one needs it.
    pub occupant: Option<RunId>,
    /// Whether the process that owns the run is alive.
    pub is_owner_alive: bool,
    /// What the coder in the person's tree has written with its file tools, where that is known.
    pub written: Option<Vec<String>>,
    /// When each of that coder's background commands began and, if it has, ended.
    pub backgrounds: Vec<(u64, Option<u64>)>,
    pub root: String,
    pub now: u64,
}

/// What a subagent may do. The hook on a tool call gets this and no more,
/// so its cost is the same in any plan.
#[apply(state!)]
pub struct Permit {
    pub task: Option<TaskId>,
    /// What it may write.
    pub scope: Vec<String>,
    /// Whether it may claim more by writing it.
    pub may_claim: bool,
    /// What it must put back.
    pub strays: Vec<String>,
    /// Files with work of the person's that git could not give back.
    pub at_risk: Vec<String>,
    pub scratch: Option<String>,
    /// Why it may only read just now.
    pub hold: Option<String>,
    /// Why it may do nothing at all.
    pub halt: Option<String>,
    pub deadline: Option<u64>,
    pub worktree: Option<WorktreeId>,
    /// Where a planner's or a reviewer's throw-away copy is, or would be.
    pub copy: Option<WorktreeId>,
    pub guards: Guards,
    pub rules: Vec<Component>,
}

/// All that a tool which only reads is told of the run.
#[apply(state!)]
pub struct Reader {
    /// None where the one on disk holds.
    pub config: Option<KeptConfig>,
    pub task: Option<TaskId>,
    pub worktree: Option<WorktreeId>,
}

#[apply(data!)]
pub struct Refusal {
    pub rule: String,
    pub reason: String,
}

impl Caller {
    pub fn agent(&self) -> Option<&Agent> {
        match self {
            Self::Person => None,
            Self::Agent(agent) => Some(agent),
        }
    }

    pub fn role(&self) -> Option<Role> {
        self.agent().map(|agent| agent.role)
    }

    pub fn is_orchestrator(&self) -> bool {
        self.role() == Some(Role::Orchestrator)
    }

    pub fn is_subagent(&self) -> bool {
        self.role().is_some_and(|role| role != Role::Orchestrator)
    }

    pub fn dispatch<'a>(&self, run: &'a Run) -> Option<&'a Dispatch> {
        run.dispatch_of(&self.agent()?.session)
    }

    /// Its dispatch, if that is in this role and on this task.
    pub fn dispatch_as<'a>(&self, role: Role, task: &TaskId, run: &'a Run) -> Option<&'a Dispatch> {
        let dispatch = self.dispatch(run)?;
        (dispatch.role == role && dispatch.task.as_ref() == Some(task)).then_some(dispatch)
    }

    /// The orchestrator, as a run's owner. `what` is what no other caller may do.
    pub fn orchestrator(&self, what: &str) -> Flow<Owner> {
        let Some(agent) = self.agent().filter(|_| self.is_orchestrator()) else {
            refuse!("Only the pawl orchestrator may {what}.");
        };
        Ok(Owner {
            session: agent.session.clone(),
            lease: agent.lease.clone(),
            assistant: agent.assistant,
        })
    }

    /// Within one process the person has moved to another session,
    /// unless the first still has an agent at work.
    pub fn may_take_over(&self, run: &Run, is_owner_alive: bool) -> bool {
        let is_same_process = self.agent().is_some_and(|it| it.lease == run.owner.lease);
        !is_owner_alive || (is_same_process && run.dispatches.is_empty())
    }

    /// Whether it owns the run or works in it. Every run is the person's.
    pub fn belongs_to(&self, run: &Run) -> bool {
        match self {
            Self::Person => true,
            Self::Agent(agent) if self.is_orchestrator() => run.owner.session == agent.session,
            Self::Agent(_) => self.dispatch(run).is_some(),
        }
    }
}

impl Scene {
    /// The person's latest message, if the run does not have it.
    pub fn new_message(&self, run: &Run) -> Option<&Message> {
        self.message.as_ref().filter(|it| it.number > run.message())
    }

    /// Whether what the caller spends now is the run's cost.
    pub fn spends_for(&self, run: &Run) -> bool {
        // A subagent's last reply is priced after its dispatch has closed.
        let is_own = self.caller.is_subagent() || self.caller.belongs_to(run);
        is_own && !(run.has_ended() && self.new_message(run).is_some())
    }

    /// The paths in one of a tool's arguments, in their one spelling.
    pub fn paths(&self, field: &str, given: &[String]) -> Flow<Vec<String>> {
        let one = |path: &String| {
            paths::normalize(path, &self.root)
                .or_else(|why| refuse(format!("\"{path}\" in \"{field}\" {why}.")))
        };
        given.iter().map(one).collect()
    }
}

impl Permit {
    /// For the same agent once it has its throw-away copy.
    pub fn in_copy(&self) -> Option<Self> {
        self.copy.as_ref()?;
        Some(Self {
            worktree: self.copy.clone(),
            ..self.clone()
        })
    }

    pub fn is_in_copy(&self) -> bool {
        self.copy.is_some() && self.copy == self.worktree
    }
}

impl Reader {
    pub fn config(&self, settings: &dyn Settings) -> Result<KeptConfig, String> {
        self.config.clone().map_or_else(|| settings.current(), Ok)
    }
}
