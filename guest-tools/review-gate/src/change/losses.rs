//! Work of the person's that a task has destroyed, and that no commit holds.

use workflow::calls::Flow;
use workflow::ids::{Blob, FilePath, TreeId};
use workflow::model::{FileChange, change_to};
use workflow::rules::recorded;
use workflow::text::lines::{is_mostly_gone, telling};

use crate::change::case::Case;

/// How many of a change's other files are searched for lines that may have moved there.
const FILES_SEARCHED: usize = 50;

/// The person's edits that a task could destroy, and all that it has changed.
pub struct AtStake<'a> {
    case: Case<'a>,
    uncommitted: Vec<FileChange>,
    changed: Vec<FileChange>,
}

impl<'a> AtStake<'a> {
    pub fn in_tree(case: Case<'a>, tree: &TreeId) -> Flow<Self> {
        let base = &case.task.require_baseline()?.base;
        Ok(Self {
            case,
            uncommitted: case.git.uncommitted(base)?,
            changed: case.git.changes(base, tree)?,
        })
    }

    /// Whether the file lacks the person's work as it is in the tree.
    pub fn is_lost(&self, path: &FilePath) -> Flow<bool> {
        match (
            change_to(path, &self.changed),
            change_to(path, &self.case.task.persons.saved),
        ) {
            (Some(file), _) => self.is_lost_in(path, &file.after),
            // It is back at the base, which is from before they saved it.
            (None, Some(saved)) => self.is_lost_in(path, &saved.before),
            (None, None) => Ok(false),
        }
    }

    fn is_lost_in(&self, path: &FilePath, now: &Option<Blob>) -> Flow<bool> {
        let Case { git, run, task } = self.case;
        // A task that names a file may delete it, and its reviewer is told.
        let is_meant = now.is_none() && task.spec.files.contains(&path.0);
        if is_meant || run.config.is_derived(path) {
            return Ok(false);
        }
        let mut edits = Vec::from_iter(change_to(path, &task.persons.saved).cloned());
        if let Some(file) = change_to(path, &self.uncommitted) {
            edits.extend(recorded::persons_part(git, file)?);
        }
        let others = || self.changed.iter().filter(|it| it.path != *path);
        for FileChange { before, after, .. } in edits {
            if after == *now || (after.is_some() && others().any(|it| it.after == after)) {
                continue;
            }
            let texts = git.texts([&before, &after, now])?;
            let [old, new, left] = texts.each_ref().map(|it| telling(it));
            let mut precious = &new - &old;
            if precious.is_empty() && (before == *now || now.is_none() || new.is_empty()) {
                return Ok(true);
            }
            if !is_mostly_gone(&precious, &old, &left) {
                continue;
            }
            let elsewhere = others()
                .filter_map(|it| it.after.clone())
                .take(FILES_SEARCHED);
            let elsewhere = git.contents(&Vec::from_iter(elsewhere))?.join("\n");
            let (moved, all) = (telling(&elsewhere), precious.len());
            precious.retain(|line| !moved.contains(line));
            if precious.len() * 2 > all {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The files that lack the person's work because of the coder. A command made the changes
/// `by_command`. Of what git does not store, the coder answers for the files that its tools have
/// `written`, and for any that changed `since` that time.
pub fn after_look(
    case: Case,
    tree: &TreeId,
    by_command: &[&FileChange],
    written: &[String],
    since: Option<u64>,
) -> Flow<Vec<String>> {
    let Case { git, run, task } = case;
    let (known, mut lost) = (&task.persons.lost, Vec::new());
    if !run.in_worktrees() {
        lost = git.damaged_copies(&run.copies(task.id()), since, &[known, written].concat())?;
    }
    if !by_command.is_empty() || !known.is_empty() {
        let at_stake = AtStake::in_tree(case, tree)?;
        let mut suspects = Vec::from_iter(known.iter().cloned().map(FilePath));
        for file in by_command {
            if !at_stake.is_lost_in(&file.path, &file.before)? {
                suspects.push(file.path.clone());
            }
        }
        for path in suspects {
            if at_stake.is_lost(&path)? {
                lost.push(path.0);
            }
        }
    }
    lost.sort();
    lost.dedup();
    Ok(lost)
}
