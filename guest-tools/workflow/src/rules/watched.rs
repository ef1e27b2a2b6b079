//! What the orchestrator's commands have changed. Such an edit belongs to no run, so it is a
//! record of the project's until a task has had it reviewed.

use std::collections::BTreeMap;

use crate::calls::{Flow, Trees};
use crate::ids::{FilePath, LeaseId, SessionId, TreeId};
use crate::model::{FileChange, change_to};
use crate::rules::leftovers;
use crate::rules::recorded::{self, Record};
use crate::text::json::write;

/// In place of a run's id, for the trees and the raw copies that are kept.
pub const NAME: &str = "commands";
const KEY: &str = "watches";

#[apply(state!)]
pub struct Watches {
    pub open: Vec<Watch>,
    /// The files that may have an edit on record.
    pub paths: Vec<FilePath>,
    /// Where the person has saved a file between two commands, what the later one did to it.
    pub since_save: Vec<FileChange>,
    /// Ignored files that a command has damaged, and whose copies are kept, with when it did.
    pub lost: BTreeMap<String, u64>,
}

/// One session's commands that are running, and the tree as it was last seen.
#[apply(data!)]
pub struct Watch {
    pub session: SessionId,
    pub lease: LeaseId,
    pub calls: Vec<String>,
    pub tree: TreeId,
    pub since: u64,
}

impl Watches {
    pub fn read(git: &dyn Trees) -> Flow<Self> {
        Ok(recorded::read(git, KEY)?.unwrap_or_default())
    }

    pub fn lost_paths(&self) -> Vec<String> {
        self.lost.keys().cloned().collect()
    }

    /// What commands did to a file since anyone else wrote it.
    pub fn latest_edit(&self, git: &dyn Trees, path: &FilePath) -> Flow<Option<FileChange>> {
        match change_to(path, &self.since_save) {
            Some(edit) => Ok(Some(edit.clone())),
            None => edit(git, path),
        }
    }

    pub fn record(&self) -> Record {
        (KEY.into(), write(self))
    }
}

pub fn edit(git: &dyn Trees, path: &FilePath) -> Flow<Option<FileChange>> {
    Ok(recorded::read(git, &recorded::command_key(path))?.flatten())
}

/// Whether a command made this change, or the start of it.
pub fn has_made(git: &dyn Trees, file: &FileChange) -> Flow<bool> {
    let is_it = |it: FileChange| it.after == file.after || it.before == file.before;
    Ok(edit(git, &file.path)?.is_some_and(is_it))
}

/// The edits that are uncommitted in this tree, or else in the person's, each up to how its file
/// is now.
pub fn left(git: &dyn Trees, tree: Option<&TreeId>) -> Flow<Vec<FileChange>> {
    let mut edits = Vec::new();
    for path in Watches::read(git)?.paths {
        edits.extend(edit(git, &path)?);
    }
    if edits.is_empty() {
        return Ok(edits);
    }
    let tree = tree.cloned().map_or_else(|| git.snapshot(None), Ok)?;
    let (uncommitted, mut files) = (git.uncommitted(&tree)?, Vec::new());
    for edit in edits {
        if let Some(now) = change_to(&edit.path, &uncommitted)
            && leftovers::remains(git, &edit, now)?
        {
            let after = now.after.clone();
            files.push(FileChange { after, ..edit });
        }
    }
    Ok(files)
}
