//! A file's imports and definitions, from the captures that `grammars` describes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use capabilities::sources::{self, Source};
use capabilities::syntax::{self, Capture};
use serde::{Deserialize, Serialize};
use workflow::paths::kinds;
use workflow::text::lists::listed;
use workflow::text::{before, clip, digest, distinct, joined};

use crate::comments::{self, slice};
use crate::grammars;

/// Raise it with any change here, so that cached outlines are made again.
const FORMAT: &str = "3";
const LONGEST_VALUE: usize = 40;
const DEFINING_WORDS: &str = "def class function func fn fun sub type struct enum interface trait \
                              impl module export public pub object defmodule defp async extern";

#[derive(Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    pub signature: String,
    pub line: usize,
    pub span: Range<usize>,
    pub has_body: bool,
    pub has_members: bool,
    pub is_exported: bool,
}

impl Definition {
    /// Its signature, after its line's number.
    pub fn numbered(&self) -> String {
        format!("{}: {}\n", self.line, self.signature)
    }
}

#[derive(Serialize, Deserialize, Default)]
pub struct Outline {
    pub imports: Vec<String>,
    pub exports: Vec<String>,
    pub definitions: Vec<Definition>,
    pub comments: Vec<Range<usize>>,
    pub first_error: Option<usize>,
}

/// One match of a `@definition`.
#[derive(Default)]
struct Parts {
    name: Option<Range<usize>>,
    body: Option<Range<usize>>,
    members: Option<Range<usize>>,
    is_scope: bool,
    value: Option<Range<usize>>,
}

#[derive(Default)]
struct Captured {
    /// Outer ones first.
    definitions: BTreeMap<(usize, Reverse<usize>), Parts>,
    others: BTreeMap<String, Vec<Range<usize>>>,
}

impl Captured {
    fn new(matches: Vec<Vec<Capture>>) -> Self {
        let mut all = Self::default();
        let span = |capture: &Capture| capture.start as usize..capture.end as usize;
        for found in matches {
            let part = |name: &str| found.iter().find(|capture| capture.name == name).map(span);
            let Some(whole) = part("definition") else {
                for capture in &found {
                    let spans = all.others.entry(capture.name.clone()).or_default();
                    spans.push(span(capture));
                }
                continue;
            };
            // Several patterns may match one node, and each adds what it knows.
            let key = (whole.start, Reverse(whole.end));
            let parts = all.definitions.entry(key).or_default();
            let first = |old: Option<Range<usize>>, new: Option<Range<usize>>| {
                old.into_iter().chain(new).min_by_key(|it| it.start)
            };
            parts.name = first(parts.name.take(), part("name"));
            parts.body = first(parts.body.take(), part("body"));
            parts.value = first(parts.value.take(), part("value"));
            parts.members = first(parts.members.take(), part("members").or(part("scope")));
            parts.is_scope |= part("scope").is_some();
        }
        for spans in all.others.values_mut() {
            spans.sort_by_key(|span| (span.start, Reverse(span.end)));
            spans.dedup();
        }
        all
    }

    fn spans(&self, name: &str) -> &[Range<usize>] {
        self.others.get(name).map_or(&[], Vec::as_slice)
    }
}

/// Tells for rising offsets whether one lies in any of some sorted spans.
struct Sweep<'a> {
    ahead: &'a [Range<usize>],
    until: usize,
}

impl<'a> Sweep<'a> {
    fn over(ahead: &'a [Range<usize>]) -> Self {
        Self { ahead, until: 0 }
    }

    fn covers(&mut self, offset: usize) -> bool {
        while let [span, rest @ ..] = self.ahead
            && span.start <= offset
        {
            (self.until, self.ahead) = (self.until.max(span.end), rest);
        }
        offset < self.until
    }
}

pub fn words(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    let pieces = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    pieces.filter(|word| !word.is_empty())
}

impl Outline {
    pub fn of(source: &Source) -> Result<Self, String> {
        let language = kinds::language(&source.path).unwrap_or_default();
        let Some(query) = grammars::query(language) else {
            return Ok(Self {
                definitions: guessed(source, 0),
                ..Self::default()
            });
        };
        let key = digest([FORMAT, query, language, &source.digest]);
        if let Some(Ok(outline)) = sources::cached(&key).map(|json| serde_json::from_str(&json)) {
            return Ok(outline);
        }
        let masked =
            comments::is_preprocessed(source).then(|| comments::mask_macro_strings(&source.text));
        let matches = syntax::query(language, masked.as_ref().unwrap_or(&source.text), query)?;
        let outline = Self::parsed(source, language, &Captured::new(matches));
        let json = serde_json::to_string(&outline).map_err(|error| error.to_string())?;
        sources::cache(&key, &json);
        Ok(outline)
    }

    fn parsed(source: &Source, language: &str, captured: &Captured) -> Self {
        let (text, comments) = (&source.text, captured.spans("comment"));
        let mut definitions = list(text, language, captured, captured.spans("hidden"));
        if definitions.is_empty() {
            // A file that is one anonymous function has its definitions inside.
            definitions = list(text, language, captured, &[]);
        }
        let first_error = captured.spans("error").first().map(|span| span.start);
        if let Some(at) = first_error {
            let mut broken = Sweep::over(captured.spans("error"));
            let known = BTreeSet::from_iter(definitions.iter().map(|it| it.line));
            let mut more = guessed(source, at);
            more.retain(|it| broken.covers(it.span.end) || it.is_exported);
            definitions.extend(more.into_iter().filter(|it| !known.contains(&it.line)));
            definitions.sort_by_key(|it| it.line);
        }
        let parts = captured.definitions.values();
        let mut bodies = Vec::from_iter(parts.filter_map(|parts| parts.body.clone()));
        bodies.sort_by_key(|body| body.start);
        let mut local = Sweep::over(&bodies);
        let imports = captured.spans("import").iter().cloned();
        let imports = imports.filter(|span| !local.covers(span.start));
        let imports = imports.map(|span| comments::without(text, span, comments).trim().into());
        let exports = captured.spans("export").iter().cloned();
        Self {
            imports: imports.collect(),
            exports: exports.map(|span| slice(text, span).into()).collect(),
            definitions,
            comments: comments.to_vec(),
            first_error,
        }
    }

    pub fn signatures(&self) -> String {
        self.definitions.iter().map(Definition::numbered).collect()
    }

    pub fn minimal(&self) -> String {
        let exported = self.definitions.iter().filter(|it| it.is_exported);
        let names = Vec::from_iter(distinct(exported.map(|it| &it.name).chain(&self.exports)));
        let exports = (!names.is_empty()).then(|| format!("exports: {}", joined(names, ", ")));
        let lines = self.imports.iter().chain(&exports);
        lines.map(|line| format!("{line}\n")).collect()
    }
}

fn list(
    text: &str,
    language: &str,
    captured: &Captured,
    hidden: &[Range<usize>],
) -> Vec<Definition> {
    let (mut hidden, mut imported) = (Sweep::over(hidden), Sweep::over(captured.spans("import")));
    let mut line_starts = vec![0];
    line_starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
    let line_of = |at: usize| line_starts.partition_point(|start| *start <= at);
    let is_modifier = |c: char| c.is_whitespace() || c.is_alphabetic() || c == '_';
    let wrappers = captured.spans("wrapper");
    // Up to where the text has been shown or left out, and where the open types end.
    let (mut done, mut types) = (0, Vec::new());
    let mut definitions = Vec::new();
    for (&(own_start, Reverse(end)), parts) in &captured.definitions {
        if own_start < done || hidden.covers(own_start) || imported.covers(own_start) {
            continue;
        }
        let earlier = wrappers.partition_point(|it| it.start <= own_start);
        let nearest = wrappers.iter().take(earlier).rev().take(3);
        let around = nearest.filter(|it| it.start >= done && it.end >= end);
        let mut start = around.map(|it| it.start).min().unwrap_or(own_start);
        let line_start = line_starts.get(line_of(start) - 1).copied().unwrap_or(0);
        let lead = slice(text, line_start..start);
        if line_start >= done && lead.len() < 80 && lead.chars().all(is_modifier) {
            start = line_start;
        }
        let (signature, shown_to) = signature(text, start..end, parts, captured);
        let name = name_in(slice(text, parts.name.clone().unwrap_or_default()));
        types.retain(|type_end| *type_end > own_start);
        let is_top_level = types.is_empty() && !parts.is_scope && !name.is_empty();
        definitions.push(Definition {
            is_exported: is_top_level && grammars::is_exported(language, &name, &signature),
            name,
            signature,
            line: line_of(start),
            span: start..end,
            has_body: parts.body.is_some(),
            has_members: parts.members.is_some(),
        });
        types.extend((!parts.is_scope).then_some(end));
        done = shown_to;
    }
    definitions
}

/// What is shown of a definition, and up to where that accounts for the text.
fn signature(text: &str, whole: Range<usize>, parts: &Parts, all: &Captured) -> (String, usize) {
    let plain = |span| comments::without(text, span, all.spans("comment"));
    let up_to = |end| plain(whole.start..end);
    let has_lines = |value: &Range<usize>| slice(text, value.clone()).trim().contains('\n');
    let (shown, shown_to) = match (&parts.body, &parts.members, &parts.value) {
        (Some(body), ..) => (up_to(body.start), whole.end),
        (_, Some(members), _) => {
            let header = slice(text, whole.start..members.start).trim_end();
            (up_to(members.start), whole.start + header.len())
        }
        (.., Some(value)) if value.len() > LONGEST_VALUE || has_lines(value) => {
            let full = plain(value.clone());
            let opening = clip(before(&full, ['\n']).trim_end(), LONGEST_VALUE);
            let shown = up_to(value.start) + opening.trim_end_matches('…') + "…";
            (shown, value.start + 1)
        }
        _ => (up_to(whole.end), whole.end),
    };
    let lines = shown.lines().map(str::trim_end);
    (joined(lines.filter(|it| !it.is_empty()), "\n"), shown_to)
}

/// Of a C declarator such as `*parse(char *text)`, only `parse`.
fn name_in(declarator: &str) -> String {
    let name = declarator.trim_start_matches(['*', '&', '(', ' ', ':']);
    clip(before(name, ['(', ')', '[', '=', '\n']).trim(), 100)
}

/// Without a parser: the lines from an offset on that look like headings or definitions, or else
/// the outermost ones.
fn guessed(source: &Source, from: usize) -> Vec<Definition> {
    let is_defining = |word: &str| listed(DEFINING_WORDS, word);
    let is_prose = kinds::is_prose(&source.path);
    let looks_defined = |line: &str| {
        let is_call = line.contains('(') && line.ends_with(['{', ';']);
        match line.split_whitespace().next() {
            _ if is_prose => line.starts_with('#'),
            Some(first) if is_defining(first) => true,
            _ => is_call && line.starts_with(char::is_alphabetic),
        }
    };
    let is_outermost = |line: &str| !line.starts_with("   ") && line.contains(char::is_alphabetic);
    let has_any = kinds::language(&source.path).is_some() || source.text.lines().any(looks_defined);
    let (mut offset, mut definitions) = (0, Vec::new());
    for (number, line) in (1..).zip(source.text.split('\n')) {
        let span = offset..offset + line.len();
        offset = span.end + 1;
        let is_wanted = match has_any {
            true => looks_defined(line),
            false => is_outermost(line) && definitions.len() < 40,
        };
        if span.end >= from && is_wanted {
            let (head, _) = line.split_once('(').unwrap_or_default();
            let mut names = words(head).next_back().into_iter().chain(words(line));
            definitions.push(Definition {
                name: names.find(|it| !is_defining(it)).unwrap_or("").into(),
                signature: clip(line, 160),
                line: number,
                span,
                has_body: false,
                has_members: true,
                is_exported: !line.starts_with([' ', '\t']),
            });
        }
    }
    definitions
}
