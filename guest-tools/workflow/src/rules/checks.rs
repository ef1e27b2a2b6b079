//! Asking for the project's checks on a tree, and telling whose fault a failure is.

use std::collections::BTreeSet;

use crate::calls::{Draft, Flow, Stop};
use crate::config::{Check, Config, When};
use crate::ids::{TaskId, TreeId};
use crate::model::{
    Blame, CheckJob, CheckReport, CheckResult, CheckStatus, Checked, Effect, FileChange, Job,
    JobResult, Probe, Purpose, Site,
};
use crate::text::excerpt;
use crate::{paths, text};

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

fn key(tree: &TreeId, check: &Check) -> String {
    let folder = check.cwd.as_deref().unwrap_or("");
    text::digest([&**tree, &check.name, &check.run, folder])
}

/// The keys under which the checks that passed are remembered.
pub fn green_keys(Checked { job, report, .. }: &Checked) -> Vec<String> {
    let green = || report.results.iter().filter(|result| result.passed());
    let has_passed = |check: &&Check| green().any(|result| result.name == check.name);
    let passed = job.checks.iter().filter(has_passed);
    passed.map(|check| key(&report.after, check)).collect()
}

impl Draft<'_> {
    /// Asks for the job's checks, but for those of a task that already passed on its tree.
    pub fn request_checks(&mut self, task: Option<&TaskId>, mut job: CheckJob, purpose: Purpose) {
        let green = &self.run.tree.green;
        let is_known = |it: &&Check| job.task.is_some() && green.contains(&key(&job.tree, it));
        let known = job.checks.iter().filter(is_known);
        job.known = known.map(|check| check.name.clone()).collect();
        self.request(task, Effect::Checks(job), purpose);
    }
}

impl CheckReport {
    /// As it is stored: with the results that were known,
    /// and only the output that tells of a failure.
    pub fn completed(mut self, job: &CheckJob) -> Self {
        for result in &mut self.results {
            result.output = match result.passed() {
                true => String::new(),
                false => excerpt::excerpt(&result.output),
            };
        }
        let known = |name: &String| CheckResult {
            name: name.clone(),
            status: CheckStatus::Passed,
            exit_code: Some(0),
            output: String::new(),
            millis: 0,
        };
        self.results.splice(..0, job.known.iter().map(known));
        self
    }
}

impl Job {
    /// The checks that it ran, and their report.
    pub fn checks(&self) -> Flow<(CheckJob, CheckReport)> {
        match (&self.effect, &self.result) {
            (Effect::Checks(job), Some(JobResult::Checked(report))) => {
                Ok((job.clone(), report.clone()))
            }
            _ => Err(Stop::Trouble("A job has no report of its checks.".into())),
        }
    }
}

pub enum Progress {
    Run(CheckJob, Probe),
    Done(Box<Checked>),
}

/// Goes on from a job's report:
/// a red check is run once more, and then on the base that `base_for` gives for it.
pub fn follow(
    probe: Probe,
    job: &Job,
    base_for: impl FnOnce(&CheckResult) -> Flow<Option<TreeId>>,
) -> Flow<Progress> {
    let (job, report) = job.checks()?;
    let latest = report.results.last().cloned();
    let mut checked = match &probe {
        Probe::First => Box::new(Checked {
            last: report.after.clone(),
            job,
            report: report.clone(),
            blame: Blame::Change,
        }),
        Probe::Again(checked) | Probe::OnBase(checked) => checked.clone(),
    };
    let Some(red) = checked.red().cloned() else {
        return Ok(Progress::Done(checked));
    };
    let mut alone = checked.job.clone();
    alone.checks.retain(|check| check.name == red.name);
    match probe {
        Probe::First if red.status == CheckStatus::Failed => {
            return Ok(Progress::Run(alone, Probe::Again(checked)));
        }
        // A second wait for a check that hung would cost more than it could tell.
        Probe::First => {}
        Probe::Again(_) => {
            checked.last = report.after;
            if latest.is_some_and(|it| it.passed()) {
                checked.blame = Blame::Flaky;
                return Ok(Progress::Done(checked));
            }
        }
        Probe::OnBase(_) => {
            if latest.is_some_and(|before| fails_alike(&before, &red)) {
                checked.blame = Blame::AlreadyRed;
            }
            return Ok(Progress::Done(checked));
        }
    }
    let Some(base) = base_for(&red)? else {
        return Ok(Progress::Done(checked));
    };
    (alone.tree, alone.site) = (base, Site::Copy);
    Ok(Progress::Run(alone, Probe::OnBase(checked)))
}

/// A base may fail for a reason of its own: the task's test is not there yet, or its copy lacks an
/// ignored file. It only excuses the change where most of what it printed is still being printed,
/// and no new failure is.
fn fails_alike(before: &CheckResult, now: &CheckResult) -> bool {
    let steady = |line: &str| {
        let is_no_path = |word: &&str| !word.contains(['/', '\\']);
        let words = line.split_whitespace().filter(is_no_path);
        words.collect::<String>().replace(char::is_numeric, "")
    };
    let lines = |output: &str, is_wanted: fn(&str) -> bool| -> BTreeSet<String> {
        let wanted = output.lines().filter(|line| is_wanted(line)).map(steady);
        let has_words = |line: &String| line.contains(char::is_alphabetic);
        wanted.filter(has_words).collect()
    };
    let old = lines(&before.output, |_| true);
    let new = lines(&now.output, |_| true);
    (before.status, before.exit_code) == (now.status, now.exit_code)
        && old.is_empty() == new.is_empty()
        && lines(&now.output, excerpt::tells_of_failure).is_subset(&old)
        && old.intersection(&new).count() * 5 >= old.len() * 4
}

#[cfg(test)]
mod tests {
    use super::*;

    fn red(output: &str) -> CheckResult {
        CheckResult {
            name: "test".into(),
            status: CheckStatus::Failed,
            exit_code: Some(1),
            output: output.into(),
            millis: 1,
        }
    }

    fn are_alike(before: &str, now: &str) -> bool {
        fails_alike(&red(before), &red(now))
    }

    #[test]
    fn times_and_folders_do_not_tell_two_failures_apart() {
        let now = "FAIL adds at /b/c/x.js (7 ms)\nok new test";
        assert!(are_alike("FAIL adds at /a/x.js (12 ms)", now));
        assert!(are_alike("", ""));
    }

    #[test]
    fn a_base_that_fails_for_another_reason_is_no_excuse() {
        assert!(!are_alike("Cannot find module left-pad", "FAIL adds"));
        assert!(!are_alike("", "FAIL adds"));
        assert!(!are_alike("FAIL adds", "FAIL adds\nFAIL subtracts"));
    }
}
