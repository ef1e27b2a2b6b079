//! A task's change: which edits in a tree are its own.

use crate::calls::{Flow, Trees, refuse};
use crate::ids::TreeId;
use crate::model::{Baseline, Fault, FileChange, Run, Task};
use crate::paths::{self, kinds};

impl Run {
    /// Whether the file is in the task's scope.
    pub fn is_in_scope(&self, task: &Task, path: &str) -> bool {
        let scopes = [&task.spec.files, &self.config.generated, &task.taken_over];
        let is_named = scopes.iter().any(|scope| paths::any_matches(scope, path));
        let is_output = task.outputs.iter().any(|it| it.0 == path);
        let is_lock = kinds::is_implied_lock(&task.spec.files, path);
        (is_named || is_output || is_lock) && !paths::is_protected(path)
    }

    pub fn owns(&self, task: &Task, file: &FileChange) -> bool {
        (self.is_in_scope(task, &file.path) && !file.is_opaque())
            || task
                .adopted
                .iter()
                .any(|it| it.path == file.path && it.blob == file.after)
    }

    /// The task's change as it stands in `tree`.
    pub fn change_in(&self, git: &dyn Trees, task: &Task, tree: &TreeId) -> Flow<Vec<FileChange>> {
        let Some(baseline) = &task.baseline else {
            return Ok(Vec::new());
        };
        let is_waived =
            |path: &str| task.stray(path).is_some() && self.is_waived(Fault::Stray, path, task);
        let mut files = git.changes(&baseline.base, tree)?;
        files.retain(|file| self.owns(task, file) || is_waived(&file.path));
        Ok(files)
    }

    /// Whether the task's change in `tree` is no longer the one that its evidence is for.
    pub fn has_changed_in(&self, git: &dyn Trees, task: &Task, tree: &TreeId) -> Flow<bool> {
        // A file that a later task has taken up is that one's to answer for.
        let is_later = |other: &&Task| task.status.is_done() && other.based_at() > task.based_at();
        let has_taken = |other: &Task, file: &FileChange| match other.status.is_done() {
            true => file.is_among(other.changed_files()),
            false => self.owns(other, file),
        };
        let later = || self.tasks.iter().filter(is_later);
        let is_own = |file: &&FileChange| !later().any(|other| has_taken(other, file));
        let now = self.change_in(git, task, tree)?;
        let examined = task.changed_files().iter().filter(is_own);
        let is_same = now.iter().filter(is_own).eq(examined);
        Ok(!is_same || self.unwaived_strays(task).next().is_some())
    }
}

impl Task {
    pub fn require_baseline(&self) -> Flow<&Baseline> {
        let id = self.id();
        match &self.baseline {
            Some(baseline) => Ok(baseline),
            None => refuse!("No coder has worked on task {id}, so it has no change."),
        }
    }

    pub fn is_filled(&self) -> bool {
        self.worktree.as_ref().is_some_and(|it| it.is_filled)
    }
}

/// Whether a scope names the file, or a manifest whose lock file it is.
pub fn covers(scope: &[String], path: &str) -> bool {
    paths::any_matches(scope, path) || kinds::is_implied_lock(scope, path)
}

/// The person's tree, with the untracked data in `scope` as whole files.
pub fn snapshot_for(git: &dyn Trees, scope: &[String]) -> Flow<TreeId> {
    let tree = git.snapshot(None)?;
    Ok(if git.store_whole(None, scope, true)? {
        git.snapshot(None)?
    } else {
        tree
    })
}

/// The files in `scope` that differ from the last commit.
pub fn uncommitted_in(git: &dyn Trees, scope: &[String], tree: &TreeId) -> Flow<Vec<FileChange>> {
    let mut files = git.uncommitted(tree)?;
    files.retain(|file| covers(scope, &file.path));
    Ok(files)
}
