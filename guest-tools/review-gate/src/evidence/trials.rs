//! The extra runs that judge a change's tests: the old tests on the new code, the base for its
//! list of tests, and the new tests on the old code.

use workflow::calls::{Flow, Trees};
use workflow::config::{Check, When};
use workflow::ids::TreeId;
use workflow::model::{
    CheckJob, CheckResult, CheckStatus, Evidence, Fault, FileChange, Finding, Site, TestOutcome,
    TestResult,
};
use workflow::paths::kinds;
use workflow::rules::alike::{own_name, without};
use workflow::rules::bench::{Bench, Benched};
use workflow::rules::{checks, recorded};
use workflow::text::{distinct, listing};

use crate::change::case::Case;
use crate::evidence::old_tests::{self, OldTests, is_named, ran};
use crate::evidence::reproduction::tests_in;
use crate::evidence::sorted::{Sorted, sort};
use crate::inspect::Inspection;
use crate::inspect::edit::Offence;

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
    /// Whether the list of the base's tests is from the base itself.
    is_list_exact: bool,
    left_out: Vec<Finding>,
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
        is_list_exact: true,
        left_out: Vec::new(),
    };
    let sorted = sort(case, &files, &inspection);
    let (steering, mut due) = (&sorted.steering, due.to_vec());
    let has_settings = steering.iter().any(|it| !kinds::is_surely_test(&it.path));
    if has_settings || (!steering.is_empty() && trials.with_tests(&due)?.is_empty()) {
        let mut late = checks::relevant(&run.config, &files, &[When::End]);
        late.retain(|it| !due.contains(it));
        let results = trials.run(
            "the checks kept for the end",
            &git.with(base, &files)?,
            &late,
        )?;
        late.retain(|check| results.iter().any(|it| it.name == check.name));
        trials.own.extend(results);
        due.extend(late);
    }
    let (now, by_test) = (tests_of(git, &trials.own)?, trials.with_tests(&due)?);
    let testing = if by_test.is_empty() { &due } else { &by_test };

    let mut old = OldTests::default();
    if !steering.is_empty() {
        let checks = if has_settings { &due } else { testing };
        old = trials.old_tests(&files, [&steering[..], &sorted.new_tests].concat(), checks)?;
    }
    let is_unlisted = !sorted.other.is_empty()
        || (steering.is_empty() && !sorted.new_tests.is_empty())
        || old.results.iter().any(CheckResult::is_partial);
    let base_results = trials.results_on_base(&by_test, is_unlisted)?;
    let on_base = tests_of(git, &base_results)?;
    let (old, vanished) = trials.search(&files, &sorted, old, [&on_base, &now], testing)?;
    if trials.is_list_exact {
        evidence.extra_runs.base = base_results;
    }
    evidence.extra_runs.old_tests_on_new_code = old.results.clone();
    let when = match trials.is_list_exact {
        true => "before the change",
        false => "when Pawl last listed the tests",
    };
    let issue = format!(
        "these ran {when}, and no longer run: {}",
        listing(&vanished)
    );
    let is_moved = |name: &String| {
        ran(&now).any(|it| own_name(it) == own_name(name))
            || inspection
                .successors
                .iter()
                .any(|(old, new)| old != new && is_named(name, old))
    };
    // With no whole run of the old tests, nothing shows that they would pass.
    let is_untried = trials.is_list_exact && !steering.is_empty() && !old.is_whole;
    let mut untried = None;
    if is_untried && inspection.weakenings.is_empty() && !vanished.iter().all(is_moved) {
        untried = Some(Offence::new(Fault::Weakened, THE_TESTS, None, issue));
    } else if !vanished.is_empty() {
        evidence.remarks.push(Finding::new(THE_TESTS, None, issue));
    }

    let earlier = Vec::from_iter(ran(&on_base).chain(ran(&old.tests)));
    let added = old_tests::only_in(&Vec::from_iter(ran(&now)), &earlier);
    let mut edited = old.failing(&now);
    edited.retain(|name| ran(&now).any(|it| it == *name));
    let has_new_tests = match by_test.is_empty() {
        true => inspection.adds_tests,
        false => !added.is_empty() || !edited.is_empty(),
    };
    if has_new_tests {
        trials.new_tests(&files, [&added, &edited], testing, evidence)?;
    }
    let mut doubts = old_tests::judge(&old, &now, inspection, evidence);
    doubts.extend(untried);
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
            self.left_out.push(Finding::new(THE_TESTS, None, issue));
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
            is_whole: results.len() == checks.len() && !results.iter().any(CheckResult::is_partial),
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

    /// As they are on record. Failing that, from a run if `may_run`, or else the latest ones.
    fn results_on_base(&mut self, checks: &[Check], may_run: bool) -> Benched<Vec<CheckResult>> {
        let git = self.case.git;
        let (mut results, mut unknown) = (Vec::new(), Vec::new());
        for check in checks {
            match recorded::result(git, &Site::Project, self.base, check)? {
                Some(result) => results.push(result),
                None if may_run => unknown.push(check.clone()),
                None => {
                    self.is_list_exact = false;
                    results.extend(recorded::latest(git, check)?);
                }
            }
        }
        results.extend(self.run("listing the tests of the base", self.base, &unknown)?);
        Ok(results)
    }

    /// Looks for the file that hides the base's tests which neither `old` nor the change has run.
    /// Gives the run that has most of them, and those that are still missing.
    fn search(
        &mut self,
        change: &[FileChange],
        Sorted {
            steering,
            new_tests,
            other,
            source,
        }: &Sorted,
        mut old: OldTests,
        [on_base, now]: [&[TestResult]; 2],
        checks: &[Check],
    ) -> Benched<(OldTests, Vec<String>)> {
        let missing = |old: &OldTests| {
            let listed = ran(now).chain(old.tests.iter().map(|it| it.name.as_str()));
            Vec::from_iter(without(ran(on_base), listed).into_iter().map(String::from))
        };
        let mut suspects = Vec::from_iter(other.chunks(1).take(SUSPECTS));
        suspects.extend((other.len() > 1).then_some(&other[..]));
        if self.is_list_exact && source.len() > 1 {
            suspects.extend(source.chunks(1).take(SUSPECTS));
        }
        for files in suspects {
            if missing(&old).is_empty() {
                break;
            }
            let wider = self.old_tests(change, [steering, new_tests, files].concat(), checks)?;
            // With source put back, a pass says nothing of the new code.
            let tells = !files.iter().any(|it| it.is_among(source))
                || wider.failing(now).len() > old.failing(now).len();
            if tells && missing(&wider).len() < missing(&old).len() {
                old = wider;
            }
        }
        let names = missing(&old);
        Ok((old, names))
    }

    /// Tells the reviewer which of the added and the edited tests pass on the old code.
    fn new_tests(
        &mut self,
        change: &[FileChange],
        [added, edited]: [&[&str]; 2],
        checks: &[Check],
        evidence: &mut Evidence,
    ) -> Benched<()> {
        let (git, files) = (self.case.git, tests_in(change));
        let Some(first) = files.first().filter(|_| files.len() < change.len()) else {
            return Ok(());
        };
        let what = "running the new tests on the old code";
        let results = self.run(what, &git.with(self.base, &files)?, checks)?;
        let there = tests_of(git, &results)?;
        evidence.extra_runs.new_tests_on_old_code = results.clone();
        let passing = |names: &[&str]| {
            let fits =
                |it: &&TestResult| it.outcome == TestOutcome::Passed && names.contains(&&*it.name);
            Some(listing(distinct(
                there.iter().filter(fits).map(|it| &it.name),
            )))
            .filter(|it| !it.is_empty())
        };
        let about = |issue: String| Finding::new(&first.path, None, issue);
        evidence.remarks.extend(passing(edited).map(|names| {
            about(format!("as edited, these pass on the old code and the new alike, so they ask for less than they did: {names}"))
        }));
        let unrun = listing(without(
            added.iter().copied(),
            there.iter().map(|it| &*it.name),
        ));
        let issue = match passing(added) {
            _ if results.is_empty() => return Ok(()),
            Some(names) => format!("these new tests pass without the change too: {names}"),
            None if !unrun.is_empty() => format!(
                "these new tests don't load on the old code, so some may not need the change: {unrun}"
            ),
            None if there.is_empty() && results.iter().all(CheckResult::passed) => {
                "by their exit code, the checks pass with the new tests on the old code too".into()
            }
            None => return Ok(()),
        };
        evidence.notes.push(about(issue));
        Ok(())
    }
}
