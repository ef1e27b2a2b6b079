//! Which edits outside a task are its stray edits, which are the person's, and which a check made.

use workflow::calls::{Draft, Flow, Trees};
use workflow::events::{Event, Observed};
use workflow::ids::{Blob, FilePath, TaskId, TreeId};
use workflow::model::{Entry, FileChange, Run, Task, change_to};
use workflow::paths::{self, kinds};
use workflow::rules::change::covers;

use crate::change::case::Case;

/// Who may have written to the tree since it was last looked at.
#[derive(Clone, Copy)]
pub enum Author<'a> {
    /// No command of the coder's ran, so in place whatever lies outside the task is the person's.
    Unknown,
    /// A coder's command that began at this time.
    Command(u64),
    /// The checks, but for these files, which the person saved meanwhile.
    Checks(&'a [FilePath]),
}

/// Takes a snapshot, and records what has changed outside the task since the last.
/// None where the task has no tree yet, or has lost its worktree.
pub fn observe(
    draft: &mut Draft,
    git: &dyn Trees,
    id: &TaskId,
    author: Author,
) -> Flow<Option<TreeId>> {
    let task = draft.run.known_task(id)?;
    if task.baseline.is_none() || (draft.run.in_worktrees() && !task.is_filled()) {
        return Ok(None);
    }
    if task.worktree_id().is_some_and(|it| !git.has_worktree(it)) {
        draft.emit(Event::WorktreeLost(id.clone()));
        return Ok(None);
    }
    let tree = git.snapshot(task.worktree_id())?;
    attribute(draft, git, id, &tree, author)?;
    Ok(Some(tree))
}

pub fn attribute(
    draft: &mut Draft,
    git: &dyn Trees,
    id: &TaskId,
    tree: &TreeId,
    author: Author,
) -> Flow<()> {
    let case @ Case { run, task, .. } = Case::of(git, &draft.run, id)?;
    let seen = &task.require_baseline()?.seen;
    let mut observed = Observed::new(id, tree);
    observed.by_coder = !matches!(author, Author::Checks(_));
    // A stray edit that the task's files have since been widened to is simply part of its change.
    let is_own_now = |Entry { path, blob }: &&Entry| {
        let is_named = covers(&task.spec.files, path) && run.is_in_scope(task, path);
        is_named && !blob.iter().any(Blob::is_opaque)
    };
    let absorbed = task.strays.iter().filter(is_own_now);
    observed.restored = absorbed.map(|stray| stray.path.clone()).collect();
    if seen == tree && observed.restored.is_empty() {
        return Ok(());
    }
    let files = git.changes(seen, tree)?;
    for file in &files {
        let (path, is_new) = (file.path.clone(), file.before.is_none());
        if let Some(stray) = task.stray(&path) {
            if stray.blob == file.after {
                observed.restored.push(path);
            }
        } else if matches!(author, Author::Checks(theirs) if theirs.contains(&path)) {
            observed.persons_edits.push(path);
        } else if !observed.by_coder && (is_new || is_check_output(case, file)?) {
            observed.check_outputs.push(file.entry_after());
        } else if run.owns(task, file) || kinds::is_tool_cache(&path) {
            continue;
        } else if run.tree.check_outputs.contains(&file.entry_before())
            || (is_new && kinds::is_lock_file(&path))
        {
            observed.check_outputs.push(file.entry_after());
        } else if run.in_worktrees() || could_have_written(git, author, file, &files)? {
            observed.strays.push(file.entry_before());
        } else if !is_another_tasks(run, file) {
            observed.persons_edits.push(path);
        }
    }
    if let Author::Command(_) = author {
        observed.unclaimed = throw_aways(case, &files, tree)?;
    }
    git.keep(&run.id, tree)?;
    draft.emit(Event::Observed(observed));
    Ok(())
}

/// The new files that the coder claimed by writing them, and that are gone again.
fn throw_aways(case: Case, latest: &[FileChange], tree: &TreeId) -> Flow<Vec<FilePath>> {
    let written = || case.task.growth.claims.iter().filter(|it| it.why.is_none());
    let removed = latest.iter().filter(|file| file.after.is_none());
    let mut gone: Vec<FilePath> = removed.map(|file| file.path.clone()).collect();
    gone.retain(|path| written().any(|claim| claim.file == path.0));
    if !gone.is_empty() {
        let own = case
            .git
            .changes(&case.task.require_baseline()?.base, tree)?;
        gone.retain(|path| change_to(path, &own).is_none());
    }
    Ok(gone)
}

fn could_have_written(
    git: &dyn Trees,
    author: Author,
    file: &FileChange,
    all: &[FileChange],
) -> Flow<bool> {
    let Author::Command(since) = author else {
        return Ok(matches!(author, Author::Checks(_)));
    };
    // A file that is gone has no time of its own, unless it was renamed.
    let is_new_name = |new: &&FileChange| {
        file.after.is_none() && new.before.is_none() && new.after == file.before
    };
    let timed = all.iter().find(is_new_name).unwrap_or(file);
    Ok(git.changed_at(&timed.path)? >= since)
}

/// A task that is reopened finds the work of those that came after it.
fn is_another_tasks(run: &Run, file: &FileChange) -> bool {
    let mut examined = run.tasks.iter().flat_map(Task::changed_files);
    examined.any(|it| it.path == file.path && it.after == file.after)
}

/// The files outside the task that changed while checks ran, and that a person may have written.
pub fn doubtful_after_checks(case: Case, tree: &TreeId) -> Flow<Vec<FilePath>> {
    let Case { git, run, task } = case;
    let mut doubtful = Vec::new();
    if run.in_worktrees() {
        return Ok(doubtful);
    }
    for file in git.changes(&task.require_baseline()?.seen, tree)? {
        let is_output = match file.before {
            None => !is_written_by_hand(&file.path),
            Some(_) => is_check_output(case, &file)?,
        };
        if !(is_output || kinds::is_tool_cache(&file.path) || run.owns(task, &file)) {
            doubtful.push(file.path);
        }
    }
    Ok(doubtful)
}

fn is_written_by_hand(path: &str) -> bool {
    kinds::is_source(path) || kinds::is_prose(path)
}

/// Whether a file that the checks rewrote is their own output from some earlier time,
/// such as a coverage report.
fn is_check_output(Case { git, run, task }: Case, file: &FileChange) -> Flow<bool> {
    if run.tree.check_outputs.contains(&file.entry_before()) {
        return Ok(true);
    }
    if is_written_by_hand(&file.path) || run.owns(task, file) || paths::is_protected(&file.path) {
        return Ok(false);
    }
    let uncommitted = git.uncommitted(&task.require_baseline()?.seen)?;
    Ok(change_to(&file.path, &uncommitted).is_some_and(|it| it.before.is_none()))
}
