//! The part of the fold for the person's decisions.

use std::mem::take;

use crate::events::event::Decided;
use crate::model::{Choice, Declined, PlanChange, Run, WaitKey, WaitKind};

impl Run {
    pub(super) fn release(&mut self, key: WaitKey) {
        self.waits.retain(|wait| wait.key() != key);
        let plan = &mut self.plan;
        match (key.kind, key.task) {
            (WaitKind::Replans, _) => {
                (plan.replans, plan.revisions, plan.may_replan) = (0, 0, true)
            }
            (WaitKind::Moved, _) => self.person.follows_head = false,
            (WaitKind::Exhausted, Some(id)) => {
                self.edit(&id, |task| task.attempts.is_excused = true)
            }
            _ => {}
        }
    }

    pub(super) fn leave_waiting(&mut self, key: &WaitKey, refusal: Option<Declined>) {
        let message = self.message();
        if let Some(wait) = self.waits.iter_mut().find(|it| it.key() == *key) {
            (wait.asked, wait.declined) = (Some(message), refusal);
        }
    }

    pub(super) fn decline(&mut self, key: &WaitKey, said: Option<String>) {
        let declined = Declined { said };
        if key.kind == WaitKind::Plan {
            (self.plan.was_rejected, self.plan.rejection) = (true, Some(declined.reason()));
        }
        self.leave_waiting(key, Some(declined));
    }

    pub(super) fn decide(&mut self, decided: Decided) {
        self.person.way_out = decided.way_out;
        self.person.has_given_up = match decided.choice {
            Choice::Abort => true,
            Choice::Reject => !matches!(
                decided.about,
                Some(WaitKind::Plan | WaitKind::Tests | WaitKind::NewChecks)
            ),
            Choice::Approve | Choice::Waive => false,
        };
        match (decided.choice, decided.about) {
            (Choice::Approve, Some(WaitKind::Plan)) => {
                self.plan.was_approved = true;
                if let PlanChange::Proposed(proposal) = take(&mut self.plan.change) {
                    self.plan.change = PlanChange::Approved(proposal);
                }
            }
            (Choice::Approve, Some(WaitKind::Moved)) => self.person.follows_head = true,
            (Choice::Approve, Some(WaitKind::Merge)) => self.integrate(|it| it.is_approved = true),
            _ => {}
        }
    }
}
