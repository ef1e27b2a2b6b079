//! For a task that `fails_first`: its tests, without the rest of its change, must turn a check red.
//!
//! Throughout, `own` is the run of the checks on the whole change.

use workflow::calls::Flow;
use workflow::config::When;
use workflow::ids::Fingerprint;
use workflow::model::{
    Blame, CheckJob, CheckReport, CheckResult, Checked, Examination, Fault, FileChange, Finding,
    Proof, Site,
};
use workflow::paths::kinds;
use workflow::rules::checks;
use workflow::rules::review::Judgement;
use workflow::text::{clip, fenced, listing};

use crate::change::case::Case;

pub enum Proving {
    Run(CheckJob, Examination),
    Done(Box<Checked>, Proof),
}

fn tests_in(case: Case, own: &Checked) -> Flow<Vec<FileChange>> {
    let mut files = case.change_in(&own.job.tree)?;
    files.retain(|it| kinds::is_surely_test(&it.path) && it.after.is_some());
    Ok(files)
}

pub fn begin(case: Case, own: Box<Checked>) -> Flow<Proving> {
    let Case { git, run, task } = case;
    let is_owed = task.spec.fails_first && !run.is_waived(Fault::Unproven, task.id(), task);
    if own.red().is_some() || !is_owed {
        return Ok(Proving::Done(own, Proof::NotDue));
    }
    let files = case.change_in(&own.job.tree)?;
    let fingerprint = Fingerprint::of(&files);
    if task.verdicts.iter().any(|it| it.fingerprint == fingerprint)
        && run.judgement(task) == Judgement::Passed
    {
        return Ok(Proving::Done(own, Proof::NotDue));
    }
    let tests = tests_in(case, &own)?;
    if tests.is_empty() {
        let why = "The change has no test file, so nothing shows the bug. Add a test that fails without the fix.";
        return Ok(Proving::Done(own, Proof::Missing(why.into())));
    }
    let mut job = own.job.clone();
    job.tree = git.with(&task.require_baseline()?.base, &tests)?;
    job.checks = checks::relevant(&run.config, &files, &[When::Task, When::End]);
    job.checks.retain(|check| !run.tolerates(&check.name, task));
    (job.site, job.tolerated) = (Site::Copy, Vec::new());
    Ok(Proving::Run(job, Examination::WithoutFix(own)))
}

pub fn without_fix(case: Case, own: Box<Checked>, checked: &Checked) -> Flow<Proving> {
    let tests = tests_in(case, &own)?;
    let names = listing(tests.iter().map(|test| &test.path));
    let proof = match (checked.red(), checked.blame) {
        (None, _) => Proof::Missing(format!(
            "The test passed before the fix: with only {names} changed, no check fails. Make it show the bug."
        )),
        (Some(_), Blame::Flaky) => Proof::Missing(format!(
            "Without the fix, {names} fails only sometimes. Make it show the bug every time."
        )),
        (Some(red), Blame::Change) => shown(&tests, red, ""),
        // A job of no task's takes no result as known,
        // and so tells a fix from a copy that can't pass at all.
        (Some(red), Blame::AlreadyRed) => {
            let mut job = checked.job.clone();
            (job.task, job.tree) = (None, own.job.tree.clone());
            return Ok(Proving::Run(job, Examination::WithFix(own, red.clone())));
        }
    };
    Ok(Proving::Done(own, proof))
}

pub fn with_fix(case: Case, own: &Checked, red: &CheckResult, report: &CheckReport) -> Flow<Proof> {
    if report.results.iter().all(CheckResult::passed) {
        let caveat = ", as it did without the new test";
        return Ok(shown(&tests_in(case, own)?, red, caveat));
    }
    Ok(Proof::Missing(format!(
        "On a copy of the project the check \"{}\" fails even with the fix, so nothing can be shown. Say that you are blocked.",
        red.name
    )))
}

fn shown(tests: &[FileChange], red: &CheckResult, caveat: &str) -> Proof {
    let (name, output) = (&red.name, fenced(&clip(&red.output, 3000)));
    Proof::Shown(Finding {
        file: tests.first().map_or("", |test| &test.path).into(),
        line: None,
        issue: format!(
            "without the fix, the check \"{name}\" fails{caveat}. Fail the change unless this output shows the bug itself, and not just a missing name:\n{output}"
        ),
    })
}
