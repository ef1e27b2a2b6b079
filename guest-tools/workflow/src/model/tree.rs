//! What git tells of trees.

use crate::ids::{Blob, CommitId, FilePath, Fingerprint, TreeId};
use crate::text;

#[apply(data!)]
pub struct FileChange {
    pub path: FilePath,
    pub before: Option<Blob>,
    pub after: Option<Blob>,
    pub added: u32,
    pub removed: u32,
}

/// A file's content at one moment; none where it did not exist.
#[apply(data!)]
pub struct Entry {
    pub path: FilePath,
    pub blob: Option<Blob>,
}

#[apply(data!)]
pub struct Head {
    pub branch: Option<String>,
    pub commit: Option<CommitId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<Operation>,
}

/// A merge, rebase, cherry-pick or revert that git has stopped in.
#[apply(data!)]
pub struct Operation {
    /// As in "a merge".
    pub what: String,
    /// Tells it from another of its kind.
    pub id: String,
    /// The tree as git left it, with any conflict markers.
    pub merged: Option<TreeId>,
    pub conflicts: Vec<FilePath>,
}

#[apply(data!)]
pub struct Commit {
    pub id: CommitId,
    pub tree: TreeId,
}

pub struct Merged {
    pub tree: TreeId,
    pub conflicts: Vec<FilePath>,
}

impl Head {
    pub fn at(commit: CommitId) -> Self {
        Self {
            branch: None,
            commit: Some(commit),
            operation: None,
        }
    }
}

impl Blob {
    pub fn mode(&self) -> &str {
        text::before(self, [' '])
    }

    /// A submodule, a nested repository or an oversized file,
    /// of which a snapshot holds only a hash.
    pub fn is_opaque(&self) -> bool {
        self.starts_with("160000")
    }

    /// How a hash begins that names no commit.
    pub const STAND_IN: &str = "0000000000";

    /// An oversized file, or a repository with uncommitted edits: no commit could hold this entry.
    pub fn is_stand_in(&self) -> bool {
        let hash = self.strip_prefix("160000 ");
        hash.is_some_and(|it| it.starts_with(Self::STAND_IN))
    }
}

impl FileChange {
    pub fn is_opaque(&self) -> bool {
        self.before.iter().chain(&self.after).any(Blob::is_opaque)
    }

    /// Whether these changes leave its file as it was before it.
    pub fn is_undone_by(&self, later: &[FileChange]) -> bool {
        change_to(&self.path, later).is_some_and(|it| it.after == self.before)
    }

    /// Whether one of these is a change to the same file.
    pub fn is_among(&self, others: &[FileChange]) -> bool {
        change_to(&self.path, others).is_some()
    }

    pub fn entry_before(&self) -> Entry {
        let (path, blob) = (self.path.clone(), self.before.clone());
        Entry { path, blob }
    }

    pub fn entry_after(&self) -> Entry {
        let (path, blob) = (self.path.clone(), self.after.clone());
        Entry { path, blob }
    }
}

/// The change to this file, if these have one.
pub fn change_to<'a>(path: &FilePath, files: &'a [FileChange]) -> Option<&'a FileChange> {
    files.iter().find(|file| file.path == *path)
}

impl Fingerprint {
    pub fn of(files: &[FileChange]) -> Self {
        let parts = files.iter().flat_map(|file| {
            let (before, after) = (file.before.as_deref(), file.after.as_deref());
            [Some(&*file.path), before, after]
        });
        Self(text::digest(parts.map(Option::unwrap_or_default)))
    }
}
