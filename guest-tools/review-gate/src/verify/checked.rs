//! Whether the checks have passed on exactly one tree.

use workflow::calls::{Flow, Trees};
use workflow::config::Check;
use workflow::ids::TreeId;
use workflow::model::{CheckResult, CheckStanding, Phase, Run, Site};
use workflow::rules::recorded;
use workflow::text::listing;
use workflow::views::Missing;

pub fn standing(
    git: &dyn Trees,
    runs: &[Run],
    tree: &TreeId,
    check: &Check,
) -> Flow<CheckStanding> {
    let in_run = runs.iter().find_map(|run| in_run(run, tree, check));
    let latest = recorded::result(git, &Site::Project, tree, check)?;
    // A worktree's pass may rest on what only that folder holds, so it does not outweigh a waiver.
    Ok(
        match (
            in_run.map(CheckResult::passed),
            latest.map(|it| it.passed()),
        ) {
            (Some(false), Some(true)) if recorded::passed_by_hand(git, tree, check)? => {
                CheckStanding::Passed
            }
            (Some(false), _) => CheckStanding::Waived,
            (_, Some(false)) => CheckStanding::Failed,
            (None, None) => CheckStanding::Unknown,
            _ => CheckStanding::Passed,
        },
    )
}

/// How many tests passed, where that is known.
pub fn tests(git: &dyn Trees, runs: &[Run], tree: &TreeId, check: &Check) -> Flow<Option<u32>> {
    let in_run = || {
        runs.iter()
            .find_map(|run| in_run(run, tree, check))
            .cloned()
    };
    let result = recorded::result(git, &Site::Project, tree, check)?.or_else(in_run);
    Ok(result.and_then(|it| Some(it.tests?.passed)))
}

/// `standings` go by name, and are none in a project without checks. `check` and `waive` are the commands that
/// would help, and `waive` is none where waivers are allowed.
pub fn lack(
    standings: Option<&[(String, CheckStanding)]>,
    tree: &str,
    check: &str,
    waive: Option<&str>,
) -> Option<Missing> {
    let named = |wanted| {
        let fitting = standings?.iter().filter(|(_, it)| *it == wanted);
        Some(listing(fitting.map(|(name, _)| name))).filter(|it| !it.is_empty())
    };
    let (what, command) = if standings.is_none() {
        (
            "a check: add one under \"checks\" in pawl.json".into(),
            check,
        )
    } else if let Some(names) = named(CheckStanding::Failed) {
        (
            format!("a fix for the checks that failed on {tree}: {names}"),
            check,
        )
    } else if let Some(names) = named(CheckStanding::Unknown) {
        (
            format!("a run of these checks on exactly {tree}: {names}"),
            check,
        )
    } else {
        let names = named(CheckStanding::Waived)?;
        (
            format!("a pass of the checks that were waived: {names}"),
            waive?,
        )
    };
    let command = command.into();
    Some(Missing { what, command })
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
