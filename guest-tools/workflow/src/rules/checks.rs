//! Running the project's checks on a tree, and telling whose fault a failure is.

use std::slice::from_ref;

use crate::calls::Flow;
use crate::config::{Check, Config, When};
use crate::ids::TreeId;
use crate::model::{Blame, CheckResult, CheckStatus, FileChange, Site, Task, Waiver};
use crate::paths;
use crate::rules::bench::{Bench, Benched};
use crate::rules::{alike, recorded};

/// The checks that have something to say about a change to these files, those for each task first.
pub fn relevant(config: &Config, changed: &[FileChange], moments: &[When]) -> Vec<Check> {
    let is_touched = |check: &&Check| {
        let concerns = |file: &FileChange| paths::any_matches(&check.paths, &file.path);
        check.paths.is_empty() || changed.iter().any(concerns)
    };
    let due_at = |&when| config.checks.iter().filter(move |it| it.when == when);
    let due = moments.iter().flat_map(due_at);
    due.filter(is_touched).cloned().collect()
}

/// What the checks came to, up to the first failure that nothing excuses.
pub struct Checked {
    pub results: Vec<CheckResult>,
    pub red: Option<(CheckResult, Blame)>,
    /// Those of its failing tests that fail on the base too.
    pub failed_before: Vec<String>,
}

/// The tree on which a check that fails is not the change's fault. None where it is in any case.
pub type BaseFor<'a> = &'a dyn Fn(&Check) -> Flow<Option<TreeId>>;

/// Runs the checks for a task, or with none for the combined result.
/// A task is spared those that have passed on the same tree in this run.
pub fn run(
    bench: &mut Bench,
    task: Option<&Task>,
    due: &[Check],
    base_for: BaseFor,
) -> Benched<Checked> {
    let (git, run, tree) = (bench.git, bench.run, bench.tree.clone());
    let is_known =
        |it: &Check| task.is_some() && run.tree.green.contains(&recorded::check_key(&tree, it));
    let (known, mut rest): (Vec<Check>, Vec<Check>) = due.iter().cloned().partition(is_known);
    let mut results = Vec::new();
    for check in known {
        let plain = CheckResult::new(&check.name, CheckStatus::Passed, Some(0));
        let result = recorded::result(git, &Site::Project, &tree, &check)?;
        results.push(result.filter(CheckResult::passed).unwrap_or(plain));
    }
    let is_tolerated = |name: &String| run.tolerates(name, task);
    let tolerated = Vec::from_iter(due.iter().map(|it| it.name.clone()).filter(is_tolerated));
    while !rest.is_empty() {
        let ran = bench.check(&rest, &tolerated)?;
        let check = rest.drain(..ran.len().clamp(1, rest.len())).next_back();
        results.extend(ran);
        let is_red = |it: &&mut CheckResult| !it.passed() && !tolerated.contains(&it.name);
        let (Some(red), Some(check)) = (results.last_mut().filter(is_red), check) else {
            continue;
        };
        let waivers = run.check_waivers(&red.name, task);
        let mut earlier = Vec::new();
        match blame(bench, &check, red, &waivers, base_for, &mut earlier)? {
            None => red.is_excused = true,
            Some(blame) => {
                let mut failed_before = red.failed_tests().to_vec();
                failed_before
                    .retain(|name| earlier.iter().any(|it| it.failed_tests().contains(name)));
                let red = Some((red.clone(), blame));
                return Ok(Checked {
                    results,
                    red,
                    failed_before,
                });
            }
        }
    }
    Ok(Checked {
        results,
        red: None,
        failed_before: Vec::new(),
    })
}

/// A red check is run again, and then on the base, whose results go into `earlier`.
/// None where the person has waived this failure.
fn blame(
    bench: &mut Bench,
    check: &Check,
    red: &CheckResult,
    waivers: &[&Waiver],
    base_for: BaseFor,
    earlier: &mut Vec<CheckResult>,
) -> Benched<Option<Blame>> {
    let (git, alone) = (bench.git, from_ref(check));
    let waived = || waivers.iter().filter_map(|it| it.only.as_deref());
    let is_waived = |now: &[&CheckResult]| -> Flow<bool> {
        let fits = waived().map(|it| alike::adds_nothing(git, now, &[it]));
        Ok(fits.collect::<Flow<Vec<bool>>>()?.contains(&true))
    };
    if is_waived(&[red])? {
        return Ok(None);
    }
    // A waiver that could name no tests holds for as long as the failure is not the change's.
    let is_by_lines = red.failed_tests().is_empty();
    let is_covered = is_by_lines && waived().any(|it| it.failed_tests().is_empty());
    let unless_covered = |blame| (!is_covered).then_some(blame);

    // A second wait for a check that hung would cost more than it could tell.
    let can_repeat = red.status == CheckStatus::Failed;
    let again = match can_repeat {
        true => bench.check(alone, &[])?,
        false => Vec::new(),
    };
    if again.iter().any(CheckResult::passed) {
        return Ok(unless_covered(Blame::Flaky));
    }
    let now = Vec::from_iter([red].into_iter().chain(&again));
    if is_waived(&now)? {
        return Ok(None);
    }
    let Some(base) = base_for(check)? else {
        return Ok(Some(Blame::Change));
    };
    for _ in 0..if is_by_lines && can_repeat { 2 } else { 1 } {
        earlier.extend(bench.results(bench.on_copy(&base, alone))?);
        if earlier.iter().any(CheckResult::passed) {
            break;
        }
        if alike::adds_nothing(git, &now, &Vec::from_iter(&*earlier))? {
            return Ok(unless_covered(Blame::AlreadyRed));
        }
    }
    Ok(Some(Blame::Change))
}
