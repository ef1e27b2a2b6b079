//! The host's side of the `trees` interface.

use super::bindings::core::trees::{self, FileChange, Head};
use super::bindings::{Carry, Told};
use super::guests::Context;
use crate::capabilities::copies::Copies;
use crate::capabilities::detect::{self, Sources};
use crate::capabilities::git::Git;
use crate::capabilities::ignored;
use crate::capabilities::reading::Reader;
use crate::capabilities::text::redact;

impl trees::Host for Context {
    fn snapshot(&mut self, worktree: Option<String>) -> Told<String> {
        let checkout = self.project().checkout(worktree.as_deref());
        checkout.and_then(|git| git.snapshot()).carry()
    }

    fn has_tree(&mut self, tree: String) -> Told<bool> {
        self.git().has_tree(&tree).carry()
    }

    fn has_worktree(&mut self, worktree: String) -> bool {
        let checkout = self.project().checkout(Some(&worktree));
        checkout.is_ok_and(|git| git.is_worktree())
    }

    fn merge(&mut self, base: String, ours: String, theirs: String) -> Told<(String, Vec<String>)> {
        self.git().merge(&base, &ours, &theirs).carry()
    }

    fn commit_to(
        &mut self,
        name: String,
        tree: String,
        parent: Option<String>,
        message: String,
    ) -> Told<String> {
        let parent = parent.as_deref();
        self.git().commit_to(&name, &tree, parent, &message).carry()
    }

    fn keep(&mut self, run: String, tree: String) -> Told<()> {
        self.git().keep(&run, &tree).carry()
    }

    fn changes(&mut self, before: String, after: String) -> Told<Vec<FileChange>> {
        self.git().changes(&before, &after).carry()
    }

    fn patch(&mut self, before: String, after: String, paths: Vec<String>) -> Told<String> {
        let reader = Reader::current();
        let (shown, kept): (Vec<_>, Vec<_>) = paths.into_iter().partition(|it| reader.may_read(it));
        let note = |path: &String| {
            let path = path.escape_debug();
            format!(
                "diff --git a/{path} b/{path}\nNot shown: the person's rules keep this file from you. They review its change themselves.\n"
            )
        };
        let patch = self.git().patch(&before, &after, &shown);
        patch
            .map(|patch| redact(&patch) + &String::from_iter(kept.iter().map(note)))
            .carry()
    }

    fn kept_from_reviewer(&mut self, mut paths: Vec<String>) -> Vec<String> {
        let reviewer = Reader::reviewer();
        paths.retain(|it| !reviewer.may_read(it));
        paths
    }

    fn store_whole(
        &mut self,
        worktree: Option<String>,
        scope: Vec<String>,
        is_named: bool,
    ) -> Told<bool> {
        let checkout = self.project().checkout(worktree.as_deref());
        checkout
            .and_then(|git| git.store_whole(&scope, is_named))
            .carry()
    }

    fn contents(&mut self, blobs: Vec<String>) -> Told<Vec<String>> {
        self.git().contents(&blobs).carry()
    }

    fn graft(&mut self, onto: String, entries: Vec<(String, Option<String>)>) -> Told<String> {
        self.git().graft(&onto, &entries).carry()
    }

    fn changed_at(&mut self, path: String) -> Told<u64> {
        self.git().changed_at(&path).carry()
    }

    fn current_head(&mut self) -> Told<Head> {
        self.git().head().carry()
    }

    fn tree_of(&mut self, commit: Option<String>) -> Told<String> {
        self.git().tree_of(commit.as_deref()).carry()
    }

    fn moved_since(&mut self, head: Head) -> Told<Option<String>> {
        self.git().moved_since(&head.carry()).carry()
    }

    fn fork_point(&mut self, revision: String) -> Told<Option<String>> {
        self.git().fork_point(&revision).carry()
    }

    fn patch_id(&mut self, before: String, after: String, paths: Vec<String>) -> Told<String> {
        self.git().patch_id(&before, &after, &paths).carry()
    }

    fn checks_in(&mut self, tree: String) -> Told<Vec<(String, String)>> {
        Sources::in_tree(self.git(), &tree)
            .map(|it| detect::at_root(&it))
            .carry()
    }

    fn recorded(&mut self, key: String) -> Told<Option<String>> {
        self.store().recorded(&key).carry()
    }

    fn exists(&mut self, worktree: Option<String>, path: String) -> Told<bool> {
        let checkout = self.project().checkout(worktree.as_deref());
        let is_file = |git: Git| {
            git.root()
                .join(path)
                .symlink_metadata()
                .is_ok_and(|it| !it.is_dir())
        };
        checkout.map(is_file).carry()
    }

    fn unseen(&mut self, since: u64, with_installed: bool) -> Told<Vec<(String, u64)>> {
        ignored::written_since(self.git(), since, with_installed).carry()
    }

    fn keep_copies(&mut self, name: String, base: String, scope: Vec<String>) -> Told<Vec<String>> {
        Copies::open(self.project(), &name)
            .and_then(|mut it| it.keep(&base, &scope))
            .carry()
    }

    fn keep_forms(&mut self, name: String, base: String, scope: Vec<String>) -> Told<()> {
        Copies::open(self.project(), &name)
            .and_then(|mut it| it.keep_with(Vec::new(), &base, &scope))
            .carry()
    }

    fn damaged_copies(
        &mut self,
        name: String,
        since: Option<u64>,
        known: Vec<String>,
    ) -> Told<Vec<String>> {
        Copies::open(self.project(), &name)
            .and_then(|mut it| it.damaged(since, &known))
            .carry()
    }
}
