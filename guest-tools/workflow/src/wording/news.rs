//! What Pawl has done by itself, told from its events.

use crate::events::Event;
use crate::model::{Phase, Run, Stage, WaitKind};
use crate::text::fenced;

/// A sentence for each of one step's events that the orchestrator or the person must know of.
/// `run` is as it is after them.
pub fn news(run: &Run, events: &[Event]) -> Vec<String> {
    events.iter().filter_map(|event| tell(run, event)).collect()
}

fn tell(run: &Run, event: &Event) -> Option<String> {
    Some(match event {
        Event::Examined { task, .. } => {
            run.examined(run.task(task).filter(|it| it.stage == Stage::Review)?)
        }
        Event::Charged { task, failure } => {
            let attempt = run.task(task)?.attempts.failed;
            format!("Attempt {attempt} at {task} failed. {failure}")
        }
        Event::Retiered { task, .. } => format!("Task {task} has moved to the smart tier."),
        Event::Conflicted { failure, .. } => failure.summary.clone(),
        Event::Completed(id) => format!("Task {id} is done. {}", run.grounds(run.task(id)?)),
        Event::Waiting(wait) if wait.kind == WaitKind::RedCheck && wait.task.is_some() => {
            let (task, name) = (run.task(wait.task.as_ref()?)?, wait.check.as_ref()?);
            let red = task.checks().iter().find(|check| check.name == *name)?;
            let (why, output) = (&wait.why, fenced(&red.output));
            format!("{why} That costs no attempt, and the person decides.\n{output}")
        }
        Event::Waiting(wait) if !wait.kind.is_approved_by(&run.config) => wait.why.clone(),
        Event::Declined { key, said } => {
            let wait = run.waits.iter().find(|it| it.key() == *key)?;
            let said = said.as_ref().map(|it| format!(" They said: {it}"));
            let (action, said) = (wait.action(), said.unwrap_or_default());
            let whole = match (key.kind, run.tasks.is_empty()) {
                (WaitKind::Plan, true) => {
                    r#" A replan keeps the tasks that it does not name; to drop one, give the whole plan to "create"."#
                }
                (WaitKind::Plan, false) => " Of what it adds, only what you name again stays.",
                _ => "",
            };
            format!("The person rejected the request to {action}.{whole}{said}")
        }
        Event::Ended(ending) if ending.phase == Phase::Done => {
            format!("{}\nThe run is done.", run.outcome().join("\n"))
        }
        _ => return None,
    })
}
