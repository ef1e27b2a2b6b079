//! What an event says of a model, for the router.

use workflow::events::Event;
use workflow::model::{Fate, ModelRecord, Role, Run};

/// `run` is as it was before the event.
pub fn of(run: &Run, event: &Event, at: u64) -> Option<ModelRecord> {
    let (task, model, role, fate, millis) = match event {
        Event::Charged { task: id, .. } | Event::Completed(id) => {
            let (task, has_passed) = (run.task(id)?, matches!(event, Event::Completed(_)));
            if has_passed && run.waivers_of(task).any(|it| it.task.is_some()) {
                return None;
            }
            let (report, fate) = (task.report.as_ref()?, Fate::of(has_passed));
            (Some(task), &report.model, Role::Coder, fate, report.millis)
        }
        Event::Returned(returned) => {
            let dispatch = run.dispatch(returned.ticket)?;
            let (task, role) = (run.task_of(dispatch), dispatch.role);
            // A coder is judged by the gate.
            let fate = match returned.error {
                Some(_) => Fate::Errored,
                None if role == Role::Coder => return None,
                None => Fate::Passed,
            };
            (task, &dispatch.model, role, fate, returned.millis)
        }
        _ => return None,
    };

    Some(ModelRecord {
        model: model.clone()?,
        role,
        topic: task.and_then(|task| task.spec.topic()).map(String::from),
        fate,
        millis,
        at,
    })
}
