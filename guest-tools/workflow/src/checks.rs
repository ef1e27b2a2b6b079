//! Running the project's checks on a tree, and telling whose fault a failure is.

use std::collections::BTreeSet;

use crate::*;

/// The checks that have something to say about a change to these files.
pub fn relevant(config: &Config, changed: &[&String], when: Moment) -> Vec<Check> {
    let is_touched = |check: &Check| {
        changed
            .iter()
            .any(|path| paths::any_matches(&check.paths, path))
    };
    let applies =
        |check: &&Check| check.when == when && (check.paths.is_empty() || is_touched(check));
    config.checks.iter().filter(applies).cloned().collect()
}

fn key(tree: &str, check: &Check) -> String {
    change::digest([
        tree,
        &check.name,
        &check.run,
        check.cwd.as_deref().unwrap_or(""),
    ])
}

/// The cache keys of the checks that passed on a tree.
pub fn green_keys(tree: &str, checks: &[Check], results: &[CheckResult]) -> Vec<String> {
    let passed = |check: &&Check| {
        results
            .iter()
            .any(|it| it.name == check.name && it.status == CheckStatus::Passed)
    };
    checks
        .iter()
        .filter(passed)
        .map(|check| key(tree, check))
        .collect()
}

/// Runs the job's checks in order, but for those of a task that already passed on its tree.
pub fn run(turn: &Turn, job: &CheckJob) -> Flow<CheckReport> {
    let green = &turn.run()?.green;
    let (cached, fresh): (Vec<Check>, Vec<Check>) = job
        .checks
        .iter()
        .cloned()
        .partition(|check| !job.task.is_empty() && green.contains(&key(&job.tree, check)));
    let mut report = CheckReport {
        results: Vec::new(),
        after: job.tree.clone(),
    };
    if !fresh.is_empty()
        && let Performed::Checked(ran) = turn.perform(Effect::Checks(CheckJob {
            checks: fresh,
            ..job.clone()
        }))?
    {
        report = ran;
    }
    for result in &mut report.results {
        result.output = if result.status == CheckStatus::Passed {
            String::new()
        } else {
            excerpt::excerpt(&result.output)
        };
    }
    let known = |check: Check| CheckResult {
        name: check.name,
        status: CheckStatus::Passed,
        exit_code: Some(0),
        output: String::new(),
        millis: 0,
    };
    report.results.splice(..0, cached.into_iter().map(known));
    Ok(report)
}

#[derive(Debug, PartialEq)]
pub enum Blame {
    Change,
    Flaky,
    AlreadyRed,
}

impl Blame {
    pub fn excuse(&self, run: &Run) -> &'static str {
        match self {
            Self::Change => "",
            Self::Flaky => "It passed when run again, so it is flaky.",
            Self::AlreadyRed if run.is_isolated() => {
                "It was already red before this work, in a worktree. If it passes in your own tree, add what the worktree lacks to \"worktree\" in pawl.json, and run `pawl approve --reload-config`."
            }
            Self::AlreadyRed => "It was already red without this work.",
        }
    }
}

/// Runs a failed check once more, then on `base` where one is given.
pub fn blame(turn: &Turn, job: &CheckJob, failed: &CheckResult, base: Option<&str>) -> Flow<Blame> {
    let checks = job
        .checks
        .iter()
        .filter(|check| check.name == failed.name)
        .cloned()
        .collect();
    let again = CheckJob {
        checks,
        round: job.round + 1,
        ..job.clone()
    };
    let result_of = |job: &CheckJob| Ok::<_, turn::Stop>(run(turn, job)?.results.pop());
    // A second wait for a check that hung would cost more than it could tell.
    if failed.status == CheckStatus::Failed
        && result_of(&again)?.is_some_and(|it| it.status == CheckStatus::Passed)
    {
        return Ok(Blame::Flaky);
    }
    let Some(base) = base else {
        return Ok(Blame::Change);
    };
    let before = result_of(&CheckJob {
        tree: base.to_owned(),
        on_copy: true,
        ..again
    })?;
    Ok(
        if before.is_some_and(|before| fails_alike(&before, failed)) {
            Blame::AlreadyRed
        } else {
            Blame::Change
        },
    )
}

/// A base may fail for a reason of its own: the task's test is not there yet, or its copy lacks an ignored file.
/// It only excuses the change where most of what it printed is still being printed, and no new failure is.
fn fails_alike(before: &CheckResult, now: &CheckResult) -> bool {
    let lines = |output: &str| -> BTreeSet<String> {
        let steady = |word: &&str| !word.contains(['/', '\\']);
        let line = |line: &str| {
            line.split_whitespace()
                .filter(steady)
                .collect::<String>()
                .replace(char::is_numeric, "")
        };
        output
            .lines()
            .map(line)
            .filter(|line| line.contains(char::is_alphabetic))
            .collect()
    };
    let (old, new) = (lines(&before.output), lines(&now.output));
    let failures: Vec<&str> = now
        .output
        .lines()
        .filter(|line| excerpt::tells_of_failure(line))
        .collect();
    (before.status, before.exit_code) == (now.status, now.exit_code)
        && old.is_empty() == new.is_empty()
        && lines(&failures.join("\n")).is_subset(&old)
        && old.intersection(&new).count() * 5 >= old.len() * 4
}

impl CheckResult {
    pub fn headline(&self) -> String {
        match (self.status, self.exit_code) {
            (CheckStatus::Passed, _) => format!("The check \"{}\" passed.", self.name),
            (CheckStatus::TimedOut, _) => {
                format!(
                    "The check \"{}\" timed out after {} s.",
                    self.name,
                    self.millis / 1000
                )
            }
            (CheckStatus::Failed, Some(code)) => {
                format!("The check \"{}\" failed with exit code {code}.", self.name)
            }
            (CheckStatus::Failed, None) => {
                format!("The check \"{}\" failed: a signal ended it.", self.name)
            }
        }
    }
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

    #[test]
    fn times_and_folders_do_not_tell_two_failures_apart() {
        assert!(fails_alike(
            &red("FAIL adds at /a/x.js (12 ms)"),
            &red("FAIL adds at /b/c/x.js (7 ms)\nok new test")
        ));
        assert!(fails_alike(&red(""), &red("")));
    }

    #[test]
    fn a_base_that_fails_for_another_reason_is_no_excuse() {
        assert!(!fails_alike(
            &red("Cannot find module left-pad"),
            &red("FAIL adds")
        ));
        assert!(!fails_alike(&red(""), &red("FAIL adds")));
        assert!(!fails_alike(
            &red("FAIL adds"),
            &red("FAIL adds\nFAIL subtracts")
        ));
    }
}
