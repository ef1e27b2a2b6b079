//! Results by test: asking the usual test runners for them, and reading what they give.

mod compiled;
mod node;
mod reports;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::Result;
use tempfile::TempDir;
use workflow::model::{TestOutcome, TestResult};
use workflow::rules::alike::LEFT_OUT;
use workflow::text::clip;

use super::spelling::slashed;
use super::text;

const PRELOAD: &str = include_str!("../../../assets/report-tests.cjs");
const PYTEST_SETTINGS: [&str; 4] = ["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"];
const LONGEST_NAME: usize = 500;

/// With those from `go env -w`, which the variable would hide. None where there is no Go.
static GO_FLAGS: LazyLock<Option<String>> = LazyLock::new(|| {
    let mut go = Command::new("go");
    let output = go
        .args(["env", "GOFLAGS"])
        .current_dir(std::env::temp_dir())
        .output();
    Some(text::decode(&output.ok()?.stdout).trim().into())
});

/// Gathers the results of one run of a check.
pub struct Listener<'a> {
    inbox: TempDir,
    command: &'a str,
    folder: &'a Path,
    since: SystemTime,
}

impl<'a> Listener<'a> {
    pub fn new(command: &'a str, folder: &'a Path) -> Result<Self> {
        let inbox = tempfile::Builder::new().prefix("pawl-results").tempdir()?;
        let preload = inbox.path().join("report-tests.cjs");
        fs::write(&preload, PRELOAD)?;
        // By the clock that files go by.
        let since = preload.metadata()?.modified()?;
        Ok(Self {
            inbox,
            command,
            folder,
            since,
        })
    }

    fn pytest_report(&self) -> PathBuf {
        self.inbox.path().join("pytest.xml")
    }

    /// Cargo stops at the first test program that fails, and only a flag has it go on.
    pub fn command(&self) -> String {
        let mut command = self.command.to_owned();
        if !command.contains("fail-fast") && !command.contains(['"', '\'']) {
            for runner in ["cargo test ", "cargo nextest run "] {
                command =
                    format!("{command} ").replace(runner, &format!("{runner}--no-fail-fast "));
            }
        }
        command.trim_end().into()
    }

    /// Whether a check that has failed in no test may have failed because it was asked for them.
    pub fn may_be_to_blame(output: &str) -> bool {
        output.contains("unrecognized arguments: --junitxml") || output.contains("=== RUN ")
    }

    /// What has each runner report by test.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let inbox = slashed(self.inbox.path());
        let extended = |name, more: String| {
            let own = std::env::var(name).unwrap_or_default();
            (name, format!("{own} {more}").trim().to_owned())
        };
        let mut variables = vec![
            extended(
                "NODE_OPTIONS",
                format!("--require \"{inbox}/report-tests.cjs\""),
            ),
            ("PAWL_RESULTS", inbox),
        ];
        let settings = PYTEST_SETTINGS
            .iter()
            .filter_map(|it| text::read(&self.folder.join(it)).ok());
        let mut texts = settings.chain([self.command.to_owned()]);
        if !texts.any(|it| it.replace('-', "").contains("junitxml")) {
            let report = slashed(&self.pytest_report());
            variables.push(extended(
                "PYTEST_ADDOPTS",
                format!("--junitxml=\"{report}\" --continue-on-collection-errors"),
            ));
        }
        variables.extend(
            GO_FLAGS
                .as_ref()
                .map(|own| ("GOFLAGS", format!("{own} -test.v").trim().into())),
        );
        variables
    }

    /// Moves pytest's report aside, since a second pytest in the same check would write over it.
    pub fn collect(&self) {
        let aside = self
            .inbox
            .path()
            .join(format!("{:x}.xml", fastrand::u64(..)));
        fs::rename(self.pytest_report(), aside).ok();
    }

    /// Takes out the lines in which a runner says where it has written its report.
    pub fn tidy(&self, output: &str) -> String {
        let inbox = self
            .inbox
            .path()
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        output
            .split_inclusive('\n')
            .filter(|line| !line.contains(&*inbox))
            .collect()
    }

    /// None where no runner's results can be read. Names hold no path up to one of `roots`.
    pub fn results(
        &self,
        output: &str,
        has_passed: bool,
        roots: &[&Path],
    ) -> Option<Vec<TestResult>> {
        let asked = fs::read_dir(self.inbox.path())
            .into_iter()
            .flatten()
            .flatten();
        let mut asked = Vec::from_iter(asked);
        asked.sort_by_cached_key(|it| it.metadata().and_then(|it| it.modified()).ok());
        let mut lists = Vec::from_iter(asked.iter().filter_map(|it| reports::read(&it.path())));
        // A runner that one of the tests starts ends before the one that the check started.
        if let (true, [inner @ .., _]) = (has_passed, &mut lists[..]) {
            inner
                .iter_mut()
                .for_each(|list| list.retain(|it| !it.outcome.is_red()));
        }
        lists.extend(reports::unhandled(output).filter(|_| !has_passed && !lists.is_empty()));
        if !output.contains(LEFT_OUT) {
            let readers = [
                node::tap,
                node::spec,
                compiled::cargo,
                compiled::nextest,
                compiled::go,
            ];
            lists.extend(readers.iter().filter_map(|read| read(output)));
        }
        if lists.is_empty() {
            lists.extend(reports::printed(output));
            lists.extend(reports::written(self.command, self.folder, self.since));
        }
        lists.first()?;
        let (mut tests, plain) = (lists.concat(), output.replace('\\', ""));
        for TestResult { name, outcome } in &mut tests {
            for root in roots {
                *name = name.replace(&format!("{}/", slashed(root)), "");
            }
            // A failure that a green check says nothing of is from a runner inside one of its tests.
            let own_name = name
                .rsplit([':', '>', '.'])
                .next()
                .unwrap_or_default()
                .trim();
            if has_passed && outcome.is_red() && !plain.contains(&own_name.replace('\\', "")) {
                *outcome = TestOutcome::Skipped;
            }
            *name = clip(&text::redact(name), LONGEST_NAME);
        }
        Some(tests)
    }
}
