//! The host's side of the `trees` interface.

use super::bindings::pawl::core::trees;
use super::capabilities::{Context, worded};
use super::model::{Commit, Entry, FileChange, Head, Merged};

impl trees::Host for Context {
    fn snapshot(&mut self, place: Option<String>) -> Result<String, String> {
        worded(
            self.services
                .project
                .checkout(place.as_deref())
                .and_then(|git| git.snapshot()),
        )
    }

    fn has_worktree(&mut self, place: String) -> bool {
        self.services
            .project
            .checkout(Some(&place))
            .is_ok_and(|git| git.is_worktree())
    }

    fn merge(&mut self, base: String, ours: String, theirs: String) -> Result<Merged, String> {
        worded(self.services.project.git.merge(&base, &ours, &theirs))
    }

    fn commit_to(
        &mut self,
        run: String,
        name: String,
        tree: String,
        parent: Option<String>,
        message: String,
    ) -> Result<Commit, String> {
        worded(self.services.project.git.commit_to(
            &format!("{run}/{name}"),
            &tree,
            parent.as_deref(),
            &message,
        ))
    }

    fn keep(&mut self, run: String, tree: String) -> Result<(), String> {
        worded(self.services.project.git.keep(&run, &tree))
    }

    fn changes(&mut self, before: String, after: String) -> Result<Vec<FileChange>, String> {
        worded(self.services.project.git.changes(&before, &after))
    }

    fn patch(
        &mut self,
        before: String,
        after: String,
        paths: Vec<String>,
    ) -> Result<String, String> {
        worded(
            self.services
                .project
                .git
                .patch(&before, &after, &paths)
                .map(|patch| secrets::redact(&patch).into()),
        )
    }

    fn contents(&mut self, blobs: Vec<String>) -> Result<Vec<String>, String> {
        worded(self.services.project.git.contents(&blobs))
    }

    fn graft(&mut self, onto: String, entries: Vec<Entry>) -> Result<String, String> {
        worded(self.services.project.git.graft(&onto, &entries))
    }

    fn changed_at(&mut self, path: String) -> u64 {
        self.services.project.git.changed_at(&path)
    }

    fn current_head(&mut self) -> Result<Head, String> {
        worded(self.services.project.git.head())
    }

    fn tree_of(&mut self, head: Head) -> Result<String, String> {
        worded(self.services.project.git.tree_of(&head))
    }

    fn moved_since(&mut self, head: Head) -> Result<Option<String>, String> {
        worded(self.services.project.git.moved_since(&head))
    }
}
