//! Where a run stands and what it came to, for the person.

use std::collections::BTreeMap;
use std::slice::from_ref;

use crate::config::Check;
use crate::ids::FilePath;
use crate::model::{CheckResult, Dispatch, FileChange, Phase, Role, Run, Task, Verdict};
use crate::paths::CONFIG_FILE;
use crate::text::{clip, count, distinct, duration, first_line, joined, listing, one_line};
use crate::wording::evidence::checks_summary;

const REMARKS_SHOWN: usize = 20;

fn labelled(label: &str, text: String) -> Option<String> {
    (!text.is_empty()).then(|| format!("{label}: {}.", text.trim_end_matches('.')))
}

fn with_tests(check: &CheckResult) -> String {
    let ran = check.tests.as_ref().filter(|_| check.passed());
    let tests = ran.map(|it| format!(" ({})", count(it.passed as usize, "test")));
    checks_summary(from_ref(check)) + &tests.unwrap_or_default()
}

impl Run {
    /// Where the run stands as this dispatch begins.
    pub fn step(&self, dispatch: &Dispatch) -> String {
        let took = duration(dispatch.at.saturating_sub(self.started_at));
        let mut parts = match self.task_of(dispatch) {
            None => vec!["Planning".into()],
            Some(task) if dispatch.role == Role::Coder => {
                let attempt = Some(task.attempts.failed + 1).filter(|it| *it > 1);
                let attempt = attempt.map(|it| format!(", attempt {it}"));
                vec![format!(
                    "Coding {}{}",
                    task.id(),
                    attempt.unwrap_or_default()
                )]
            }
            Some(task) => vec![
                format!("Reviewing {}", task.id()),
                checks_summary(task.checks()),
            ],
        };
        let (done, all) = (self.done().count(), self.tasks.len());
        parts.extend((all > 1).then(|| format!("{done} of {all} tasks done")));
        parts.push(format!("{took} and {} so far", self.spend));
        parts.join("; ")
    }

    /// For a run that has just ended.
    pub fn closing(&self, now: u64) -> Vec<String> {
        let took = duration(now.saturating_sub(self.started_at));
        let goal = first_line(&self.request.goal, 100);
        let mut lines = vec![match self.phase() {
            Phase::Done => format!("Done in {took}: {goal}"),
            _ => format!("Not done, after {took}: {goal}"),
        }];
        lines.extend(self.reason().map(|it| clip(&one_line(it), 600)));
        let left = self.unreviewed().flat_map(Task::changed_files);
        lines.extend(labelled("Left in your files, unreviewed", listing(left)));
        lines.extend(
            self.unlanded()
                .map(|it| format!("Not in your files, but on {it}:")),
        );
        match self.done().next() {
            Some(_) => lines.extend(self.outcome()),
            None => lines.extend(self.cost()),
        }
        lines
    }

    /// Its files, checks, verdicts and cost, line by line.
    pub fn outcome(&self) -> Vec<String> {
        let changed = labelled("Changed", listing(self.changed_files()));
        let waivers = self.waivers.iter().filter(|it| !it.is_approval);
        let waived = labelled("Waived in this run", listing(waivers));
        let lines = changed.into_iter().chain(waived);
        lines.chain(self.evidence()).chain(self.cost()).collect()
    }

    /// The same without the files, waivers and cost.
    pub(super) fn evidence(&self) -> Vec<String> {
        let reviews = distinct(self.done().map(|task| self.review_of(task)));
        let is_missing = |it: &&Check| self.config.checks.iter().all(|own| own.run != it.run);
        let missing = self
            .offered
            .iter()
            .filter(is_missing)
            .map(|it| format!("`{}`", it.run));
        // Pawl writes a check that it has offered.
        let is_persons = |path: &&FilePath| self.offered.is_empty() || path.0 != CONFIG_FILE;
        let before = [self.checks_line(), labelled("Review", listing(reviews))];
        let after = [
            labelled(
                "Edited by hand meanwhile",
                listing(self.tree.persons_edits.iter().filter(is_persons)),
            ),
            labelled(
                "Not under \"checks\" in pawl.json, and so not run",
                listing(missing),
            ),
        ];
        let lines = before.into_iter().flatten().chain(self.remarks());
        lines.chain(after.into_iter().flatten()).collect()
    }

    fn cost(&self) -> Option<String> {
        let calls = count(self.spend.steps as usize, "model call");
        labelled("Cost", format!("{} for {calls}", self.spend))
    }

    /// Each file once, with the lines of all the finished tasks.
    fn changed_files(&self) -> Vec<FileChange> {
        let mut files = BTreeMap::<_, FileChange>::new();
        for file in self.done().flat_map(Task::changed_files) {
            let add = |it: &mut FileChange| {
                (it.added, it.removed) = (it.added + file.added, it.removed + file.removed);
            };
            files
                .entry(&file.path)
                .and_modify(add)
                .or_insert(file.clone());
        }
        files.into_values().collect()
    }

    /// Each check's last result.
    fn checks_line(&self) -> Option<String> {
        let (label, checks) = match self.integration().and_then(|it| it.checks.as_ref()) {
            Some(together) => ("Checks on the combined result", together.iter().collect()),
            None => {
                let tasks = self.done_in_order().into_iter();
                ("Checks", Vec::from_iter(tasks.flat_map(Task::checks)))
            }
        };
        let last = BTreeMap::from_iter(checks.into_iter().map(|it| (&it.name, it)));
        match last.is_empty() {
            true => labelled(label, checks_summary(&[])),
            false => labelled(label, listing(last.into_values().map(with_tests))),
        }
    }

    /// What the reviewers said of the changes that passed, a panel's minority too.
    fn remarks(&self) -> Vec<String> {
        let of_verdict = |task: &Task, it: &Verdict| {
            let doubt = if it.passed { "" } else { ", who failed it" };
            let findings = it.findings.iter().map(ToString::to_string);
            let said = Some(it.summary.clone()).filter(|it| !it.is_empty());
            let said = joined(said.into_iter().chain(findings), " ");
            let line = format!("The reviewer of {}{doubt}: {said}", task.id());
            (!said.is_empty()).then(|| clip(&one_line(&line), 4000))
        };
        let verdicts = |task| Task::verdicts_on_change(task).map(move |it| (task, it));
        let mut all = Vec::from_iter(self.done().flat_map(verdicts));
        all.sort_by_key(|(_, it)| it.findings.is_empty());
        let mut lines = Vec::from_iter(all.iter().filter_map(|(task, it)| of_verdict(task, it)));
        if let more @ 1.. = lines.len().saturating_sub(REMARKS_SHOWN) {
            lines.truncate(REMARKS_SHOWN);
            lines.push(format!("`pawl report` has {more} more reviews."));
        }
        lines
    }
}
