//! The person's untracked data, of which a snapshot holds only a hash, so that it stays out of
//! `.git`. Each file is sorted once, when it is first seen, or two snapshots of it would differ.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use workflow::paths::{self, kinds};
use workflow::text::before;

use super::Git;
use crate::capabilities::lease::Lock;
use crate::capabilities::places::replace;

/// An untracked file above this size is stored only if a task names it, and above the next never.
const LARGEST_UNTRACKED: u64 = 20 << 20;
const LARGEST_NAMED: u64 = 100 << 20;
/// How much is stored of the files that turn up together, besides source. Those in the heaviest folders are left out.
const MOST_AT_ONCE: u64 = 4 << 20;
/// What the smallest file takes in `.git`.
const BLOCK: u64 = 4 << 10;
const LARGEST_SETTINGS: u64 = 256 << 10;
/// How many names of files that are no longer untracked may be kept.
const SPARE_NAMES: usize = 1000;

/// `.pawl/untracked`, with paths from the repository's top.
#[derive(Serialize, Deserialize, Default, Clone, PartialEq)]
struct Sorted {
    data: BTreeSet<String>,
    stored: BTreeSet<String>,
    named: BTreeSet<String>,
}

fn may_be_data(path: &str, size: u64) -> bool {
    let is_setting = (!path.contains('/') || path.starts_with('.')) && size <= LARGEST_SETTINGS;
    !(is_setting
        || kinds::is_source(path)
        || kinds::is_prose(path)
        || kinds::is_manifest(path)
        || kinds::is_lock_file(path))
}

/// Which of these new files, each with its size, are data.
fn data_in<'a>(new: &[(&'a str, u64)]) -> Vec<&'a str> {
    let mut candidates = new.to_vec();
    candidates.retain(|&(path, size)| may_be_data(path, size) && size <= LARGEST_UNTRACKED);
    let folders = |path: &'a str| {
        [
            before(paths::folder_of(path), ['/']),
            paths::folder_of(path),
        ]
    };
    let mut weights = BTreeMap::new();
    for &(path, size) in &candidates {
        for (depth, folder) in folders(path).into_iter().enumerate() {
            *weights.entry((depth, folder)).or_insert(0) += size.max(BLOCK);
        }
    }
    candidates.sort_by_key(|&(path, size)| {
        let [top, own] = folders(path);
        Reverse((weights.get(&(0, top)), weights.get(&(1, own)), size))
    });
    let mut total = 0;
    while let Some((_, size)) = candidates.last()
        && total + size.max(&BLOCK) <= MOST_AT_ONCE
    {
        total += size.max(&BLOCK);
        candidates.pop();
    }
    candidates.into_iter().map(|(path, _)| path).collect()
}

impl Git {
    /// A project with no `.pawl` keeps no record.
    fn with_sorted<T>(&self, change: impl FnOnce(&mut Sorted) -> T) -> Result<T> {
        let folder = self.root().join(".pawl");
        if !folder.is_dir() {
            return Ok(change(&mut Sorted::default()));
        }
        let lock = || Lock::wait_for(&folder.join("untracked.lock"));
        let _lock = (!self.only_looks).then(lock).transpose()?;
        let file = folder.join("untracked");
        let damaged = || format!("{} is damaged. Delete it.", file.display());
        let before: Sorted = match file.exists() {
            true => serde_json::from_slice(&fs::read(&file)?).with_context(damaged)?,
            false => Sorted::default(),
        };
        let mut sorted = before.clone();
        let result = change(&mut sorted);
        if sorted != before && !self.only_looks {
            replace(&file, &serde_json::to_vec(&sorted)?, None)?;
        }
        Ok(result)
    }

    /// Of these untracked files, each with its size. New ones can be data only where `may_be_new`.
    pub(super) fn data_among(
        &self,
        files: &[(&str, u64)],
        may_be_new: bool,
    ) -> Result<BTreeSet<String>> {
        if files.is_empty() {
            return Ok(BTreeSet::new());
        }
        self.with_sorted(|sorted| {
            let mut new = files.to_vec();
            new.retain(|(path, _)| {
                self.is_persons && !sorted.data.contains(*path) && !sorted.stored.contains(*path)
            });
            if may_be_new {
                sorted
                    .data
                    .extend(data_in(&new).into_iter().map(String::from));
                if sorted.stored.len() + sorted.data.len() > files.len() + SPARE_NAMES {
                    let present = BTreeSet::from_iter(files.iter().map(|(path, _)| *path));
                    sorted.stored.retain(|it| present.contains(it.as_str()));
                }
            }
            let rest = new.iter().filter(|(path, _)| !sorted.data.contains(*path));
            sorted
                .stored
                .extend(rest.map(|(path, _)| (*path).to_owned()));
            let largest = |path: &str| match sorted.named.contains(path) {
                true => LARGEST_NAMED,
                false => LARGEST_UNTRACKED,
            };
            let is_data =
                |&&(path, size): &&(&str, u64)| sorted.data.contains(path) || size > largest(path);
            files
                .iter()
                .filter(is_data)
                .map(|(path, _)| (*path).to_owned())
                .collect()
        })
    }

    /// As the project sees them. Some may be gone.
    pub fn data(&self) -> Result<Vec<String>> {
        self.with_sorted(|it| it.data.iter().map(|path| self.to_project(path)).collect())
    }

    /// For another checkout, which has copies of the person's data at these paths from its top.
    pub fn note_data(&self, paths: &[String]) -> Result<()> {
        self.with_sorted(|it| it.data = paths.iter().cloned().collect())
    }

    fn size_of(&self, path: &str) -> u64 {
        self.top.join(path).metadata().map_or(0, |it| it.len())
    }

    /// For files that Pawl is about to write.
    pub(super) fn note_stored(&self, paths: &[String]) -> Result<()> {
        self.with_sorted(|sorted| {
            sorted
                .named
                .retain(|it| self.size_of(it) > LARGEST_UNTRACKED);
            sorted.named.extend(paths.iter().cloned());
            sorted.data.retain(|it| !paths.contains(it));
            sorted.stored.extend(paths.iter().cloned());
        })
    }

    /// `wit/core/capabilities.wit` describes it. A pattern that takes in the whole project, or more
    /// than one file may weigh, is not about that data.
    pub fn store_whole(&self, scope: &[String], is_named: bool) -> Result<bool> {
        let size = |path: &String| self.size_of(path);
        self.with_sorted(|sorted| {
            let before = (sorted.data.len(), sorted.named.len());
            let paths = scope
                .iter()
                .filter(|_| is_named)
                .map(|it| self.to_repository(it));
            sorted
                .named
                .extend(paths.filter(|it| size(it) > LARGEST_UNTRACKED));
            for pattern in scope
                .iter()
                .filter(|it| ![".", "**", "**/*"].contains(&it.as_str()))
            {
                let fits = |path: &String| paths::matches(pattern, &self.to_project(path));
                if sorted
                    .data
                    .iter()
                    .filter(|it| fits(it))
                    .map(size)
                    .sum::<u64>()
                    <= LARGEST_UNTRACKED
                {
                    sorted
                        .stored
                        .extend(sorted.data.extract_if(.., |it| fits(it)));
                }
            }
            (sorted.data.len(), sorted.named.len()) != before
        })
    }
}

#[cfg(test)]
mod tests {
    use super::data_in;

    #[test]
    fn the_heaviest_folders_of_a_batch_are_data_and_source_never_is() {
        let few = [("logo.png", 900 << 10), ("docs/a.csv", 2 << 20)];
        assert_eq!(data_in(&few), [""; 0]);
        let heavy = [
            ("a/model.bin", 5 << 20),
            ("yarn.lock", 6 << 20),
            ("a/b.js", 7 << 20),
        ];
        assert_eq!(data_in(&[&few[..], &heavy].concat()), ["a/model.bin"]);
        let names = Vec::from_iter((0..3000).map(|it| format!("set/{it}.json")));
        let many = names.iter().map(|it| (it.as_str(), 100));
        let all = Vec::from_iter(many.chain([("tsconfig.json", 900), ("src/page.html", 9000)]));
        let data = data_in(&all);
        assert!(data.len() > 1900 && data.iter().all(|it| it.starts_with("set/")));
    }
}
