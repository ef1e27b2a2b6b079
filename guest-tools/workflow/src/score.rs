//! The triage score: points for each signal, rounded down to 1, 2, 3, 5, 8 or 13.

use std::collections::{BTreeMap, BTreeSet};

use crate::repository::Files;
use crate::text::{count, listing, words};
use crate::{Assessment, FileChange, Tier, TriageSettings, kinds, paths};

const SCALE: [u8; 6] = [1, 2, 3, 5, 8, 13];
const COMPLEX_FROM: u8 = 5;

const TRIVIAL: &[&str] = &[
    "typo",
    "spelling",
    "comment",
    "docstring",
    "readme",
    "wording",
    "whitespace",
    "changelog",
];
const BROAD: &[&str] = &[
    "rewrite",
    "redesign",
    "overhaul",
    "rearchitect",
    "restructure",
    "architecture",
    "everywhere",
    "codebase",
];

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
        let all: BTreeSet<String> = if patterns.is_empty() {
            BTreeSet::new()
        } else {
            files.all()?.into_iter().collect()
        };
        for pattern in patterns {
            let stem = if pattern == "." {
                ""
            } else {
                pattern.split(['*', '?', '[', '{']).next().unwrap_or("")
            };
            let candidates = all
                .range(stem.to_owned()..)
                .take_while(|path| path.starts_with(stem));
            let mut found = candidates
                .filter(|path| paths::matches(pattern, path))
                .peekable();
            if found.peek().is_none() {
                footprint.new.insert(pattern.clone());
            }
            footprint
                .existing
                .extend(found.filter(|path| !paths::is_protected(path)).cloned());
        }
        // Past this many files their number has said all that their size could.
        let sized = footprint
            .existing
            .iter()
            .filter(|path| !kinds::is_lock_file(path))
            .take(200);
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
            let set = if change.before.is_some() {
                &mut footprint.existing
            } else {
                &mut footprint.new
            };
            set.insert(change.path.clone());
            footprint.changed_lines += change.added + change.removed;
        }
        footprint
    }

    fn paths(&self) -> impl Iterator<Item = &String> {
        self.existing.iter().chain(&self.new)
    }
}

/// Whether `word` is `keyword` in some form: `migrations` for `migrate`, but not `author` for `auth`.
fn is_form_of(word: &str, keyword: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "", "e", "s", "es", "ed", "ing", "ings", "ion", "ions", "ment", "ments",
    ];
    let stem = keyword.strip_suffix('e').unwrap_or(keyword);
    let is_auth = || {
        ["authentic", "authoriz", "authoris", "oauth"]
            .iter()
            .any(|start| word.starts_with(start))
    };
    word.strip_prefix(stem)
        .is_some_and(|ending| ENDINGS.contains(&ending))
        || (keyword == "auth" && is_auth())
}

fn mentions(text: &[String], phrase: &str) -> bool {
    let phrase = words(phrase);
    !phrase.is_empty()
        && text.windows(phrase.len()).any(|run| {
            run.iter()
                .zip(&phrase)
                .all(|(word, key)| is_form_of(word, key))
        })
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

    match BROAD.iter().find(|word| mentions(&text, word)) {
        Some(word) => add(4, format!("broad intent: {word}")),
        None if TRIVIAL.iter().any(|word| mentions(&text, word)) => {}
        None => add(1, "changes behaviour".into()),
    }

    let files = footprint.paths().count();
    let many_files = files > settings.simple_max_files as usize;
    let for_files = if many_files {
        2 + usize::from(files > 8) + 2 * usize::from(files > 20)
    } else {
        0
    };
    add(for_files, count(files, "file"));
    add(
        usize::from(footprint.new.len() > 1),
        count(footprint.new.len(), "new file"),
    );

    let kilobytes = footprint.bytes / 1000;
    add(
        usize::from(kilobytes >= 20) + usize::from(kilobytes >= 100),
        format!("{kilobytes} kB to read"),
    );
    let lines = footprint.changed_lines;
    add(
        [200, 500, 500, 1500, 1500]
            .iter()
            .filter(|&&step| lines >= step)
            .count(),
        format!("large diff: {lines} lines"),
    );

    let layers: BTreeSet<_> = footprint
        .paths()
        .filter_map(|path| kinds::layer(path))
        .collect();
    add(
        layers.len().saturating_sub(1),
        format!("layers: {}", listing(&layers)),
    );

    let risk_words: Vec<_> = settings
        .risk_keywords
        .iter()
        .filter(|word| mentions(&text, word))
        .collect();
    let for_words = if risk_words.is_empty() {
        0
    } else {
        1 + 2 * risk_words.len().min(5)
    };
    add(for_words, format!("risk words: {}", listing(&risk_words)));

    let mut risky_paths = BTreeMap::new();
    for path in footprint.paths() {
        if let Some(risk) = kinds::risk(path) {
            risky_paths.entry(risk).or_insert(path);
        }
    }
    for (risk, path) in &risky_paths {
        add(2, format!("{risk}: {path}"));
    }

    let score = SCALE
        .into_iter()
        .rfind(|&step| usize::from(step) <= points)
        .unwrap_or(1);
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

impl Assessment {
    /// The higher of the two on every count, with the signals of the one that scored more.
    pub fn raised(&self, other: &Self) -> Self {
        let higher = if other.score >= self.score {
            other
        } else {
            self
        };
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
