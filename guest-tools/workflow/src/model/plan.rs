//! The plan: its tasks as they were asked for, its team, and what the person has said of it.

use crate::config::{Specialist, Tier};
use crate::ids::TaskId;

#[apply(input!)]
pub struct TaskSpec {
    pub id: TaskId,
    pub desc: String,
    pub tier: Tier,
    /// Files, folders or globs that it may write
    pub files: Vec<String>,
    #[serde(default)]
    pub deps: Vec<TaskId>,
    /// Red checks to turn green
    #[serde(default)]
    pub fixes: Vec<String>,
    /// The task that it takes over from
    pub replaces: Option<TaskId>,
    /// Test files where the request means removing or loosening tests
    #[serde(default)]
    pub weakens: Vec<String>,
    /// Review the uncommitted changes already in its files
    #[serde(default)]
    pub adopt: bool,
    pub role: Option<String>,
    /// Groups tasks
    pub domain: Option<String>,
    /// Names of what its coder writes down for its dependents
    #[serde(default)]
    pub artifacts: Vec<String>,
    /// Its test must fail without its fix
    #[serde(default)]
    pub fails_first: bool,
}

/// An interface that tasks share. With no tasks and no domains it concerns all.
#[apply(section!)]
#[cfg_attr(test, schemars(extend("required" = ["name", "text"])))]
pub struct Contract {
    pub name: String,
    pub text: String,
    pub tasks: Vec<TaskId>,
    pub domains: Vec<String>,
}

/// What a plan defines besides its tasks.
#[apply(section!)]
pub struct Team {
    pub roles: Vec<Specialist>,
    pub contracts: Vec<Contract>,
    pub is_saved: bool,
}

/// Tasks that are to be added to the plan, or to replace some of it.
#[apply(state!)]
pub struct Proposal {
    pub tasks: Vec<TaskSpec>,
    pub reason: Option<String>,
    #[serde(default, rename = "charter")]
    pub team: Team,
}

#[apply(state!)]
pub enum PlanChange {
    #[default]
    None,
    Proposed(Proposal),
    Approved(Proposal),
}

#[apply(state!)]
pub struct Plan {
    pub team: Team,
    pub change: PlanChange,
    /// Whether the person has ever approved, or rejected, a plan of this run.
    pub was_approved: bool,
    pub was_rejected: bool,
    /// Why, until another plan is adopted.
    pub rejection: Option<String>,
    /// The proposal that `pawl reject` took off the table last.
    pub withdrawn: Option<Proposal>,
    /// The task that failed last, until another plan is adopted.
    pub last_failed: Option<TaskId>,
    /// Replans that followed a failure, and changes of any kind.
    pub replans: u32,
    pub revisions: u32,
    /// Whether the person has allowed more replans, and none has been made since.
    pub may_replan: bool,
}

impl TaskSpec {
    /// In bytes.
    pub const LONGEST_DESC: usize = 20_000;
    /// How the id begins of a task that mends the combined result.
    pub const REPAIR: &str = "repair";

    pub fn new(id: TaskId, desc: String, tier: Tier, files: Vec<String>) -> Self {
        Self {
            id,
            desc,
            tier,
            files,
            deps: vec![],
            fixes: vec![],
            replaces: None,
            weakens: vec![],
            adopt: false,
            role: None,
            domain: None,
            artifacts: vec![],
            fails_first: false,
        }
    }

    /// What the router keeps a model's record under.
    pub fn topic(&self) -> Option<&str> {
        self.role.as_deref().or(self.domain.as_deref())
    }

    /// The task whose place it takes, if the plan has one of that id.
    pub fn predecessor(&self) -> &TaskId {
        self.replaces.as_ref().unwrap_or(&self.id)
    }
}

impl Contract {
    pub fn concerns(&self, task: &TaskSpec) -> bool {
        let is_for_all = self.tasks.is_empty() && self.domains.is_empty();
        is_for_all
            || self.tasks.contains(&task.id)
            || task.domain.iter().any(|it| self.domains.contains(it))
    }
}

impl Team {
    /// What `later` defines takes the place of what has its name.
    pub fn with(&self, later: &Self) -> Self {
        let mut team = self.clone();
        team.roles
            .retain(|old| later.roles.iter().all(|new| new.name != old.name));
        team.contracts
            .retain(|old| later.contracts.iter().all(|new| new.name != old.name));
        team.roles.extend_from_slice(&later.roles);
        team.contracts.extend_from_slice(&later.contracts);
        team.is_saved |= later.is_saved;
        team
    }
}

impl Proposal {
    pub fn of(task: TaskSpec, reason: Option<String>) -> Self {
        Self {
            tasks: vec![task],
            reason,
            team: Team::default(),
        }
    }
}

impl Plan {
    pub fn proposal(&self) -> Option<&Proposal> {
        match &self.change {
            PlanChange::None => None,
            PlanChange::Proposed(it) | PlanChange::Approved(it) => Some(it),
        }
    }

    pub fn proposed_tasks(&self) -> &[TaskSpec] {
        self.proposal().map_or(&[], |it| &it.tasks)
    }
}
