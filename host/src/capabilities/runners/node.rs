//! What `node --test` prints: TAP, which other runners speak too, or its own `spec` form.

use workflow::model::TestOutcome::{Broken, Failed, Passed, Skipped};
use workflow::model::{TestOutcome, TestResult};
use workflow::paths::kinds;

/// Tests in groups, which are told by their indentation. A group's result comes after its tests'.
#[derive(Default)]
struct Nest {
    /// Each with its indentation, and with how many tests came before it.
    open: Vec<(usize, String, usize)>,
    tests: Vec<TestResult>,
}

impl Nest {
    fn begin(&mut self, depth: usize, name: &str) {
        self.open.retain(|(outer, ..)| *outer < depth);
        self.open.push((depth, name.into(), self.tests.len()));
    }

    fn end(&mut self, depth: usize, name: &str, outcome: TestOutcome) {
        let own = self.open.iter().find(|it| it.0 == depth && it.1 == name);
        let inner = own
            .and_then(|it| self.tests.get(it.2..))
            .unwrap_or_default();
        let is_explained = outcome != Failed || inner.iter().any(|it| it.outcome.is_red());
        let is_group = !inner.is_empty() && is_explained;
        self.open.retain(|(outer, ..)| *outer < depth);
        // A file that fails outside any test stands under its path.
        let is_file =
            depth == 0 && kinds::is_source(name) && (name.starts_with('/') || !name.contains(' '));
        if !is_group {
            let groups = self.open.iter().map(|(_, name, _)| name.as_str());
            self.tests.push(TestResult {
                name: Vec::from_iter(groups.chain([name])).join(" > "),
                outcome: if is_file && outcome == Failed {
                    Broken
                } else {
                    outcome
                },
            });
        }
    }
}

fn indented(output: &str) -> impl Iterator<Item = (usize, &str)> {
    output
        .lines()
        .map(|it| (it.len() - it.trim_start().len(), it.trim()))
}

pub fn tap(output: &str) -> Option<Vec<TestResult>> {
    let is_plan = |line: &str| {
        line.strip_prefix("1..")
            .is_some_and(|it| it.parse::<u32>().is_ok())
    };
    output.lines().find(|line| is_plan(line.trim_end()))?;
    let (mut nest, mut details, mut is_after_test) = (Nest::default(), None, false);
    let plain = |name: &str| name.trim().replace("\\#", "#").replace("\\\\", "\\");
    for (depth, line) in indented(output) {
        if std::mem::take(&mut is_after_test) && line == "---" {
            details = Some(depth);
        } else if details.is_some() {
            details.take_if(|it| *it == depth && line == "...");
        } else if let Some(name) = line.strip_prefix("# Subtest: ") {
            nest.begin(depth, &plain(name));
        } else if let Some(rest) = line
            .strip_prefix("not ")
            .unwrap_or(line)
            .strip_prefix("ok ")
        {
            let named = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let (name, directive) = named.split_once(" # ").unwrap_or((named, ""));
            let directive = directive.to_lowercase();
            let outcome = match line.starts_with("ok") {
                _ if directive.starts_with("skip") || directive.starts_with("todo") => Skipped,
                true => Passed,
                false => Failed,
            };
            let name = plain(name.trim_start().strip_prefix("- ").unwrap_or(name));
            nest.end(depth, if name.is_empty() { rest } else { &name }, outcome);
            is_after_test = true;
        }
    }
    Some(nest.tests)
}

pub fn spec(output: &str) -> Option<Vec<TestResult>> {
    output.lines().find(|line| line.starts_with("ℹ tests "))?;
    let (mut nest, mut is_repeat) = (Nest::default(), false);
    for (depth, line) in indented(output) {
        let (sign, rest) = line.split_once(' ').unwrap_or_default();
        let timed = rest.rsplit_once("ms)");
        match timed.and_then(|(head, tail)| Some((head.rsplit_once(" (")?.0, tail))) {
            None if sign == "▶" => nest.begin(depth, rest),
            Some((name, tail)) if !is_repeat => match sign {
                "✔" | "✖" | "﹣" | "⚠" if tail.contains('#') => {
                    nest.end(depth, name, Skipped)
                }
                "✔" | "▶" => nest.end(depth, name, Passed),
                "✖" => nest.end(depth, name, Failed),
                _ => {}
            },
            _ => {}
        }
        is_repeat = line.starts_with("test at ");
    }
    Some(nest.tests)
}
