//! Which tasks can work now, and which run has the person's tree.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::config::OnFailure;
use crate::ids::{LeaseId, RunId, TaskId, WorktreeId};
use crate::model::{Ending, Phase, PriorAttempts, Route, Run, Status, Task, TaskSpec};
use crate::paths;
use crate::text::listing;

/// The id of the one task that a simple request is.
const IMPLIED_TASK: &str = "t1";

impl Run {
    /// The task that a simple request becomes once its coder is dispatched.
    pub fn implied_task(&self) -> Option<TaskSpec> {
        let Route::Coder(files) = &self.request.route else {
            return None;
        };
        if self.phase() != Phase::Triaged || self.plan.was_rejected || self.saved_plan().is_some() {
            return None;
        }
        let tier = self.request.assessment.suggested_tier();
        let desc = self.request.goal.clone();
        let mut spec = TaskSpec::new(IMPLIED_TASK.into(), desc, tier, files.clone());
        spec.adopt = self.request.review.is_some();
        spec.tier = self.failing_on(&spec).map_or(tier, |prior| prior.tier);
        Some(spec)
    }

    /// The failures on these files since the person last wrote.
    /// A task that is added beside them is another try.
    pub fn failing_on(&self, spec: &TaskSpec) -> Option<PriorAttempts> {
        let is_rival =
            |task: &&Task| !spec.deps.contains(task.id()) && task.message == self.message();
        let rivals = self.tasks.iter().filter(is_rival);
        let own = rivals.filter_map(Task::prior_attempts);
        let is_first_message = self.request.messages.len() == 1;
        let earlier = self.request.prior.iter().filter(|_| is_first_message);
        // A task that has no files yet may come to have any.
        let overlaps = |PriorAttempts { files, .. }: &PriorAttempts| {
            files.is_empty() || spec.files.is_empty() || paths::scopes_overlap(files, &spec.files)
        };
        let failing = own.chain(earlier.cloned()).filter(overlaps);
        failing.max_by_key(|prior| prior.attempts)
    }

    /// Pending tasks whose dependencies are done.
    pub fn ready(&self) -> impl Iterator<Item = &Task> {
        let done: BTreeSet<&TaskId> = self.done().map(Task::id).collect();
        let is_ready = move |task: &&Task| {
            task.status.is_pending() && task.spec.deps.iter().all(|dep| done.contains(dep))
        };
        self.tasks.iter().filter(is_ready)
    }

    /// Whether the task fits beside those that are running. In place, one runs at a time.
    pub fn has_room_for(&self, task: &Task) -> bool {
        let is_working = |other: &&Task| self.wait_on(Some(other.id())).is_none();
        let overlaps = |other: &Task| paths::scopes_overlap(&other.spec.files, &task.spec.files);
        let limit = self.config.limits.max_parallel as usize;
        let has_room = match self.in_worktrees() {
            true => self.running().filter(is_working).count() < limit,
            false => self.running().next().is_none(),
        };
        has_room && !self.running().any(overlaps)
    }

    /// The unfinished tasks that a failure stands in the way of, each with why.
    pub fn to_skip(&self) -> Vec<(&TaskId, String)> {
        let is_lost = |it: &&Task| matches!(it.status, Status::Failed(_) | Status::Skipped(_));
        let lost: BTreeSet<&TaskId> = self.tasks.iter().filter(is_lost).map(Task::id).collect();
        let stops_all = self.config.limits.on_failure == OnFailure::Stop;
        let stopper = self.plan.last_failed.as_ref().filter(|_| stops_all);
        let why = |task: &Task| match task.spec.deps.iter().find(|dep| lost.contains(dep)) {
            Some(dep) if task.status.is_pending() => {
                Some(format!("it depends on {dep}, which is not done"))
            }
            _ => stopper.map(|id| format!("the run stopped when {id} failed")),
        };
        let is_open = |task: &&Task| task.status.is_unfinished() && !self.has_ended();
        let open = self.tasks.iter().filter(is_open);
        Vec::from_iter(open.filter_map(|task| Some((task.id(), why(task)?))))
    }

    /// How the run ends, where it has nothing left to do: as done only if every task is.
    pub fn due_ending(&self) -> Option<Ending> {
        let lost = || self.tasks.iter().filter(|task| !task.status.is_done());
        let is_over = !self.tasks.iter().any(|task| task.status.is_unfinished());
        let fate = |task: &Task| {
            let (status, reason) = (task.status.name(), task.status.reason()?);
            Some(format!("{} {status} ({reason})", task.id()))
        };
        let (phase, reason) = match (self.phase(), lost().next()) {
            (Phase::Done, Some(_)) => (Phase::Aborted, Some(undone(lost().map(Task::id)))),
            (Phase::Executing, None) if !self.in_worktrees() => (Phase::Done, None),
            (Phase::Executing, Some(_)) if is_over => {
                let mut why = listing(lost().filter_map(fate));
                if self.landed().is_some() {
                    why += ". What had landed is still there; `pawl revert` takes it out.";
                }
                (Phase::Failed, Some(why))
            }
            _ => return None,
        };
        Some(Ending { phase, reason })
    }

    /// The other live run that has the person's tree. Two can have a task running once one is
    /// resumed after the other took its place: then the one with an agent at work has it, or else
    /// the later.
    pub fn occupant<'a>(&self, others: &'a [Arc<Run>], held: &[LeaseId]) -> Option<&'a RunId> {
        let claim = |run: &Run| {
            let works = !run.has_ended() && !run.in_worktrees() && run.running().next().is_some();
            works.then(|| (!run.dispatches.is_empty(), run.started_at, run.id.clone()))
        };
        // A worktree run needs the tree only to land.
        let needs_tree = !self.would_use_worktrees(&[]) || self.is_all_done();
        let has_it =
            |other: &&Arc<Run>| needs_tree && other.is_tended(held) && claim(other) > claim(self);
        others.iter().find(has_it).map(|other| &other.id)
    }

    /// The first of the run's worktrees that no task has.
    /// Its folder is used again, with whatever was built in it.
    pub fn free_worktree(&self) -> WorktreeId {
        let named = |number| WorktreeId(format!("{}/{number}", self.id));
        let is_free =
            |id: &WorktreeId| self.tasks.iter().all(|task| task.worktree_id() != Some(id));
        let free = (1..=self.tasks.len()).map(named).find(is_free);
        free.unwrap_or(named(self.tasks.len() + 1))
    }
}

pub fn undone<'a>(tasks: impl Iterator<Item = &'a TaskId>) -> String {
    let tasks = listing(tasks);
    format!("The work of {tasks} was undone in the tree, and no longer counts as done.")
}
