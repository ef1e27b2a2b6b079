//! Commits and three-way merges that touch no working tree.

use anyhow::{Context, Result, ensure};

use super::Git;
use crate::wasm::model::{Commit, Merged};

impl Git {
    /// By Pawl, so that it needs no identity of the person's and claims none.
    fn commit(
        &self,
        tree: &str,
        parent: Option<&str>,
        message: &str,
        date: Option<&str>,
    ) -> Result<String> {
        let parents = parent.into_iter().flat_map(|parent| ["-p", parent]);
        let mut call = self.call(
            ["commit-tree", "--no-gpg-sign", tree]
                .into_iter()
                .chain(parents),
        );
        for role in ["AUTHOR", "COMMITTER"] {
            call.command
                .env(format!("GIT_{role}_NAME"), "Pawl")
                .env(format!("GIT_{role}_EMAIL"), "pawl@localhost");
            call.command
                .envs(date.map(|date| (format!("GIT_{role}_DATE"), date)));
        }
        call.input(format!("{}\n", message.replace('\0', "")))
            .line()
    }

    pub fn commit_to(
        &self,
        name: &str,
        tree: &str,
        parent: Option<&str>,
        message: &str,
    ) -> Result<Commit> {
        let id = self.commit(tree, parent, message, None)?;
        self.call(["update-ref", &format!("refs/pawl/{name}"), &id])
            .bytes()?;
        Ok(Commit {
            id,
            tree: tree.into(),
        })
    }

    pub fn merge(&self, base: &str, ours: &str, theirs: &str) -> Result<Merged> {
        if base == ours || base == theirs || ours == theirs {
            return Ok(Merged {
                tree: if base == ours { theirs } else { ours }.into(),
                conflicts: Vec::new(),
            });
        }
        // Conflict markers name these commits, so a fixed date gives the same tree each time.
        let commit = |tree, parent| self.commit(tree, parent, "merge", Some("@1 +0000"));
        let base = commit(base, None)?;
        let (ours, theirs) = (commit(ours, Some(&base))?, commit(theirs, Some(&base))?);
        let output = self
            .call([
                "merge-tree",
                "--write-tree",
                "-z",
                "--name-only",
                "--no-messages",
                &ours,
                &theirs,
            ])
            .output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            "git merge-tree failed (it needs git 2.38): {}",
            said.trim()
        );
        let listed = String::from_utf8_lossy(&output.stdout);
        let mut records = listed.split_terminator('\0');
        let tree = records
            .next()
            .with_context(|| format!("git merge-tree failed: {}", said.trim()))?
            .to_owned();
        Ok(Merged {
            tree,
            conflicts: records.map(|path| self.to_project(path)).collect(),
        })
    }

    /// Fails where the branch exists, unless it is this very one.
    pub fn branch(&self, name: &str, commit: &str) -> Result<()> {
        let existing = self
            .call([
                "rev-parse",
                "--quiet",
                "--verify",
                &format!("refs/heads/{name}"),
            ])
            .line_if_any()?;
        if existing.as_deref() != Some(commit) {
            self.call(["branch", "--no-track", "--", name, commit])
                .bytes()?;
        }
        Ok(())
    }
}
