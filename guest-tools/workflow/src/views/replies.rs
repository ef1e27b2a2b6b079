//! The fields of the tools' replies. One that is none is left out.

use serde::Serialize;

use crate::config::Tier;
use crate::ids::{CommitId, FilePath, RunId, TaskId};
use crate::model::{Exemption, Phase, Run, Status, Task};
use crate::text::listing;
use crate::views::run::{RunView, TaskView, combined_checks};

/// `pawl_dag`'s.
#[derive(Serialize)]
pub struct PlanView<'a> {
    phase: Phase,
    ready: Vec<&'a TaskId>,
    combined_checks: Option<String>,
    failed: Option<Vec<&'a TaskId>>,
    skipped: Option<Vec<&'a TaskId>>,
    rejected: Option<&'a String>,
    waived: Option<String>,
    edited_by_the_person: Option<String>,
}

/// `pawl_state read`'s.
#[derive(Serialize)]
pub struct BriefView {
    id: RunId,
    phase: Phase,
    goal: String,
    notes: Option<String>,
    reason: Option<String>,
    tasks: Vec<BriefTask>,
    waiting: Option<String>,
}

#[derive(Serialize)]
struct BriefTask {
    id: TaskId,
    status: String,
    tier: Tier,
    attempts: u32,
}

/// `pawl verify`'s.
#[apply(state!)]
pub struct Verification {
    pub verified: bool,
    pub proven: Vec<FilePath>,
    pub problems: Vec<Problem>,
    /// The files among `problems` that no agent is known to have edited.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_edits: Vec<FilePath>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exempt: Vec<Exemption>,
    /// In the order in which to supply them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<Missing>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub judged_nothing: bool,
    /// The `paths` of every check leave out all that has changed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_check_applies: bool,
}

impl Verification {
    /// What holds for both trees.
    pub fn and(mut self, other: Self) -> Self {
        self.verified &= other.verified;
        self.judged_nothing &= other.judged_nothing;
        self.proven.extend(other.proven);
        let is_new = |it: &Problem| self.problems.iter().all(|own| own.file != it.file);
        let problems = Vec::from_iter(other.problems.into_iter().filter(is_new));
        self.problems.extend(problems);
        let missing = other
            .missing
            .into_iter()
            .filter(|it| !self.missing.contains(it));
        self.missing.extend(Vec::from_iter(missing));
        self
    }
}

#[apply(data!)]
pub struct Missing {
    pub what: String,
    pub command: String,
}

#[apply(data!)]
pub struct Problem {
    pub file: FilePath,
    pub problem: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<CommitId>,
}

impl Problem {
    /// The file of one that concerns the whole tree.
    pub const WHOLE: &str = ".";

    pub fn new(file: FilePath, problem: String) -> Self {
        Self {
            file,
            problem,
            commit: None,
        }
    }
}

impl<'a> PlanView<'a> {
    pub fn of(run: &'a Run) -> Self {
        let with = |is_wanted: fn(&Status) -> bool| {
            let ids = run.tasks.iter().filter(|it| is_wanted(&it.status));
            Some(Vec::from_iter(ids.map(Task::id))).filter(|ids| !ids.is_empty())
        };
        let if_ended = |items: String| Some(items).filter(|it| run.has_ended() && !it.is_empty());
        let is_free = |id: &&TaskId| run.hold_on(Some(id)).is_none();
        Self {
            phase: run.phase(),
            ready: run.running().map(Task::id).filter(is_free).collect(),
            combined_checks: combined_checks(run),
            failed: with(Status::is_failed),
            skipped: with(|it| matches!(it, Status::Skipped(_))),
            rejected: run.reason().filter(|_| !run.has_ended()),
            waived: if_ended(listing(&run.waivers)),
            edited_by_the_person: if_ended(listing(&run.tree.persons_edits)),
        }
    }
}

impl From<RunView> for BriefView {
    fn from(run: RunView) -> Self {
        let task = |task: TaskView| BriefTask {
            id: task.id,
            status: task.status,
            tier: task.tier,
            attempts: task.attempts,
        };
        Self {
            id: run.id,
            phase: run.phase,
            goal: run.goal,
            notes: Some(run.notes).filter(|it| !it.is_empty()),
            reason: run.reason,
            tasks: run.tasks.into_iter().map(task).collect(),
            waiting: run.waiting.into_iter().next().map(|it| it.why),
        }
    }
}
