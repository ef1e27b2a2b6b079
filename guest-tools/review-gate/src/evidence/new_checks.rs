//! The checks that a change makes possible for the first time.

use workflow::calls::Flow;
use workflow::config::Check;
use workflow::model::{Evidence, FileChange, Wait, WaitKind};
use workflow::paths::kinds;
use workflow::text::listing;

use crate::change::case::Case;

/// The question for the person, where the change brings a tool of a kind that no check runs.
pub fn offer(Case { git, run, task }: Case, evidence: &Evidence) -> Flow<Option<Wait>> {
    let known = || run.config.checks.iter().chain(&run.offered);
    let has_kind = |name: &str| {
        let kind = name.rsplit('-').next().unwrap_or(name);
        known().any(|it| it.name.contains(kind) || it.run.contains(kind))
    };
    let may_bring_one = |FileChange { path, .. }: &FileChange| match kinds::is_surely_test(path) {
        true => !has_kind("test"),
        false => !path.contains('/') && !kinds::is_supporting(path),
    };
    if !evidence.files.iter().any(may_bring_one) {
        return Ok(None);
    }
    let mut found = git.checks_in(&evidence.tree)?;
    found.retain(|(name, command)| !has_kind(name) && known().all(|it| it.run != *command));
    // What was there before and is no check, the person has left out, unless it had nothing to run.
    let is_new_test = |it: &FileChange| it.before.is_none() && kinds::is_surely_test(&it.path);
    let may_be_first = run.config.checks.is_empty() && evidence.files.iter().any(is_new_test);
    if !found.is_empty() && !may_be_first {
        let before = git.checks_in(&task.require_baseline()?.base)?;
        found.retain(|(name, _)| before.iter().all(|(old, _)| old != name));
    }
    if found.is_empty() {
        return Ok(None);
    }
    let (id, all) = (
        task.id(),
        found.iter().map(|(name, run)| format!("{name} (`{run}`)")),
    );
    let why = format!(
        "Task {id} adds what Pawl could run as a check on every change: {}.",
        listing(all)
    );
    let check = |(name, run)| Check {
        name,
        run,
        ..Check::default()
    };
    Ok(Some(Wait {
        offered: found.into_iter().map(check).collect(),
        ..Wait::new(WaitKind::NewChecks, Some(id), why)
    }))
}

/// Takes out the checks whose tools another task brings, and this one's worktree does not have yet.
pub fn leave_out_absent(
    Case { git, run, task }: Case,
    evidence: &Evidence,
    due: &mut Vec<Check>,
) -> Flow<()> {
    let is_anothers = |it: &Check| {
        run.in_worktrees()
            && run.offered.iter().any(|offered| offered.name == it.name)
            && !task.brings.contains(&it.name)
    };
    if due.iter().any(is_anothers) {
        let here = git.checks_in(&evidence.tree)?;
        due.retain(|it| !is_anothers(it) || here.iter().any(|(name, _)| *name == it.name));
    }
    Ok(())
}
