//! Linked worktrees: putting one on the repository's list, and taking it off again.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use path_clean::clean;

use super::Git;
use super::index::copy_index;
use crate::capabilities::text::sha256;

/// In a worktree's record, once its files have all been written.
const FILLED_MARK: &str = "pawl-filled";

impl Git {
    pub fn is_worktree(&self) -> bool {
        self.record().is_some_and(|record| record.is_dir())
    }

    /// The folder in the repository that knows of this worktree.
    pub(super) fn record(&self) -> Option<PathBuf> {
        let pointer = fs::read_to_string(self.top.join(".git")).ok()?;
        Some(self.top.join(pointer.strip_prefix("gitdir: ")?.trim_end()))
    }

    /// Registers an empty worktree. Two at once can trip over each other's half-written records.
    pub fn add_worktree(&self, worktree: &Self, commit: &str) -> Result<()> {
        fs::remove_dir_all(&worktree.top).ok();
        let add = self.call("worktree add --quiet --force --detach --no-checkout");
        add.arg(&worktree.top).arg(commit).run()?;
        self.pass_keys_on(worktree)
    }

    pub fn move_head_to(&self, commit: &str) -> Result<()> {
        self.call("update-ref --no-deref HEAD").arg(commit).run()
    }

    pub fn is_filled(&self) -> bool {
        self.own_file(FILLED_MARK).is_ok_and(|it| it.exists())
    }

    pub fn note_filled(&self) -> Result<()> {
        Ok(fs::write(self.own_file(FILLED_MARK)?, "")?)
    }

    /// The index tells which files need not be written again.
    pub fn save_index(&self, to: &Path) -> Result<()> {
        copy_index(&self.own_file("index")?, to)
    }

    pub fn restore_index(&self, from: &Path) -> Result<()> {
        copy_index(from, &self.own_file("index")?)
    }

    /// Changes with the settings that decide which files git writes, and how.
    pub fn manner(&self) -> Result<String> {
        let read = self.call("config -z --get-regexp");
        let (_, settings) = read
            .arg(r"^(filter\.|index\.sparse|core\.(autocrlf|eol|symlinks|sparse.*)$)")
            .answer()?;
        let attributes = [
            self.top.join(".gitattributes"),
            self.own_file("info/attributes")?,
            self.own_file("info/sparse-checkout")?,
        ];
        let attributes = attributes
            .map(|it| fs::read(it).unwrap_or_default())
            .concat();
        Ok(sha256(&[settings.as_bytes(), &attributes].concat()))
    }

    /// Not by `git worktree prune`, which would also forget the person's own worktrees on a disk
    /// that is unplugged.
    pub fn forget_worktrees_in(&self, folder: &Path) -> Result<()> {
        let records = self.shared_file("worktrees")?;
        for entry in fs::read_dir(&records).into_iter().flatten().flatten() {
            let record = entry.path();
            let named = fs::read_to_string(record.join("gitdir")).unwrap_or_default();
            if clean(record.join(named.trim_end())).starts_with(folder) {
                fs::remove_dir_all(record)?;
            }
        }
        fs::remove_dir(records).ok();
        Ok(())
    }
}
