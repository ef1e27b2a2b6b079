//! A file's imports and definitions, from the captures that `grammars` describes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use capabilities::sources::{self, Source};
use capabilities::syntax::{self, Capture};
use serde::{Deserialize, Serialize};
use workflow::text::clip;
use workflow::{change, kinds};

use crate::{comments, grammars};

/// Raise it with any change here, so that cached outlines are made again.
const FORMAT: &str = "2";
const LONGEST_VALUE: usize = 40;
const DEFINING_WORDS: &str = "def class function func fn fun sub type struct enum interface trait impl module export \
                              public pub object defmodule defp async extern";

#[derive(Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    pub signature: String,
    pub line: usize,
    pub span: Range<usize>,
    pub has_members: bool,
    pub is_exported: bool,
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
                found.iter().for_each(|capture| {
                    all.others
                        .entry(capture.name.clone())
                        .or_default()
                        .push(span(capture))
                });
                continue;
            };
            // Several patterns may match one node, and each adds what it knows.
            let parts = all
                .definitions
                .entry((whole.start, Reverse(whole.end)))
                .or_default();
            let first = |old: Option<Range<usize>>, new: Option<Range<usize>>| {
                old.into_iter().chain(new).min_by_key(|it| it.start)
            };
            parts.name = first(parts.name.take(), part("name"));
            parts.body = first(parts.body.take(), part("body"));
            parts.value = first(parts.value.take(), part("value"));
            parts.members = first(parts.members.take(), part("members").or(part("scope")));
            parts.is_scope |= part("scope").is_some();
        }
        all.others
            .values_mut()
            .for_each(|spans| spans.sort_by_key(|span| (span.start, Reverse(span.end))));
        all.others.values_mut().for_each(Vec::dedup);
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

impl Sweep<'_> {
    fn covers(&mut self, offset: usize) -> bool {
        while let Some((span, rest)) = self
            .ahead
            .split_first()
            .filter(|(span, _)| span.start <= offset)
        {
            (self.until, self.ahead) = (self.until.max(span.end), rest);
        }
        offset < self.until
    }
}

pub fn slice(text: &str, span: Range<usize>) -> &str {
    text.get(span).unwrap_or_default()
}

impl Outline {
    pub fn of(source: &Source) -> Result<Self, String> {
        let Some((language, query)) =
            kinds::language(&source.path).and_then(|it| Some((it, grammars::query(it)?)))
        else {
            return Ok(Self {
                definitions: guessed(source, 0),
                ..Self::default()
            });
        };
        let key = change::digest([FORMAT, query, language, &source.digest]);
        if let Some(outline) =
            sources::cached(&key).and_then(|json| serde_json::from_str(&json).ok())
        {
            return Ok(outline);
        }
        let masked =
            comments::is_preprocessed(source).then(|| comments::mask_macro_strings(&source.text));
        let matches = syntax::query(language, masked.as_ref().unwrap_or(&source.text), query)?;
        let outline = Self::parsed(source, language, &Captured::new(matches));
        sources::cache(
            &key,
            &serde_json::to_string(&outline).map_err(|error| error.to_string())?,
        );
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
            let mut broken = Sweep {
                ahead: captured.spans("error"),
                until: 0,
            };
            let known: Vec<usize> = definitions.iter().map(|it| it.line).collect();
            let mut more = guessed(source, at);
            more.retain(|it| {
                (broken.covers(it.span.end) || it.is_exported)
                    && known.binary_search(&it.line).is_err()
            });
            definitions.extend(more);
            definitions.sort_by_key(|it| it.line);
        }
        let mut bodies: Vec<Range<usize>> = captured
            .definitions
            .values()
            .filter_map(|parts| parts.body.clone())
            .collect();
        bodies.sort_by_key(|body| body.start);
        let mut local = Sweep {
            ahead: &bodies,
            until: 0,
        };
        let imports = captured
            .spans("import")
            .iter()
            .filter(|span| !local.covers(span.start));
        let imports = imports
            .map(|span| {
                comments::without(text, span.clone(), comments)
                    .trim()
                    .to_owned()
            })
            .collect();
        let exports = captured
            .spans("export")
            .iter()
            .map(|span| slice(text, span.clone()).to_owned())
            .collect();
        Self {
            imports,
            exports,
            definitions,
            comments: comments.to_vec(),
            first_error,
        }
    }

    /// Each definition, after its line's number.
    pub fn signatures(&self) -> String {
        self.definitions
            .iter()
            .map(|it| format!("{}: {}\n", it.line, it.signature))
            .collect()
    }

    pub fn minimal(&self) -> String {
        let mut names: Vec<&str> = self
            .definitions
            .iter()
            .filter(|it| it.is_exported)
            .map(|it| it.name.as_str())
            .collect();
        names.extend(self.exports.iter().map(String::as_str));
        let mut seen = std::collections::BTreeSet::new();
        names.retain(|name| seen.insert(*name));
        let exports = (!names.is_empty()).then(|| format!("exports: {}", names.join(", ")));
        self.imports
            .iter()
            .cloned()
            .chain(exports)
            .map(|line| line + "\n")
            .collect()
    }
}

fn list(
    text: &str,
    language: &str,
    captured: &Captured,
    hidden: &[Range<usize>],
) -> Vec<Definition> {
    let (mut hidden, mut imported) = (
        Sweep {
            ahead: hidden,
            until: 0,
        },
        Sweep {
            ahead: captured.spans("import"),
            until: 0,
        },
    );
    let line_starts: Vec<usize> = [0]
        .into_iter()
        .chain(text.match_indices('\n').map(|(at, _)| at + 1))
        .collect();
    let wrappers = captured.spans("wrapper");
    // Up to where the text has been shown or left out, and where the open types end.
    let (mut done, mut types) = (0, Vec::new());
    let mut definitions = Vec::new();
    for (&(own_start, Reverse(end)), parts) in &captured.definitions {
        if own_start < done || hidden.covers(own_start) || imported.covers(own_start) {
            continue;
        }
        let before = wrappers.partition_point(|it| it.start <= own_start);
        let around = wrappers
            .iter()
            .take(before)
            .rev()
            .take(3)
            .filter(|it| it.start >= done && it.end >= end);
        let mut start = around.map(|it| it.start).min().unwrap_or(own_start);
        let line_of = |at: usize| line_starts.partition_point(|start| *start <= at);
        let line_start = line_starts.get(line_of(start) - 1).copied().unwrap_or(0);
        let lead = slice(text, line_start..start);
        if line_start >= done
            && lead.len() < 80
            && lead
                .chars()
                .all(|c| c.is_whitespace() || c.is_alphabetic() || c == '_')
        {
            start = line_start;
        }
        let plain = |span| comments::without(text, span, captured.spans("comment"));
        let (signature, shown_to) =
            match (parts.body.as_ref().or(parts.members.as_ref()), &parts.value) {
                (Some(inside), _) => {
                    let header = plain(start..inside.start);
                    let shown_to = if parts.body.is_some() {
                        end
                    } else {
                        start + slice(text, start..inside.start).trim_end().len()
                    };
                    (header, shown_to)
                }
                (None, Some(value))
                    if value.len() > LONGEST_VALUE
                        || slice(text, value.clone()).trim().contains('\n') =>
                {
                    let opening = plain(value.clone());
                    let opening = clip(
                        opening.lines().next().unwrap_or_default().trim_end(),
                        LONGEST_VALUE,
                    );
                    let lead = plain(start..value.start);
                    (
                        format!("{lead}{}…", opening.trim_end_matches('…')),
                        value.start + 1,
                    )
                }
                _ => (plain(start..end), end),
            };
        types.retain(|type_end| *type_end > own_start);
        let name = parts
            .name
            .clone()
            .map(|span| name_in(slice(text, span)))
            .unwrap_or_default();
        let signature = signature
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(str::trim_end)
            .collect::<Vec<_>>()
            .join("\n");
        let is_exported = types.is_empty()
            && !parts.is_scope
            && !name.is_empty()
            && grammars::is_exported(language, &name, &signature);
        let line = line_of(start);
        definitions.push(Definition {
            name,
            signature,
            line,
            span: start..end,
            has_members: parts.members.is_some(),
            is_exported,
        });
        types.extend((!parts.is_scope).then_some(end));
        done = shown_to;
    }
    definitions
}

/// Of a C declarator such as `*parse(char *text)`, only `parse`.
fn name_in(declarator: &str) -> String {
    let name = declarator.trim_start_matches(['*', '&', '(', ' ', ':']);
    clip(
        name.split(['(', ')', '[', '=', '\n'])
            .next()
            .unwrap_or_default()
            .trim(),
        100,
    )
}

/// Without a parser: the lines from an offset on that look like headings or definitions, or else the outermost ones.
fn guessed(source: &Source, from: usize) -> Vec<Definition> {
    let is_defining = |word: &str| DEFINING_WORDS.split_whitespace().any(|it| it == word);
    let is_prose = kinds::is_prose(&source.path);
    let looks_defined = |line: &str| match is_prose {
        true => line.starts_with('#'),
        false => {
            line.split_whitespace().next().is_some_and(is_defining)
                || (line.contains('(')
                    && line.ends_with(['{', ';'])
                    && line.starts_with(char::is_alphabetic))
        }
    };
    let is_outermost = |line: &str| !line.starts_with("   ") && line.contains(char::is_alphabetic);
    let has_any = kinds::language(&source.path).is_some() || source.text.lines().any(looks_defined);
    let (mut offset, mut definitions) = (0, Vec::new());
    for (number, line) in (1..).zip(source.text.split('\n')) {
        let span = offset..offset + line.len();
        offset = span.end + 1;
        if span.end >= from
            && (if has_any {
                looks_defined(line)
            } else {
                is_outermost(line) && definitions.len() < 40
            })
        {
            let mut words = line
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty());
            let called = line.split_once('(').and_then(|(head, _)| {
                head.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .rfind(|word| !word.is_empty())
            });
            let name = called
                .into_iter()
                .chain(&mut words)
                .find(|word| !is_defining(word))
                .unwrap_or_default()
                .to_owned();
            let is_exported = !line.starts_with([' ', '\t']);
            definitions.push(Definition {
                name,
                signature: clip(line, 160),
                line: number,
                span,
                has_members: true,
                is_exported,
            });
        }
    }
    definitions
}
