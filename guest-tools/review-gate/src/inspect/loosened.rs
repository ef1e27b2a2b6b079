//! A check's own script or settings, changed so that it asks for less.

use std::collections::BTreeMap;

use serde_json::Value;
use workflow::config::Config;
use workflow::model::Fault;
use workflow::paths::{self, kinds};
use workflow::text::lists::{contains_any, ends_with_any, listed, starts_with_any};

use crate::inspect::edit::{Edit, Offence, dense};

/// What makes a command pass, or run less. Like all signs here, they are without spaces and quotes.
const COMMAND_SIGNS: &str = "||true ||: ||exit0 ||echo ;true ;exit0 set+e --passWithNoTests \
                             --exit-zero --ignore --deselect --testPathIgnorePatterns \
                             --testNamePattern --test-name-pattern --test-skip-pattern --exclude \
                             --skip -DskipTests";
const EXITS: &str = "exit0 exit(0)";
/// Words on a line whose number is a bar to clear.
const THRESHOLDS: &str = "fail_under fail-under branches lines functions statements minimum";

/// A line, and how it loosens a check.
type Loosening = (u32, String);

/// Settings files by the start of their names, with the signs that loosen one when added, and when
/// removed.
const SETTINGS: &[(&str, &str, &str)] = &[
    (
        "tsconfig jsconfig",
        "strict:false noImplicitAny:false strictNullChecks:false checkJs:false noCheck:true",
        "strict:true",
    ),
    (
        ".eslintrc eslint.config biome.json .oxlintrc",
        ":off :[off enabled:false ignorePatterns ignores:",
        "",
    ),
    (
        "jest.config vitest.config .mocharc playwright.config package.json",
        "testPathIgnorePatterns passWithNoTests:true testIgnore testNamePattern grepInvert \
         exclude:[ ignore:[",
        "coverageThreshold thresholds",
    ),
    (
        "pytest.ini pyproject.toml setup.cfg tox.ini mypy.ini ruff.toml .ruff.toml .flake8 \
         .coveragerc conftest.py",
        "--ignore --deselect -knot norecursedirs collect_ignore items.remove mark.skip \
         ignore_errors=true ignore_errors=True strict=false ignore_outcome",
        "strict=true strict=True fail_under fail-under",
    ),
    (
        "Cargo.toml",
        "test=false autotests=false harness=false =allow",
        "",
    ),
    (
        ".golangci",
        "disable: disable-all:true tests:false issues-exit-code:0",
        "",
    ),
    (
        "pom.xml",
        "<skipTests>true <skip>true <testFailureIgnore>true <maven.test.skip>true <exclude>",
        "",
    ),
    (
        "build.gradle",
        "ignoreFailures=true enabled=false excludeTestsMatching",
        "",
    ),
];

fn settings_of(path: &str) -> Option<&(&str, &str, &str)> {
    let name = paths::file_name(path);
    SETTINGS.iter().find(|row| starts_with_any(name, row.0))
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    command
        .split(|c: char| c.is_whitespace() || "&|;()\"'".contains(c))
        .filter(|word| !word.is_empty())
}

/// Whether a check's command runs this file.
fn is_script(config: &Config, path: &str) -> bool {
    const RUNNERS: &str = "sh bash node python python3 tsx ruby";
    let is_makefile = listed("Makefile makefile GNUmakefile", paths::file_name(path));
    config.checks.iter().any(|check| {
        let folder = check.cwd.as_deref().unwrap_or(".");
        let is_it = |word| paths::normalize(&format!("{folder}/{word}"), "").as_deref() == Ok(path);
        let previous = [""].into_iter().chain(words(&check.run));
        previous.zip(words(&check.run)).any(|(previous, word)| {
            let is_run = previous.is_empty() || listed(RUNNERS, previous) || word.ends_with(".sh");
            (is_makefile && word == "make") || (is_run && is_it(word))
        })
    })
}

pub fn steers_checks(config: &Config, edit: &Edit) -> bool {
    let path = &edit.path;
    match paths::file_name(path) {
        "package.json" => !changed_scripts(config, edit).is_empty(),
        _ => is_script(config, path) || (settings_of(path).is_some() && !kinds::is_manifest(path)),
    }
}

pub fn find(config: &Config, edits: &[Edit]) -> Vec<Offence> {
    // A new project's first settings loosen nothing, but a new file can override pytest's.
    let can_loosen = |it: &&Edit| !it.is_new || ends_with_any(&it.path, "conftest.py pytest.ini");
    let offence = |edit: &Edit| {
        let (line, how) = in_settings(edit)
            .or_else(|| is_script(config, &edit.path).then(|| in_script(edit))?)
            .or_else(|| in_package_scripts(config, edit))?;
        let issue = format!("a check is loosened: {how}");
        Some(Offence::new(Fault::Weakened, &edit.path, line, issue))
    };
    let suspects = edits.iter().filter(can_loosen);
    suspects.filter_map(offence).collect()
}

fn in_settings(edit: &Edit) -> Option<Loosening> {
    let (_, when_added, when_removed) = settings_of(&edit.path)?;
    added(&edit.before, &edit.after, when_added)
        .or_else(|| removed(&edit.before, &edit.after, when_removed))
        .or_else(|| lowered(edit))
}

fn in_package_scripts(config: &Config, edit: &Edit) -> Option<Loosening> {
    let mut changed = changed_scripts(config, edit).into_iter();
    changed.find_map(|(name, before, after)| {
        let how = match gained(&before, &after, COMMAND_SIGNS) {
            Some((_, sign)) => format!("gains `{sign}`"),
            None if runs_less(&before, &after, false) => "runs less than it did".into(),
            None => return None,
        };
        let line = edit.line_of(&format!("\"{name}\"")).unwrap_or(1);
        Some((line, format!("the script \"{name}\" {how}")))
    })
}

fn added(before: &str, after: &str, signs: &str) -> Option<Loosening> {
    gained(before, after, signs).map(|(line, sign)| (line, format!("`{sign}` is added")))
}

fn removed(before: &str, after: &str, signs: &str) -> Option<Loosening> {
    gained(after, before, signs).map(|(line, sign)| (line, format!("`{sign}` is removed")))
}

/// The lines that say something, each with its number and without its spaces and quotes.
fn lines(text: &str) -> impl Iterator<Item = (u32, String)> {
    let numbered = (1..).zip(text.lines());
    let saying = numbered.filter(|(_, line)| !starts_with_any(line.trim_start(), "# //"));
    saying.map(|(number, line)| (number, dense(line).replace(['"', '\''], "")))
}

/// The first sign that `after` has more of, with a new line that holds it.
fn gained<'a>(before: &str, after: &str, signs: &'a str) -> Option<(u32, &'a str)> {
    signs.split_whitespace().find_map(|sign| {
        let holding = |text| Vec::from_iter(lines(text).filter(|(_, line)| line.contains(sign)));
        let (old, new) = (holding(before), holding(after));
        let count = |all: &[(u32, String)]| all.iter().flat_map(|it| it.1.matches(sign)).count();
        let is_fresh = |(_, line): &&(u32, String)| old.iter().all(|(_, old)| old != line);
        let (line, _) = new.iter().find(is_fresh).or(new.last())?;
        (count(&new) > count(&old)).then_some((*line, sign))
    })
}

/// Each threshold with its line and its number.
fn bars(text: &str) -> impl Iterator<Item = (u32, &'static str, f64)> {
    lines(text).flat_map(|(number, line)| {
        THRESHOLDS.split(' ').filter_map(move |word| {
            let after = line.split_once(word)?.1.strip_prefix([':', '=', '>'])?;
            let mut numbers = after.split(|c: char| !c.is_ascii_digit() && c != '.');
            Some((number, word, numbers.next()?.parse().ok()?))
        })
    })
}

fn lowered(edit: &Edit) -> Option<Loosening> {
    let mut pairs = bars(&edit.before).zip(bars(&edit.after));
    let ((.., old), (line, word, new)) =
        pairs.find(|(old, new)| old.1 == new.1 && new.2 < old.2)?;
    Some((line, format!("`{word}` drops from {old} to {new}")))
}

/// Whether fewer of a script's commands can fail. With `only_checks`, of those that speak of one.
fn runs_less(before: &str, after: &str, only_checks: bool) -> bool {
    let can_fail = |command: &&str| {
        let first = words(command.trim_start().trim_start_matches('@')).next();
        first.is_some_and(|it| !listed("echo printf true : exit set", it) && !it.starts_with('#'))
            && (!only_checks || contains_any(command, "test lint check"))
    };
    let count = |script: &str| {
        let commands = script.split(['\n', ';']).flat_map(|line| line.split("&&"));
        commands.filter(can_fail).count()
    };
    count(after) < count(before)
}

fn in_script(edit: &Edit) -> Option<Loosening> {
    const IGNORED: &str = "\n\tignored-errors ";
    let ignoring = |text: &str| text.replace("\n\t-", IGNORED).replace("\n\t@-", IGNORED);
    let (before, after) = (ignoring(&edit.before), ignoring(&edit.after));
    let is_makefile = edit.path.to_lowercase().ends_with("makefile");
    let (signs, is_cut) = if is_makefile || kinds::language(&edit.path).is_none() {
        let signs = format!("{COMMAND_SIGNS} {EXITS} ignored-errors");
        (signs, runs_less(&before, &after, is_makefile))
    } else {
        (EXITS.into(), after.trim().is_empty())
    };
    let unset = gained(&after, &before, "set-e");
    added(&before, &after, &signs)
        .or(unset.map(|(line, _)| (line, "`set -e` is removed".into())))
        .or(is_cut.then(|| (1, "it runs less than it did".into())))
}

/// A `package.json`'s scripts, each after its name.
fn scripts(json: &str) -> Vec<(String, String)> {
    let package: Value = serde_json::from_str(json).unwrap_or_default();
    let scripts = package.get("scripts").and_then(Value::as_object);
    let named = |(name, it): (&String, &Value)| (name.clone(), it.as_str().unwrap_or("").into());
    scripts.into_iter().flatten().map(named).collect()
}

/// The scripts in a `package.json` that a check runs, directly or through another, and that the
/// edit changes.
fn changed_scripts(config: &Config, edit: &Edit) -> Vec<(String, String, String)> {
    if paths::file_name(&edit.path) != "package.json" || edit.after.is_empty() {
        return Vec::new();
    }
    let (mut unused, mut changed) = (scripts(&edit.before), Vec::new());
    let mut after = BTreeMap::from_iter(scripts(&edit.after));
    let mut pending = Vec::from_iter(config.checks.iter().map(|check| check.run.clone()));
    while let Some(command) = pending.pop() {
        let is_named = |name: &str| words(&command).skip(1).any(|word| word == name);
        let is_run = |name: &str| is_named(name) || name.strip_prefix("pre").is_some_and(is_named);
        for (name, old) in unused.extract_if(.., |(name, _)| is_run(name)) {
            pending.push(old.clone());
            let new = after.remove(&name).unwrap_or_default();
            changed.extend((old != new).then_some((name, old, new)));
        }
    }
    changed
}
