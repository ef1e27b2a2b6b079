//! Whether the checks have passed on exactly one tree.

use workflow::calls::{Flow, Trees};
use workflow::config::Check;
use workflow::ids::TreeId;
use workflow::model::{CheckResult, Phase, Run, Site};
use workflow::rules::recorded;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Passed,
    /// It was red where a run went on by the person's waiver.
    Waived,
    Failed,
    Unknown,
}

pub fn standing(git: &dyn Trees, runs: &[Run], tree: &TreeId, check: &Check) -> Flow<Standing> {
    let in_run = runs.iter().find_map(|run| in_run(run, tree, check));
    let latest = recorded::result(git, &Site::Project, tree, check)?;
    // A worktree's pass may rest on what only that folder holds, so it does not outweigh a waiver.
    Ok(
        match (
            in_run.map(CheckResult::passed),
            latest.map(|it| it.passed()),
        ) {
            (Some(false), Some(true)) if recorded::passed_by_hand(git, tree, check)? => {
                Standing::Passed
            }
            (Some(false), _) => Standing::Waived,
            (_, Some(false)) => Standing::Failed,
            (None, None) => Standing::Unknown,
            _ => Standing::Passed,
        },
    )
}

/// The result with which a task, or a landing, passed on this tree.
fn in_run<'a>(run: &'a Run, tree: &TreeId, check: &Check) -> Option<&'a CheckResult> {
    let key = |check| recorded::check_key(tree, check);
    run.config
        .checks
        .iter()
        .find(|it| it.name == check.name && key(it) == key(check))?;
    let results = match run.integration() {
        Some(integration) => {
            let has_landed = run.landed()?.checked.as_ref() == Some(tree);
            integration
                .checks
                .as_ref()
                .filter(|_| has_landed && run.phase() == Phase::Done)?
        }
        None => {
            let evidence = run.done().filter_map(|task| task.evidence.as_ref());
            &evidence.filter(|it| it.tree == *tree).last()?.checks
        }
    };
    results.iter().find(|it| it.name == check.name)
}
