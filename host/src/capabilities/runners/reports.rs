//! Reports in files: JUnit's XML, which most runners can write, and the JSON of jest and vitest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;
use walkdir::{DirEntry, WalkDir};
use workflow::model::TestOutcome::{Broken, Failed, Passed, Skipped};
use workflow::model::TestResult;
use workflow::text::lists::listed;

use crate::capabilities::text;

/// Below the second level, reports are looked for only in these.
const REPORT_FOLDERS: &str = "target build out reports test-results TestResults";
const NOT_SEARCHED: &str =
    "node_modules .git .pawl .venv venv vendor debug release classes test-classes";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestReport {
    test_results: Vec<JestFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestFile {
    name: String,
    status: String,
    assertion_results: Vec<JestTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestTest {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
}

/// None for a file that is no report.
pub fn read(path: &Path) -> Option<Vec<TestResult>> {
    match path.extension()?.to_str()? {
        "xml" => junit(&text::read(path).ok()?),
        "json" => jest(&text::read(path).ok()?),
        _ => None,
    }
}

/// One in the check's own output.
pub fn printed(output: &str) -> Option<Vec<TestResult>> {
    let start = output.find("<testsuite")?;
    let end = output.rfind("</testsuite")?;
    let length = output.get(end..)?.find('>')?;
    junit(&format!(
        "<testsuites>{}</testsuites>",
        output.get(start..=end + length)?
    ))
}

/// The errors outside any test that vitest counts in its summary, and leaves out of its report.
pub fn unhandled(output: &str) -> Option<Vec<TestResult>> {
    let count = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        ["Errors", count, "error" | "errors"] => count.parse().ok(),
        _ => None,
    };
    let error = TestResult {
        name: "an unhandled error".into(),
        outcome: Broken,
    };
    Some(vec![
        error;
        usize::min(output.lines().find_map(count)?, 100)
    ])
}

/// Those that a check has written in the usual places, or where its command says.
pub fn written(command: &str, folder: &Path, since: SystemTime) -> Vec<Vec<TestResult>> {
    let is_searched = |entry: &DirEntry| {
        let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let is_in = |names| {
            path.iter()
                .any(|part| listed(names, &part.to_string_lossy()))
        };
        !entry.file_type().is_dir()
            || (!is_in(NOT_SEARCHED) && (entry.depth() < 2 || is_in(REPORT_FOLDERS)))
    };
    let walk = WalkDir::new(folder)
        .max_depth(6)
        .into_iter()
        .filter_entry(is_searched);
    let found = walk
        .flatten()
        .map(DirEntry::into_path)
        .filter(|it| it.extension().is_some_and(|it| it == "xml"));
    let words = command.split(|c: char| c.is_whitespace() || "=\"';>".contains(c));
    let named = words.filter(|it| it.ends_with(".xml") || it.ends_with(".json"));
    let paths: BTreeSet<PathBuf> = found.chain(named.map(|it| folder.join(it))).collect();
    let is_new = |path: &&PathBuf| {
        path.metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|at| at >= since)
    };
    paths
        .iter()
        .filter(is_new)
        .filter_map(|path| read(path))
        .collect()
}

fn junit(xml: &str) -> Option<Vec<TestResult>> {
    let document = roxmltree::Document::parse(xml.trim_start()).ok()?;
    let is_report = document
        .root_element()
        .tag_name()
        .name()
        .starts_with("testsuite");
    let test = |case: roxmltree::Node| {
        let child = |name: &str| case.children().find(|it| it.has_tag_name(name));
        let class = case.attribute("classname").unwrap_or_default();
        let outcome = match child("failure").or(child("error")) {
            _ if child("skipped").is_some() => Skipped,
            Some(it) if it.attribute("message") == Some("collection failure") => Broken,
            Some(_) => Failed,
            None => Passed,
        };
        let name = format!("{class}::{}", case.attribute("name").unwrap_or_default());
        TestResult {
            name: name.trim_start_matches("::").into(),
            outcome,
        }
    };
    let cases = document
        .descendants()
        .filter(|it| it.has_tag_name("testcase"));
    is_report.then(|| cases.map(test).collect())
}

fn jest(json: &str) -> Option<Vec<TestResult>> {
    let mut tests = Vec::new();
    for file in serde_json::from_str::<JestReport>(json).ok()?.test_results {
        let path = file.name.replace('\\', "/");
        if file.status == "failed"
            && file
                .assertion_results
                .iter()
                .all(|it| it.status != "failed")
        {
            tests.push(TestResult {
                name: path.clone(),
                outcome: Broken,
            });
        }
        for test in file.assertion_results {
            let outcome = match test.status.as_str() {
                "passed" => Passed,
                "failed" => Failed,
                _ => Skipped,
            };
            let name = [vec![path.clone()], test.ancestor_titles, vec![test.title]]
                .concat()
                .join(" > ");
            tests.push(TestResult { name, outcome });
        }
    }
    Some(tests)
}
