//! The host's imports, as the traits that rules are written against.

use workflow::calls::{Files, Knowledge, Read, Recall, Records, Settings, Trees};
use workflow::config::{KeptConfig, MemorySettings};
use workflow::ids::{Blob, CommitId, FilePath, RunId, TreeId, WorktreeId};
use workflow::model::{Commit, Entry, FileChange, Head, Merged, ModelRecord, Operation, Role};

use crate::bindings::pawl::core::{code, files, recall, records, settings, trees};
use crate::wire;

/// Only the traits that a component uses on this become its imports.
pub struct Host;

fn texts(names: &[impl ToString]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

fn wire_head(head: &Head) -> trees::Head {
    trees::Head {
        branch: head.branch.clone(),
        commit: head.commit.as_deref().map(String::from),
        operation: head.operation.clone().map(|it| trees::Operation {
            what: it.what,
            id: it.id,
            merged: it.merged.map(|tree| tree.0),
            conflicts: texts(&it.conflicts),
        }),
    }
}

impl Settings for Host {
    fn current(&self) -> Read<KeptConfig> {
        settings::current()?.try_into()
    }

    fn plan(&self, name: &str) -> Read<String> {
        settings::plan(name)
    }
}

impl Files for Host {
    fn all(&self) -> Read<Vec<String>> {
        files::all()
    }

    fn size(&self, path: &str) -> u64 {
        files::size(path)
    }

    fn ignored(&self, paths: &[String]) -> Read<Vec<String>> {
        files::ignored(paths)
    }

    fn resolve(&self, scope: &[String]) -> Read<Vec<String>> {
        files::resolve(scope)
    }

    fn attached(&self, session: &str, messages: &[u64]) -> Read<Vec<String>> {
        files::attached(session, messages)
    }
}

impl Trees for Host {
    fn snapshot(&self, worktree: Option<&WorktreeId>) -> Read<TreeId> {
        trees::snapshot(worktree.map(|it| &**it)).map(TreeId)
    }

    fn has_tree(&self, tree: &TreeId) -> Read<bool> {
        trees::has_tree(tree)
    }

    fn has_worktree(&self, worktree: &WorktreeId) -> bool {
        trees::has_worktree(worktree)
    }

    fn merge(&self, base: &TreeId, ours: &TreeId, theirs: &TreeId) -> Read<Merged> {
        let (tree, paths) = trees::merge(base, ours, theirs)?;
        let (tree, conflicts) = (TreeId(tree), paths.into_iter().map(FilePath).collect());
        Ok(Merged { tree, conflicts })
    }

    fn commit_to(
        &self,
        name: &str,
        tree: &TreeId,
        parent: Option<&CommitId>,
        message: &str,
    ) -> Read<Commit> {
        let id = trees::commit_to(name, tree, parent.map(|it| &**it), message)?;
        let (id, tree) = (CommitId(id), tree.clone());
        Ok(Commit { id, tree })
    }

    fn keep(&self, run: &RunId, tree: &TreeId) -> Read<()> {
        trees::keep(run, tree)
    }

    fn changes(&self, before: &TreeId, after: &TreeId) -> Read<Vec<FileChange>> {
        let typed = |file: trees::FileChange| FileChange {
            path: FilePath(file.path),
            before: file.before.map(Blob),
            after: file.after.map(Blob),
            added: file.added,
            removed: file.removed,
        };
        let changes = trees::changes(before, after)?;
        Ok(changes.into_iter().map(typed).collect())
    }

    fn patch(&self, before: &TreeId, after: &TreeId, paths: &[FilePath]) -> Read<String> {
        trees::patch(before, after, &texts(paths))
    }

    fn contents(&self, blobs: &[Blob]) -> Read<Vec<String>> {
        trees::contents(&texts(blobs))
    }

    fn graft(&self, onto: &TreeId, entries: &[Entry]) -> Read<TreeId> {
        let plain = |it: &Entry| (it.path.to_string(), it.blob.as_deref().map(String::from));
        trees::graft(onto, &Vec::from_iter(entries.iter().map(plain))).map(TreeId)
    }

    fn changed_at(&self, path: &FilePath) -> Read<u64> {
        trees::changed_at(path)
    }

    fn current_head(&self) -> Read<Head> {
        let head = trees::current_head()?;
        Ok(Head {
            branch: head.branch,
            commit: head.commit.map(CommitId),
            operation: head.operation.map(|it| Operation {
                what: it.what,
                id: it.id,
                merged: it.merged.map(TreeId),
                conflicts: it.conflicts.into_iter().map(FilePath).collect(),
            }),
        })
    }

    fn tree_of(&self, head: &Head) -> Read<TreeId> {
        trees::tree_of(head.commit.as_deref()).map(TreeId)
    }

    fn moved_since(&self, head: &Head) -> Read<Option<String>> {
        trees::moved_since(&wire_head(head))
    }

    fn fork_point(&self, revision: &str) -> Read<Option<CommitId>> {
        Ok(trees::fork_point(revision)?.map(CommitId))
    }

    fn patch_id(&self, before: &TreeId, after: &TreeId, paths: &[FilePath]) -> Read<String> {
        trees::patch_id(before, after, &texts(paths))
    }

    fn checks_in(&self, tree: &TreeId) -> Read<Vec<(String, String)>> {
        trees::checks_in(tree)
    }

    fn recorded(&self, key: &str) -> Read<Option<String>> {
        trees::recorded(key)
    }

    fn exists(&self, worktree: Option<&WorktreeId>, path: &FilePath) -> Read<bool> {
        trees::exists(worktree.map(|it| &**it), path)
    }

    fn unseen(&self, since: u64, with_installed: bool) -> Read<Vec<(String, u64)>> {
        trees::unseen(since, with_installed)
    }

    fn keep_copies(&self, name: &str, base: &TreeId, scope: &[String]) -> Read<Vec<String>> {
        trees::keep_copies(name, base, scope)
    }

    fn keep_forms(&self, name: &str, base: &TreeId, scope: &[String]) -> Read<()> {
        trees::keep_forms(name, base, scope)
    }

    fn store_whole(
        &self,
        worktree: Option<&WorktreeId>,
        scope: &[String],
        is_named: bool,
    ) -> Read<bool> {
        trees::store_whole(worktree.map(|it| &**it), scope, is_named)
    }

    fn kept_from_reviewer(&self, paths: &[FilePath]) -> Vec<FilePath> {
        let kept = trees::kept_from_reviewer(&texts(paths));
        kept.into_iter().map(FilePath).collect()
    }

    fn damaged_copies(
        &self,
        name: &str,
        since: Option<u64>,
        known: &[String],
    ) -> Read<Vec<String>> {
        trees::damaged_copies(name, since, known)
    }
}

/// All but the conventions are a help, so work goes on without them.
/// The host has logged why they failed.
impl Knowledge for Host {
    fn recall(&self, query: &Recall) -> Vec<String> {
        recall::relevant(&wire::write(query)).unwrap_or_default()
    }

    fn conventions(&self, settings: &MemorySettings, files: &[String]) -> Read<String> {
        recall::conventions(&wire::write(settings), files)
    }

    fn likely_files(&self, request: &str) -> Vec<String> {
        code::likely_files(request).unwrap_or_default()
    }

    fn overview(&self, worktree: Option<&WorktreeId>, request: &str, scope: &[String]) -> String {
        code::overview(worktree.map(|it| &**it), request, scope).unwrap_or_default()
    }
}

impl Records for Host {
    fn recent(&self, model: &str, role: Role) -> Read<Vec<ModelRecord>> {
        wire::read(&records::recent(model, role.into())?)
    }
}
