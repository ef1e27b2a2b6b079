//! Making a run's worktrees ready for work, and clearing them away.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use workflow::config::WorktreeSettings;
use workflow::ids::TreeId;
use workflow::model::Preparation;
use workflow::paths::kinds;

use super::moving::Move;
use super::process;
use super::provision::{self, Filling};
use crate::capabilities::channel::Channel;
use crate::capabilities::git::Git;
use crate::capabilities::places::former_worktrees_folder;
use crate::capabilities::pool::{self, Pool};
use crate::capabilities::project::Project;
use crate::capabilities::{clock, ignored};

const SETUP_TIMEOUT: Duration = Duration::from_secs(1800);
/// In the slot of a worktree that was prepared ahead of its task.
const READY: &str = "ready.json";

#[derive(Serialize, Deserialize)]
struct Ready {
    worktree: String,
    tree: String,
    settings: String,
    at: u64,
}

/// Gives the worktree's tree as its set-up left it.
pub fn prepare(project: &Project, job: &Preparation, channel: &dyn Channel) -> Result<TreeId> {
    channel.progress("Preparing a worktree");
    let (pool, tree) = (Pool::of(project)?, project.git.tree_of(Some(&job.commit))?);
    let known = project.checkout(Some(&job.worktree))?;
    // Pawl 0.1.0 made those that are in no slot.
    let (slot, worktree) = match pool.held_by(&job.worktree).is_none() && known.is_worktree() {
        true => (None, known),
        false => pool
            .worktree(&job.worktree, &job.commit)
            .map(|(slot, it)| (Some(slot), it))?,
    };
    worktree.move_head_to(&job.commit)?;
    let ready = slot.as_ref().and_then(|it| take_ready(&it.folder));
    let ready = ready.filter(|it| it.worktree == *job.worktree && worktree.is_filled());
    if let Some(ready) = &ready
        && (&ready.tree, &ready.settings) == (&tree, &format!("{:?}", job.settings))
        && ignored::written_since(&project.git, ready.at, true)?
            .iter()
            .all(|(path, _)| kinds::is_noise(path))
    {
        return worktree.snapshot();
    }
    let afresh = job.afresh || ready.is_some() || (slot.is_some() && !worktree.is_filled());
    match set_up(project, &worktree, &tree, &job.settings, afresh, channel)? {
        true => Ok(TreeId(tree)),
        false => worktree.snapshot(),
    }
}

fn take_ready(slot: &Path) -> Option<Ready> {
    let json = fs::read(slot.join(READY)).ok()?;
    fs::remove_file(slot.join(READY)).ok()?;
    serde_json::from_slice(&json).ok()
}

/// Says whether it is known to hold exactly that tree.
fn set_up(
    project: &Project,
    worktree: &Git,
    tree: &str,
    settings: &WorktreeSettings,
    afresh: bool,
    channel: &dyn Channel,
) -> Result<bool> {
    let filling = Filling {
        settings,
        afresh,
        lends: None,
        may_link: true,
    };
    let fill = || provision::fill(&project.git, worktree, tree, &filling);
    // Whatever an earlier task did to it, writing every file anew mends that.
    let is_exact = fill().or_else(|_| worktree.distrust_files().and_then(|()| fill()))?;
    worktree.note_filled()?;
    let is_changed = |lock: &str| {
        fs::read(project.root.join(lock)).ok() != fs::read(worktree.root().join(lock)).ok()
    };
    let Some(setup) = settings
        .setup
        .clone()
        .or_else(|| provision::install(is_changed))
    else {
        return Ok(is_exact);
    };
    channel.progress(&format!("Setting the worktree up: {setup}"));
    let moved = Move::new(&project.git, worktree);
    let finished = process::run(
        &setup,
        &worktree.root(),
        &moved,
        &[],
        SETUP_TIMEOUT,
        channel,
    )?;
    let tail: Vec<&str> = finished.output.lines().rev().take(20).collect();
    ensure!(
        finished.code == Some(0),
        "worktree.setup in pawl.json (`{setup}`) failed. After mending it, run `pawl approve --reload-config`.\n{}",
        tail.into_iter().rev().collect::<Vec<_>>().join("\n")
    );
    Ok(false)
}

/// Ends the work on a worktree once its run has let go of it.
struct Ahead<'a>(&'a Pool<'a>, &'a str);

impl Channel for Ahead<'_> {
    fn progress(&self, _: &str) {}

    fn is_cancelled(&self) -> bool {
        self.0.held_by(self.1).is_none()
    }
}

/// Prepares a run's first worktrees from the person's files as they are, for as long as it
/// `is_open`. A task finds its own ready, unless those files have changed since.
pub fn prepare_ahead(
    project: &Project,
    run: &str,
    count: usize,
    settings: &WorktreeSettings,
    is_open: impl Fn() -> Result<bool>,
) -> Result<()> {
    let (pool, git, at) = (
        Pool::of(project)?,
        &project.git,
        clock::now() - clock::LAG_MILLIS,
    );
    let tree = git.snapshot()?.0;
    let commit = git.commit_of(&tree, git.head()?.commit.as_deref())?;
    for number in 1..=count {
        let name = format!("{run}/{number}");
        if !is_open()? {
            break;
        }
        let (slot, worktree) = pool.worktree(&name, &commit)?;
        // Its task may have got there first.
        if !worktree.is_filled() && is_open()? {
            set_up(
                project,
                &worktree,
                &tree,
                settings,
                true,
                &Ahead(&pool, &name),
            )?;
            let (tree, settings) = (tree.clone(), format!("{settings:?}"));
            let ready = Ready {
                worktree: name,
                tree,
                settings,
                at,
            };
            fs::write(slot.folder.join(READY), serde_json::to_vec(&ready)?)?;
        }
    }
    Ok(())
}

/// Takes the run's worktrees off git's list and out of the way. Where they `may_stay`, they are
/// kept for the next run.
pub fn clear(project: &Project, run: &str, may_stay: bool) -> Result<Option<JoinHandle<()>>> {
    let may_stay = may_stay && pool::may_keep_files_of(project)?;
    let (folder, mut bins) = (
        project.worktrees(run)?,
        Pool::of(project)?.release(run, may_stay)?,
    );
    project
        .git
        .forget_worktrees_in(&former_worktrees_folder()?.join(run))?;
    for folder in pool::forsaken()?.iter().chain([&folder]) {
        bins.extend(pool::aside(folder)?);
    }
    Ok(empty(bins))
}

/// Has a thread delete what is in these folders.
pub fn empty(bins: Vec<PathBuf>) -> Option<JoinHandle<()>> {
    let delete = move |bins: Vec<PathBuf>| {
        for entry in bins.iter().flat_map(fs::read_dir).flatten().flatten() {
            fs::remove_dir_all(entry.path()).ok();
        }
    };
    (!bins.is_empty()).then(|| std::thread::spawn(move || delete(bins)))
}
