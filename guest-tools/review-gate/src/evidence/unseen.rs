//! What a coder wrote that git would not commit: ignored files, empty folders, and lines that a
//! filter drops.
//! In a worktree the check of the combined result does without them in any case.

use workflow::calls::Flow;
use workflow::config::Check;
use workflow::ids::TreeId;
use workflow::model::{CheckJob, CheckResult, Evidence, Failure, Fault, FileChange, Finding, Site};
use workflow::paths::{file_name, kinds};
use workflow::rules::bench::{Bench, Benched};
use workflow::text::{distinct, listing};

use crate::change::case::Case;

pub fn written(case: Case, tree: &TreeId) -> Flow<Vec<String>> {
    let Case { git, run, task } = case;
    let Some(&(since, _)) = task.shifts.iter().min().filter(|_| !run.in_worktrees()) else {
        return Ok(Vec::new());
    };
    // An install that the change declares is one that a clone makes too.
    let declares = |it: &FileChange| kinds::is_manifest(&it.path) || kinds::is_lock_file(&it.path);
    let change = case.change_in(tree)?;
    let mut timed = git.unseen(since, !change.iter().any(declares))?;
    timed.retain(|(_, at)| task.had_coder_at(*at));
    let mut files = Vec::from_iter(distinct(timed.into_iter().map(|(path, _)| path)));
    if files.iter().any(|it| kinds::is_noise(it)) {
        // A log that the change names may be its fixture.
        let blobs = Vec::from_iter(change.iter().filter_map(|it| it.after.clone()));
        let text = git.contents(&blobs)?.concat();
        files.retain(|it| !kinds::is_noise(it) || text.contains(file_name(it)));
    }
    files.extend(
        newly_ignored(case, &change, tree)?
            .into_iter()
            .map(|it| it.path.0),
    );
    files.retain(|path| !run.is_waived(Fault::Ignored, path, task));
    Ok(files)
}

/// The person's untracked files that the change has git ignore.
fn newly_ignored(case: Case, change: &[FileChange], tree: &TreeId) -> Flow<Vec<FileChange>> {
    let mut files = Vec::new();
    if change.iter().any(|it| file_name(&it.path) == ".gitignore") {
        for file in case
            .git
            .changes(&case.task.require_baseline()?.base, tree)?
        {
            if file.after.is_none() && case.git.exists(None, &file.path)? {
                files.push(file);
            }
        }
    }
    Ok(files)
}

/// Runs the checks that passed on a copy without those files.
pub fn test(
    case: Case,
    bench: &mut Bench,
    due: &[Check],
    unseen: &[String],
    evidence: &mut Evidence,
) -> Benched<Option<Failure>> {
    let has_passed = |check: &&Check| evidence.has_passed(&check.name);
    let mut green: Vec<Check> = due.iter().filter(has_passed).cloned().collect();
    if unseen.is_empty() || green.is_empty() {
        return Ok(None);
    }
    let (base, files) = (&case.task.require_baseline()?.base, listing(unseen));
    let mut run_without = |tree: &TreeId, checks: &[Check]| {
        let site = Site::Copy {
            of: None,
            without: unseen.into(),
        };
        bench.cached_results(CheckJob {
            site,
            ..bench.on_copy(tree, checks)
        })
    };
    let dropped = newly_ignored(case, &evidence.files, &evidence.tree)?;
    let committed = case
        .git
        .with(base, &[evidence.files.clone(), dropped].concat())?;
    let mut red = run_without(&committed, &green)?;
    red.retain(|it| !it.passed());
    green.retain(|check| red.iter().any(|it| it.name == check.name));
    if red.is_empty() {
        return Ok(None);
    }
    let on_base = run_without(base, &green)?;
    let was_green = |red: &CheckResult| on_base.iter().any(|it| it.name == red.name && it.passed());
    let Some(red) = red.into_iter().find(was_green) else {
        let issue = "the coder wrote this, which git would not commit, and Pawl could not tell whether the checks need it";
        evidence.remarks.push(Finding::new(&files, None, issue));
        evidence.needs_reviewer = true;
        return Ok(None);
    };
    let summary = format!(
        "The checks pass only with something that git would not commit, since it is ignored, an empty folder, or dropped by a filter: {files}. Put it where git keeps it, or have a check make it. On a clean copy: {}",
        red.headline()
    );
    let plain = case
        .task
        .failure(Fault::Ignored, evidence, summary, unseen.into());
    Ok(Some(Failure {
        output: red.output,
        ..plain
    }))
}
