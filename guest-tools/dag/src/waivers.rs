//! What the person can set aside, and how far each waiver reaches.

use workflow::*;

use crate::World;

/// The person has approved a plan that says which tests it weakens.
pub fn allow_declared(turn: &mut Turn) -> Flow<()> {
    for TaskSpec { id, weakens, .. } in turn.run()?.proposal.clone() {
        for subject in weakens {
            let (task, reason) = (Some(id.clone()), "declared in the approved plan".into());
            turn.emit(Event::Waived(Waiver {
                fault: Fault::Weakened,
                subject,
                task,
                reason,
            }));
        }
    }
    Ok(())
}

pub fn waive_check(turn: &mut Turn, name: String, reason: String) -> Flow<String> {
    let checks = &turn.run()?.config.checks;
    if checks.iter().all(|check| check.name != name) {
        let names = text::listing(checks.iter().map(|check| &check.name));
        return refuse(format!("The run has no check \"{name}\". It has: {names}."));
    }
    turn.emit(Event::Waived(Waiver {
        fault: Fault::Checks,
        subject: name.clone(),
        task: None,
        reason,
    }));
    Ok(format!("The check \"{name}\" is waived for this run."))
}

/// Sets aside the task's last failure, and no more: the steps after it still apply.
pub fn waive_failure(turn: &mut Turn, id: &str, reason: &str) -> Flow<String> {
    let Failure {
        fault,
        subjects,
        summary,
        ..
    } = waivable(turn, id)?;
    // An empty change leaves nothing to review.
    let faults = if fault == Fault::Empty {
        vec![fault, Fault::Review]
    } else {
        vec![fault]
    };
    for (fault, subject) in faults
        .into_iter()
        .flat_map(|fault| subjects.iter().map(move |subject| (fault, subject)))
    {
        turn.emit(Event::Waived(Waiver {
            fault,
            subject: subject.clone(),
            task: Some(id.into()),
            reason: reason.into(),
        }));
    }
    if turn.run()?.at_work(id, Role::Coder) == 0 {
        turn.emit(Event::Voided(id.into()));
    }
    Ok(format!("Waived for {id}: {summary}"))
}

/// Goes on without the coder that is blocked or keeps crashing, or without the reviewer that does.
pub fn skip_agent(turn: &mut Turn, id: String, reason: String) -> Flow<()> {
    let task = turn.task(&id)?;
    let event = match task.fingerprint().filter(|_| task.stage == Stage::Review) {
        Some(change) => Event::Waived(Waiver {
            fault: Fault::Review,
            subject: change.into(),
            task: Some(id.clone()),
            reason: reason.clone(),
        }),
        None => Event::Voided(id.clone()),
    };
    // As it is, the change holds its stray edits too, and the reviewer gets to see them.
    let accept = |stray: &Entry| {
        Event::Waived(Waiver {
            fault: Fault::Stray,
            subject: stray.path.clone(),
            task: Some(id.clone()),
            reason: reason.clone(),
        })
    };
    let strays: Vec<Event> = task.strays.iter().map(accept).collect();
    strays
        .into_iter()
        .chain([event, Event::Refreshed(id)])
        .for_each(|event| turn.emit(event));
    Ok(())
}

/// The person takes an ended run's unreviewed edits as their own, so that no later task has to answer for them.
pub fn accept_leftovers(
    turn: &mut Turn,
    world: &World,
    record: Event,
    reason: Option<String>,
) -> Flow<Reply> {
    let (run, tree) = (turn.run()?, world.git.snapshot()?);
    let (mut events, mut accepted) = (vec![record], Vec::new());
    for task in run.unreviewed() {
        let files = leftovers(world.git, run, task, &tree)?;
        let (id, reason) = (task.spec.id.clone(), reason.clone().unwrap_or_default());
        let subject = change::fingerprint(&files);
        events.extend([
            Event::Waived(Waiver {
                fault: Fault::Review,
                subject,
                task: Some(id.clone()),
                reason,
            }),
            Event::Settled(id),
        ]);
        accepted.extend(files.into_iter().map(|file| file.path));
    }
    if accepted.is_empty() {
        return refuse(format!(
            "There is nothing to waive: run {} has ended and left no unreviewed edits.",
            run.id
        ));
    }
    events.into_iter().for_each(|event| turn.emit(event));
    Ok(Reply::say(format!(
        "The unreviewed edits are now yours: {}.",
        text::listing(accepted)
    )))
}

pub fn waivable(turn: &Turn, id: &str) -> Flow<Failure> {
    match turn.task(id)?.failures.last() {
        None => refuse(format!("Task {id} has no failure to waive.")),
        Some(Failure {
            fault: Fault::Oversized,
            ..
        }) => refuse(
            "A change's size can't be waived. Have the task split, or abort the run and keep its edits.",
        ),
        Some(failure) => Ok(failure.clone()),
    }
}
