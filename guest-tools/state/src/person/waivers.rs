//! What the person can set aside, and how far each waiver reaches.

use workflow::calls::{Draft, Flow, Trees, refuse};
use workflow::events::{Decided, Event};
use workflow::ids::{Fingerprint, TaskId};
use workflow::model::{CheckResult, Choice, Entry, Failure, Fault, Run, Stage, Wait, Waiver};
use workflow::rules::leftovers;
use workflow::text::listing;

fn waived(fault: Fault, subject: &str, task: Option<&TaskId>, reason: &str) -> Event {
    Event::Waived(Waiver::new(fault, subject, task, reason))
}

/// The person lets stand what a wait has put to them.
pub fn allow(draft: &mut Draft, wait: &Wait, choice: Choice, reason: Option<String>) {
    let reason = reason.unwrap_or("approved when asked".into());
    if let Some(doubt) = &wait.doubt {
        for subject in &doubt.subjects {
            draft.emit(Event::Waived(Waiver {
                is_approval: choice == Choice::Approve,
                ..Waiver::new(doubt.fault, subject, wait.task.as_ref(), &reason)
            }));
        }
    }
}

/// The person has approved a plan that says which tests it weakens.
pub fn allow_declared(draft: &mut Draft) {
    let reason = Waiver::DECLARED;
    for spec in draft.run.plan.proposed_tasks().to_vec() {
        for file in &spec.weakens {
            draft.emit(Event::Waived(Waiver {
                is_approval: true,
                ..Waiver::new(Fault::Weakened, file, Some(&spec.id), reason)
            }));
        }
    }
}

/// For the run: `only` that failure of it, or else any.
pub fn waive_check(
    draft: &mut Draft,
    name: String,
    only: Option<Box<CheckResult>>,
    reason: &str,
) -> Flow<String> {
    let names = || draft.run.config.checks.iter().map(|it| &it.name);
    if names().all(|it| *it != name) {
        let names = listing(names());
        refuse!("The run has no check \"{name}\". It has: {names}.");
    }
    draft.emit(Event::Waived(Waiver {
        only,
        ..Waiver::new(Fault::Checks, &name, None, reason)
    }));
    Ok(format!("The check \"{name}\" is waived for this run."))
}

/// Sets aside the task's last failure, and no more: the steps after it still apply.
pub fn waive_failure(draft: &mut Draft, id: &TaskId, reason: &str) -> Flow<String> {
    let failure = waivable(&draft.run, id)?;
    let checks = draft.run.known_task(id)?.checks().to_vec();
    for subject in &failure.subjects {
        let names_tests = |it: &&CheckResult| {
            failure.fault == Fault::Checks && it.name == *subject && !it.failed_tests().is_empty()
        };
        let only = checks.iter().find(names_tests).cloned().map(Box::new);
        draft.emit(Event::Waived(Waiver {
            only,
            ..Waiver::new(failure.fault, subject, Some(id), reason)
        }));
        // An empty change leaves nothing to review.
        if failure.fault == Fault::Empty {
            draft.emit(waived(Fault::Review, subject, Some(id), reason));
        }
    }
    if !draft.run.has_coder(id) {
        draft.emit(Event::Voided(id.clone()));
    }
    Ok(format!("Waived for {id}: {}", failure.summary))
}

/// Goes on without the coder that is blocked or keeps crashing, or without the reviewer that does.
pub fn skip_agent(draft: &mut Draft, id: TaskId, reason: &str) -> Flow<()> {
    let task = draft.run.known_task(&id)?;
    // As it is, the change holds its stray edits too, and the reviewer gets to see them.
    let accept = |it: &Entry| waived(Fault::Stray, &it.path, Some(&id), reason);
    let mut events: Vec<Event> = task.strays.iter().map(accept).collect();
    events.push(match (task.stage, task.fingerprint()) {
        (Stage::Review, Some(change)) => waived(Fault::Review, change, Some(&id), reason),
        _ => Event::Voided(id.clone()),
    });
    events.push(Event::Refreshed(id));
    draft.emit_all(events);
    Ok(())
}

/// The person takes an ended run's unreviewed edits as their own,
/// so that no later task has to answer for them.
pub fn accept_leftovers(draft: &mut Draft, git: &dyn Trees, record: Decided) -> Flow<String> {
    let reason = record.reason.clone().unwrap_or_default();
    let (run, tree) = (&draft.run, git.snapshot(None)?);
    let (mut events, mut accepted) = (vec![Event::Decided(record)], Vec::new());
    for task in run.unreviewed() {
        let files = leftovers::in_tree(git, run, task, &tree)?;
        let change = Fingerprint::of(&files);
        events.push(waived(Fault::Review, &change, Some(task.id()), &reason));
        events.push(Event::Settled(task.id().clone()));
        accepted.extend(files.into_iter().map(|file| file.path));
    }
    if accepted.is_empty() {
        let id = &run.id;
        refuse!("There is nothing to waive: run {id} has ended and left no unreviewed edits.");
    }
    draft.emit_all(events);
    let files = listing(accepted);
    Ok(format!("The unreviewed edits are now yours: {files}."))
}

pub fn waivable(run: &Run, id: &TaskId) -> Flow<Failure> {
    match run.known_task(id)?.failures.last() {
        None => refuse!("Task {id} has no failure to waive."),
        Some(failure) if failure.fault == Fault::Oversized => refuse!(
            "A change's size can't be waived. Have the task split, or abort the run and keep its edits."
        ),
        Some(failure) => Ok(failure.clone()),
    }
}
