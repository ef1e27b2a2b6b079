//! For a task that `fails_first`: its tests, without the rest of its change, must turn a check red.

use workflow::config::When;
use workflow::model::{
    CheckJob, CheckResult, CheckStatus, Evidence, Failure, Fault, FileChange, Finding,
};
use workflow::paths::kinds;
use workflow::rules::bench::{Bench, Benched};
use workflow::rules::review::Judgement;
use workflow::rules::{alike, checks};
use workflow::text::{clip, fenced, listing};

use crate::change::case::Case;

/// What the reviewer is told, who alone can say whether the tests fail for the right reason. Or
/// else why there is nothing to tell.
type Proof = Result<Finding, String>;

pub fn tests_in(files: &[FileChange]) -> Vec<FileChange> {
    let is_test = |it: &&FileChange| kinds::is_surely_test(&it.path) && it.after.is_some();
    files.iter().filter(is_test).cloned().collect()
}

pub fn prove(case: Case, bench: &mut Bench, evidence: &mut Evidence) -> Benched<Option<Failure>> {
    let Case { run, task, .. } = case;
    let is_owed = task.spec.fails_first && !run.is_waived(Fault::Unproven, task.id(), task);
    let is_reviewed = task
        .verdicts
        .iter()
        .any(|it| it.fingerprint == evidence.fingerprint)
        && run.judgement(task) == Judgement::Passed;
    if !is_owed || is_reviewed {
        return Ok(None);
    }
    Ok(match proof(case, bench, evidence)? {
        Ok(remark) => {
            evidence.remarks.insert(0, remark);
            None
        }
        Err(why) => Some(task.failure(Fault::Unproven, evidence, why, vec![task.id().to_string()])),
    })
}

fn proof(case: Case, bench: &mut Bench, evidence: &mut Evidence) -> Benched<Proof> {
    let Case { git, run, task } = case;
    let (tests, base) = (tests_in(&evidence.files), &task.require_baseline()?.base);
    let names = listing(tests.iter().map(|test| &test.path));
    let Some(first) = tests.first() else {
        let why = "The change has no test file, so nothing shows the bug. Add a test that fails without the fix.";
        return Ok(Err(why.into()));
    };
    let mut due = checks::relevant(&run.config, &evidence.files, &[When::Task, When::End]);
    due.retain(|check| !run.tolerates(&check.name, Some(task)));
    let without_fix = git.with(base, &tests)?;
    let mut red = None;
    for check in due.chunks(1) {
        let job = bench.on_copy(&without_fix, check);
        let waivers = check
            .iter()
            .flat_map(|it| run.check_waivers(&it.name, Some(task)));
        let waived = Vec::from_iter(waivers.filter_map(|it| it.only.as_deref()));
        if let Some(result) = bench.results(job.clone())?.pop().filter(|it| !it.passed())
            && !alike::adds_nothing(git, &[&result], &waived)?
        {
            red = Some((result, job));
            break;
        }
    }
    let Some((red, job)) = red else {
        return Ok(Err(format!(
            "The test passed before the fix: with only {names} changed, no check fails. Make it show the bug."
        )));
    };
    evidence.extra_runs.new_tests_on_old_code = vec![red.clone()];
    let mut again = |tree| {
        bench.results(CheckJob {
            tree,
            ..job.clone()
        })
    };
    if red.status == CheckStatus::Failed && again(without_fix)?.iter().any(CheckResult::passed) {
        return Ok(Err(format!(
            "Without the fix, {names} fails only sometimes. Make it show the bug every time."
        )));
    }
    let on_base = again(base.clone())?;
    let was_red = alike::adds_nothing(git, &[&red], &Vec::from_iter(&on_base))?;
    // That tells a fix from a copy that can't pass at all.
    if was_red
        && !again(evidence.tree.clone())?
            .iter()
            .all(CheckResult::passed)
    {
        return Ok(Err(format!(
            "On a copy of the project the check \"{}\" fails even with the fix, so nothing can be shown. Say that you are blocked.",
            red.name
        )));
    }
    let caveat = if was_red {
        ", as it did without the new test"
    } else {
        ""
    };
    let (name, output) = (&red.name, fenced(&clip(&red.output, 3000)));
    let issue = format!(
        "without the fix, the check \"{name}\" fails{caveat}. Fail the change unless this output shows the bug itself, and not just a missing name:\n{output}"
    );
    Ok(Ok(Finding::new(&first.path, None, issue)))
}
