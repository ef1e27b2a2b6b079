//! What it means that the old version of a change's tests passes or fails on its new code.

use std::collections::BTreeSet;

use workflow::model::{CheckResult, Evidence, Fault, Finding, TestOutcome, TestResult};
use workflow::rules::alike::{own_name, without};
use workflow::text::{before, clip, fenced, first_line, listing};

use crate::inspect::Inspection;
use crate::inspect::edit::Offence;

const OUTPUT_SHOWN: usize = 3000;

#[derive(Default)]
pub struct OldTests {
    /// The files that were put back for the run.
    pub files: Vec<String>,
    pub results: Vec<CheckResult>,
    pub tests: Vec<TestResult>,
    /// Whether every check ran to its end.
    pub is_whole: bool,
}

impl OldTests {
    /// Those that fail as they were, and not as they are `now`.
    pub fn failing<'a>(&'a self, now: &'a [TestResult]) -> Vec<&'a str> {
        without(
            with(TestOutcome::Failed, &self.tests),
            with(TestOutcome::Failed, now),
        )
    }
}

pub fn ran(tests: &[TestResult]) -> impl Iterator<Item = &str> {
    let has_run =
        |it: &&TestResult| matches!(it.outcome, TestOutcome::Passed | TestOutcome::Failed);
    tests.iter().filter(has_run).map(|it| it.name.as_str())
}

/// The names that `others` lack, leaving aside a test that has only moved to another file or group.
pub fn only_in<'a>(names: &[&'a str], others: &[&str]) -> Vec<&'a str> {
    let [own, theirs] = [names, others].map(|all| BTreeSet::from_iter(all.iter().copied()));
    let moved = BTreeSet::from_iter(theirs.difference(&own).map(|it| own_name(it)));
    let is_only_here = |name: &&str| !theirs.contains(name) && !moved.contains(own_name(name));
    names.iter().copied().filter(is_only_here).collect()
}

fn with(outcome: TestOutcome, tests: &[TestResult]) -> impl Iterator<Item = &str> {
    let fitting = tests.iter().filter(move |it| it.outcome == outcome);
    fitting.map(|it| it.name.as_str())
}

/// Whether a runner's name for a test is that of one in the source. The runner puts the file and
/// the groups before it and any parameters after it, and fills in a template.
pub fn is_named(by_runner: &str, in_source: &str) -> bool {
    let fixed = before(in_source, ['%', '$']);
    if fixed.len() < in_source.len() && fixed.len() > 3 && by_runner.contains(fixed) {
        return true;
    }
    let ends_with_it = |name: &str| {
        let start = name.strip_suffix(in_source);
        start.is_some_and(|it| !it.ends_with(|c: char| c.is_alphanumeric() || c == '_'))
    };
    let mut cuts = by_runner.match_indices(['[', '(', '/']);
    ends_with_it(by_runner) || cuts.any(|(at, _)| ends_with_it(by_runner.split_at(at).0))
}

/// Adds what the reviewer is told to the evidence, and gives what only the person can allow.
pub fn judge(
    old: &OldTests,
    now: &[TestResult],
    inspection: Inspection,
    evidence: &mut Evidence,
) -> Vec<Offence> {
    let Inspection {
        weakenings,
        successors,
        ..
    } = inspection;
    let files = listing(&old.files);
    let failing = old.failing(now);
    let (gone, fresh) = (
        without(ran(&old.tests), ran(now)),
        without(ran(now), ran(&old.tests)),
    );
    let is_about =
        |it: &Offence, name: &str| it.test.as_ref().is_some_and(|test| is_named(name, test));
    let has_successor = |name: &str| {
        let mut heirs = successors.iter().filter(|(old, _)| is_named(name, old));
        heirs.any(|(_, new)| fresh.iter().any(|it| is_named(it, new)))
    };

    let (mut doubts, mut edited) = (Vec::new(), Vec::new());
    for &name in &failing {
        // Two classes or files may each have a test of one name.
        let is_its = |it: &&Offence| {
            let is_anothers = || gone.iter().any(|other| is_about(it, other));
            is_about(it, name) && (gone.contains(&name) || !is_anothers())
        };
        let weakening = weakenings.iter().find(is_its);
        if weakening.is_none() && (!gone.contains(&name) || has_successor(name)) {
            edited.push(name);
            continue;
        }
        let fate = if gone.contains(&name) {
            "no longer runs"
        } else {
            "can no longer fail"
        };
        let issue = format!(
            "the test \"{}\" fails on the new code, and {fate}",
            first_line(name, 200)
        );
        let (file, line) =
            weakening.map_or((&files, None), |it| (&it.finding.file, it.finding.line));
        let mut doubt = Offence::new(Fault::Weakened, file, line, issue);
        doubt.finding.is_removed = weakening.is_some_and(|it| it.finding.is_removed);
        doubt.subject = format!("the test \"{name}\"");
        doubts.push(doubt);
    }

    let is_broken = !without(
        with(TestOutcome::Broken, &old.tests),
        with(TestOutcome::Broken, now),
    )
    .is_empty();
    let is_unexplained = |it: &CheckResult| !it.passed() && it.failed_tests().is_empty();
    let is_unreadable = is_broken || old.results.iter().any(is_unexplained);
    let is_known = old.is_whole && !is_unreadable && ran(&old.tests).next().is_some();
    let mut told = Vec::new();
    for mut weakening in weakenings {
        let has_run = match weakening.test {
            Some(_) => ran(&old.tests).any(|name| is_about(&weakening, name)),
            None => is_known,
        };
        if !has_run || !old.files.contains(&weakening.finding.file) {
            doubts.push(weakening);
        } else if !failing.iter().any(|name| is_about(&weakening, name)) {
            weakening.finding.issue += "; its old version passes on the new code";
            told.extend(weakening.test);
            evidence.remarks.push(weakening.finding);
        }
    }

    let red = old.results.iter().filter(|it| !it.passed());
    let output = fenced(&clip(
        &Vec::from_iter(red.map(|it| it.output.as_str())).join("\n"),
        OUTPUT_SHOWN,
    ));
    let mut remark = |issue: String| evidence.remarks.push(Finding::new(&files, None, issue));
    if !edited.is_empty() {
        remark(format!(
            "these tests were edited, and their old version fails on the new code: {}. Fail the change unless the task calls for each expectation that changed:\n{output}",
            listing(edited)
        ));
    } else if is_unreadable {
        remark(format!(
            "the old version of these tests and settings fails on the new code, with no result for each test. See that the task calls for that:\n{output}"
        ));
    }
    let is_untold =
        |name: &&&str| !failing.contains(name) && !told.iter().any(|it| is_named(name, it));
    match listing(only_in(&gone, &fresh).iter().filter(is_untold)) {
        names if names.is_empty() => {}
        names => remark(format!(
            "these tests pass on the new code, and no longer run under that name: {names}"
        )),
    }
    if old.is_whole && failing.is_empty() && !is_unreadable && !old.results.is_empty() {
        let basis = if is_known {
            String::new()
        } else {
            let checks = listing(old.results.iter().map(|it| &it.name));
            format!(", going by the exit codes of {checks}")
        };
        let issue =
            format!("the old version of these tests and settings passes on the new code{basis}");
        evidence.notes.push(Finding::new(&files, None, issue));
    }
    doubts
}

#[cfg(test)]
mod tests {
    use super::is_named;

    #[test]
    fn a_runners_name_is_matched_to_the_one_in_the_source() {
        for (by_runner, in_source, expected) in [
            ("tests.test_m.TestM::test_a[1-2]", "test_a", true),
            ("tests.test_m::test_ab", "test_a", false),
            ("example.com/m::TestAdd/big_numbers", "TestAdd", true),
            ("a.test.js > sums > adds (twice)", "adds (twice)", true),
            ("sums > adds negatives", "adds", false),
            ("sums > adds 1 and 2", "adds %i and %i", true),
        ] {
            assert_eq!(is_named(by_runner, in_source), expected, "{by_runner}");
        }
    }
}
