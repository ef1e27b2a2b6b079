//! What the project remembers beyond one run: each check's result on each tree, its latest list of
//! tests, and which edits agents made. The host writes these records, and components read them.

use serde::de::DeserializeOwned;

use crate::calls::{Flow, Trees};
use crate::config::Check;
use crate::events::Event;
use crate::ids::{Blob, FilePath, TreeId};
use crate::model::{
    CheckResult, CheckStatus, Detail, FileChange, Run, Site, Tally, TestOutcome, TestResult,
};
use crate::text::json::{self, write};
use crate::text::{digest, excerpt};

/// How many failed tests a result names.
const NAMED: usize = 200;
/// What pytest and nextest print when they leave tests out after a failure.
const STOPS: [&str; 2] = ["! stopping after ", "not run due to test failure"];
/// How many edits of agents' to one file are followed back.
const LONGEST_CHAIN: usize = 100;

/// A key and its JSON.
pub type Record = (String, String);

pub(super) fn read<T: DeserializeOwned>(git: &dyn Trees, key: &str) -> Flow<Option<T>> {
    Ok(git.recorded(key)?.map(|it| json::read(&it)).transpose()?)
}

/// The same for a check that runs the same command on the same tree.
pub fn check_key(tree: &str, check: &Check) -> String {
    let folder = check.cwd.as_deref().unwrap_or("");
    digest([tree, &check.name, &check.run, folder])
}

fn result_key(site: &Site, tree: &TreeId, check: &Check) -> String {
    match site {
        Site::Copy { without, .. } => {
            format!(
                "copy {}",
                digest([&*check_key(tree, check), &without.join("\0")])
            )
        }
        _ => format!("result {}", check_key(tree, check)),
    }
}

fn latest_key(check: &Check) -> String {
    format!("latest {}", check_key("", check))
}

fn by_hand_key(tree: &TreeId, check: &Check) -> String {
    format!("by hand {}", check_key(tree, check))
}

fn edit_key(path: &FilePath, after: Option<&Blob>) -> String {
    format!("edit {}", digest([&**path, after.map_or("", |it| it)]))
}

pub(super) fn command_key(path: &FilePath) -> String {
    format!("command {}", digest([&**path]))
}

/// The unreviewed edit that the orchestrator's commands have made to a file, or that there is none.
pub fn of_command(path: &FilePath, edit: Option<&FileChange>) -> Record {
    (command_key(path), write(&edit))
}

/// The person's yes to a `pawl commit` by the orchestrator, from one tree to another.
pub fn of_leave_to_commit(onto: &TreeId, tree: &TreeId) -> Record {
    (format!("commit {onto} {tree}"), write(&true))
}

/// Takes a result with its whole output, and cuts it to what the log holds. The record has the rest.
pub fn split(
    mut result: CheckResult,
    tests: Option<Vec<TestResult>>,
) -> (CheckResult, Option<Record>) {
    let output = std::mem::take(&mut result.output);
    let detail = match tests.filter(|_| result.status != CheckStatus::TimedOut) {
        Some(mut tests) => {
            let red = tests.iter().filter(|it| it.outcome.is_red());
            let failed: Vec<String> = red.take(NAMED).map(|it| it.name.clone()).collect();
            let passed = tests.iter().filter(|it| it.outcome == TestOutcome::Passed);
            let passed = passed.count() as u32;
            if !failed.is_empty() {
                result.status = CheckStatus::Failed;
            }
            let is_explained = result.passed() || !failed.is_empty();
            let is_partial = !failed.is_empty() && STOPS.iter().any(|it| output.contains(it));
            result.tests = Some(Tally {
                passed,
                failed,
                is_partial,
            });
            // Tests of one name stay in the order in which they ran.
            tests.sort_by(|a, b| a.name.cmp(&b.name));
            is_explained.then_some(Detail::Tests(tests))
        }
        None => None,
    };
    if !result.passed() {
        result.output = excerpt::excerpt(&output);
    }
    let detail = detail.or((!result.passed()).then_some(Detail::Output(output)));
    let record = detail
        .map(|it| write(&it))
        .map(|json| (format!("detail {}", digest([&*json])), json));
    result.detail = record.as_ref().map(|(key, _)| key.clone());
    (result, record)
}

/// For a result that holds for exactly this tree.
pub fn of_result(site: &Site, tree: &TreeId, check: &Check, result: &CheckResult) -> Record {
    (result_key(site, tree, check), write(result))
}

fn of_latest(check: &Check, result: &CheckResult) -> Record {
    (latest_key(check), write(result))
}

/// For a result of `pawl check`.
pub fn of_check_by_hand(tree: &TreeId, check: &Check, result: &CheckResult) -> Vec<Record> {
    let mut records = vec![
        of_result(&Site::Project, tree, check, result),
        (by_hand_key(tree, check), write(&result.passed())),
    ];
    records.extend((result.status != CheckStatus::TimedOut).then(|| of_latest(check, result)));
    records
}

pub fn passed_by_hand(git: &dyn Trees, tree: &TreeId, check: &Check) -> Flow<bool> {
    Ok(read(git, &by_hand_key(tree, check))? == Some(true))
}

/// `run` is as it is after the event.
pub fn of_event(run: &Run, event: &Event) -> Vec<Record> {
    let (results, edits, reviewed) = match event {
        Event::Completed(id) if !run.in_worktrees() => match run.task(id) {
            Some(task) => {
                let change = task.changed_files();
                (task.checks(), task.coders_part(change), change)
            }
            None => return Vec::new(),
        },
        Event::Landed(files) => {
            let results = run.integration().and_then(|it| it.checks.as_deref());
            (results.unwrap_or_default(), files.clone(), &[][..])
        }
        _ => return Vec::new(),
    };
    let latest = |result: &CheckResult| {
        let check = run.config.checks.iter().find(|it| it.name == result.name)?;
        Some(of_latest(check, result))
    };
    let edit = |file: &FileChange| {
        (
            edit_key(&file.path, file.after.as_ref()),
            write(&file.before),
        )
    };
    let records = results.iter().filter_map(latest);
    let settled = reviewed.iter().map(|it| of_command(&it.path, None));
    records
        .chain(edits.iter().map(edit))
        .chain(settled)
        .collect()
}

pub fn result(
    git: &dyn Trees,
    site: &Site,
    tree: &TreeId,
    check: &Check,
) -> Flow<Option<CheckResult>> {
    read(git, &result_key(site, tree, check))
}

/// From the task that finished last, or from `pawl check`.
pub fn latest(git: &dyn Trees, check: &Check) -> Flow<Option<CheckResult>> {
    read(git, &latest_key(check))
}

pub fn detail(git: &dyn Trees, result: &CheckResult) -> Flow<Option<Detail>> {
    result
        .detail
        .as_ref()
        .map_or(Ok(None), |key| read(git, key))
}

/// None where the result is not by test.
pub fn tests(git: &dyn Trees, result: &CheckResult) -> Flow<Option<Vec<TestResult>>> {
    Ok(match detail(git, result)? {
        Some(Detail::Tests(tests)) => Some(tests),
        _ => None,
    })
}

/// The part of an uncommitted change that came before any finished task's. None where agents made
/// all of it.
pub fn persons_part(git: &dyn Trees, uncommitted: &FileChange) -> Flow<Option<FileChange>> {
    let mut part = uncommitted.clone();
    for _ in 0..LONGEST_CHAIN {
        match read(git, &edit_key(&part.path, part.after.as_ref()))? {
            Some(earlier) if earlier == part.before => return Ok(None),
            Some(earlier) => part.after = earlier,
            None => break,
        }
    }
    Ok(Some(part))
}

/// The uncommitted changes in a tree that a finished task left as they are.
pub fn agents_edits(git: &dyn Trees, tree: &TreeId) -> Flow<Vec<FileChange>> {
    let mut files = Vec::new();
    for file in git.uncommitted(tree)? {
        if git
            .recorded(&edit_key(&file.path, file.after.as_ref()))?
            .is_some()
        {
            files.push(file);
        }
    }
    Ok(files)
}
