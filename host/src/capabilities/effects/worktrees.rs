//! Making a run's worktrees ready for work, and clearing them away.

use std::fs::{self, File};
use std::path::Path;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Result, ensure};
use workflow::ids::TreeId;
use workflow::model::Preparation;

use super::{process, provision};
use crate::capabilities::channel::Channel;
use crate::capabilities::project::{Project, worktrees_folder};

const SETUP_TIMEOUT: Duration = Duration::from_secs(1800);

/// Gives the worktree's tree as its set-up left it.
pub fn prepare(project: &Project, job: &Preparation, channel: &dyn Channel) -> Result<TreeId> {
    let (commit, settings) = (&job.commit, &job.settings);
    channel.progress("Preparing a worktree");
    let worktree = project.checkout(Some(&job.worktree))?;
    if !worktree.is_worktree() {
        let lock = File::create(project.state("worktrees.lock"))?;
        lock.lock()?;
        project.claim_worktrees(&job.worktree)?;
        project.git.add_worktree(&worktree, commit)?;
    }
    if job.afresh {
        // Git takes a file for unchanged where only lines that its filter drops have been added.
        for path in worktree.filtered()? {
            fs::remove_file(worktree.root().join(path)).ok();
        }
    }
    worktree.reset_to(commit)?;
    if job.afresh {
        provision::take_away(&worktree)?;
    }
    Project::at(&worktree.root(), &worktree.top).prepare_state()?;
    provision::bring(&project.git, &worktree, settings)?;
    let is_changed = |lock: &str| {
        fs::read(project.root.join(lock)).ok() != fs::read(worktree.root().join(lock)).ok()
    };
    let setup = settings.setup.clone();
    if let Some(setup) = &setup.or_else(|| provision::install(is_changed)) {
        channel.progress(&format!("Setting the worktree up: {setup}"));
        let moved = provision::Move::new(&project.git, &worktree);
        let finished = process::run(setup, &worktree.root(), &moved, &[], SETUP_TIMEOUT, channel)?;
        let tail: Vec<&str> = finished.output.lines().rev().take(20).collect();
        ensure!(
            finished.code == Some(0),
            "worktree.setup in pawl.json (`{setup}`) failed. After mending it, run `pawl approve --reload-config`.\n{}",
            tail.into_iter().rev().collect::<Vec<_>>().join("\n")
        );
    }
    worktree.snapshot()
}

/// Takes the run's worktrees off git's list and out of the way. Deleting them can take a minute, so
/// a thread does it.
pub fn clear(project: &Project, run: &str) -> Result<Option<JoinHandle<()>>> {
    let all = worktrees_folder()?;
    let folder = project.worktrees(run)?;
    project.git.forget_worktrees_in(&all.join(run))?;
    if !folder.starts_with(&all) {
        project.git.forget_worktrees_in(&folder)?;
    }
    discard(&folder)
}

/// Takes a folder out of the way, and has a thread delete it.
pub fn discard(folder: &Path) -> Result<Option<JoinHandle<()>>> {
    if !folder.exists() {
        return Ok(None);
    }
    let trash = worktrees_folder()?.join("trash");
    fs::create_dir_all(&trash)?;
    fs::rename(folder, trash.join(format!("{:016x}", fastrand::u64(..))))?;
    Ok(Some(std::thread::spawn(move || {
        for entry in fs::read_dir(trash).into_iter().flatten().flatten() {
            fs::remove_dir_all(entry.path()).ok();
        }
    })))
}
