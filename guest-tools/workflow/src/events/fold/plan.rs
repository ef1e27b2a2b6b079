//! The part of the fold for the request and its tasks.

use crate::events::event::Claimed;
use crate::ids::TaskId;
use crate::model::{Assessment, Ending, Request, Review, Route, Run, Stage, Status};
use crate::paths::kinds;

impl Request {
    pub(super) fn triage(
        &mut self,
        goal: String,
        scored: Assessment,
        files: Option<Vec<String>>,
        review: Option<Review>,
    ) {
        if review.is_some() {
            self.route = Route::Coder(files.unwrap_or_default());
        } else if scored.complex && !self.assessment.complex {
            self.route = Route::Planner;
        } else if self.route != Route::Planner {
            self.route = files.map_or(Route::Plan, Route::Coder);
        }
        (self.goal, self.assessment, self.review) = (goal, scored, review);
    }
}

impl Run {
    pub(super) fn claim(&mut self, claimed: Claimed) {
        self.edit(&claimed.task, |task| {
            let files: Vec<String> = claimed.claims.iter().map(|it| it.file.clone()).collect();
            let is_claimed =
                |path: &String| files.contains(path) || kinds::is_implied_lock(&files, path);
            task.strays.retain(|it| !is_claimed(&it.path.0));
            if !files.is_empty() {
                task.growth.withheld.clear();
            }
            task.spec.files.extend(files);
            task.growth.claims.extend(claimed.claims);
            task.growth.withheld.extend(claimed.withheld);
            task.growth.undecided.clear();
            if let Some((baseline, base)) = task.baseline.as_mut().zip(claimed.base) {
                let first = std::mem::replace(&mut baseline.base, base);
                task.growth.first_base.get_or_insert(first);
            }
        });
    }

    /// What started because the task was done gives way again,
    /// unless it is under way in a worktree of its own.
    pub(super) fn reopen(&mut self, id: Option<TaskId>) {
        self.ending = None;
        self.waits.retain(|wait| !wait.kind.is_about_landing());
        let Some(id) = id else { return };
        self.integrate(|it| {
            if let Some(landed) = &mut it.landed {
                landed.tasks.remove(&id);
            }
        });
        let in_worktrees = self.in_worktrees();
        for task in &mut self.tasks {
            if *task.id() == id {
                (task.status, task.is_reopened) = (Status::Running, true);
                let evidence = task.evidence.as_ref().filter(|_| !in_worktrees);
                task.passed_in = evidence.map(|it| it.tree.clone());
                if task.is_examined() {
                    task.stage = Stage::Review;
                }
            } else if task.is_running() && !(in_worktrees && task.worktree.is_some()) {
                task.status = Status::Pending;
            }
        }
    }

    pub(super) fn leave_worktree(&mut self, id: &TaskId, status: Status) {
        self.edit(id, |task| (task.status, task.worktree) = (status, None));
    }

    pub(super) fn stop(&mut self, id: &TaskId, status: Status) {
        self.leave_worktree(id, status);
        self.waits.retain(|it| it.task.as_ref() != Some(id));
        self.dispatches.retain(|it| it.task.as_ref() != Some(id));
    }

    pub(super) fn end(&mut self, ending: Ending) {
        self.ending = Some(ending);
        (self.person.has_paused, self.person.way_out) = (false, None);
        self.waits.clear();
        self.dispatches.clear();
        self.integrate(|it| it.landing = None);
        self.tasks.iter_mut().for_each(|task| task.worktree = None);
    }
}
