//! Who must review a change, and what their verdicts add up to.

use crate::*;

/// What the reviewers have made of a change so far.
#[derive(Debug, PartialEq)]
pub enum Judgement {
    Passed,
    Failed,
    /// This many seats have given no verdict.
    Open(usize),
}

impl Run {
    /// How many adversaries must see the task's change, besides specialists.
    pub fn seats(&self, task: &Task) -> usize {
        let Some(Evidence {
            assessment,
            checks,
            remarks,
            ..
        }) = &task.evidence
        else {
            return 1;
        };
        let is_green = !checks.is_empty()
            && checks
                .iter()
                .all(|check| check.status == CheckStatus::Passed);
        let is_doubted = !task.carried.is_empty()
            || task.spec.adopt
            || remarks
                .iter()
                .any(|remark| !kinds::is_source(&remark.file) || kinds::is_test(&remark.file))
            || task
                .failures
                .iter()
                .any(|failure| failure.fault == Fault::Review);
        match assessment.score {
            13.. if self.config.review.panel => 3,
            ..=2 if !self.config.review.always_adversary
                && !assessment.risky
                && is_green
                && !is_doubted =>
            {
                0
            }
            _ => 1,
        }
    }

    /// The roles that ask to review some file of the task's change. Each has a veto.
    pub fn extra_reviewers(&self, task: &Task) -> Vec<&Specialist> {
        let files = || task.evidence.iter().flat_map(|evidence| &evidence.files);
        let is_due =
            |role: &&Specialist| files().any(|file| paths::any_matches(&role.reviews, &file.path));
        self.config
            .roles
            .iter()
            .chain(&self.charter.roles)
            .filter(is_due)
            .collect()
    }

    /// The adversaries that are out on the task and have yet to give their verdict.
    pub fn reviewers_at_work<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Dispatch> {
        let is_out =
            |it: &&Dispatch| it.role == Role::Adversary && it.task.as_ref() == Some(&task.spec.id);
        let is_silent = |it: &&Dispatch| {
            task.verdicts
                .iter()
                .all(|verdict| verdict.ticket != it.ticket)
        };
        self.dispatches.iter().filter(is_out).filter(is_silent)
    }

    /// The seat for one more adversary, by the role that it has: none is an ordinary one.
    pub fn free_seat(&self, task: &Task) -> Option<Option<String>> {
        let taken = |role: Option<&String>| {
            let judged = task.verdicts_on_change().map(|verdict| &verdict.specialist);
            judged
                .chain(self.reviewers_at_work(task).map(|it| &it.specialist))
                .filter(|it| it.as_ref() == role)
                .count()
        };
        let is_free = taken(None) < self.seats(task).max(1);
        let is_needed = is_free && self.panel(task) != Judgement::Passed;
        let extra = self
            .extra_reviewers(task)
            .into_iter()
            .find(|role| !is_needed && taken(Some(&role.name)) == 0);
        extra
            .map(|role| Some(role.name.clone()))
            .or(is_free.then_some(None))
    }

    fn panel(&self, task: &Task) -> Judgement {
        let seats = self.seats(task);
        let verdicts = || {
            task.verdicts_on_change()
                .filter(|verdict| verdict.specialist.is_none())
        };
        if verdicts().filter(|verdict| !verdict.passed).count() > seats / 2 {
            Judgement::Failed
        } else if seats == 0 || verdicts().filter(|verdict| verdict.passed).count() > seats / 2 {
            Judgement::Passed
        } else {
            Judgement::Open(seats.saturating_sub(verdicts().count()))
        }
    }

    pub fn judgement(&self, task: &Task) -> Judgement {
        if task
            .fingerprint()
            .is_some_and(|fingerprint| self.is_waived(Fault::Review, fingerprint, task))
        {
            return Judgement::Passed;
        }
        if task
            .verdicts_on_change()
            .any(|verdict| verdict.specialist.is_some() && !verdict.passed)
        {
            return Judgement::Failed;
        }
        let has_spoken = |role: &&Specialist| {
            task.verdicts_on_change()
                .any(|it| it.specialist.as_ref() == Some(&role.name))
        };
        match (
            self.panel(task),
            self.extra_reviewers(task)
                .into_iter()
                .filter(|role| !has_spoken(role))
                .count(),
        ) {
            (Judgement::Passed, silent @ 1..) => Judgement::Open(silent),
            (Judgement::Open(seats), silent) => Judgement::Open(seats + silent),
            (decided, _) => decided,
        }
    }
}
