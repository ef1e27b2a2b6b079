//! The tests in one file, and what each of them still does.

use std::ops::Range;

use capabilities::syntax::{self, Capture};
use workflow::text;

use super::dense;
use super::frameworks::{self, ASSERTS, Framework, HOLLOW};

pub struct Test {
    pub file: String,
    pub line: u32,
    pub name: String,
    /// Without its comments.
    pub body: String,
    /// The line of what skips it: the test itself, or something around it.
    pub skipped_at: Option<u32>,
    pub asserts: bool,
}

#[derive(Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// The name and line of each test or group that runs to the exclusion of the rest.
    pub focused: Vec<(String, u32)>,
    /// Whether there is any assertion, as in a plain script that has no tests.
    pub asserts: bool,
}

/// A function, a class or a group of tests.
struct Unit {
    name: String,
    start: usize,
    name_start: usize,
    body: Range<usize>,
}

fn range_of(found: &[Capture], name: &str) -> Option<Range<usize>> {
    found
        .iter()
        .find(|capture| capture.name == name)
        .map(|capture| capture.start as usize..capture.end as usize)
}

fn blanked(source: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let mut bytes = source.as_bytes().to_vec();
    ranges.for_each(|range| bytes.get_mut(range).unwrap_or_default().fill(b' '));
    String::from_utf8(bytes).unwrap_or_default()
}

fn has(code: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| code.contains(sign))
}

pub fn read(file: &str, source: &str) -> Result<Suite, String> {
    let framework =
        frameworks::of(file).filter(|(language, _)| *language != "rust" || source.contains("test"));
    let Some((language, framework)) = framework.filter(|_| !source.is_empty()) else {
        return Ok(Suite::default());
    };
    let matches = syntax::query(language, source, framework.query)?;
    let all = |name: &'static str| {
        matches
            .iter()
            .filter_map(move |found| range_of(found, name))
    };
    let uncommented = blanked(source, all("comment"));
    let code = blanked(&uncommented, all("string"));
    let part = |range: Range<usize>| code.get(range).unwrap_or_default();

    let attributes: Vec<Range<usize>> = all("attribute").collect();
    let unit = |found: &Vec<Capture>| {
        let (mut start, name) = (range_of(found, "unit")?.start, range_of(found, "name")?);
        while let Some(attribute) = attributes
            .iter()
            .find(|it| it.end == part(0..start).trim_end().len())
        {
            start = attribute.start;
        }
        let spelt = source
            .get(name.clone())?
            .trim_matches(['"', '\'', '`'])
            .to_owned();
        Some(Unit {
            name: spelt,
            start,
            name_start: name.start,
            body: range_of(found, "body")?,
        })
    };
    let units: Vec<Unit> = matches.iter().filter_map(unit).collect();
    let head = |unit: &Unit| dense(part(unit.start..unit.body.start));
    let line = |unit: &Unit| text::line_at(source, unit.name_start);
    let (tests, others): (Vec<&Unit>, Vec<&Unit>) = units
        .iter()
        .partition(|it| (framework.is_test)(&it.name, &head(it)));

    // A skip in a group's own code reaches its tests. One in a test's code does not reach its neighbours.
    let own_code = |body: Range<usize>| {
        let inner = units.iter().filter(|unit| body.contains(&unit.start));
        dense(&blanked(
            part(body.clone()),
            inner.map(|unit| unit.start - body.start..unit.body.end - body.start),
        ))
    };
    let skips = |it: &&Unit| {
        has(&head(it), framework.skips_in_head)
            || has(&own_code(it.body.clone()), framework.skips_in_body)
    };
    let skipping: Vec<&Unit> = units.iter().filter(skips).collect();
    let is_file_skipped = has(&own_code(0..code.len()), framework.skips_in_body)
        || source
            .lines()
            .any(|line| ["//go:build ignore", "// +build ignore"].contains(&line));
    let helpers: Vec<String> = (others
        .iter()
        .filter(|unit| asserts(framework, part(unit.body.clone()), &[])))
    .map(|unit| format!("{}(", unit.name.to_lowercase()))
    .collect();

    let test = |unit: &&Unit| {
        let around = skipping
            .iter()
            .find(|outer| (outer.start..outer.body.end).contains(&unit.start));
        let returns = returns_at_once(part(unit.body.clone())).then(|| line(unit));
        Test {
            file: file.into(),
            line: line(unit),
            name: unit.name.clone(),
            body: uncommented
                .get(unit.body.clone())
                .unwrap_or_default()
                .into(),
            skipped_at: around
                .map(|outer| line(outer))
                .or(returns)
                .or(is_file_skipped.then_some(1)),
            asserts: asserts(framework, part(unit.body.clone()), &helpers)
                || has(&head(unit), &["should_panic", "expected="]),
        }
    };
    let is_focused = |unit: &&Unit| {
        let head = head(unit);
        framework.focuses.iter().any(|sign| {
            if sign.starts_with('f') {
                head.starts_with(sign)
            } else {
                head.contains(sign)
            }
        })
    };
    let statements = code
        .lines()
        .filter(|line| !has(line, &["import ", "require("]))
        .collect::<Vec<_>>()
        .join("\n");
    Ok(Suite {
        tests: tests.iter().map(test).collect(),
        focused: units
            .iter()
            .filter(is_focused)
            .map(|unit| (unit.name.clone(), line(unit)))
            .collect(),
        asserts: asserts(framework, &statements, &[]),
    })
}

fn asserts(framework: &Framework, code: &str, helpers: &[String]) -> bool {
    // Without its spaces, Python's `assert True` is also the start of `assertTrue(…)`.
    let code = dense(code)
        .to_lowercase()
        .replace("asserttrue(true)", "")
        .replace("asserttrue(", "assert(");
    let code = HOLLOW
        .iter()
        .fold(code, |code, hollow| code.replace(hollow, ""))
        .replace("expected", "");
    has(&code, ASSERTS)
        || has(&code, framework.asserts)
        || helpers.iter().any(|helper| code.contains(helper))
}

fn returns_at_once(body: &str) -> bool {
    let after = body
        .trim_start_matches(|c: char| c == '{' || c.is_whitespace())
        .strip_prefix("return");
    after.is_some_and(|after| after.trim_start_matches(' ').starts_with([';', '\n']))
}
