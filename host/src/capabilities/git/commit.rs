//! An ordinary `git commit` of a given tree, with the person's hooks, identity and signing.

use std::collections::HashSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use workflow::ids::FilePath;
use workflow::model::{Entry, FileChange, Head};

use super::Git;
use super::survey::record;

impl Git {
    /// What git and the hooks say goes straight to the person.
    fn as_person(&self, command: &mut Command) -> Result<bool> {
        let command = command
            .current_dir(&self.top)
            .stdout(Stdio::from(std::io::stderr()));
        Ok(command.status().context("Can't run git")?.success())
    }

    /// On a new branch, if one is named. Where git or a hook refuses, HEAD and the branches are as before.
    pub fn commit_tree(
        &self,
        head: &Head,
        tree: &str,
        message: &str,
        branch: Option<&str>,
    ) -> Result<()> {
        ensure!(
            self.head()? == *head,
            "HEAD has moved meanwhile, so nothing was committed. Run it again."
        );
        let lock = self.own_file("index.lock")?;
        ensure!(
            !lock.exists(),
            "Another git is at work, as {} exists. Nothing was committed.",
            lock.display()
        );
        let index = self.copy_of_index()?;
        self.call("read-tree --reset -i")
            .arg(tree)
            .index(&index.path)
            .run()?;
        let file = index.path.with_file_name("message");
        std::fs::write(&file, message)?;
        // Ctrl-C is to end git and the hooks alone, so that the new branch is taken back.
        signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
        let commit = || {
            if let Some(name) = branch {
                let mut switch = Command::new("git");
                switch.args(["switch", "--quiet", &format!("--create={name}")]);
                ensure!(
                    self.as_person(&mut switch)?,
                    "git could not switch to a new branch {name}"
                );
            }
            let mut commit = Command::new("git");
            commit.args([
                "-c",
                "i18n.commitEncoding=UTF-8",
                "commit",
                "--quiet",
                "--cleanup=whitespace",
                "--file",
            ]);
            commit.arg(&file).env("GIT_INDEX_FILE", &index.path);
            ensure!(
                self.as_person(&mut commit)?,
                "git or a hook refused the commit, or was interrupted"
            );
            Ok(())
        };
        commit().or_else(|error: anyhow::Error| {
            self.switch_back(head, branch)?;
            Err(error.context("Nothing was committed"))
        })
    }

    fn switch_back(&self, old: &Head, made: Option<&str>) -> Result<()> {
        let now = self.head()?;
        let Some(made) = made.filter(|_| now.branch != old.branch && now.commit == old.commit)
        else {
            return Ok(());
        };
        match (&old.branch, &old.commit) {
            (Some(name), _) => self
                .call("symbolic-ref HEAD")
                .arg(format!("refs/heads/{name}")),
            (None, commit) => self
                .call("update-ref --no-deref HEAD")
                .args(commit.as_deref()),
        }
        .run()?;
        match old.commit {
            Some(_) => self.call("branch --quiet -D --").arg(made).run(),
            None => Ok(()),
        }
    }

    /// The index can't hold a file of the person's and a folder of the commit's by one name, or the reverse.
    pub fn require_room_in_index(&self, onto: &str, committed: &[FileChange]) -> Result<()> {
        let staged = self.changes(onto, &self.staged()?)?;
        let [staged, committed] = [&staged, committed].map(|files: &[FileChange]| {
            let kept = files.iter().filter(|it| it.after.is_some());
            HashSet::<&Path>::from_iter(kept.map(|it| Path::new(&*it.path)))
        });
        for (inner, outer) in [(&staged, &committed), (&committed, &staged)] {
            let mut folders = inner.iter().flat_map(|it| it.ancestors().skip(1));
            if let Some(name) = folders.find(|it| outer.contains(it)) {
                bail!(
                    "Nothing was committed, as {} is a file on one side and a folder on the other, in what you have staged and in the work. Commit or unstage yours first.",
                    name.display()
                );
            }
        }
        Ok(())
    }

    /// A new entry lacks the flags by which the person hides their edits of a file from git.
    fn keeping_flags(
        &self,
        files: &[FileChange],
        update: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let kept = files.iter().filter(|it| it.after.is_some());
        let paths =
            HashSet::<Vec<u8>>::from_iter(kept.map(|it| self.to_repository(&it.path).into_bytes()));
        let flags = self.flags(&self.copy_of_index()?)?;
        update()?;
        for (letters, flag) in [(b"Ss", "--skip-worktree"), (b"hs", "--assume-unchanged")] {
            let mut input = Vec::new();
            for path in flags.tagged(letters).filter(|it| paths.contains(*it)) {
                record(&mut input, "", path);
            }
            if !input.is_empty() {
                self.call(&format!("update-index {flag} -z --stdin"))
                    .input(input)
                    .run()?;
            }
        }
        Ok(())
    }

    /// Brings the index from one commit's tree to the next one's, with what the person has staged
    /// besides. A version among `earlier` is not theirs. Gives the files that had to stay as staged.
    pub fn advance_index(&self, [old, new]: [&str; 2], earlier: &[Entry]) -> Result<Vec<FilePath>> {
        let (staged, committed) = (self.staged()?, self.changes(old, new)?);
        let mut superseded = self.changes(old, &staged)?;
        superseded.retain(|it| earlier.contains(&it.entry_after()));
        let (merged, conflicts) = self.merge(old, &self.without(&staged, &superseded)?, new)?;
        let is_due = |it: &&FileChange| {
            (it.is_among(&committed) || it.is_among(&superseded)) && !conflicts.contains(&it.path.0)
        };
        let gone = format!("0 {}", "0".repeat(new.len()));
        let entry = |it: &FileChange| {
            format!(
                "{}\t{}\0",
                it.after.as_deref().unwrap_or(&gone),
                self.to_repository(&it.path)
            )
        };
        let entries = String::from_iter(
            self.changes(&staged, &merged)?
                .iter()
                .filter(is_due)
                .map(entry),
        );
        let update = self.call("update-index -z --replace --index-info");
        self.keeping_flags(&committed, || update.input(entries).run())?;
        self.call("update-index -q --unmerged --refresh").answer()?;
        Ok(conflicts.into_iter().map(FilePath).collect())
    }
}
