//! A project's worktrees and copies for checks, which are kept from run to run.
//!
//! Each has a slot: a folder with its files, whose path never changes, so that build tools find
//! their caches valid. Between runs a worktree is parked, and git does not know of it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use workflow::paths::is_within;

use super::clock::age;
use super::git::Git;
use super::lease::Lock;
use super::places::{make_private, worktrees_folder};
use super::project::{OWNER_FILE, Project};
use super::slots::{HOLDER, PREFIX, folders_in, holder_of, pool_folder, slot_of};

const COPY: &str = "copy";
const PARKED: &str = "parked";
const WHOLE: &str = "whole";
const INDEX: &str = "index";
const MANNER: &str = "manner";
const MOST_PARKED: usize = 4;
const LONGEST_UNUSED: Duration = Duration::from_secs(14 * 86_400);

pub struct Pool<'a> {
    project: &'a Project,
    folder: PathBuf,
}

/// Nobody else writes or parks it while this lives.
pub struct Slot {
    pub folder: PathBuf,
    _lock: Lock,
}

impl Slot {
    fn file(folder: &Path) -> Result<File> {
        fs::create_dir_all(folder)?;
        Ok(File::create(folder.join("lock"))?)
    }

    fn wait_for(folder: PathBuf) -> Result<Self> {
        let file = Self::file(&folder)?;
        file.lock()?;
        Ok(Self {
            folder,
            _lock: Lock(file),
        })
    }

    fn if_free(folder: PathBuf) -> Result<Option<Self>> {
        let file = Self::file(&folder)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self {
                folder,
                _lock: Lock(file),
            })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// For a copy whose files have all been written.
    pub fn note_whole(&self) -> Result<()> {
        Ok(fs::write(self.folder.join(WHOLE), "")?)
    }

    /// Whether git still writes files as it did when this slot's were written, as it has from now on.
    fn keeps_manner_of(&self, git: &Git) -> Result<bool> {
        let (file, manner) = (self.folder.join(MANNER), git.manner()?);
        let is_same = fs::read_to_string(&file).is_ok_and(|it| it == manner);
        fs::write(file, manner)?;
        Ok(is_same)
    }
}

/// None for a copy's.
fn number_of(slot: &Path) -> Option<usize> {
    slot.file_name()?.to_str()?.parse().ok()
}

impl<'a> Pool<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        let folder = pool_folder(&project.id())?;
        Ok(Self { project, folder })
    }

    pub fn held_by(&self, worktree: &str) -> Option<PathBuf> {
        slot_of(&self.folder, worktree)
    }

    /// Held while slots change hands, and while git's list of worktrees is written.
    fn lock(&self) -> Result<Slot> {
        make_private(&self.folder)?;
        let lock = Slot::wait_for(self.folder.clone())?;
        self.project.claim(&self.folder)?;
        Ok(lock)
    }

    fn first_free(&self, kind: &str) -> Result<Slot> {
        let mut number = 0;
        loop {
            number += 1;
            let folder = self.folder.join(format!("{kind}{number}"));
            if holder_of(&folder).is_none()
                && let Some(slot) = Slot::if_free(folder)?
            {
                return Ok(slot);
            }
        }
    }

    /// A repository of its own with the history of `source`, and the files of the last such copy.
    pub fn copy_of(&self, source: &Git) -> Result<(Slot, Git)> {
        let slot = self.lock().and_then(|_all| self.first_free(COPY))?;
        let top = self.project.checkout_in(&slot.folder).top;
        if !slot.keeps_manner_of(&self.project.git)? && top.exists() {
            fs::remove_dir_all(&top)?;
        }
        let copy = source.copy_to(&top)?;
        // One that was cut off may hold files that have not been through their filter.
        if fs::remove_file(slot.folder.join(WHOLE)).is_err() {
            copy.distrust_files()?;
        }
        Ok((slot, copy))
    }

    /// The slot of that worktree, which is on git's list. One that it did not have yet comes with
    /// the files that were parked there, and is not filled.
    pub fn worktree(&self, worktree: &str, commit: &str) -> Result<(Slot, Git)> {
        let all = self.lock()?;
        let slot = match self.held_by(worktree) {
            Some(folder) => {
                drop(all);
                Slot::wait_for(folder)?
            }
            None => {
                let slot = self.first_free("")?;
                self.park(&slot)?;
                fs::write(slot.folder.join(HOLDER), worktree)?;
                drop(all);
                slot
            }
        };
        let checkout = self.project.checkout_in(&slot.folder);
        if !checkout.is_worktree() {
            self.lock()
                .and_then(|_all| self.project.git.add_worktree(&checkout, commit))?;
            self.unpark(&slot, &checkout)?;
        } else if !checkout.is_filled() {
            checkout.distrust_files()?;
        }
        Ok((slot, checkout))
    }

    fn unpark(&self, slot: &Slot, checkout: &Git) -> Result<()> {
        let [parked, index] = [PARKED, INDEX].map(|it| slot.folder.join(it));
        if !slot.keeps_manner_of(&self.project.git)? && parked.is_dir() {
            fs::remove_dir_all(&parked)?;
        }
        if parked.is_dir() {
            fs::rename(checkout.top.join(".git"), parked.join(".git"))?;
            fs::remove_dir(&checkout.top)?;
            fs::rename(parked, &checkout.top)?;
            checkout.restore_index(&index)?;
        }
        fs::remove_file(index).ok();
        Ok(())
    }

    fn park(&self, slot: &Slot) -> Result<()> {
        let (checkout, parked) = (
            self.project.checkout_in(&slot.folder),
            slot.folder.join(PARKED),
        );
        if checkout.is_filled() {
            checkout.save_index(&slot.folder.join(INDEX))?;
        }
        self.project.git.forget_worktrees_in(&slot.folder)?;
        if !checkout.top.exists() {
            return Ok(());
        }
        fs::remove_file(checkout.top.join(".git")).ok();
        fs::remove_dir_all(&parked).ok();
        Ok(fs::rename(&checkout.top, parked)?)
    }

    /// Takes a run's worktrees off git's list, and gives the bins that are now to be emptied. Unless they
    /// `may_stay`, that is all of them. One that is being prepared is left to whoever does that.
    pub fn release(&self, run: &str, may_stay: bool) -> Result<Vec<PathBuf>> {
        if !self.folder.exists() {
            return Ok(Vec::new());
        }
        let (_all, mut unwanted) = (self.lock()?, Vec::new());
        for folder in folders_in(&self.folder) {
            let (holder, Some(number)) = (holder_of(&folder), number_of(&folder)) else {
                continue;
            };
            let is_its = holder.as_ref().is_some_and(|it| is_within(it, run));
            if is_its {
                fs::remove_file(folder.join(HOLDER))?;
            }
            if (is_its || holder.is_none())
                && let Some(slot) = Slot::if_free(folder)?
            {
                self.park(&slot)?;
                if number > MOST_PARKED || (is_its && !may_stay) {
                    unwanted.push(aside(&slot.folder.join(PARKED))?);
                }
            }
        }
        Ok(unwanted.into_iter().flatten().collect())
    }

    /// Gives up all that no run has and no check is using, and gives the bins that are now to be emptied.
    pub fn drain(&self) -> Result<Vec<PathBuf>> {
        if !self.folder.exists() {
            return Ok(Vec::new());
        }
        let (all, mut unwanted) = (self.lock()?, Vec::new());
        for folder in folders_in(&self.folder) {
            if holder_of(&folder).is_none() && Slot::if_free(folder.clone())?.is_some() {
                self.project.git.forget_worktrees_in(&folder)?;
                unwanted.extend(aside(&folder)?);
            }
        }
        drop(all);
        if folders_in(&self.folder).is_empty() {
            unwanted.extend(aside(&self.folder)?);
        }
        Ok(unwanted)
    }
}

/// A filter may have decrypted some, and they must not outlive the person's locking of their own.
pub fn may_keep_files_of(project: &Project) -> Result<bool> {
    Ok(project.git.filtered()?.is_empty())
}

/// The pools that no run holds, of projects that are gone or have not used theirs for long.
pub fn forsaken() -> Result<Vec<PathBuf>> {
    let is_forsaken = |pool: &PathBuf| {
        let owner = pool.join(OWNER_FILE);
        let is_gone = fs::read_to_string(&owner).is_ok_and(|root| !Path::new(&root).exists());
        pool.file_name()
            .is_some_and(|it| it.to_string_lossy().starts_with(PREFIX))
            && (is_gone || age(owner.metadata()) > LONGEST_UNUSED)
            && folders_in(pool)
                .iter()
                .all(|slot| holder_of(slot).is_none())
    };
    Ok(folders_in(&worktrees_folder()?)
        .into_iter()
        .filter(is_forsaken)
        .collect())
}

/// Moves a folder out of the way, beside the worktrees. Deleting it can take a minute, so it
/// gives the bin for a thread to empty.
pub fn aside(folder: &Path) -> Result<Option<PathBuf>> {
    if !folder.exists() {
        return Ok(None);
    }
    let beside = folder
        .ancestors()
        .skip(1)
        .find(|it| it.ends_with("worktrees"));
    let trash = beside
        .map_or_else(worktrees_folder, |it| Ok(it.into()))?
        .join("trash");
    fs::create_dir_all(&trash)?;
    fs::rename(folder, trash.join(format!("{:016x}", fastrand::u64(..))))?;
    Ok(Some(trash))
}
