//! What Pawl has done by itself, told from its events.

use crate::events::Event;
use crate::model::{Phase, Run, Stage, WaitKind};
use crate::text::{fenced, listing};
use crate::wording::evidence::checks_summary;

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
        Event::Ended(ending) if ending.phase == Phase::Done => done(run),
        _ => return None,
    })
}

fn done(run: &Run) -> String {
    let together = run.integration().and_then(|it| it.checks.as_deref());
    let together = together.map(checks_summary).unwrap_or_default();
    let edits = listing(&run.tree.persons_edits);
    let parts = [
        ("Checks on the combined result", together),
        (
            "Waived in this run",
            listing(run.waivers.iter().filter(|it| !it.is_approval)),
        ),
        ("The person's own edits meanwhile", edits),
    ];
    let told = parts.iter().filter(|(_, items)| !items.is_empty());
    let sentences = told.map(|(what, items)| format!(" {what}: {items}."));
    format!("The run is done.{}", String::from_iter(sentences))
}
