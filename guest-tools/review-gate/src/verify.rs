//! `pawl verify`: whether every uncommitted change in the tree has passing evidence.

use workflow::calls::{Answer, Flow, Trees};
use workflow::config::When;
use workflow::model::{Entry, FileChange, Phase, Run, Task, change_to};
use workflow::paths::{self, kinds};
use workflow::rules::leftovers;
use workflow::views::{Problem, Verification};

const UNREVIEWED: &str = "an agent's edit that never passed review";

/// `runs` are the project's latest, newest first.
pub fn verify(git: &dyn Trees, runs: &[Run], allow_waived: bool) -> Flow<Answer> {
    let tree = git.snapshot(None)?;
    let (mut done, mut unreviewed) = (Vec::new(), Vec::new());
    for run in runs {
        done.extend(run.done().map(|task| (run, task)));
        for task in run.unreviewed() {
            unreviewed.extend(leftovers::in_tree(git, run, task, &tree)?);
        }
    }
    let (mut proven, mut problems) = (Vec::new(), Vec::new());
    for entry in git.uncommitted(&tree)?.iter().map(FileChange::entry_after) {
        let is_unreviewed = unreviewed.iter().any(|it| it.path == entry.path);
        let is_output = |run: &Run| run.tree.check_outputs.contains(&entry);
        let is_exempt = kinds::is_tool_cache(&entry.path)
            || paths::is_protected(&entry.path)
            || paths::is_outside(&entry.path)
            || runs.iter().any(is_output);

        let problem = match done.iter().find(|(run, task)| covers(run, task, &entry)) {
            Some((run, _)) if run.in_worktrees() && is_unreviewed => Some(UNREVIEWED.into()),
            Some((run, task)) => shortfall(run, task, allow_waived),
            None if is_unreviewed => Some(UNREVIEWED.into()),
            None if is_exempt => continue,
            None => Some("no finished task left it like this".into()),
        };
        let file = entry.path;
        match problem {
            Some(problem) => problems.push(Problem { file, problem }),
            None => proven.push(file),
        }
    }
    Ok(Answer::fields(Verification {
        verified: problems.is_empty(),
        proven,
        problems,
    }))
}

fn covers(run: &Run, task: &Task, entry: &Entry) -> bool {
    // What landed was checked as it was merged, unless the person took it with its conflicts.
    let mut landed = run.landed().into_iter().flat_map(|it| &it.files);
    let has_landed = run.reason().is_none() && landed.any(|it| it.entry_after() == *entry);
    let change = change_to(&entry.path, task.changed_files());
    change.is_some_and(|file| has_landed || file.after == entry.blob)
}

fn shortfall(run: &Run, task: &Task, allow_waived: bool) -> Option<String> {
    let has_last_checks = run.config.checks.iter().any(|it| it.when == When::End);
    if !run.has_ended() {
        return Some(format!("run {} has not finished", run.id));
    }
    if run.phase() != Phase::Done && has_last_checks {
        return Some(format!("run {} stopped before its last checks", run.id));
    }
    let waiver = run.waivers_of(task).chain(run.waivers_of_tip()).next()?;
    (!allow_waived).then(|| format!("it passed only by a waiver: {waiver}"))
}
