//! Agents' edits that never passed review, for as long as they stay in the tree.

use std::sync::Arc;

use crate::calls::{Abandoned, Flow, Trees};
use crate::ids::TreeId;
use crate::model::{FileChange, Run, Task, change_to};
use crate::text::lines;

/// Every task of these runs whose unreviewed edits nobody is working on.
pub fn abandoned(runs: &[Arc<Run>], is_tended: impl Fn(&Run) -> bool) -> Vec<Abandoned> {
    let mut all = Vec::new();
    for run in runs {
        let is_abandoned = |task: &&Task| !task.is_running() || !is_tended(run);
        for task in run.unreviewed().filter(is_abandoned) {
            let (run, task) = (run.clone(), task.id().clone());
            all.push(Abandoned { run, task });
        }
    }
    all
}

/// The edits of a task that never passed which are still in `tree`,
/// and which the person has not committed.
pub fn in_tree(git: &dyn Trees, run: &Run, task: &Task, tree: &TreeId) -> Flow<Vec<FileChange>> {
    let (Some(baseline), true) = (&task.baseline, task.is_agents_work()) else {
        return Ok(Vec::new());
    };
    // A task that is still running was cut off, and may have written after it was last looked at.
    let last = match task.is_running() {
        true => tree,
        false => &baseline.seen,
    };
    let own = run.change_in(git, task, last)?;

    let uncommitted = git.uncommitted(tree)?;
    let left = git.changes(&baseline.base, last)?;
    let mut files = Vec::new();
    for file in git.changes(&baseline.base, tree)? {
        if (file.is_among(&own) || task.stray(&file.path).is_some())
            && let Some(edit) = change_to(&file.path, &left)
            && let Some(now) = change_to(&file.path, &uncommitted)
            && remains(git, edit, now)?
        {
            files.push(file);
        }
    }
    Ok(files)
}

/// Whether some of what `edit` did to a file is also what sets it apart from the last commit.
pub(super) fn remains(git: &dyn Trees, edit: &FileChange, uncommitted: &FileChange) -> Flow<bool> {
    if edit.after == uncommitted.after {
        return Ok(true);
    }
    let texts = git.texts([
        &edit.before,
        &edit.after,
        &uncommitted.before,
        &uncommitted.after,
    ])?;
    let [before, after, committed, now] = texts.each_ref().map(|it| lines::telling(it));
    let is_added = |line| now.contains(line) && !committed.contains(line);
    let is_removed = |line| committed.contains(line) && !now.contains(line);
    Ok(after.difference(&before).any(is_added)
        || (after.is_subset(&before) && before.difference(&after).any(is_removed)))
}
