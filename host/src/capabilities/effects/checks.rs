//! Runs a job's checks in order, in the task's folder or on a copy of a tree.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use workflow::config::{Check, WorktreeSettings};
use workflow::model::{CheckJob, CheckReport, CheckResult, CheckStatus, Site};

use super::{process, provision};
use crate::capabilities::channel::{Channel, POLL};
use crate::capabilities::git::Git;
use crate::capabilities::project::Project;

pub fn run(project: &Project, job: &CheckJob, channel: &dyn Channel) -> Result<CheckReport> {
    let folder;
    let mut checkout = match &job.site {
        Site::Project => project.git.clone(),
        Site::Worktree(worktree) => project.checkout(Some(worktree))?,
        Site::Copy => {
            channel.progress("Copying the project to run a check there");
            folder = tempfile::Builder::new().prefix("pawl-base").tempdir()?;
            let top = dunce::canonicalize(folder.path())?;
            let copy = project.git.copy_out(&job.tree, &top)?;
            provision::bring(&project.git, &copy, &WorktreeSettings::default())?;
            copy
        }
    };
    let (task, mut results) = (job.task.as_deref().unwrap_or_default(), Vec::new());
    for check in job.fresh() {
        let _lock = wait_for_lock(project, check, channel)?;
        channel.progress(format!("Running the check {} {task}", check.name).trim_end());
        let result = run_one(project, &checkout, check, channel)?;
        let stops = job.is_stopped_by(&result);
        results.push(result);
        if stops {
            break;
        }
    }
    // A copy's objects go with it, so the tree that the checks left is written into the project's.
    if job.site == Site::Copy {
        checkout = checkout.storing_in(&project.git)?;
    }
    let after = checkout.snapshot()?;
    Ok(CheckReport { results, after })
}

pub fn run_one(
    project: &Project,
    checkout: &Git,
    check: &Check,
    channel: &dyn Channel,
) -> Result<CheckResult> {
    let cwd = check.cwd.as_deref().unwrap_or("");
    let folder: PathBuf = checkout.root().join(cwd).components().collect();
    let finished = if folder.is_dir() {
        let moved = provision::Move::new(&project.git, checkout);
        let timeout = Duration::from_secs(check.timeout_seconds.into());
        process::run(&check.run, &folder, &moved, timeout, channel)?
    } else {
        process::Finished {
            code: Some(1),
            output: format!(
                r#"The check's folder "{cwd}" (its "cwd" in pawl.json) does not exist."#
            ),
            ..Default::default()
        }
    };
    Ok(CheckResult {
        name: check.name.clone(),
        status: match finished.code {
            _ if finished.timed_out => CheckStatus::TimedOut,
            Some(0) => CheckStatus::Passed,
            _ => CheckStatus::Failed,
        },
        exit_code: finished.code,
        output: finished.output,
        millis: finished.took.as_millis().try_into().unwrap_or(u32::MAX),
    })
}

/// An exclusive check runs while no other does, in any of the project's hosts.
fn wait_for_lock(project: &Project, check: &Check, channel: &dyn Channel) -> Result<File> {
    let file = File::create(project.state("checks.lock"))?;
    loop {
        ensure!(!channel.is_cancelled(), "cancelled");
        let locked = match check.exclusive {
            true => file.try_lock(),
            false => file.try_lock_shared(),
        };
        match locked {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
}
