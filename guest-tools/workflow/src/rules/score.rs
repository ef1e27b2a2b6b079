//! The triage score: points for each signal, rounded down to 1, 2, 3, 5, 8 or 13.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use crate::calls::Files;
use crate::config::{Tier, TriageSettings};
use crate::model::{Assessment, FileChange};
use crate::paths::{self, kinds};
use crate::text::lists::{listed, starts_with_any};
use crate::text::{count, listing, words};

const SCALE: [u8; 6] = [1, 2, 3, 5, 8, 13];
const COMPLEX_FROM: u8 = 5;

/// A plan that may write more existing files than this needs approval.
pub const FILES_WITHOUT_APPROVAL: usize = 20;
const TRIVIAL: &str = "typo spelling comment docstring readme wording whitespace changelog";
const BROAD: &str =
    "rewrite redesign overhaul rearchitect restructure architecture everywhere codebase";

/// The files that a request, a plan or a diff touches.
#[derive(Default)]
pub struct Footprint {
    pub existing: BTreeSet<String>,
    pub new: BTreeSet<String>,
    bytes: u64,
    changed_lines: u32,
}

impl Footprint {
    /// Expands folders and globs. A pattern that matches nothing counts as one new file.
    pub fn of_patterns<'a>(
        files: &dyn Files,
        patterns: impl Iterator<Item = &'a String>,
    ) -> Result<Self, String> {
        let mut footprint = Self::default();
        let patterns: BTreeSet<&String> = patterns.collect();
        if patterns.is_empty() {
            return Ok(footprint);
        }
        let all = BTreeSet::from_iter(files.all()?);
        for pattern in patterns {
            let stem = match pattern.as_str() {
                "." => "",
                pattern => paths::stem(pattern),
            };
            let from_stem = all.range(stem.to_owned()..);
            let near = from_stem.take_while(|path| path.starts_with(stem));
            let mut found = near.filter(|path| paths::matches(pattern, path)).peekable();
            if found.peek().is_none() {
                footprint.new.insert(pattern.clone());
            }
            let writable = found.filter(|path| !paths::is_protected(path));
            footprint.existing.extend(writable.cloned());
        }
        let existing = footprint.existing.iter();
        // Past this many files their number has said all that their size could.
        let sized = existing.filter(|path| !kinds::is_lock_file(path)).take(200);
        footprint.bytes = sized.map(|path| files.size(path)).sum();
        Ok(footprint)
    }

    /// Goes by the names alone.
    pub fn of_names(patterns: &[String]) -> Self {
        Self {
            existing: patterns.iter().cloned().collect(),
            ..Self::default()
        }
    }

    pub fn of_changes<'a>(changes: impl Iterator<Item = &'a FileChange>) -> Self {
        let mut footprint = Self::default();
        for change in changes {
            match change.before {
                Some(_) => footprint.existing.insert(change.path.to_string()),
                None => footprint.new.insert(change.path.to_string()),
            };
            footprint.changed_lines += change.added + change.removed;
        }
        footprint
    }

    fn paths(&self) -> impl Iterator<Item = &String> {
        self.existing.iter().chain(&self.new)
    }
}

/// Whether `word` is `keyword` in some form: `migrations` for `migrate`, but not `author` for
/// `auth`.
fn is_form_of(word: &str, keyword: &str) -> bool {
    let is_ending =
        |it: &str| it.is_empty() || listed("e s es ed ing ings ion ions ment ments", it);
    let stem = keyword.strip_suffix('e').unwrap_or(keyword);
    word.strip_prefix(stem).is_some_and(is_ending)
        || (keyword == "auth" && starts_with_any(word, "authentic authoriz authoris oauth"))
}

fn mentions(text: &[String], phrase: &str) -> bool {
    let phrase = words(phrase);
    let is_phrase = |run: &[String]| zip(run, &phrase).all(|(word, key)| is_form_of(word, key));
    !phrase.is_empty() && text.windows(phrase.len()).any(is_phrase)
}

/// A point for each step that the amount reaches.
fn reached<T: PartialOrd>(amount: T, steps: impl IntoIterator<Item = T>) -> usize {
    steps.into_iter().filter(|step| amount >= *step).count()
}

pub fn assess(text: &str, footprint: &Footprint, settings: &TriageSettings) -> Assessment {
    let text = words(text);
    let mut points = 1;
    let mut signals = Vec::new();
    let mut add = |more: usize, signal: String| {
        if more > 0 {
            points += more;
            signals.push(format!("{signal} (+{more})"));
        }
    };

    match BROAD.split(' ').find(|word| mentions(&text, word)) {
        Some(word) => add(4, format!("broad intent: {word}")),
        None if TRIVIAL.split(' ').any(|word| mentions(&text, word)) => {}
        None => add(1, "changes behaviour".into()),
    }

    let (files, new) = (footprint.paths().count(), footprint.new.len());
    let many_files = files > settings.simple_max_files as usize;
    if many_files {
        add(2 + reached(files, [9, 21, 21]), count(files, "file"));
    }
    add(usize::from(new > 1), count(new, "new file"));

    let (kilobytes, lines) = (footprint.bytes / 1000, footprint.changed_lines);
    let for_size = reached(kilobytes, [20, 100]);
    add(for_size, format!("{kilobytes} kB to read"));
    let for_lines = reached(lines, [200, 500, 500, 1500, 1500]);
    add(for_lines, format!("large diff: {lines} lines"));

    let layers = BTreeSet::from_iter(footprint.paths().filter_map(|it| kinds::layer(it)));
    let for_layers = layers.len().saturating_sub(1);
    add(for_layers, format!("layers: {}", listing(&layers)));

    let keywords = settings.risk_keywords.iter();
    let risk_words = Vec::from_iter(keywords.filter(|word| mentions(&text, word)));
    if !risk_words.is_empty() {
        let for_words = 1 + 2 * risk_words.len().min(5);
        add(for_words, format!("risk words: {}", listing(&risk_words)));
    }

    let mut risky_paths = BTreeMap::new();
    for path in footprint.paths() {
        if let Some(risk) = kinds::risk(path) {
            risky_paths.entry(risk).or_insert(path);
        }
    }
    for (risk, path) in &risky_paths {
        add(2, format!("{risk}: {path}"));
    }

    let is_reached = |step: &u8| usize::from(*step) <= points;
    let score = SCALE.into_iter().rfind(is_reached).unwrap_or(1);
    if signals.is_empty() {
        signals.push("a small change to text (+0)".into());
    }
    let risky = !risk_words.is_empty() || !risky_paths.is_empty();
    Assessment {
        score,
        complex: many_files || score >= COMPLEX_FROM,
        risky,
        signals,
    }
}

/// Roughly how many model calls a task of this score takes.
pub fn model_calls(score: u8) -> u32 {
    12 + 2 * u32::from(score)
}

impl Assessment {
    /// The higher of the two on every count, with the signals of the one that scored more.
    pub fn raised(&self, other: &Self) -> Self {
        let higher = std::cmp::max_by_key(self, other, |it| it.score);
        Self {
            complex: self.complex || other.complex,
            risky: self.risky || other.risky,
            ..higher.clone()
        }
    }

    pub fn suggested_tier(&self) -> Tier {
        if self.risky || self.score >= COMPLEX_FROM {
            Tier::Smart
        } else {
            Tier::Cheap
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, new: &[&str]) -> (u8, bool, bool) {
        let footprint = Footprint {
            new: new.iter().map(|path| path.to_string()).collect(),
            ..Footprint::default()
        };
        let assessment = assess(text, &footprint, &TriageSettings::default());
        (assessment.score, assessment.complex, assessment.risky)
    }

    #[test]
    fn scores() {
        assert_eq!(
            check("Fix a typo in the README", &["README.md"]),
            (1, false, false)
        );
        assert_eq!(
            check("Add a subtract function", &["src/math.js"]),
            (2, false, false)
        );
        assert_eq!(
            check("Show the author of a post", &["src/author.js"]),
            (2, false, false)
        );
        assert_eq!(
            check("Add three helpers", &["a.js", "b.js", "c.js"]),
            (5, true, false)
        );
        assert_eq!(
            check("Add a column", &["db/migrations/2.sql"]),
            (3, false, true)
        );
        assert_eq!(check("Refactoring the parser", &[]), (5, true, true));
        assert_eq!(check("Add OAuth authentication", &[]), (5, true, true));
        let everything = ["db/schema.sql", "api/auth.js", "ui/login.tsx"];
        assert_eq!(
            check("Migrate the auth database", &everything),
            (13, true, true)
        );
    }
}
