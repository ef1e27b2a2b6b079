//! Raw copies of the person's files that git could not give back, made when a task begins.
//!
//! They are kept outside the project, where no `git clean` and no agent's search reaches them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use workflow::paths::kinds;
use workflow::text::lines::{is_mostly_gone, telling};

use super::clock::{change_time, set_modified};
use super::places::replace;
use super::places::{make_private, user_folder};
use super::project::Project;
use super::text::{decode, sha256};
use super::{ignored, modes};

const LARGEST_FILE: u64 = 32 << 20;
const MOST_BYTES: u64 = 128 << 20;
const MOST_FILES: usize = 2000;
const MANIFEST: &str = "copies.json";

#[derive(Serialize, Deserialize)]
struct Copy {
    /// What the task's base holds for it. None for an ignored file, or for data.
    blob: Option<String>,
    /// Whether it may hold more than that, as behind a filter. Otherwise only its form differs.
    has_more: bool,
    /// When the original had last changed.
    changed_at: u64,
    /// A snapshot knows untracked data by this time, so it is given back too.
    #[serde(default)]
    modified: Option<SystemTime>,
}

pub struct Copies<'a> {
    project: &'a Project,
    folder: PathBuf,
    files: BTreeMap<String, Copy>,
}

/// For a run, or for one of its tasks as `RUN/TASK`.
pub fn folder(project: &Project, name: &str) -> Result<PathBuf> {
    Ok(user_folder()?.join("copies").join(project.id()).join(name))
}

/// Removes a run's copies.
pub fn forget(project: &Project, run: &str) -> Result<()> {
    match fs::remove_dir_all(folder(project, run)?) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

impl<'a> Copies<'a> {
    pub fn open(project: &'a Project, name: &str) -> Result<Self> {
        let folder = folder(project, name)?;
        let files = match fs::read(folder.join(MANIFEST)) {
            Err(error) if error.kind() == ErrorKind::NotFound => BTreeMap::new(),
            json => serde_json::from_slice(&json?)?,
        };
        Ok(Self {
            project,
            folder,
            files,
        })
    }

    fn place(&self, path: &str) -> PathBuf {
        self.folder.join(sha256(path.as_bytes()))
    }

    fn original(&self, path: &str) -> PathBuf {
        self.project.root.join(path)
    }

    fn add(&mut self, path: &str, blob: Option<String>, has_more: bool) -> Result<()> {
        make_private(&self.folder)?;
        let metadata = self.original(path).metadata()?;
        let (changed_at, modified) = (change_time(&metadata), metadata.modified().ok());
        fs::remove_file(self.place(path)).ok();
        match fs::copy(self.original(path), self.place(path)) {
            // What Pawl may not read, its agents can't lose a line of.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Ok(()),
            copied => copied.with_context(|| format!("Can't keep a copy of {path}"))?,
        };
        self.files.insert(
            path.into(),
            Copy {
                blob,
                has_more,
                changed_at,
                modified,
            },
        );
        Ok(())
    }

    fn save(&self) -> Result<()> {
        if self.folder.exists() {
            let manifest = serde_json::to_vec(&self.files)?;
            replace(&self.folder.join(MANIFEST), &manifest, None)?;
        }
        Ok(())
    }

    /// `wit/core/capabilities.wit` describes it as `keep-copies`.
    pub fn keep(&mut self, base: &str, scope: &[String]) -> Result<Vec<String>> {
        let mut precious = ignored::precious(&self.project.git)?;
        let at_stake = Vec::from_iter(precious.iter().map(|(path, _)| path.clone()));
        let on_disk = |path: String| Some((self.original(&path).symlink_metadata().ok()?, path));
        let mut data = Vec::from_iter(self.project.git.data()?.into_iter().filter_map(on_disk));
        data.sort_by_key(|(metadata, _)| metadata.len());
        precious.extend(
            data.into_iter()
                .filter(|(it, _)| it.is_file())
                .map(|(it, path)| (path, it)),
        );
        self.keep_with(precious, base, scope)?;
        Ok(at_stake)
    }

    /// The files in `scope` and those behind a filter, besides these that `base` does not hold.
    pub fn keep_with(
        &mut self,
        unheld: Vec<(String, Metadata)>,
        base: &str,
        scope: &[String],
    ) -> Result<()> {
        let git = &self.project.git;
        let mut wanted = Vec::from_iter(
            unheld
                .into_iter()
                .map(|(path, it)| (path, it.len(), None, true)),
        );
        let filtered = git.filtered()?;
        for (path, blob, size) in git.entries(base, &[&filtered, scope].concat())? {
            let Some(metadata) = self
                .original(&path)
                .symlink_metadata()
                .ok()
                .filter(Metadata::is_file)
            else {
                continue;
            };
            let has_more = filtered.contains(&path);
            if has_more || metadata.len() != size || !modes::is_usual(&metadata.permissions()) {
                wanted.push((path, metadata.len(), Some(blob), has_more));
            }
        }
        wanted.retain(|(_, size, ..)| *size <= LARGEST_FILE);
        // Data comes last, as there may be any amount of it.
        let data = BTreeSet::from_iter(git.data()?);
        wanted.sort_by_key(|(path, ..)| data.contains(path));
        wanted.truncate(MOST_FILES);
        // A file that a task has written to since is not as its base has it.
        let tracked = wanted.iter().filter(|it| it.2.is_some());
        let stored = git.stored_ids(&Vec::from_iter(tracked.map(|it| it.0.clone())))?;
        let mut bytes = 0;
        for (path, size, blob, has_more) in wanted {
            let is_base = blob
                .iter()
                .all(|it| stored.get(&path).is_some_and(|id| it.ends_with(id)));
            let is_kept = self.files.get(&path).is_some_and(|it| it.blob == blob);
            bytes += size;
            if is_base && !is_kept && bytes <= MOST_BYTES {
                self.add(&path, blob, has_more)?;
            }
        }
        self.save()
    }

    /// `wit/core/capabilities.wit` describes it as `damaged-copies`.
    pub fn damaged(&mut self, since: Option<u64>, known: &[String]) -> Result<Vec<String>> {
        let (mut damaged, mut outdated) = (Vec::new(), Vec::new());
        for (path, copy) in self.files.iter().filter(|(_, it)| it.has_more) {
            let changed_at = self.project.git.changed_at(path)?;
            let is_suspect = known.contains(path) || since.is_some_and(|it| changed_at >= it);
            match (
                changed_at == copy.changed_at && self.original(path).exists(),
                is_suspect,
            ) {
                (true, _) => {}
                (_, true) if self.lacks_content(path, copy)? => damaged.push(path.clone()),
                _ if copy.blob.is_none() && !is_suspect => outdated.push(path.clone()),
                _ => {}
            }
        }
        for path in &outdated {
            match self.original(path).metadata() {
                Ok(it) if it.is_file() && it.len() <= LARGEST_FILE => self.add(path, None, true)?,
                _ => drop(self.files.remove(path)),
            }
        }
        if !outdated.is_empty() {
            self.save()?;
        }
        Ok(damaged)
    }

    fn lacks_content(&self, path: &str, copy: &Copy) -> Result<bool> {
        let (kept, now) = (
            fs::read(self.place(path))?,
            fs::read(self.original(path)).ok(),
        );
        let stored = match &copy.blob {
            Some(blob) => self.project.git.as_checked_out(blob, path)?,
            None => Vec::new(),
        };
        if kept == stored || now.as_ref() == Some(&kept) {
            return Ok(false);
        }
        // A database grows and changes in use. One that is made anew is another.
        if kept.contains(&0) {
            let born = self.original(path).metadata().and_then(|it| it.created());
            let copied = self.place(path).metadata()?.modified()?;
            let is_new = |now: Vec<u8>| now.len() < kept.len() || born.is_ok_and(|at| at > copied);
            return Ok(now.is_none_or(is_new));
        }
        let texts = [kept, stored, now.unwrap_or_default()].map(|it| decode(&it));
        let [kept, stored, now] = texts.each_ref().map(|it| telling(it));
        let precious = &kept - &stored;
        // Ignored source may be built, and built again.
        Ok(match kinds::is_source(path) && copy.blob.is_none() {
            true => is_mostly_gone(&precious, &stored, &now),
            false => !precious.is_subset(&now),
        })
    }

    /// The copy of a file, if it was made when the file was this blob.
    pub fn of(&self, path: &str, blob: Option<&str>) -> Option<PathBuf> {
        let copy = self.files.get(path)?;
        (blob.is_some() && copy.blob.as_deref() == blob).then(|| self.place(path))
    }

    pub fn give_back(&self, paths: &[String]) -> Result<()> {
        let data = self.project.git.data()?;
        for (path, kept) in paths.iter().filter_map(|it| self.files.get_key_value(it)) {
            let (copy, original) = (self.place(path), self.original(path));
            fs::create_dir_all(original.parent().unwrap_or(Path::new(".")))?;
            self.project.git.replace(
                &original,
                &fs::read(&copy)?,
                copy.metadata()?.permissions(),
            )?;
            if let Some(time) = kept.modified.filter(|_| data.contains(path)) {
                set_modified(&original, time)?;
            }
        }
        Ok(())
    }

    /// Once the task is over, only `pawl revert` and `pawl restore` need copies.
    pub fn drop_ignored(&mut self, but: &[String]) -> Result<()> {
        let unneeded = self
            .files
            .extract_if(.., |path, copy| copy.blob.is_none() && !but.contains(path));
        for (path, _) in Vec::from_iter(unneeded) {
            fs::remove_file(self.place(&path))?;
        }
        self.save()
    }
}
