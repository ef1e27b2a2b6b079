//! Runs a job's checks in order, in the task's folder or on a copy of a tree.

use std::fs::{File, TryLockError};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Channel, POLL, process, provision};
use crate::git::Git;
use crate::project::Project;
use crate::wasm::calls::{CheckJob, CheckReport};
use crate::wasm::config::{Check, WorktreeSettings};
use crate::wasm::model::{CheckResult, CheckStatus};

pub fn run(project: &Project, job: &CheckJob, channel: &dyn Channel) -> Result<CheckReport> {
    if !job.on_copy {
        let checkout = project.checkout(job.place.as_deref())?;
        return Ok(CheckReport {
            results: run_in(project, &checkout, job, channel)?,
            after: checkout.snapshot()?,
        });
    }
    channel.progress("Copying the project to run a check there");
    let folder = tempfile::Builder::new().prefix("pawl-base").tempdir()?;
    let copy = project
        .git
        .copy_out(&job.tree, &dunce::canonicalize(folder.path())?)?;
    provision::bring(
        &project.git,
        &copy,
        &WorktreeSettings {
            link: Vec::new(),
            copy: None,
            setup: None,
        },
    )?;
    let results = run_in(project, &copy, job, channel)?;
    // The copy's objects go with it, so the tree that the checks left is written into the project's.
    Ok(CheckReport {
        results,
        after: copy.storing_in(&project.git)?.snapshot()?,
    })
}

fn run_in(
    project: &Project,
    checkout: &Git,
    job: &CheckJob,
    channel: &dyn Channel,
) -> Result<Vec<CheckResult>> {
    let mut results = Vec::new();
    for check in &job.checks {
        let _turn = take_turn(project, check, channel)?;
        channel.progress(format!("Running the check {} {}", check.name, job.task).trim_end());
        let result = run_one(project, checkout, check, channel)?;
        let stops = result.status != CheckStatus::Passed && !job.tolerated.contains(&check.name);
        results.push(result);
        if stops {
            break;
        }
    }
    Ok(results)
}

fn run_one(
    project: &Project,
    checkout: &Git,
    check: &Check,
    channel: &dyn Channel,
) -> Result<CheckResult> {
    let name = check.name.clone();
    let cwd = check.cwd.as_deref().unwrap_or("");
    let folder = checkout
        .root()
        .join(cwd)
        .components()
        .collect::<std::path::PathBuf>();
    if !folder.is_dir() {
        let output =
            format!("The check's folder \"{cwd}\" (its \"cwd\" in pawl.json) does not exist.");
        return Ok(CheckResult {
            name,
            status: CheckStatus::Failed,
            exit_code: Some(1),
            output,
            millis: 0,
        });
    }
    let moved = provision::Move::new(&project.git, checkout);
    let finished = process::run(
        &check.run,
        &folder,
        &moved,
        Duration::from_secs(check.timeout_seconds.into()),
        channel,
    )?;
    let status = match finished.code {
        _ if finished.timed_out => CheckStatus::TimedOut,
        Some(0) => CheckStatus::Passed,
        _ => CheckStatus::Failed,
    };
    let millis = finished.took.as_millis().try_into().unwrap_or(u32::MAX);
    Ok(CheckResult {
        name,
        status,
        exit_code: finished.code,
        output: finished.output,
        millis,
    })
}

/// An exclusive check runs while no other does, in any of the project's hosts.
fn take_turn(project: &Project, check: &Check, channel: &dyn Channel) -> Result<File> {
    let file = File::create(project.state("checks.lock"))?;
    loop {
        ensure!(!channel.is_cancelled(), "cancelled");
        match if check.exclusive {
            file.try_lock()
        } else {
            file.try_lock_shared()
        } {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
}
