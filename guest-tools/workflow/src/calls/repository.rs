//! The quick reads that rules need.
//! `wit/core/capabilities.wit` describes each; components get them from the host.

use crate::config::{KeptConfig, MemorySettings};
use crate::ids::{Blob, CommitId, FilePath, RunId, TreeId, WorktreeId};
use crate::model::{Commit, Entry, FileChange, Head, Merged, ModelRecord, Role};

pub type Read<T> = Result<T, String>;

pub trait Settings {
    fn current(&self) -> Read<KeptConfig>;
    fn plan(&self, name: &str) -> Read<String>;
}

pub trait Files {
    fn all(&self) -> Read<Vec<String>>;
    fn size(&self, path: &str) -> u64;
    fn ignored(&self, paths: &[String]) -> Read<Vec<String>>;
    fn resolve(&self, scope: &[String]) -> Read<Vec<String>>;
    fn attached(&self, session: &str, messages: &[u64]) -> Read<Vec<String>>;
}

pub trait Trees {
    fn snapshot(&self, worktree: Option<&WorktreeId>) -> Read<TreeId>;
    fn has_tree(&self, tree: &TreeId) -> Read<bool>;
    fn has_worktree(&self, worktree: &WorktreeId) -> bool;
    fn merge(&self, base: &TreeId, ours: &TreeId, theirs: &TreeId) -> Read<Merged>;
    fn commit_to(
        &self,
        name: &str,
        tree: &TreeId,
        parent: Option<&CommitId>,
        message: &str,
    ) -> Read<Commit>;
    fn keep(&self, run: &RunId, tree: &TreeId) -> Read<()>;
    fn changes(&self, before: &TreeId, after: &TreeId) -> Read<Vec<FileChange>>;
    fn patch(&self, before: &TreeId, after: &TreeId, paths: &[FilePath]) -> Read<String>;
    fn contents(&self, blobs: &[Blob]) -> Read<Vec<String>>;
    fn graft(&self, onto: &TreeId, entries: &[Entry]) -> Read<TreeId>;
    fn changed_at(&self, path: &FilePath) -> Read<u64>;
    fn current_head(&self) -> Read<Head>;
    fn tree_of(&self, head: &Head) -> Read<TreeId>;
    fn moved_since(&self, head: &Head) -> Read<Option<String>>;
    fn fork_point(&self, revision: &str) -> Read<Option<CommitId>>;
    fn patch_id(&self, before: &TreeId, after: &TreeId, paths: &[FilePath]) -> Read<String>;
    fn checks_in(&self, tree: &TreeId) -> Read<Vec<(String, String)>>;
    fn recorded(&self, key: &str) -> Read<Option<String>>;
    fn exists(&self, worktree: Option<&WorktreeId>, path: &FilePath) -> Read<bool>;
    fn unseen(&self, since: u64, with_installed: bool) -> Read<Vec<(String, u64)>>;
    fn store_whole(
        &self,
        worktree: Option<&WorktreeId>,
        scope: &[String],
        is_named: bool,
    ) -> Read<bool>;
    fn kept_from_reviewer(&self, paths: &[FilePath]) -> Vec<FilePath>;
    fn keep_copies(&self, name: &str, base: &TreeId, scope: &[String]) -> Read<Vec<String>>;
    fn keep_forms(&self, name: &str, base: &TreeId, scope: &[String]) -> Read<()>;
    fn damaged_copies(&self, name: &str, since: Option<u64>, known: &[String])
    -> Read<Vec<String>>;

    /// What sets a tree apart from the last commit, and from what git has merged into that.
    fn uncommitted(&self, tree: &TreeId) -> Read<Vec<FileChange>> {
        let head = self.current_head()?;
        match head.operation.as_ref().and_then(|it| it.merged.as_ref()) {
            Some(merged) => self.changes(merged, tree),
            None => self.changes(&self.tree_of(&head)?, tree),
        }
    }

    /// `onto`, with these files as they are after their change.
    fn with(&self, onto: &TreeId, files: &[FileChange]) -> Read<TreeId> {
        let entries = files.iter().map(FileChange::entry_after);
        self.graft(onto, &Vec::from_iter(entries))
    }

    /// `onto`, with these files as they were before their change.
    fn without(&self, onto: &TreeId, files: &[FileChange]) -> Read<TreeId> {
        let entries = files.iter().map(FileChange::entry_before);
        self.graft(onto, &Vec::from_iter(entries))
    }
}

impl dyn Trees + '_ {
    /// A file that does not exist has an empty one.
    pub fn texts<const N: usize>(&self, blobs: [&Option<Blob>; N]) -> Read<[String; N]> {
        let existing = Vec::from_iter(blobs.iter().copied().flatten().cloned());
        let mut texts = self.contents(&existing)?.into_iter();
        Ok(blobs.map(|it| it.as_ref().and_then(|_| texts.next()).unwrap_or_default()))
    }
}

/// What the `memory` and `compress` components offer, as `wit/core/knowledge.wit` describes it.
pub trait Knowledge {
    fn recall(&self, query: &Recall) -> Vec<String>;
    fn conventions(&self, settings: &MemorySettings, files: &[String]) -> Read<String>;
    fn likely_files(&self, request: &str) -> Vec<String>;
    fn overview(&self, worktree: Option<&WorktreeId>, request: &str, scope: &[String]) -> String;
}

#[apply(data!)]
pub struct Recall {
    pub settings: MemorySettings,
    pub request: String,
    pub files: Vec<String>,
    /// Lessons from after this time are left out.
    pub since: u64,
    /// Whether to wait for an embedding model that is still loading.
    pub waits: bool,
    /// Whether conventions are searched too. A brief has them already, by its files.
    pub with_conventions: bool,
}

pub trait Records {
    /// Newest first.
    fn recent(&self, model: &str, role: Role) -> Read<Vec<ModelRecord>>;
}
