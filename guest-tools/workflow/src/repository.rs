//! The quick reads that rules need. `wit/core/capabilities.wit` describes each; guests get them from the host.

use crate::{Commit, Entry, FileChange, Head, MemorySettings, Merged, Role, Trial};

pub trait Settings {
    fn current(&self) -> Result<String, String>;
    fn plan(&self, name: &str) -> Result<String, String>;
}

pub trait Files {
    fn all(&self) -> Result<Vec<String>, String>;
    fn size(&self, path: &str) -> u64;
    fn ignored(&self, paths: &[String]) -> Vec<String>;
}

pub trait Trees {
    fn snapshot_of(&self, place: Option<&str>) -> Result<String, String>;
    fn snapshot(&self) -> Result<String, String> {
        self.snapshot_of(None)
    }
    fn has_worktree(&self, place: &str) -> bool;
    fn merge(&self, base: &str, ours: &str, theirs: &str) -> Result<Merged, String>;
    fn commit_to(
        &self,
        run: &str,
        name: &str,
        tree: &str,
        parent: Option<&str>,
        message: &str,
    ) -> Result<Commit, String>;
    fn keep(&self, run: &str, tree: &str) -> Result<(), String>;
    fn changes(&self, before: &str, after: &str) -> Result<Vec<FileChange>, String>;
    fn patch(&self, before: &str, after: &str, paths: &[String]) -> Result<String, String>;
    fn contents(&self, blobs: &[String]) -> Result<Vec<String>, String>;
    fn graft(&self, onto: &str, entries: &[Entry]) -> Result<String, String>;
    fn changed_at(&self, path: &str) -> u64;
    fn current_head(&self) -> Result<Head, String>;
    fn tree_of(&self, head: &Head) -> Result<String, String>;
    fn moved_since(&self, head: &Head) -> Result<Option<String>, String>;
}

/// What the `memory` and `compress` components offer, as `wit/core/knowledge.wit` describes it.
pub trait Knowledge {
    fn recall(
        &self,
        settings: &MemorySettings,
        request: &str,
        files: &[String],
        since: u64,
        waits: bool,
    ) -> Vec<String>;
    fn likely_files(&self, request: &str) -> Vec<String>;
    fn overview(
        &self,
        place: Option<&str>,
        request: &str,
        scope: &[String],
        max_tokens: u32,
    ) -> String;
}

#[derive(Clone, Copy)]
pub struct World<'a> {
    pub settings: &'a dyn Settings,
    pub files: &'a dyn Files,
    pub git: &'a dyn Trees,
}

/// What the router goes by: how a model has fared, and how much there is to read.
pub trait Experience {
    fn trials(&self, model: &str, role: Role) -> Vec<Trial>;
    fn size(&self, path: &str) -> u64;
}
