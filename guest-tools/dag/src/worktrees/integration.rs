//! The run's own line of commits:
//! starting it, putting a task's change on it, and taking one off again.

use workflow::calls::{Draft, Flow, Trees, refuse};
use workflow::events::Event;
use workflow::ids::{TaskId, TreeId};
use workflow::model::{Commit, Failure, Fault, FileChange, Integration, Merged, Run, Task};
use workflow::rules::change::snapshot_for;
use workflow::text::{clip, first_line, listing};

/// How much of the conflicting hunks a coder is shown. All of them are in its files.
const HUNKS_SHOWN: usize = 6000;

pub fn of(run: &Run) -> Flow<&Integration> {
    run.integration()
        .map_or_else(|| refuse("This run works in place."), Ok)
}

/// A commit on top of the tip, under the run's ref of this name.
pub fn commit(run: &Run, git: &dyn Trees, name: &str, tree: &TreeId, why: &str) -> Flow<Commit> {
    let name = format!("{}/{name}", run.id);
    Ok(git.commit_to(&name, tree, Some(&of(run)?.tip.id), why)?)
}

/// The person's files as they are, where the run's plan now calls for worktrees.
pub fn isolate(run: &Run, git: &dyn Trees) -> Flow<Option<Commit>> {
    if run.in_worktrees() || !run.would_use_worktrees(&run.specs()) {
        return Ok(None);
    }
    let (tree, head) = (
        snapshot_for(git, &run.planned_files())?,
        git.current_head()?,
    );
    if let Some(id) = head.commit.clone()
        && git.tree_of(&head)? == tree
    {
        return Ok(Some(Commit { id, tree }));
    }
    let (name, parent) = (format!("{}/work", run.id), head.commit.as_ref());
    let message = "Uncommitted work at the start of the run";
    Ok(Some(git.commit_to(&name, &tree, parent, message)?))
}

/// Only the task's own files go along: not what its checks left, and not its stray edits.
pub fn merged_onto(
    git: &dyn Trees,
    task: &Task,
    files: &[FileChange],
    onto: &TreeId,
) -> Flow<Merged> {
    let base = &task.require_baseline()?.base;
    Ok(git.merge(base, onto, &git.with(base, files)?)?)
}

/// Whether the task's change merges with the tip, but is no longer the patch that was reviewed.
pub fn is_outdated(run: &Run, git: &dyn Trees, task: &Task) -> Flow<bool> {
    let (Some(Integration { tip, .. }), Some(baseline)) = (run.integration(), &task.baseline)
    else {
        return Ok(false);
    };
    let (base, files) = (&baseline.base, task.changed_files());
    let since = git.changes(base, &tip.tree)?;
    let shared = files
        .iter()
        .filter(|it| it.is_among(&since) && !run.config.is_derived(&it.path));
    let paths = Vec::from_iter(shared.map(|it| it.path.clone()));
    if paths.is_empty() {
        return Ok(false);
    }
    let merged = merged_onto(git, task, files, &tip.tree)?;
    let reviewed = git.patch_id(base, &git.with(base, files)?, &paths)?;
    Ok(merged.conflicts.is_empty() && git.patch_id(&tip.tree, &merged.tree, &paths)? != reviewed)
}

/// Puts the task's change onto the tip as one commit, or gives its conflicts.
pub fn merge(draft: &mut Draft, git: &dyn Trees, id: &TaskId) -> Flow<Option<Failure>> {
    let (run, task) = (&draft.run, draft.run.known_task(id)?);
    let (Some(Integration { tip, .. }), Some(evidence)) = (run.integration(), &task.evidence)
    else {
        return Ok(None);
    };
    let merged = merged_onto(git, task, &evidence.files, &tip.tree)?;
    if merged.conflicts.is_empty() {
        let message = format!("{id}: {}", first_line(&task.spec.desc, 70));
        let tip = commit(run, git, Integration::REF, &merged.tree, &message)?;
        draft.emit(Event::Integrated(tip));
        return Ok(None);
    }
    let summary = format!(
        "The change of {id} conflicts with tasks that finished meanwhile, in {}. Its coder gets those files with conflict markers, and must keep both sides' intent. A lock file is best made again.",
        listing(&merged.conflicts)
    );
    let mut failure = task.failure(Fault::Conflict, evidence, summary, Vec::new());
    let hunks = git.patch(&tip.tree, &merged.tree, &merged.conflicts)?;
    failure.output = clip(&hunks, HUNKS_SHOWN);
    Ok(Some(failure))
}

/// Makes each task that Pawl completed by itself a running one again, with its change off the tip.
/// Any other stays as it is.
pub fn reopen<'a>(
    draft: &mut Draft,
    git: &dyn Trees,
    ids: impl IntoIterator<Item = &'a TaskId>,
) -> Flow<()> {
    if draft.run.has_ended() {
        draft.require_steady_head(git)?;
    }
    if draft.run.can_reopen() && draft.run.landed().is_some() {
        rebase(draft, git)?;
    }
    for id in ids {
        reopen_task(draft, git, id)?;
    }
    Ok(())
}

fn reopen_task(draft: &mut Draft, git: &dyn Trees, id: &TaskId) -> Flow<()> {
    let run = &draft.run;
    let Some(task) = run.task(id).filter(|it| run.can_reopen_task(it)) else {
        return Ok(());
    };
    run.require_room_to_reopen(draft.scene)?;
    let mut events = vec![Event::Reopened(Some(id.clone()))];
    if let Some(Integration { tip, .. }) = run.integration() {
        let base = &task.require_baseline()?.base;
        let merged = git.merge(&git.with(base, task.changed_files())?, &tip.tree, base)?;
        if !merged.conflicts.is_empty() {
            refuse!(
                "Later edits have built on {id} in {}, so it stays done. Add a task with another id.",
                listing(&merged.conflicts)
            );
        }
        let tip = commit(
            run,
            git,
            Integration::REF,
            &merged.tree,
            &format!("Reopen {id}"),
        )?;
        events.push(Event::Integrated(tip));
    }
    draft.emit_all(events);
    draft.record_message();
    Ok(())
}

/// Takes what the person has changed since the landing into the tip. The origin follows, so that
/// their other files do not count as the run's work.
fn rebase(draft: &mut Draft, git: &dyn Trees) -> Flow<()> {
    let (run, now) = (&draft.run, git.snapshot(None)?);
    let Integration { origin, tip, .. } = of(run)?;
    if now == tip.tree {
        return Ok(());
    }
    let own = git.changes(origin, &tip.tree)?;
    let mut theirs = git.changes(&tip.tree, &now)?;
    theirs.retain(|file| !file.is_among(&own));
    let origin = git.with(origin, &theirs)?;
    git.keep(&run.id, &origin)?;
    let tip = commit(
        run,
        git,
        Integration::REF,
        &now,
        "The person's edits since the landing",
    )?;
    draft.emit(Event::Rebased { origin, tip });
    Ok(())
}
