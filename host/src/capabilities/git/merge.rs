//! Commits and three-way merges that touch no working tree.

use anyhow::{Context, Result};

use super::Git;

/// With it, the same tree gives the same commit.
pub(super) const FIXED_DATE: &str = "@1 +0000";
const DEFAULTS: [&str; 5] = [
    "core.attributesFile=/dev/null",
    "merge.default=text",
    "merge.renames=true",
    "merge.directoryRenames=conflict",
    "merge.renormalize=false",
];

impl Git {
    /// By Pawl, so that it needs no identity of the person's and claims none.
    pub(super) fn commit(
        &self,
        tree: &str,
        parent: Option<&str>,
        message: &str,
        date: Option<&str>,
    ) -> Result<String> {
        let mut call = self.call("commit-tree --no-gpg-sign").arg(tree);
        call.command.args(parent.iter().flat_map(|it| ["-p", it]));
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

    /// The merged tree, and the files that conflict in it.
    pub fn merge(&self, base: &str, ours: &str, theirs: &str) -> Result<(String, Vec<String>)> {
        if base == ours || base == theirs || ours == theirs {
            return Ok((if base == ours { theirs } else { ours }.into(), Vec::new()));
        }
        // Conflict markers name these commits, so a fixed date gives the same tree each time.
        let commit = |tree, parent| self.commit(tree, parent, "merge", Some(FIXED_DATE));
        let base = commit(base, None)?;
        let (ours, theirs) = (commit(ours, Some(&base))?, commit(theirs, Some(&base))?);
        self.merge_commits(&[], &ours, &theirs)
    }

    /// Settings under which git merges as in a fresh clone, which has none of the person's drivers.
    pub(super) fn merging_by_default(&self) -> Result<Vec<String>> {
        let drivers = self.config_keys(r"^merge\..*\.driver$")?;
        let by_lines = |key| format!("{key}=git merge-file %A %O %B || exit 1");
        let drivers = drivers.iter().map(by_lines);
        Ok(drivers.chain(DEFAULTS.map(String::from)).collect())
    }

    pub(super) fn merge_commits(
        &self,
        settings: &[String],
        ours: &str,
        theirs: &str,
    ) -> Result<(String, Vec<String>)> {
        let merge = self.call_with(
            settings,
            "merge-tree --write-tree -z --name-only --no-messages --allow-unrelated-histories",
        );
        let (_, listed) = merge.args([ours, theirs]).answer()?;
        let mut records = listed.split_terminator('\0');
        let tree = records.next().context("git merge-tree gave no tree")?;
        Ok((tree.into(), records.map(|it| self.to_project(it)).collect()))
    }

    /// Fails where the branch exists, unless it is this very one.
    pub fn branch(&self, name: &str, commit: &str) -> Result<()> {
        if self.resolve(&format!("refs/heads/{name}"))?.as_deref() != Some(commit) {
            let create = self.call("branch --no-track --");
            create.args([name, commit]).run()?;
        }
        Ok(())
    }
}
