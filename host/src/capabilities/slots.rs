//! Where a project's pool of worktrees lies, and which worktree each of its slots is.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::places::worktrees_folder;

pub const PREFIX: &str = "warm-";
/// Names the worktree that a slot is just now, as `RUN/NUMBER`.
pub const HOLDER: &str = "holder";

pub fn pool_folder(project: &str) -> Result<PathBuf> {
    Ok(worktrees_folder()?.join(format!("{PREFIX}{project}")))
}

pub fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|it| it.path())
        .filter(|it| it.is_dir())
        .collect()
}

pub fn holder_of(slot: &Path) -> Option<String> {
    fs::read_to_string(slot.join(HOLDER)).ok()
}

pub fn slot_of(pool: &Path, worktree: &str) -> Option<PathBuf> {
    let is_its = |slot: &PathBuf| holder_of(slot).as_deref() == Some(worktree);
    folders_in(pool).into_iter().find(is_its)
}
