//! Agents' edits that never passed review, for as long as they stay in the tree.

use std::collections::BTreeSet;

use crate::repository::Trees;
use crate::*;

/// The edits of a task that never passed which are still in `tree`, and which the person has not committed.
pub fn leftovers(git: &dyn Trees, run: &Run, task: &Task, tree: &str) -> Flow<Vec<FileChange>> {
    let (Some(base), Some(seen), true) = (&task.base, &task.seen, task.is_agents_work()) else {
        return Ok(Vec::new());
    };
    // A task that is still running was cut off, and may have written after it was last looked at.
    let last = if task.status == Status::Running {
        tree
    } else {
        seen
    };
    let own = change::in_tree(git, run, task, last)?;
    let is_own = |path: &String| {
        own.iter().any(|it| it.path == *path) || task.strays.iter().any(|it| it.path == *path)
    };
    let uncommitted = git.changes(&git.tree_of(&git.current_head()?)?, tree)?;
    let left = git.changes(base, last)?;
    let mut files = Vec::new();
    for file in git
        .changes(base, tree)?
        .into_iter()
        .filter(|file| is_own(&file.path))
    {
        let same = |it: &&FileChange| it.path == file.path;
        if let (Some(edit), Some(now)) = (left.iter().find(same), uncommitted.iter().find(same))
            && remains(git, edit, now)?
        {
            files.push(file);
        }
    }
    Ok(files)
}

/// Whether some of what `edit` did to a file is also what sets it apart from the last commit.
fn remains(git: &dyn Trees, edit: &FileChange, uncommitted: &FileChange) -> Flow<bool> {
    if edit.after == uncommitted.after {
        return Ok(true);
    }
    let lines = |blob: &Option<String>| -> Flow<BTreeSet<String>> {
        let text = git.contents(blob.as_slice())?.concat();
        Ok(text
            .lines()
            .filter(|line| line.contains(char::is_alphanumeric))
            .map(|line| line.trim().into())
            .collect())
    };
    let (before, after) = (lines(&edit.before)?, lines(&edit.after)?);
    let (committed, now) = (lines(&uncommitted.before)?, lines(&uncommitted.after)?);
    let is_added = after
        .difference(&before)
        .any(|line| now.contains(line) && !committed.contains(line));
    let is_removed = after.is_subset(&before)
        && before
            .difference(&after)
            .any(|it| committed.contains(it) && !now.contains(it));
    Ok(is_added || is_removed)
}
