//! The moments at which the gate looks at a task's tree.

use workflow::calls::{Draft, Flow, Occasion, Stop, Trees, refuse};
use workflow::config::OnFailure;
use workflow::events::Event;
use workflow::ids::TaskId;
use workflow::model::{Role, Task};

use crate::change::authorship::{self, Author};

/// Before a call of the orchestrator's has its effect on the task.
pub fn before(draft: &mut Draft, git: &dyn Trees, id: &TaskId, occasion: Occasion) -> Flow<()> {
    let is_dispatch = matches!(occasion, Occasion::Coder | Occasion::Reviewer);
    if is_dispatch && draft.run.task(id).is_none() {
        return Ok(());
    }
    let task = draft.run.known_task(id)?.clone();
    if task.status.is_done() {
        return when_done(draft, git, &task, occasion);
    }
    let is_decided = !task.status.is_unfinished() || draft.run.wait_on(Some(id)).is_some();
    if occasion == Occasion::Gate && is_decided {
        return Ok(());
    }
    draft.require_steady_head(git)?;
    if !is_dispatch {
        draft.run.running_task(draft.scene, id)?;
        if draft.run.has_coder(id) {
            refuse!("The coder is still at work on {id}.");
        }
    }
    match occasion {
        Occasion::Coder if task.needs_base() => Ok(()),
        Occasion::Coder => authorship::observe(draft, git, id, Author::Unknown).map(drop),
        _ if task.is_examined() && has_changed(draft, git, id)? == Some(true) => {
            void(draft, id, occasion)
        }
        _ => Ok(()),
    }
}

/// A task that Pawl completed in the person's tree is compared again.
/// One from a worktree is a commit by now.
fn when_done(draft: &mut Draft, git: &dyn Trees, task: &Task, occasion: Occasion) -> Flow<()> {
    let (run, id) = (&draft.run, task.id());
    if !run.can_reopen_task(task) || run.in_worktrees() {
        return Ok(());
    }
    if let Err(Stop::Refused(why)) = run.require_room_to_reopen(draft.scene) {
        if run.has_changed_in(git, task, &git.snapshot(None)?)? {
            refuse!(
                "The change of {id} is no longer the one that passed, and it can't be reopened now. {why}"
            );
        }
        return Ok(());
    }
    draft.require_steady_head(git)?;
    if has_changed(draft, git, id)? != Some(true) || occasion == Occasion::Coder {
        return Ok(());
    }
    draft.emit(Event::Reopened(Some(id.clone())));
    draft.record_message();
    void(draft, id, occasion)
}

fn void(draft: &mut Draft, id: &TaskId, occasion: Occasion) -> Flow<()> {
    draft.emit(Event::Voided(id.clone()));
    match occasion {
        Occasion::Reviewer => refuse!("The change of {id} is no longer the one that was checked."),
        Occasion::Completion => refuse(no_longer_passed(id)),
        Occasion::Coder | Occasion::Gate => Ok(()),
    }
}

pub fn no_longer_passed(id: &TaskId) -> String {
    format!("The change of {id} is no longer the one that passed, so its evidence is void.")
}

/// Whether the task's change is no longer the one that its evidence is for.
/// None where it has no tree to look at.
pub fn has_changed(draft: &mut Draft, git: &dyn Trees, id: &TaskId) -> Flow<Option<bool>> {
    let Some(tree) = authorship::observe(draft, git, id, Author::Unknown)? else {
        return Ok(None);
    };
    let task = draft.run.known_task(id)?;
    draft.run.has_changed_in(git, task, &tree).map(Some)
}

/// For the calling coder, whose earliest unfinished command began at `since`.
pub fn after_command(draft: &mut Draft, git: &dyn Trees, since: Option<u64>) -> Flow<()> {
    let dispatch = draft.scene.caller.dispatch(&draft.run);
    let coder = dispatch.filter(|it| it.role == Role::Coder);
    let Some(id) = coder.and_then(|it| it.task.clone()) else {
        return Ok(());
    };
    draft.require_steady_head(git)?;
    if draft.run.wait_on(None).is_none() {
        let author = since.map_or(Author::Unknown, Author::Command);
        authorship::observe(draft, git, &id, author)?;
    }
    Ok(())
}

/// Notes where a task that is about to stop leaves the tree,
/// or with no task where each running one does.
pub fn last(draft: &mut Draft, git: &dyn Trees, stopping: Option<&TaskId>) -> Flow<()> {
    let run = &draft.run;
    let stops_all = run.in_worktrees() && run.config.limits.on_failure == OnFailure::Stop;
    let stops = |task: &&Task| {
        task.has_unreviewed_edits() && (stops_all || stopping.is_none_or(|id| id == task.id()))
    };
    let ids: Vec<TaskId> = run.running().filter(stops).map(Task::id).cloned().collect();
    for id in ids {
        authorship::observe(draft, git, &id, Author::Unknown)?;
    }
    Ok(())
}
