//! What `cargo test`, nextest and `go test` print.

use std::collections::BTreeMap;

use serde_json::Value;
use workflow::model::TestOutcome::{Broken, Failed, Passed, Skipped};
use workflow::model::TestResult;
use workflow::paths::file_name;

/// None where some tests have no line of their own, as with `--quiet`.
pub fn cargo(output: &str) -> Option<Vec<TestResult>> {
    let (mut tests, mut binary, mut total) = (Vec::new(), "", None);
    for line in output.lines() {
        let test = line
            .strip_prefix("test ")
            .and_then(|it| it.split_once(" ... "));
        if let Some(path) = line.trim_start().strip_prefix("Running ") {
            binary = file_name(path).rsplit_once('-').unwrap_or_default().0;
        } else if line.trim_start().starts_with("Doc-tests ") {
            binary = "doc";
        } else if let Some(summary) = line.strip_prefix("test result: ") {
            let counts = summary.split(' ').filter_map(|it| it.parse::<usize>().ok());
            *total.get_or_insert(0) += counts.take(3).sum::<usize>();
        } else if let Some((name, ending)) = test {
            let outcome = match ending.split([',', ' ']).next()? {
                "ok" => Passed,
                "FAILED" => Failed,
                "ignored" => Skipped,
                _ => continue,
            };
            // A doctest's name holds its line, which any edit above it changes.
            let name = name
                .split(" (line ")
                .next()?
                .trim_end_matches(" - should panic");
            tests.push(TestResult {
                name: format!("{binary}::{name}"),
                outcome,
            });
        }
    }
    (total? == tests.len()).then_some(tests)
}

pub fn nextest(output: &str) -> Option<Vec<TestResult>> {
    output
        .lines()
        .find(|line| line.trim_start().starts_with("Summary ["))?;
    let mut outcomes = BTreeMap::new();
    for line in output.lines() {
        let Some(((status, _), rest)) = line
            .split_once("s] ")
            .and_then(|it| Some((it.0.split_once(" [")?, it.1)))
        else {
            continue;
        };
        let outcome = match status.split_whitespace().last().unwrap_or_default() {
            "PASS" | "LEAK" => Passed,
            "FAIL" | "TIMEOUT" | "ABORT" | "LEAK-FAIL" => Failed,
            signal if signal.starts_with("SIG") => Failed,
            _ => continue,
        };
        let counted = rest.strip_prefix('(').and_then(|it| it.split_once(") "));
        let name = counted
            .map_or(rest, |(_, name)| name)
            .trim()
            .replacen(' ', "::", 1);
        outcomes.insert(name, outcome);
    }
    Some(
        outcomes
            .into_iter()
            .map(|(name, outcome)| TestResult { name, outcome })
            .collect(),
    )
}

/// None where a package passes without naming its tests.
pub fn go(output: &str) -> Option<Vec<TestResult>> {
    let (mut tests, mut has_package) = (Vec::new(), false);
    // With `-json` the lines of several packages are mixed.
    let mut pending = BTreeMap::<String, Vec<TestResult>>::new();
    for line in output.lines() {
        let event: Value = match line.starts_with("{\"") {
            true => serde_json::from_str(line).unwrap_or_default(),
            false => Value::Null,
        };
        let field = |name| event.get(name).and_then(Value::as_str);
        let own = pending
            .entry(field("Package").unwrap_or_default().into())
            .or_default();
        let line = field("Output").unwrap_or(line);
        // What a test prints may lack its last line end.
        let line = line
            .find("--- ")
            .and_then(|at| line.get(at..))
            .unwrap_or(line);
        let is_time = |word: &str| {
            word.strip_suffix('s')
                .is_some_and(|it| it.contains('.') && it.parse::<f64>().is_ok())
        };
        match Vec::from_iter(line.split_whitespace())[..] {
            ["---", status @ ("PASS:" | "FAIL:" | "SKIP:"), name, _] => {
                let outcome = match status {
                    "PASS:" => Passed,
                    "FAIL:" => Failed,
                    _ => Skipped,
                };
                own.push(TestResult {
                    name: name.into(),
                    outcome,
                });
            }
            [status @ ("ok" | "FAIL" | "?"), package, ending, ..]
                if is_time(ending) || ["(cached)", "[build", "[setup", "[no"].contains(&ending) =>
            {
                has_package = true;
                if status == "ok" && own.is_empty() && !line.contains("[no tests") {
                    return None;
                }
                if status == "FAIL" && own.iter().all(|it| it.outcome != Failed) {
                    tests.push(TestResult {
                        name: package.into(),
                        outcome: Broken,
                    });
                }
                let qualified = |it: TestResult| TestResult {
                    name: format!("{package}::{}", it.name),
                    ..it
                };
                tests.extend(own.drain(..).map(qualified));
            }
            _ => {}
        }
    }
    has_package.then_some(tests)
}
