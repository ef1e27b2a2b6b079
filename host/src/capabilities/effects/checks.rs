//! Runs a job's checks in order, in the task's folder or on a copy of a tree.

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel as signal};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use workflow::config::{Check, WorktreeSettings};
use workflow::ids::TreeId;
use workflow::model::{CheckJob, CheckReport, CheckResult, CheckStatus, Site, TestResult};
use workflow::paths::kinds;
use workflow::rules::recorded;

use super::moving::{self, Move};
use super::process;
use super::provision::{self, Filling, Lending};
use super::turns::{self, Turn};
use crate::capabilities::channel::{Channel, Headed, POLL};
use crate::capabilities::git::Git;
use crate::capabilities::pool::{self, Pool, Slot};
use crate::capabilities::project::Project;
use crate::capabilities::runners::Listener;
use crate::capabilities::store::Store;

/// It records each result that holds for exactly the job's tree.
pub fn run(
    project: &Project,
    store: &Store,
    job: &CheckJob,
    channel: &dyn Channel,
) -> Result<CheckReport> {
    let (slot, mut checkout) = match &job.site {
        Site::Project => (None, project.git.clone()),
        Site::Worktree(worktree) => (None, project.checkout(Some(worktree))?),
        Site::Copy { of, without } => {
            channel.progress("Copying the project to run a check there");
            let (slot, copy) = copy_for(project, job, of.as_deref(), without)?;
            (Some(slot), copy)
        }
    };
    let is_copy = slot.is_some();
    let shim = match is_copy {
        true => None,
        false => checkout.prepare_for_checks(&job.tree, job.since)?,
    };
    let end = job
        .seconds
        .map(|it| Instant::now() + Duration::from_secs(it.into()));
    let (mut results, mut records) = (Vec::new(), Vec::new());
    for (number, check) in (1..).zip(&job.checks) {
        let turn = Turn::take(project, check.exclusive, channel)?;
        let place = if is_copy { ", on a copy" } else { "" };
        let (name, all) = (&check.name, job.checks.len());
        let heading = format!("Running the check {name} ({number} of {all}{place})");
        channel.progress(&heading);
        let channel = &Headed(channel, heading);
        let mut check = check.clone();
        if let Some(end) = end {
            let left = end
                .saturating_duration_since(Instant::now())
                .as_secs_f64()
                .ceil();
            check.timeout_seconds = check.timeout_seconds.min(left as u32);
        }
        let first_in_path = || shim.as_ref().map(|it| it.path().to_owned());
        let (mut whole, mut tests) = run_one(project, &checkout, &check, first_in_path(), channel)?;
        let lacks_port = !whole.passed() && turns::is_port_taken(&whole.output);
        let has_time = job.seconds.is_none() || lacks_port;
        let was_crowded =
            (turn.was_shared() && !check.exclusive) || (lacks_port && job.site != Site::Project);
        drop(turn);
        // A failure that passes when run alone is no failure.
        if !whole.passed() && was_crowded && has_time {
            channel.progress("It failed beside others, so it runs again alone");
            let _alone = Turn::take(project, true, channel)?;
            lacks_port
                .then(|| turns::wait_for_commands(project, channel))
                .transpose()?;
            (whole, tests) = run_one(project, &checkout, &check, first_in_path(), channel)?;
        }
        let (result, detail) = recorded::split(whole, tests);
        records.extend(detail);
        let stops = job.is_stopped_by(&result);
        results.push(result);
        if stops {
            break;
        }
    }
    // A copy's objects go with it, so the tree that the checks left is written into the project's.
    if is_copy {
        checkout = checkout.storing_in(&project.git)?;
    }
    let written = checkout.snapshot_after_checks(job.since)?;
    let after = without_litter(&project.git, &job.tree, &written)?;
    if after != written && !is_copy {
        checkout.check_out(&written, &after, &|_| None)?;
    }
    for (check, result) in job.checks.iter().zip(&results) {
        if (is_copy || after == job.tree) && result.status != CheckStatus::TimedOut {
            records.push(recorded::of_result(&job.site, &job.tree, check, result));
        }
    }
    if is_copy && !pool::may_keep_files_of(project)? {
        moving::remove(&checkout.top)?;
    }
    ensure!(!channel.is_cancelled(), "cancelled");
    store.remember(&records)?;
    Ok(CheckReport { results, after })
}

/// With the ignored files and the history of that worktree, or else of the person's tree.
fn copy_for(
    project: &Project,
    job: &CheckJob,
    of: Option<&str>,
    without: &[String],
) -> Result<(Slot, Git)> {
    let source = Some(project.checkout(of)?).filter(|it| it.top.exists());
    let source = source.as_ref().unwrap_or(&project.git);
    let (slot, copy) = Pool::of(project)?.copy_of(source)?;
    let filling = Filling {
        settings: &WorktreeSettings::default(),
        afresh: true,
        may_link: true,
        lends: Some(Lending {
            since: job.since,
            without,
        }),
    };
    copy.outdate_snapshot();
    provision::fill(source, &copy, &job.tree, &filling)?;
    slot.note_whole()?;
    provision::leave_out(&copy, without)?;
    Ok((slot, copy))
}

/// The tree that the checks left, less what they did to reports and caches that no commit holds.
fn without_litter(git: &Git, before: &TreeId, after: &TreeId) -> Result<TreeId> {
    let mut litter = git.changes(before, after)?;
    litter.retain(|file| kinds::is_litter(&file.path) && !file.is_opaque());
    if litter.iter().any(|file| file.before.is_some()) {
        let mut untracked = git.changes(&git.head_tree()?, before)?;
        untracked.retain(|file| file.before.is_none());
        litter.retain(|file| file.before.is_none() || file.is_among(&untracked));
    }
    git.without(after, &litter).map(TreeId)
}

/// With its whole output, in which the checkout's paths are the project's.
pub fn run_one(
    project: &Project,
    checkout: &Git,
    check: &Check,
    first_in_path: Option<PathBuf>,
    channel: &dyn Channel,
) -> Result<(CheckResult, Option<Vec<TestResult>>)> {
    let cwd = check.cwd.as_deref().unwrap_or("");
    let folder: PathBuf = checkout.root().join(cwd).components().collect();
    if !folder.is_dir() {
        let output =
            format!(r#"The check's folder "{cwd}" (its "cwd" in pawl.json) does not exist."#);
        return Ok((
            CheckResult {
                output,
                ..CheckResult::new(&check.name, CheckStatus::Failed, Some(1))
            },
            None,
        ));
    }
    let (moved, listener) = (
        Move::new(&project.git, checkout),
        Listener::new(&check.run, &folder)?,
    );
    let mut plain = Vec::new();
    if let Some(first) = first_in_path {
        let rest = moved.text(&std::env::var("PATH")?);
        plain.push(("PATH", format!("{}:{rest}", first.display())));
    }
    let timeout = Duration::from_secs(check.timeout_seconds.into());
    let run = |command: &str, variables: &[_]| {
        process::run(command, &folder, &moved, variables, timeout, channel)
    };
    let mut finished = std::thread::scope(|scope| {
        let ((_running, ended), listener) = (signal::<()>(), &listener);
        scope.spawn(move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                listener.collect();
            }
        });
        run(
            &listener.command(),
            &[listener.variables(), plain.clone()].concat(),
        )
    })?;
    let (has_passed, mut output) = (finished.code == Some(0), listener.tidy(&finished.output));
    let mut tests = listener.results(&output, has_passed, &[&checkout.root(), &checkout.top]);
    let is_explained = has_passed || tests.iter().flatten().any(|it| it.outcome.is_red());
    if !is_explained && !finished.timed_out && Listener::may_be_to_blame(&finished.output) {
        finished = run(&check.run, &plain)?;
        (output, tests) = (finished.output.clone(), None);
    }
    let status = match finished.code {
        _ if finished.timed_out => CheckStatus::TimedOut,
        Some(0) => CheckStatus::Passed,
        _ => CheckStatus::Failed,
    };
    let result = CheckResult {
        output: Move::new(checkout, &project.git).text(&output),
        millis: finished.took.as_millis().try_into().unwrap_or(u32::MAX),
        ..CheckResult::new(&check.name, status, finished.code)
    };
    Ok((result, tests))
}
