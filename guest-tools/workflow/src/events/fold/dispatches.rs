//! The part of the fold for dispatches, and what they cost.

use crate::events::event::Returned;
use crate::ids::{SessionId, Ticket};
use crate::model::{Dispatch, Report, Role, Run, Spend, Stage};

impl Run {
    pub(super) fn open_dispatch(&mut self, dispatch: Dispatch) {
        let assistant = self.owner.assistant;
        if let Some(id) = &dispatch.task {
            self.edit(id, |task| {
                task.assistants.insert(assistant);
                (task.is_rechecked, task.is_reopened) = (false, false);
                if dispatch.role == Role::Coder {
                    task.attempts.reworks += u32::from(task.stage != Stage::Code);
                    (task.stage, task.is_settled) = (Stage::Code, false);
                    task.report.get_or_insert_default().model = dispatch.model.clone();
                    task.growth.withheld.clear();
                    task.shifts.push((dispatch.at, None));
                }
            });
        }
        self.tickets = dispatch.ticket.0;
        self.dispatches.push(dispatch);
    }

    pub(super) fn bind(&mut self, ticket: Ticket, session: SessionId) {
        let Some(dispatch) = self.dispatches.iter_mut().find(|it| it.ticket == ticket) else {
            return;
        };
        dispatch.session = Some(session.clone());
        if let Some(id) = dispatch.task.clone() {
            self.edit(&id, |task| task.sessions.push(session));
        }
    }

    pub(super) fn close_dispatch(&mut self, returned: Returned) {
        let Some(dispatch) = self.dispatch(returned.ticket).cloned() else {
            return;
        };
        self.dispatches.retain(|it| it.ticket != returned.ticket);
        let Some(id) = dispatch.task else { return };
        let stage = match self.cut_short(&id) {
            Some(_) => Stage::Code,
            None => Stage::Check,
        };
        self.edit(&id, |task| {
            if let (Role::Coder, Some((start, end))) = (dispatch.role, task.shifts.last_mut()) {
                *end = Some(*start + u64::from(returned.millis));
            }
            if returned.error.is_some() {
                task.attempts.errors += 1;
            } else if dispatch.role == Role::Coder {
                (task.stage, task.attempts.errors) = (stage, 0);
                task.report = Some(Report {
                    model: dispatch.model,
                    millis: returned.millis,
                    text: returned.report,
                    fields: returned.fields,
                });
            }
        });
    }

    pub(super) fn charge_session(&mut self, session: &SessionId, spend: Spend) {
        self.spend.add(spend);
        for task in &mut self.tasks {
            if task.sessions.contains(session) {
                task.spend.add(spend);
            }
        }
    }
}
