//! What a failure costs, and how tasks and runs come to an end.

use std::collections::BTreeSet;

use crate::repository::Trees;
use crate::*;

/// How often a dispatch that ended without an outcome is repeated before the person is asked.
pub const MISHAP_RETRIES: u32 = 3;

/// Costs the task one attempt.
pub fn charge(turn: &mut Turn, git: &dyn Trees, id: &str, failure: Failure) -> Flow<()> {
    turn.emit(Event::Charged(Charged {
        task: id.to_owned(),
        failure,
    }));
    escalate_if_exhausted(turn, git, id)
}

pub fn escalate_if_exhausted(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<()> {
    let (limits, task) = (turn.run()?.config.limits, turn.task(id)?);
    if task.strikes < limits.max_review_retries {
        return Ok(());
    }
    let last = task.failures.last().map_or("", |failure| &failure.summary);
    let why = format!(
        "Task {id} failed {}. The last: {last}",
        text::count(task.attempts as usize, "attempt")
    );
    match (limits.escalation, task.spec.tier) {
        (Escalation::Smart, Tier::Cheap) => {
            turn.emit(Event::Retiered(Retiered {
                task: id.to_owned(),
                tier: Tier::Smart,
                reason: why,
            }));
        }
        (Escalation::Fail, _) => fail_task(turn, git, id, why)?,
        _ => turn.emit(Event::Waiting(Wait::new(
            WaitKind::Exhausted,
            Some(id),
            why,
        ))),
    }
    Ok(())
}

pub fn fail_task(turn: &mut Turn, git: &dyn Trees, id: &str, reason: String) -> Flow<()> {
    record_last_edits(turn, git, id);
    turn.emit(Event::TaskFailed(Stopped {
        task: id.to_owned(),
        reason,
    }));
    skip_dependents(turn)?;
    if turn.run()?.config.limits.on_failure == OnFailure::Stop {
        let rest: Vec<String> = turn
            .run()?
            .tasks
            .iter()
            .filter(|it| it.is_unfinished())
            .map(|it| it.spec.id.clone())
            .collect();
        for task in rest {
            record_last_edits(turn, git, &task);
            turn.emit(Event::TaskSkipped(Stopped {
                task,
                reason: format!("the run stopped when {id} failed"),
            }));
        }
    }
    end_if_finished(turn)
}

/// Skips every pending task that a failed one stands in the way of.
pub fn skip_dependents(turn: &mut Turn) -> Flow<()> {
    let mut lost: BTreeSet<String> = turn
        .run()?
        .with_status(Status::Failed)
        .map(|task| task.spec.id.clone())
        .collect();
    while !lost.is_empty() {
        let skipped: Vec<Stopped> = (turn.run()?.with_status(Status::Pending))
            .filter_map(|task| {
                let dep = task.spec.deps.iter().find(|dep| lost.contains(*dep))?;
                Some(Stopped {
                    task: task.spec.id.clone(),
                    reason: format!("it depends on {dep}, which is not done"),
                })
            })
            .collect();
        lost = skipped.iter().map(|stopped| stopped.task.clone()).collect();
        skipped
            .into_iter()
            .for_each(|stopped| turn.emit(Event::TaskSkipped(stopped)));
    }
    Ok(())
}

/// Ends a run that has nothing left to do: as done only if every task is.
pub fn end_if_finished(turn: &mut Turn) -> Flow<()> {
    let run = turn.run()?;
    let has_yet_to_land = run.is_isolated() && run.is_all_done();
    if run.phase != Phase::Executing || run.tasks.iter().any(Task::is_unfinished) || has_yet_to_land
    {
        return Ok(());
    }
    let lost = |task: &Task| {
        Some(format!(
            "{} {} ({})",
            task.spec.id,
            text::name(task.status),
            task.reason.as_ref()?
        ))
    };
    let ended = match text::listing(
        run.tasks
            .iter()
            .filter(|task| task.status != Status::Done)
            .filter_map(lost),
    ) {
        lost if lost.is_empty() => Ended {
            phase: Phase::Done,
            reason: None,
        },
        lost => Ended {
            phase: Phase::Failed,
            reason: Some(lost),
        },
    };
    turn.emit(Event::Ended(ended));
    Ok(())
}

/// Ends a run early. Its edits stay in the tree, and on record.
pub fn abort(turn: &mut Turn, git: &dyn Trees, reason: String) -> Flow<()> {
    if turn
        .run()?
        .landing
        .as_ref()
        .is_some_and(|landing| landing.is_journalled)
    {
        return refuse(
            "The run is landing, and stopping now would leave half of it. `pawl approve` carries it through.",
        );
    }
    let running: Vec<String> = turn
        .run()?
        .with_status(Status::Running)
        .map(|task| task.spec.id.clone())
        .collect();
    for task in running {
        record_last_edits(turn, git, &task);
        turn.emit(Event::TaskFailed(Stopped {
            task,
            reason: "the run was aborted".into(),
        }));
    }
    turn.emit(Event::Ended(Ended {
        phase: Phase::Aborted,
        reason: Some(reason),
    }));
    Ok(())
}

/// Notes where a task leaves the tree. A repository that can't be read must not keep anyone from stopping,
/// and then the last tree that was seen stands.
pub fn record_last_edits(turn: &mut Turn, git: &dyn Trees, id: &str) {
    if turn.task(id).is_ok_and(Task::has_unreviewed_edits) {
        change::observe(turn, git, id, change::Author::Unknown).ok();
    }
}
