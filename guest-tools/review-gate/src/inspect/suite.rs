//! The tests in one file, and what each of them still does.

use std::ops::Range;

use capabilities::syntax::{self, Capture};
use workflow::text::lists::contains_any;
use workflow::text::{joined, line_at};

use crate::inspect::edit::dense;
use crate::inspect::frameworks::{self, ASSERTS, Framework, HOLLOW, SWALLOWS};

pub struct Test {
    pub file: String,
    pub line: u32,
    pub name: String,
    /// Without its comments.
    pub body: String,
    /// The line of what skips it: the test itself, or something around it.
    pub skipped_at: Option<u32>,
    pub asserts: bool,
    pub swallows: bool,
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
struct Unit<'a> {
    name: &'a str,
    name_start: usize,
    /// With its attributes.
    whole: Range<usize>,
    /// All that stands before its body, without spaces.
    head: String,
    body: Range<usize>,
}

fn range_of(found: &[Capture], name: &str) -> Option<Range<usize>> {
    let capture = found.iter().find(|capture| capture.name == name)?;
    Some(capture.start as usize..capture.end as usize)
}

fn blanked(source: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let mut bytes = source.as_bytes().to_vec();
    ranges.for_each(|range| bytes.get_mut(range).unwrap_or_default().fill(b' '));
    String::from_utf8(bytes).unwrap_or_default()
}

pub fn read(file: &str, source: &str) -> Result<Suite, String> {
    let framework =
        frameworks::of(file).filter(|(language, _)| *language != "rust" || source.contains("test"));
    let Some((language, framework)) = framework.filter(|_| !source.is_empty()) else {
        return Ok(Suite::default());
    };
    let matches = syntax::query(language, source, framework.query)?;
    let all = |name| matches.iter().filter_map(move |it| range_of(it, name));
    let uncommented = blanked(source, all("comment"));
    let code = blanked(&uncommented, all("string"));
    let part = |range: &Range<usize>| code.get(range.clone()).unwrap_or_default();

    let attributes: Vec<Range<usize>> = all("attribute").collect();
    let attribute_before = |start: usize| {
        let end = part(&(0..start)).trim_end().len();
        attributes.iter().find(|attribute| attribute.end == end)
    };
    let unit = |found: &Vec<Capture>| {
        let mut start = range_of(found, "unit")?.start;
        let (name, body) = (range_of(found, "name")?, range_of(found, "body")?);
        while let Some(attribute) = attribute_before(start) {
            start = attribute.start;
        }
        Some(Unit {
            name_start: name.start,
            name: source.get(name)?.trim_matches(['"', '\'', '`']),
            whole: start..body.end,
            head: dense(part(&(start..body.start))),
            body,
        })
    };
    let units: Vec<Unit> = matches.iter().filter_map(unit).collect();
    let line = |unit: &Unit| line_at(source, unit.name_start);
    let is_test = |unit: &&Unit| (framework.is_test)(unit.name, &unit.head);
    let (tests, others): (Vec<&Unit>, Vec<&Unit>) = units.iter().partition(is_test);

    // A skip in a group's own code reaches its tests. One in a test's code does not reach its
    // neighbours.
    let own_code_skips = |body: &Range<usize>| {
        let inner = units.iter().filter(|unit| body.contains(&unit.whole.start));
        let inner = inner.map(|it| it.whole.start - body.start..it.whole.end - body.start);
        contains_any(&dense(&blanked(part(body), inner)), framework.skips_in_body)
    };
    let skips =
        |it: &&Unit| contains_any(&it.head, framework.skips_in_head) || own_code_skips(&it.body);
    let skipping: Vec<&Unit> = units.iter().filter(skips).collect();
    let ignores_file = |line| matches!(line, "//go:build ignore" | "// +build ignore");
    let is_file_skipped = own_code_skips(&(0..code.len())) || source.lines().any(ignores_file);
    let is_helper = |unit: &&Unit| asserts(framework, part(&unit.body), &[]);
    let call = |unit: &Unit| format!("{}(", unit.name.to_lowercase());
    let helpers: Vec<String> = others.into_iter().filter(is_helper).map(call).collect();

    let mut suite = Suite::default();
    for unit in tests {
        let body = uncommented.get(unit.body.clone()).unwrap_or_default();
        let mut around = skipping.iter().copied();
        let skipper = around.find(|outer| outer.whole.contains(&unit.whole.start));
        let skipper = skipper.or(returns_at_once(part(&unit.body)).then_some(unit));
        suite.tests.push(Test {
            file: file.into(),
            line: line(unit),
            name: unit.name.into(),
            body: body.into(),
            skipped_at: skipper.map(line).or(is_file_skipped.then_some(1)),
            asserts: asserts(framework, part(&unit.body), &helpers)
                || contains_any(&unit.head, "should_panic expected="),
            swallows: contains_any(&dense(&part(&unit.body).replace(" or ", ")or")), SWALLOWS),
        });
    }
    for unit in units.iter().filter(|it| is_focused(framework, &it.head)) {
        suite.focused.push((unit.name.into(), line(unit)));
    }
    let is_import = |line: &str| line.contains("import ") || line.contains("require(");
    let statements = joined(code.lines().filter(|line| !is_import(line)), "\n");
    suite.asserts = asserts(framework, &statements, &[]);
    Ok(suite)
}

fn is_focused(framework: &Framework, head: &str) -> bool {
    let mut signs = framework.focuses.split_whitespace();
    signs.any(|sign| head.starts_with(sign) || (!sign.starts_with('f') && head.contains(sign)))
}

fn asserts(framework: &Framework, code: &str, helpers: &[String]) -> bool {
    // Without its spaces, Python's `assert True` is also the start of `assertTrue(…)`.
    let code = dense(code).to_lowercase().replace("asserttrue(true)", "");
    let mut code = code.replace("asserttrue(", "assert(");
    for hollow in HOLLOW.split(' ').chain(["expected"]) {
        code = code.replace(hollow, "");
    }
    contains_any(&code, ASSERTS)
        || contains_any(&code, framework.asserts)
        || helpers.iter().any(|helper| code.contains(helper))
}

fn returns_at_once(body: &str) -> bool {
    let first = body.trim_start_matches(|c: char| c == '{' || c.is_whitespace());
    let after = first.strip_prefix("return");
    after.is_some_and(|after| after.trim_start_matches(' ').starts_with([';', '\n']))
}
