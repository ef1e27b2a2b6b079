//! Who must review a change, what their verdicts add up to, and what the person has waived.

use crate::config::{Audience, Specialist};
use crate::model::{
    CheckResult, Dispatch, Entry, Fault, FileChange, Finding, Role, Run, Task, Verdict, Waiver,
};
use crate::paths::{self, kinds};

/// What the reviewers have made of a change so far.
#[derive(Debug, PartialEq)]
pub enum Judgement {
    Passed,
    Failed,
    /// This many reviewers have yet to give a verdict.
    Open(usize),
}

impl Run {
    /// How many adversaries must see the task's change, besides specialists.
    pub fn panel_size(&self, task: &Task) -> usize {
        let Some(evidence) = &task.evidence else {
            return 1;
        };
        let is_green =
            !evidence.checks.is_empty() && evidence.checks.iter().all(CheckResult::passed);
        let is_about_checks =
            |it: &Finding| !kinds::is_source(&it.file) || kinds::is_test(&it.file);
        let is_doubted = !task.taken_over.is_empty()
            || task.spec.adopt
            || evidence.needs_reviewer
            || task.growth.first_base.is_some()
            || evidence.assessment.risky
            || task.growth.claims.iter().any(|it| it.why.is_some())
            || evidence.remarks.iter().any(is_about_checks)
            || task.failures.iter().any(|it| it.fault == Fault::Review);
        match evidence.assessment.score {
            13.. if self.config.review.panel => 3,
            ..=2 if !self.config.review.always_adversary && is_green && !is_doubted => 0,
            _ => 1,
        }
    }

    /// The roles that ask to review some file of the task's change. Each has a veto.
    pub fn extra_reviewers(&self, task: &Task) -> Vec<&Specialist> {
        let is_due = |role: &&Specialist| {
            let concerns = |file: &FileChange| paths::any_matches(&role.reviews, &file.path);
            task.changed_files().iter().any(concerns)
        };
        let roles = self.config.roles.iter().chain(&self.plan.team.roles);
        roles.filter(is_due).collect()
    }

    /// The adversaries that are out on the task and have yet to give their verdict.
    pub fn reviewers_at_work<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Dispatch> {
        self.dispatches_on(task.id())
            .filter(|it| it.role == Role::Adversary && task.verdict_of(it.ticket).is_none())
    }

    pub fn panel(&self, task: &Task) -> Judgement {
        let size = self.panel_size(task);
        let by_panel = |verdict: &&Verdict| verdict.specialist.is_none();
        let verdicts = || task.verdicts_on_change().filter(by_panel);
        if verdicts().filter(|it| !it.passed).count() > size / 2 {
            Judgement::Failed
        } else if size == 0 || verdicts().filter(|it| it.passed).count() > size / 2 {
            Judgement::Passed
        } else {
            Judgement::Open(size.saturating_sub(verdicts().count()))
        }
    }

    pub fn judgement(&self, task: &Task) -> Judgement {
        let change = task.fingerprint();
        if change.is_some_and(|it| self.is_waived(Fault::Review, it, task)) {
            return Judgement::Passed;
        }
        let is_extra = |verdict: &&Verdict| verdict.specialist.is_some();
        let by_specialists = || task.verdicts_on_change().filter(is_extra);
        if by_specialists().any(|it| !it.passed) {
            return Judgement::Failed;
        }
        let mut silent = self.extra_reviewers(task);
        silent.retain(|role| by_specialists().all(|it| it.specialist.as_ref() != Some(&role.name)));
        match (self.panel(task), silent.len()) {
            (Judgement::Passed, silent @ 1..) => Judgement::Open(silent),
            (Judgement::Open(open), silent) => Judgement::Open(open + silent),
            (decided, _) => decided,
        }
    }

    /// Whether the task's evidence lets it pass:
    /// checks green or waived, no stray edit, a passed review.
    pub fn is_proven(&self, task: &Task) -> bool {
        let stands =
            |it: &CheckResult| it.passed() || it.is_excused || self.tolerates(&it.name, Some(task));
        task.evidence.is_some()
            && task.checks().iter().all(stands)
            && self.unwaived_strays(task).next().is_none()
            && self.unaccepted_losses(task).next().is_none()
            && self.judgement(task) == Judgement::Passed
    }

    fn waivers_for<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Waiver> {
        let applies = |waiver: &&Waiver| waiver.task.as_ref().is_none_or(|id| id == task.id());
        self.waivers.iter().filter(applies)
    }

    pub fn is_waived(&self, fault: Fault, subject: &str, task: &Task) -> bool {
        self.waivers_for(task)
            .any(|it| it.fault == fault && it.subject == subject)
    }

    /// The waivers that the task's evidence rests on.
    pub fn waivers_of<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Waiver> {
        let red = || task.checks().iter().filter(|check| !check.passed());
        let is_used = move |waiver: &&Waiver| match waiver.fault {
            Fault::Checks => red().any(|check| check.name == waiver.subject),
            Fault::Review | Fault::Empty => {
                task.fingerprint().is_some_and(|it| it.0 == waiver.subject)
            }
            _ => true,
        };
        self.waivers_for(task).filter(is_used)
    }

    /// The waivers that the combined result rests on.
    pub fn waivers_of_tip(&self) -> impl Iterator<Item = &Waiver> {
        let is_used = |waiver: &&Waiver| self.in_worktrees() && waiver.fault == Fault::Checks;
        self.waivers.iter().filter(is_used)
    }

    /// The waivers of this check that hold for the task, or with none for the combined result.
    pub fn check_waivers(&self, check: &str, task: Option<&Task>) -> Vec<&Waiver> {
        let holds = |waiver: &Waiver| match (task, &waiver.task) {
            (None, _) => true,
            // What a task's words imply gives way to the person, and what its plan demands does not.
            (Some(task), None) => task
                .spec
                .fixes
                .iter()
                .chain(&task.brings)
                .all(|it| it != check),
            (Some(task), Some(id)) => id == task.id(),
        };
        let names_it = |waiver: &&Waiver| waiver.fault == Fault::Checks && waiver.subject == check;
        let waivers = self.waivers.iter().filter(names_it);
        waivers.filter(|it| holds(it)).collect()
    }

    /// Whether any failure of this check may stand, for the task or else the combined result.
    pub fn tolerates(&self, check: &str, task: Option<&Task>) -> bool {
        let waivers = self.check_waivers(check, task);
        waivers.iter().any(|it| it.only.is_none())
    }

    pub fn approved_weakenings<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a String> {
        let is_approved = |it: &&String| self.is_waived(Fault::Weakened, it, task);
        task.spec.weakens.iter().filter(is_approved)
    }

    pub fn unaccepted_losses<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a String> {
        let stands = |path: &&String| !self.is_waived(Fault::Loss, path, task);
        task.persons.lost.iter().filter(stands)
    }

    pub fn unwaived_strays<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Entry> {
        let stands = |stray: &&Entry| !self.is_waived(Fault::Stray, &stray.path, task);
        task.strays.iter().filter(stands)
    }

    /// The role that an agent has on a task. `extra` is an extra reviewer's.
    pub fn role_for(&self, task: &Task, agent: Role, extra: Option<&String>) -> Option<Specialist> {
        let name = extra.or(task.spec.role.as_ref())?;
        let own = self.plan.team.roles.iter().find(|role| role.name == *name);
        let role = own.cloned().or_else(|| self.config.role(name))?;
        let other = match agent {
            Role::Coder => Audience::Reviewer,
            _ => Audience::Coder,
        };
        (extra.is_some() || role.audience != other).then_some(role)
    }

    /// The parts that the coder's report, or the reviewer's summary, must have.
    pub fn owed_fields(&self, task: &Task, agent: Role, extra: Option<&String>) -> Vec<String> {
        let is_bound = |role: &Specialist| {
            agent == Role::Coder || extra.is_some() || role.audience == Audience::Reviewer
        };
        let role = self.role_for(task, agent, extra).filter(is_bound);
        let mut names = role.map(|role| role.report).unwrap_or_default();
        if agent == Role::Coder {
            names.extend_from_slice(&task.spec.artifacts);
        }
        names
    }
}
