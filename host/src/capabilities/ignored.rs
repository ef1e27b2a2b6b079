//! Sorting what git ignores: which of it is the person's work, and which was written lately.

use std::fs::{File, Metadata};
use std::io::Read;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};
use workflow::paths::{self, kinds};
use workflow::text::lists::listed;

use super::clock::change_time;
use super::git::Git;
use super::spelling::slashed;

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
/// How many of such a folder's files are searched for a database or a key.
const MOST_SEARCHED: usize = 2000;
/// How many of a folder's files are looked at for a late write, and how many are then named.
const MOST_WALKED: usize = 50_000;
const MOST_NAMED: usize = 20;
const MOST_BYTES_COPIED: u64 = 1 << 20;

pub fn has_part(path: &str, names: &[&str]) -> bool {
    path.split('/').any(|part| names.contains(&part))
}

/// By the tag that cargo, pytest and others put in theirs.
pub fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

/// `vendor` is a name for hand-written code too.
fn is_installed(git: &Git, root: &str) -> bool {
    let has_manifest = |folder: &str| {
        let mut manifests = ["go.mod", "composer.json", "Gemfile", "Cargo.toml"].iter();
        manifests.any(|it| git.root().join(folder).join(it).exists())
    };
    match root.strip_suffix("vendor") {
        Some(folder) => has_manifest(folder),
        None => has_part(root, INSTALLED),
    }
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

fn is_entered(entry: &DirEntry) -> bool {
    !entry.file_type().is_dir() || (!is_cache(entry.path()) && entry.file_name() != ".git")
}

/// Each with its path in the project.
fn files(git: &Git, root: &str, depth: usize) -> impl Iterator<Item = (String, Metadata)> {
    let walk = WalkDir::new(git.top.join(git.to_repository(root)))
        .follow_root_links(false)
        .max_depth(depth);
    let named = |entry: DirEntry| {
        let path = git.to_project(&slashed(entry.path().strip_prefix(&git.top).ok()?));
        Some((path, entry.metadata().ok()?))
            .filter(|(path, it)| !it.is_dir() && !kinds::is_tool_cache(path))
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
    let is_scratch = |root: &str| ["tmp", "temp"].contains(&paths::file_name(root));
    for root in roots(git)? {
        if is_made(&root) && !is_scratch(&root) {
            continue;
        }
        let mut found = Vec::from_iter(files(git, &root, usize::MAX).take(MOST_SEARCHED));
        found.retain(|(path, it)| it.is_file() && !kinds::is_noise(path));
        let is_by_hand = found.len() <= MOST_BY_HAND && !is_scratch(&root);
        found.retain(|(path, _)| {
            let inner = path.strip_prefix(&root).unwrap_or(path);
            (is_by_hand || kinds::is_data_or_key(path))
                && !is_made(inner)
                && !kinds::is_built(path)
                && !is_program(git, path)
        });
        all.extend(found);
    }
    all.sort_by_key(|(path, it)| (path.contains('/'), it.len()));
    Ok(all)
}

/// Whether an ignored path from the repository's top holds too much to copy, and no dependencies.
pub fn is_heavy(git: &Git, root: &str) -> bool {
    let root = git.to_project(root);
    let sizes = files(git, &root, usize::MAX)
        .take(MOST_WALKED)
        .map(|(_, file)| file.len());
    !is_installed(git, &root) && sizes.sum::<u64>() > 256 << 20
}

/// Whether an ignored path from the repository's top is costly to copy, holds no code and no
/// database, and is older than `since`.
pub fn is_bulk_data(git: &Git, root: &str, since: u64) -> bool {
    const LIVE: &str = "o a so dylib dll exe class jar beam wasm node db sqlite sqlite3 duckdb";
    let (mut count, mut bytes) = (0, 0);
    let since = UNIX_EPOCH + Duration::from_millis(since);
    for (path, file) in files(git, &git.to_project(root), usize::MAX).take(MOST_WALKED) {
        let is_live = kinds::is_source(&path) || listed(LIVE, paths::extension(&path));
        let is_built = !paths::file_name(&path).contains('.') && is_program(git, &path);
        if is_live || is_built || file.modified().is_ok_and(|at| at >= since) {
            return false;
        }
        (count, bytes) = (count + 1, bytes + file.len());
    }
    count > MOST_BY_HAND || bytes > MOST_BYTES_COPIED
}

/// `wit/core/capabilities.wit` describes it as `unseen`.
pub fn written_since(git: &Git, since: u64, with_installed: bool) -> Result<Vec<(String, u64)>> {
    let mut all = Vec::new();
    let timed = |(path, metadata): (String, Metadata)| {
        Some((path, change_time(&metadata))).filter(|it| it.1 >= since)
    };
    for root in roots(git)? {
        let depth = match is_installed(git, &root) {
            true if !with_installed => continue,
            true => 3,
            false => usize::MAX,
        };
        let mut found =
            Vec::from_iter(files(git, &root, depth).take(MOST_WALKED).filter_map(timed));
        if found.len() > MOST_NAMED {
            found.retain(|(path, _)| !kinds::is_noise(path));
        }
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
        [git.filtered()?, empty_folders(git)?]
            .concat()
            .into_iter()
            .filter_map(on_disk)
            .filter_map(timed),
    );
    Ok(all)
}

fn is_program(git: &Git, path: &str) -> bool {
    let mut start = [0; 64];
    let read = File::open(git.root().join(path)).and_then(|mut it| it.read_exact(&mut start));
    read.is_ok() && start.contains(&0) && infer::is_app(&start) && !kinds::is_data_or_key(path)
}

/// No commit can hold one.
fn empty_folders(git: &Git) -> Result<Vec<String>> {
    let is_empty = |it: &DirEntry| it.path().read_dir().is_ok_and(|mut it| it.next().is_none());
    let mut empty = Vec::new();
    for root in git.untracked_folders()? {
        let walk = WalkDir::new(git.top.join(root)).max_depth(3).into_iter();
        for entry in walk.filter_entry(is_entered).flatten().filter(is_empty) {
            empty.push(git.to_project(&slashed(entry.path().strip_prefix(&git.top)?)));
        }
    }
    empty.retain(|it| !has_part(it, &[".pawl", ".opencode"]));
    Ok(empty)
}
