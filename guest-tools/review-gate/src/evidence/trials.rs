//! The extra runs that judge a change's tests: the old tests on the new code, the base for its
//! list of tests, and the new tests on the old code.

use workflow::calls::{Flow, Trees};
use workflow::config::Check;
use workflow::ids::TreeId;
use workflow::model::{
    CheckJob, CheckResult, CheckStatus, Evidence, FileChange, Finding, Site, TestOutcome,
    TestResult,
};
use workflow::paths::{self, kinds};
use workflow::rules::alike::without;
use workflow::rules::bench::{Bench, Benched};
use workflow::rules::recorded;
use workflow::text::listing;

use crate::change::case::Case;
use crate::evidence::old_tests::{self, OldTests, ran};
use crate::evidence::reproduction::tests_in;
use crate::inspect::edit::{Offence, finding};
use crate::inspect::{self, Inspection};

/// How many files are put back one at a time, to find which of them hides a test.
const SUSPECTS: usize = 4;
const THE_TESTS: &str = "the tests";

struct Trials<'a, 'b> {
    case: Case<'a>,
    bench: &'b mut Bench<'a>,
    base: &'a TreeId,
    /// The results on the change itself.
    own: Vec<CheckResult>,
    millis_left: u32,
    left_out: Vec<Finding>,
}

/// The files of a change, by what they can do to its tests.
#[derive(Default)]
struct Sorted {
    /// Test files and settings that were there before, and new settings.
    steering: Vec<FileChange>,
    new_tests: Vec<FileChange>,
    /// Neither tests nor source, such as manifests and data.
    other: Vec<FileChange>,
}

fn sort(Case { run, task, .. }: Case, files: &[FileChange], inspection: &Inspection) -> Sorted {
    let mut sorted = Sorted::default();
    for file in files {
        let path = &*file.path;
        let is_source = kinds::is_source(path) && !path.contains(".config.");
        if inspect::may_weaken(run, task, path)
            || kinds::is_prose(path)
            || run.config.is_derived(path)
        {
            continue;
        }
        if inspection.settings.iter().any(|it| it == path) || paths::extension(path) == "sh" {
            sorted.steering.push(file.clone());
        } else if kinds::is_surely_test(path) || paths::extension(path) == "snap" {
            match file.before {
                Some(_) => sorted.steering.push(file.clone()),
                None => sorted.new_tests.push(file.clone()),
            }
        } else if !is_source {
            sorted.other.push(file.clone());
        }
    }
    sorted
}

fn tests_of(git: &dyn Trees, results: &[CheckResult]) -> Flow<Vec<TestResult>> {
    let lists = results.iter().map(|it| recorded::tests(git, it));
    Ok(lists
        .collect::<Flow<Vec<_>>>()?
        .into_iter()
        .flatten()
        .flatten()
        .collect())
}

/// Adds what the reviewer is told to the evidence, and gives what only the person can allow.
pub fn run<'a>(
    case: Case<'a>,
    bench: &mut Bench<'a>,
    due: &[Check],
    inspection: Inspection,
    evidence: &mut Evidence,
) -> Benched<Vec<Offence>> {
    let Case { git, run, task } = case;
    let (base, files) = (&task.require_baseline()?.base, evidence.files.clone());
    let mut trials = Trials {
        case,
        bench,
        base,
        own: evidence.checks.clone(),
        millis_left: run.config.review.extra_run_seconds * 1000,
        left_out: Vec::new(),
    };
    let Sorted {
        steering,
        new_tests,
        other,
    } = sort(case, &files, &inspection);
    let (now, by_test) = (tests_of(git, &evidence.checks)?, trials.with_tests(due)?);
    let has_settings = steering.iter().any(|it| !kinds::is_surely_test(&it.path));
    let testing = if by_test.is_empty() { due } else { &by_test };

    let mut old = OldTests::default();
    if !steering.is_empty() {
        let checks = if has_settings { due } else { testing };
        old = trials.old_tests(&files, [&steering[..], &new_tests].concat(), checks)?;
    }
    let is_unlisted = !other.is_empty() || (steering.is_empty() && !new_tests.is_empty());
    let on_base = trials.list_on_base(&by_test, is_unlisted)?;
    let vanished = |old: &OldTests| {
        let is_listed = ran(&now).chain(old.tests.iter().map(|it| it.name.as_str()));
        Vec::from_iter(
            without(ran(&on_base), is_listed)
                .into_iter()
                .map(String::from),
        )
    };
    // Any of the other files may be what hides them, or the very code that they would fail on.
    let singly = other
        .chunks(1)
        .take(if other.len() > 1 { SUSPECTS } else { 0 });
    for suspects in singly.chain([&other[..]]).filter(|_| is_unlisted) {
        if vanished(&old).is_empty() {
            break;
        }
        let wider =
            trials.old_tests(&files, [&steering, &new_tests, suspects].concat(), testing)?;
        if vanished(&wider).len() < vanished(&old).len() {
            old = wider;
        }
    }
    if let names @ [_, ..] = &*vanished(&old) {
        let issue = format!(
            "these ran before the change, and no longer run: {}",
            listing(names)
        );
        evidence.remarks.push(finding(THE_TESTS, None, issue));
    }

    let earlier = ran(&on_base).chain(ran(&old.tests));
    let earlier = Vec::from_iter(earlier);
    let added = Vec::from_iter(ran(&now).filter(|name| !earlier.contains(name)));
    let has_new_tests = match by_test.is_empty() {
        true => inspection.adds_tests,
        false => !added.is_empty(),
    };
    if has_new_tests {
        evidence
            .notes
            .extend(trials.new_tests(&files, &added, testing)?);
    }
    let mut doubts = old_tests::judge(&old, &now, inspection, evidence);
    for doubt in doubts.extract_if(.., |it| run.is_waived(it.fault, &it.subject, task)) {
        evidence.remarks.push(doubt.allowed());
    }
    trials.left_out.dedup();
    evidence.remarks.extend(trials.left_out);
    Ok(doubts)
}

impl Trials<'_, '_> {
    /// The checks that give results by test, or did when they were last recorded.
    fn with_tests(&self, due: &[Check]) -> Flow<Vec<Check>> {
        let mut checks = Vec::new();
        for check in due {
            let now = self.own.iter().find(|it| it.name == check.name).cloned();
            let latest = recorded::latest(self.case.git, check)?;
            if now.iter().chain(&latest).any(|it| it.tests.is_some()) {
                checks.push(check.clone());
            }
        }
        Ok(checks)
    }

    /// Gives no results for what there is no time for.
    fn run(&mut self, what: &str, tree: &TreeId, checks: &[Check]) -> Benched<Vec<CheckResult>> {
        let is_due = |it: &&CheckResult| checks.iter().any(|check| check.name == it.name);
        let likely: u32 = self.own.iter().filter(is_due).map(|it| it.millis).sum();
        let mut results = Vec::new();
        if likely < self.millis_left && !checks.is_empty() {
            let seconds = Some(self.millis_left.div_ceil(1000));
            let job = CheckJob {
                seconds,
                ..self.bench.on_copy(tree, checks)
            };
            results = self.bench.cached_results(job)?;
        }
        let took = results.iter().map(|it| it.millis).sum();
        self.millis_left = self.millis_left.saturating_sub(took);
        results.retain(|it| it.status != CheckStatus::TimedOut);
        if results.len() < checks.len() {
            let issue =
                format!("for lack of time (review.extra_run_seconds), Pawl left out {what}");
            self.left_out.push(finding(THE_TESTS, None, issue));
        }
        Ok(results)
    }

    fn old_tests(
        &mut self,
        change: &[FileChange],
        files: Vec<FileChange>,
        checks: &[Check],
    ) -> Benched<OldTests> {
        let git = self.case.git;
        let code = Vec::from_iter(change.iter().filter(|it| !it.is_among(&files)).cloned());
        let results = self.run(
            "running the old tests on the new code",
            &git.with(self.base, &code)?,
            checks,
        )?;
        Ok(OldTests {
            tests: tests_of(git, &results)?,
            is_whole: results.len() == checks.len(),
            files: files
                .into_iter()
                .filter(|it| {
                    it.before.is_some()
                        || !kinds::is_surely_test(&it.path)
                        || it.path.ends_with("conftest.py")
                })
                .map(|it| it.path.0)
                .collect(),
            results,
        })
    }

    /// As it is on record. Failing that, from a run if `may_run`, or else the latest list.
    fn list_on_base(&mut self, checks: &[Check], may_run: bool) -> Benched<Vec<TestResult>> {
        let git = self.case.git;
        let (mut results, mut unknown) = (Vec::new(), Vec::new());
        for check in checks {
            match recorded::result(git, &Site::Project, self.base, check)? {
                Some(result) => results.push(result),
                None if may_run => unknown.push(check.clone()),
                None => results.extend(recorded::latest(git, check)?),
            }
        }
        results.extend(self.run("listing the tests of the base", self.base, &unknown)?);
        Ok(tests_of(git, &results)?)
    }

    /// Which of the added tests pass on the old code.
    fn new_tests(
        &mut self,
        change: &[FileChange],
        added: &[&str],
        checks: &[Check],
    ) -> Benched<Option<Finding>> {
        let (git, files) = (self.case.git, tests_in(change));
        let Some(first) = files.first().filter(|_| files.len() < change.len()) else {
            return Ok(None);
        };
        let results = self.run(
            "running the new tests on the old code",
            &git.with(self.base, &files)?,
            checks,
        )?;
        let mut passing = tests_of(git, &results)?;
        passing.retain(|it| it.outcome == TestOutcome::Passed && added.contains(&it.name.as_str()));
        let issue = match listing(passing.iter().map(|it| &it.name)) {
            _ if results.is_empty() => return Ok(None),
            names if !names.is_empty() => {
                format!("these new tests pass without the change too: {names}")
            }
            _ if results.iter().all(CheckResult::passed) && added.is_empty() => {
                "by their exit code, the checks pass with the new tests on the old code too".into()
            }
            _ => return Ok(None),
        };
        Ok(Some(finding(&first.path, None, issue)))
    }
}
