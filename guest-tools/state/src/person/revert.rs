//! `pawl diff` and `pawl revert`:
//! a task's change, shown or taken out of the tree at the person's word.

use workflow::calls::{Answer, Draft, Flow, Trees, refuse};
use workflow::events::Event;
use workflow::ids::{FilePath, TaskId, TreeId};
use workflow::model::{
    Baseline, Checkout, Effect, FileChange, Job, Purpose, Run, Status, Task, change_to,
};
use workflow::text::listing;

/// The tree that holds a change, and its files with its stray edits.
type Change = (TreeId, Vec<FileChange>);

/// A running task's is taken `as_it_is`, or as its agents left it.
fn change_of(run: &Run, git: &dyn Trees, task: &Task, as_it_is: bool) -> Flow<Change> {
    let Baseline { base, seen, .. } = task.require_baseline()?;
    let has_tree = task.worktree_id().map_or(!run.in_worktrees(), |id| {
        task.is_filled() && git.has_worktree(id)
    });
    let tree = match &task.evidence {
        Some(evidence) if task.status.is_done() => {
            return Ok((evidence.tree.clone(), evidence.files.clone()));
        }
        _ if task.is_running() && as_it_is && has_tree => git.snapshot(task.worktree_id())?,
        _ => seen.clone(),
    };
    let mut files = run.change_in(git, task, &tree)?;
    for file in git.changes(base, &tree)? {
        if let Some(stray) = task.stray(&file.path).filter(|_| !files.contains(&file)) {
            let before = stray.blob.clone();
            files.push(FileChange { before, ..file });
        }
    }
    Ok((tree, files))
}

pub fn diff(run: &Run, git: &dyn Trees, id: &TaskId) -> Flow<String> {
    let task = run.known_task(id)?;
    let (tree, files) = change_of(run, git, task, true)?;
    let paths: Vec<FilePath> = files.into_iter().map(|it| it.path).collect();
    Ok(git.patch(&task.require_baseline()?.base, &tree, &paths)?)
}

/// `now` without the task's change.
fn reverted(draft: &Draft, git: &dyn Trees, id: &TaskId, now: &TreeId) -> Flow<TreeId> {
    let run = &draft.run;
    if run.in_worktrees() && run.landed().is_none() {
        refuse!(
            "Task {id} works in a worktree and has not landed, so nothing of it is in your files."
        );
    }
    let is_checked = run.is_busy(Some(id));
    if (run.has_coder(id) || is_checked) && draft.scene.is_owner_alive {
        refuse!("A coder is at work on {id}. Interrupt it, or run `pawl abort`, first.");
    }
    let task = run.known_task(id)?;
    let (tree, mut files) = change_of(run, git, task, run.has_coder(id))?;
    files.retain(|file| !file.is_opaque());
    // The person saved it after an agent had edited it.
    let is_mixed = |file: &&FileChange| {
        change_to(&file.path, &task.persons.saved).is_some_and(|it| it.before != file.before)
    };
    let mixed = Vec::from_iter(files.iter().filter(is_mixed).map(|it| &it.path));
    if !mixed.is_empty() {
        refuse!(
            "Nothing was reverted, since your own edits would be lost in: {}. `pawl diff {id}` shows the whole change.",
            listing(mixed)
        );
    }
    files = task.coders_part(&files);
    let since = git.changes(&tree, now)?;
    let is_edited = |file: &&FileChange| file.is_among(&since) && !file.is_undone_by(&since);
    let edited = listing(files.iter().filter(is_edited).map(|it| &it.path));
    if !edited.is_empty() {
        refuse!(
            "Nothing was reverted, since later edits would be lost in: {edited}. `pawl diff {id}` shows the task's part."
        );
    }
    Ok(git.without(now, &files)?)
}

pub fn try_all(draft: &Draft, git: &dyn Trees) -> Flow<()> {
    let mut tree = git.snapshot(None)?;
    for id in draft.run.revertible() {
        tree = reverted(draft, git, &id, &tree)?;
    }
    Ok(())
}

pub fn begin(draft: &mut Draft, git: &dyn Trees, id: &TaskId) -> Flow<()> {
    let (run, now) = (&draft.run, git.snapshot(None)?);
    let after = reverted(draft, git, id, &now)?;
    git.keep(&run.id, &now)?;
    let checkout = Checkout {
        copies: Some(run.copies(id)),
        ..Checkout::new(None, now, after)
    };
    draft.request(Some(id), Effect::Checkout(checkout), Purpose::Revert);
    Ok(())
}

pub fn finish(draft: &mut Draft, git: &dyn Trees, job: &Job) -> Flow<Answer> {
    draft.close(job)?;
    let (Some(id), Effect::Checkout(Checkout { before, after, .. })) = (&job.task, &job.effect)
    else {
        return Ok(Answer::Nothing);
    };
    draft.emit(match draft.run.known_task(id)?.status {
        Status::Failed(_) => Event::Settled(id.clone()),
        _ => Event::Undone(id.clone()),
    });
    let paths = match listing(git.changes(before, after)?.iter().map(|it| &it.path)) {
        paths if paths.is_empty() => "nothing was left to undo".into(),
        paths => paths,
    };
    Ok(Answer::Text(format!(
        "Reverted {id}: {paths}. The files as they were are in git tree {before}."
    )))
}
