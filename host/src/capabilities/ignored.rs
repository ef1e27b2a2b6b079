//! Sorting what git ignores: which of it is the person's work, and which was written lately.

use std::fs::Metadata;
use std::path::Path;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};
use workflow::paths::{self, extension, kinds};

use super::clock::change_time;
use super::git::Git;
use super::targets::slashed;

/// Where an install writes.
pub const INSTALLED: &[&str] = &[
    "node_modules",
    ".venv",
    "venv",
    "vendor",
    ".yarn",
    ".bundle",
];

/// An ignored folder with more files than this was filled by a tool.
const MOST_BY_HAND: usize = 200;
/// How many of a folder's files are looked at for a late write, and how many are then named.
const MOST_WALKED: usize = 50_000;
const MOST_NAMED: usize = 20;

pub fn has_part(path: &str, names: &[&str]) -> bool {
    path.split('/').any(|part| names.contains(&part))
}

/// By the tag that cargo, pytest and others put in theirs.
pub fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

fn is_noise(path: &str) -> bool {
    kinds::is_tool_cache(path)
        || ["log", "pid", "swp"].contains(&extension(path))
        || (kinds::is_litter(path) && !kinds::is_source(path))
}

/// The ignored files and folders, as the project sees them.
fn roots(git: &Git) -> Result<Vec<String>> {
    let mut roots = Vec::from_iter(git.ignored()?.iter().map(|it| git.to_project(it)));
    roots.retain(|it| !has_part(it, &[".pawl", ".opencode"]));
    // Git lists a folder that holds only ignored files, and those files too.
    roots.sort();
    roots.dedup_by(|inner, outer| paths::is_within(inner, outer));
    Ok(roots)
}

/// Each with its path in the project.
fn files(git: &Git, root: &str, depth: usize) -> impl Iterator<Item = (String, Metadata)> {
    let is_entered = |it: &DirEntry| {
        !it.file_type().is_dir() || (!is_cache(it.path()) && it.file_name() != ".git")
    };
    let walk = WalkDir::new(git.top.join(git.to_repository(root)))
        .follow_root_links(false)
        .max_depth(depth);
    let named = |entry: DirEntry| {
        let path = git.to_project(&slashed(entry.path().strip_prefix(&git.top).ok()?));
        Some((path, entry.metadata().ok()?)).filter(|(path, it)| !it.is_dir() && !is_noise(path))
    };
    walk.into_iter()
        .filter_entry(is_entered)
        .flatten()
        .filter_map(named)
}

/// The ignored files that no tool makes again, the smallest first.
pub fn precious(git: &Git) -> Result<Vec<(String, Metadata)>> {
    let mut all = Vec::new();
    let is_made = |path: &str| kinds::is_disposable(path) || has_part(path, INSTALLED);
    for root in roots(git)?.iter().filter(|it| !is_made(it)) {
        let found = Vec::from_iter(files(git, root, usize::MAX).take(MOST_BY_HAND + 1));
        if found.len() <= MOST_BY_HAND {
            all.extend(
                found
                    .into_iter()
                    .filter(|(path, it)| it.is_file() && !is_made(path)),
            );
        }
    }
    all.sort_by_key(|(path, it)| (path.contains('/'), it.len()));
    Ok(all)
}

/// `wit/core/capabilities.wit` describes it as `unseen`.
pub fn written_since(git: &Git, since: u64, with_installed: bool) -> Result<Vec<(String, u64)>> {
    let mut all = Vec::new();
    let timed = |(path, metadata): (String, Metadata)| {
        Some((path, change_time(&metadata))).filter(|it| it.1 >= since)
    };
    for root in roots(git)? {
        let depth = match has_part(&root, INSTALLED) {
            true if !with_installed => continue,
            true => 3,
            false => usize::MAX,
        };
        let mut found =
            Vec::from_iter(files(git, &root, depth).take(MOST_WALKED).filter_map(timed));
        if found.len() > MOST_NAMED {
            found
                .iter_mut()
                .for_each(|(path, _)| path.clone_from(&root));
            found.sort();
            found.dedup_by_key(|(_, at)| *at / 100);
        }
        all.extend(found);
    }
    let on_disk =
        |path: String| Some((path.clone(), git.root().join(path).symlink_metadata().ok()?));
    all.extend(
        git.filtered()?
            .into_iter()
            .filter_map(on_disk)
            .filter_map(timed),
    );
    Ok(all)
}
