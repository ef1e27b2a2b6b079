//! Specialists, contracts and saved plans: what a task's agents are told besides the task.

use std::collections::BTreeSet;

use crate::*;

/// How `.opencode/commands/pawl.md` begins the person's message.
const SAVED_PLAN: &str = "Run the saved plan";

macro_rules! shipped {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../roles/", $name, ".md")))),+] };
}

const SHIPPED: [(&str, &str); 8] = shipped!(
    "security",
    "database",
    "api",
    "ui",
    "testing",
    "performance",
    "devops",
    "docs"
);

impl Config {
    /// One of the project's, or else one of Pawl's.
    pub fn role(&self, name: &str) -> Option<Specialist> {
        let shipped = SHIPPED.iter().find(|(own, _)| *own == name);
        let shipped = shipped.map(|(_, text)| Specialist {
            name: name.into(),
            text: (*text).into(),
            ..Specialist::default()
        });
        self.roles
            .iter()
            .find(|role| role.name == name)
            .cloned()
            .or(shipped)
    }

    pub fn role_names(&self) -> BTreeSet<&str> {
        self.roles
            .iter()
            .map(|role| role.name.as_str())
            .chain(SHIPPED.map(|(name, _)| name))
            .collect()
    }

    /// Whether agents are told of roles and contracts.
    pub fn has_team(&self) -> bool {
        self.specialists || !self.roles.is_empty()
    }
}

impl Charter {
    /// What `later` defines takes the place of what has its name.
    pub fn with(&self, later: &Self) -> Self {
        let roles = self
            .roles
            .iter()
            .filter(|old| later.roles.iter().all(|new| new.name != old.name));
        let contracts = self
            .contracts
            .iter()
            .filter(|old| later.contracts.iter().all(|new| new.name != old.name));
        Self {
            roles: roles.chain(&later.roles).cloned().collect(),
            contracts: contracts.chain(&later.contracts).cloned().collect(),
            is_saved: self.is_saved || later.is_saved,
        }
    }
}

impl Contract {
    pub fn concerns(&self, task: &TaskSpec) -> bool {
        let is_for_all = self.tasks.is_empty() && self.domains.is_empty();
        is_for_all
            || self.tasks.contains(&task.id)
            || task
                .domain
                .as_ref()
                .is_some_and(|it| self.domains.contains(it))
    }
}

impl Message {
    pub fn saved_plan(&self) -> Option<&str> {
        let named = self
            .text
            .trim_start()
            .trim_start_matches('"')
            .strip_prefix(SAVED_PLAN)?;
        Some(
            named
                .split_whitespace()
                .next()?
                .trim_matches(['"', '\'', ':', ',', '\\']),
        )
        .filter(|name| !name.is_empty())
    }
}

impl Run {
    /// The plan that the person has asked for, unless they then rejected it.
    pub fn saved_plan(&self) -> Option<&str> {
        self.messages
            .iter()
            .rev()
            .find_map(Message::saved_plan)
            .filter(|_| !self.plan_rejected)
    }

    /// The role that an agent has on a task. `seat` is an extra reviewer's.
    pub fn role_for(&self, task: &Task, agent: Role, seat: Option<&String>) -> Option<Specialist> {
        let name = seat.or(task.spec.role.as_ref())?;
        let role = self
            .charter
            .roles
            .iter()
            .find(|role| role.name == *name)
            .cloned()
            .or_else(|| self.config.role(name))?;
        let is_for_the_other = role.audience
            == if agent == Role::Coder {
                Audience::Reviewer
            } else {
                Audience::Coder
            };
        (seat.is_some() || !is_for_the_other).then_some(role)
    }

    /// The parts that the coder's report, or the reviewer's summary, must have.
    pub fn report_fields(&self, task: &Task, agent: Role, seat: Option<&String>) -> Vec<String> {
        let is_bound = |role: &Specialist| {
            agent == Role::Coder || seat.is_some() || role.audience == Audience::Reviewer
        };
        let of_role = self
            .role_for(task, agent, seat)
            .filter(is_bound)
            .map(|role| role.report)
            .unwrap_or_default();
        of_role
            .into_iter()
            .chain(
                task.spec
                    .artifacts
                    .iter()
                    .filter(|_| agent == Role::Coder)
                    .cloned(),
            )
            .collect()
    }

    /// What the tasks that this one depends on have left, the nearest first.
    pub fn artifacts_for<'a>(&'a self, task: &'a Task) -> Vec<(&'a str, &'a Field)> {
        let (mut artifacts, mut seen) = (Vec::new(), BTreeSet::new());
        let mut ring = vec![task];
        while !ring.is_empty() {
            let deps: BTreeSet<&String> = ring
                .iter()
                .flat_map(|it| &it.spec.deps)
                .filter(|id| seen.insert(*id))
                .collect();
            ring = deps.into_iter().filter_map(|id| self.task(id)).collect();
            for dep in &ring {
                let left = dep
                    .fields
                    .iter()
                    .filter(|field| dep.spec.artifacts.contains(&field.name));
                artifacts.extend(left.map(|field| (dep.spec.id.as_str(), field)));
            }
        }
        artifacts
    }
}
