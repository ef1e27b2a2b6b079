//! Moving through the plan: starting what is ready, and completing or failing a task.

use std::cmp::Reverse;

use workflow::calls::{Draft, Flow, Trees, refuse};
use workflow::events::Event;
use workflow::ids::TaskId;
use workflow::model::{Stage, Status, Task};

use crate::limits;
use crate::plan::graph;
use crate::worktrees::integration;

/// Starts the ready tasks that there is room for, the longest chain first.
pub fn start(draft: &mut Draft) -> Flow<()> {
    let chains = graph::chain_lengths(&draft.run.specs());
    let mut ready: Vec<Task> = draft.run.ready().cloned().collect();
    ready.sort_by_key(|task| Reverse(chains.get(task.id())));
    for task in ready {
        if draft.run.has_room_for(&task) {
            draft.emit(Event::TaskStarted(task.spec.id));
        }
    }
    Ok(())
}

/// For a task that has just passed the gate.
pub fn complete(draft: &mut Draft, git: &dyn Trees, id: TaskId) -> Flow<()> {
    let task = draft.run.known_task(&id)?;
    if let Some(worktree) = task.worktree_id().cloned()
        && integration::is_outdated(&draft.run, git, task)?
    {
        // It is filled again from the tip, and then checked and reviewed there.
        draft.emit(Event::Placed { task: id, worktree });
        return Ok(());
    }
    match integration::merge(draft, git, &id)? {
        None => {
            draft.emit(Event::Completed(id));
            // In the same step, so that no edit comes between the gate's last look and the end.
            wind_up(draft)?;
        }
        Some(failure) => {
            limits::count_replan(draft, true)?;
            draft.emit(Event::Conflicted { task: id, failure });
        }
    }
    Ok(())
}

/// The orchestrator's `complete`, after which the task can't be reopened.
pub fn confirm(draft: &mut Draft, id: &TaskId) -> Flow<()> {
    let task = draft.run.known_task(id)?;
    match task.status {
        Status::Confirmed => {}
        Status::Completed => draft.emit(Event::Confirmed(id.clone())),
        _ => {
            draft.run.running_task(draft.scene, id)?;
            let failure = task.failures.last().filter(|_| task.stage == Stage::Code);
            let why = failure.map_or(String::new(), |it| format!(" {}", it.summary));
            refuse!("Task {id} has not passed the gate.{why}");
        }
    }
    Ok(())
}

pub fn fail(draft: &mut Draft, git: &dyn Trees, id: &TaskId, reason: Option<String>) -> Flow<()> {
    draft.run.require_live_or_reopenable()?;
    let task = draft.run.known_task(id)?;
    let is_reopened = draft.run.can_reopen_task(task);
    if !task.status.is_unfinished() && !is_reopened {
        refuse!("Task {id} is already {}.", task.status.name());
    }
    if let Some(wait) = draft.run.wait_on(None)
        && !wait.kind.is_about_landing()
    {
        return wait.refuse();
    }
    integration::reopen(draft, git, [id])?;
    draft.fail(id, reason.unwrap_or("the orchestrator gave it up".into()));
    Ok(())
}

pub fn wind_up(draft: &mut Draft) -> Flow<()> {
    let skip = |(task, reason): (&TaskId, String)| Event::TaskSkipped {
        task: task.clone(),
        reason,
    };
    while let skipped @ [_, ..] = &*Vec::from_iter(draft.run.to_skip().into_iter().map(skip)) {
        draft.emit_all(skipped.to_vec());
    }
    if let Some(ending) = draft.run.due_ending() {
        draft.emit(Event::Ended(ending));
    }
    Ok(())
}
