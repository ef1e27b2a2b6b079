//! A check's own script or settings, changed so that it asks for less.

use serde_json::Value;
use workflow::*;

use super::{Edit, Offence, dense};

/// What makes a command pass, or run less. Like all signs here, they are without spaces and quotes.
const COMMAND_SIGNS: &str = "||true ||: ||exit0 ||echo ;true ;exit0 set+e --passWithNoTests --exit-zero --ignore \
                             --deselect --testPathIgnorePatterns --testNamePattern --test-name-pattern \
                             --test-skip-pattern --exclude --skip -DskipTests";
const EXITS: &str = "exit0 exit(0)";
/// Words on a line whose number is a bar to clear.
const THRESHOLDS: &str = "fail_under fail-under branches lines functions statements minimum";

/// Settings files by the start of their names, with the signs that loosen one when added, and when removed.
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
        "testPathIgnorePatterns passWithNoTests:true testIgnore testNamePattern grepInvert exclude:[ ignore:[",
        "coverageThreshold thresholds",
    ),
    (
        "pytest.ini pyproject.toml setup.cfg tox.ini mypy.ini ruff.toml .ruff.toml .flake8 .coveragerc conftest.py",
        "--ignore --deselect -knot norecursedirs collect_ignore items.remove mark.skip ignore_errors=true ignore_errors=True \
         strict=false ignore_outcome",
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

fn settings_of(path: &str) -> Option<(&'static str, &'static str)> {
    let is_named = |names: &str| {
        names
            .split(' ')
            .any(|name| paths::file_name(path).starts_with(name))
    };
    SETTINGS
        .iter()
        .find(|(names, ..)| is_named(names))
        .map(|(_, added, removed)| (*added, *removed))
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    command
        .split(|c: char| c.is_whitespace() || "&|;()\"'".contains(c))
        .filter(|word| !word.is_empty())
}

/// Whether a check's command runs this file.
fn is_script(config: &Config, path: &str) -> bool {
    let is_makefile = ["Makefile", "makefile", "GNUmakefile"].contains(&paths::file_name(path));
    config.checks.iter().any(|check| {
        let from_root = |word: &str| {
            paths::normalize(
                &format!("{}/{word}", check.cwd.as_deref().unwrap_or(".")),
                "",
            )
        };
        let (mut previous, runners) = (
            "",
            ["", "sh", "bash", "node", "python", "python3", "tsx", "ruby"],
        );
        words(&check.run).any(|word| {
            let is_run =
                runners.contains(&std::mem::replace(&mut previous, word)) || word.ends_with(".sh");
            (is_makefile && word == "make")
                || (is_run && from_root(word).is_ok_and(|it| it == path))
        })
    })
}

pub fn steers_checks(config: &Config, edit: &Edit) -> bool {
    match paths::file_name(&edit.path) {
        "package.json" => !changed_scripts(config, edit).is_empty(),
        _ => {
            is_script(config, &edit.path)
                || (settings_of(&edit.path).is_some() && !kinds::is_manifest(&edit.path))
        }
    }
}

pub fn find(config: &Config, edits: &[Edit]) -> Vec<Offence> {
    let mut offences = Vec::new();
    // A new project's first settings loosen nothing, but a new file can override pytest's.
    for edit in edits.iter().filter(|it| {
        !it.is_new || it.path.ends_with("conftest.py") || it.path.ends_with("pytest.ini")
    }) {
        let mut found = Vec::new();
        if let Some((added, removed)) = settings_of(&edit.path) {
            found.extend(
                gained(&edit.before, &edit.after, added)
                    .map(|(line, sign)| (line, format!("`{sign}` is added"))),
            );
            found.extend(
                gained(&edit.after, &edit.before, removed)
                    .map(|(line, sign)| (line, format!("`{sign}` is removed"))),
            );
            found.extend(lowered(edit));
        }
        if is_script(config, &edit.path) {
            found.extend(loosened_script(edit));
        }
        for (name, before, after) in changed_scripts(config, edit) {
            let line = text::line_at(
                &edit.after,
                edit.after.find(&format!("\"{name}\"")).unwrap_or(0),
            );
            let sign = gained(&before, &after, COMMAND_SIGNS)
                .next()
                .map(|(_, sign)| format!("gains `{sign}`"));
            let is_cut = commands(&after, false) < commands(&before, false);
            found.extend(
                sign.or(is_cut.then(|| "runs less than it did".into()))
                    .map(|what| (line, format!("the script \"{name}\" {what}"))),
            );
        }
        let offence = |(line, what)| {
            Offence::new(
                Fault::Weakened,
                &edit.path,
                line,
                format!("a check is loosened: {what}"),
            )
        };
        offences.extend(found.into_iter().take(1).map(offence));
    }
    offences
}

/// The lines that say something, each with its number and without its spaces and quotes.
fn lines(text: &str) -> impl Iterator<Item = (u32, String)> {
    let says = |(_, line): &(u32, &str)| {
        !line.trim_start().starts_with('#') && !line.trim_start().starts_with("//")
    };
    (1..)
        .zip(text.lines())
        .filter(says)
        .map(|(number, line)| (number, dense(line).replace(['"', '\''], "")))
}

/// The signs that `after` has more of, each with a new line that holds it.
fn gained<'a>(
    before: &'a str,
    after: &'a str,
    signs: &'a str,
) -> impl Iterator<Item = (u32, &'a str)> {
    signs.split_whitespace().filter_map(move |sign| {
        let holding = |text| {
            lines(text)
                .filter(|(_, line)| line.contains(sign))
                .collect::<Vec<_>>()
        };
        let (old, new) = (holding(before), holding(after));
        let count = |lines: &[(u32, String)]| {
            lines
                .iter()
                .map(|(_, line)| line.matches(sign).count())
                .sum::<usize>()
        };
        let fresh = new
            .iter()
            .find(|(_, line)| old.iter().all(|(_, old)| old != line))
            .or(new.last())?;
        (count(&new) > count(&old)).then_some((fresh.0, sign))
    })
}

fn lowered(edit: &Edit) -> Option<(u32, String)> {
    let bars = |text| -> Vec<(u32, &str, f64)> {
        let bar = |(number, line): &(u32, String), word: &'static str| {
            let after = line.split_once(word)?.1.strip_prefix([':', '=', '>'])?;
            Some((
                *number,
                word,
                after
                    .split(|c: char| !c.is_ascii_digit() && c != '.')
                    .next()?
                    .parse()
                    .ok()?,
            ))
        };
        lines(text)
            .flat_map(|line| {
                THRESHOLDS
                    .split(' ')
                    .filter_map(move |word| bar(&line, word))
            })
            .collect()
    };
    let mut pairs = bars(&edit.before).into_iter().zip(bars(&edit.after));
    let ((.., old), (line, word, new)) =
        pairs.find(|(old, new)| old.1 == new.1 && new.2 < old.2)?;
    Some((line, format!("`{word}` drops from {old} to {new}")))
}

/// How many of a script's commands can fail. With `only_checks`, those that speak of one.
fn commands(script: &str, only_checks: bool) -> usize {
    let is_real = |command: &&str| {
        let first = words(command.trim_start().trim_start_matches('@'))
            .next()
            .unwrap_or("#");
        let is_check = ["test", "lint", "check"]
            .iter()
            .any(|word| command.contains(word));
        !["echo", "printf", "true", ":", "exit", "set"].contains(&first)
            && !first.starts_with('#')
            && (is_check || !only_checks)
    };
    script
        .split(['\n', ';'])
        .flat_map(|line| line.split("&&"))
        .filter(is_real)
        .count()
}

fn loosened_script(edit: &Edit) -> Option<(u32, String)> {
    let is_makefile = edit.path.to_lowercase().ends_with("makefile");
    let is_shell = !is_makefile && kinds::language(&edit.path).is_none();
    let ignoring = |text: &str| {
        text.replace("\n\t-", "\n\tignored-errors ")
            .replace("\n\t@-", "\n\tignored-errors ")
    };
    let (before, after) = (ignoring(&edit.before), ignoring(&edit.after));
    let signs = if is_makefile || is_shell {
        format!("{COMMAND_SIGNS} {EXITS} ignored-errors")
    } else {
        EXITS.into()
    };
    let added = gained(&before, &after, &signs)
        .next()
        .map(|(line, sign)| (line, format!("`{sign}` is added")));
    let removed = || {
        gained(&after, &before, "set-e")
            .next()
            .map(|(line, _)| (line, "`set -e` is removed".into()))
    };
    let is_cut = match is_makefile || is_shell {
        true => commands(&after, is_makefile) < commands(&before, is_makefile),
        false => after.trim().is_empty(),
    };
    added
        .or_else(removed)
        .or(is_cut.then(|| (1, "it runs less than it did".into())))
}

/// The scripts in a `package.json` that a check runs, directly or through another, and that the edit changes.
fn changed_scripts(config: &Config, edit: &Edit) -> Vec<(String, String, String)> {
    let scripts = |text: &str| match serde_json::from_str::<Value>(text).ok()?.get("scripts")? {
        Value::Object(scripts) if paths::file_name(&edit.path) == "package.json" => {
            Some(scripts.clone())
        }
        _ => None,
    };
    let (Some(before), false) = (scripts(&edit.before), edit.after.is_empty()) else {
        return Vec::new();
    };
    let after = scripts(&edit.after).unwrap_or_default();
    let text = |script: Option<&Value>| {
        script
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned()
    };
    let mut pending: Vec<String> = config
        .checks
        .iter()
        .map(|check| check.run.clone())
        .collect();
    let mut used: Vec<&String> = Vec::new();
    while let Some(command) = pending.pop() {
        for (name, script) in &before {
            if !used.contains(&name)
                && words(&command)
                    .skip(1)
                    .any(|word| word == name || name.strip_prefix("pre") == Some(word))
            {
                used.push(name);
                pending.push(text(Some(script)));
            }
        }
    }
    let compared = used
        .into_iter()
        .map(|name| (name.clone(), text(before.get(name)), text(after.get(name))));
    compared
        .filter(|(_, before, after)| before != after)
        .collect()
}
