//! The triage score: points for each signal, rounded down to 1, 2, 3, 5, 8 or 13.

use std::collections::{BTreeMap, BTreeSet};

use crate::calls::Files;
use crate::config::{Tier, TriageSettings};
use crate::model::{Assessment, FileChange};
use crate::paths::{self, kinds};
use crate::rules::intent::Intent;
use crate::text::{count, listing};

const SCALE: [u8; 6] = [1, 2, 3, 5, 8, 13];
const SMART_FROM: u8 = 5;
const COMPLEX_FROM: u8 = 8;

/// A plan that may write more files of code than this needs approval.
const FILES_WITHOUT_APPROVAL: usize = 20;
/// Past this many files of code, their number adds points.
const FEW_FILES: usize = 2;
/// A diff with more lines of code than this is no change of words, whatever its task says.
const COSMETIC_LINES: u32 = 20;
const RISK_WORDS: &str = "migrate security auth database schema deploy infrastructure";
const BROAD: &str =
    "rewrite redesign overhaul rearchitect restructure architecture everywhere codebase";

/// The files that a request, a plan or a diff touches.
#[derive(Default)]
pub struct Footprint {
    pub existing: BTreeSet<String>,
    pub new: BTreeSet<String>,
    /// Whether nobody has named them.
    pub is_guess: bool,
    /// Of its code.
    bytes: u64,
    changed_lines: u32,
    changed_code: u32,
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
        let sized = existing.filter(|it| !kinds::is_supporting(it)).take(200);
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
            let lines = change.added + change.removed;
            footprint.changed_lines += lines;
            footprint.changed_code += lines * u32::from(!kinds::is_supporting(&change.path));
        }
        footprint
    }

    fn paths(&self) -> impl Iterator<Item = &String> {
        self.existing.iter().chain(&self.new)
    }

    /// All but tests, docs and changelogs.
    fn code(&self) -> impl Iterator<Item = &String> {
        self.paths().filter(|it| !kinds::is_supporting(it))
    }

    /// Whether its size alone calls for the person's approval.
    pub fn is_large(&self) -> bool {
        self.code().count() > FILES_WITHOUT_APPROVAL
    }

    fn is_known(&self) -> bool {
        !self.is_guess && self.paths().next().is_some()
    }
}

/// A point for each step that the amount reaches.
fn reached<T: PartialOrd>(amount: T, steps: impl IntoIterator<Item = T>) -> usize {
    steps.into_iter().filter(|step| amount >= *step).count()
}

#[derive(Default)]
struct Points {
    sum: usize,
    signals: Vec<String>,
}

impl Points {
    fn add(&mut self, more: usize, signal: String) {
        if more > 0 {
            self.sum += more;
            self.signals.push(format!("{signal} (+{more})"));
        }
    }

    fn for_intent(&mut self, intent: &Intent, footprint: &Footprint) {
        let is_narrow = footprint.is_known() && footprint.code().count() <= FEW_FILES;
        match BROAD.split(' ').find(|word| intent.mentions(word)) {
            Some(word) => self.add(
                if is_narrow { 4 } else { 7 },
                format!("broad intent: {word}"),
            ),
            None if !is_narrow && intent.mentions("refactor") => {
                self.add(4, "a refactoring".into())
            }
            None => self.add(1, "changes behaviour".into()),
        }
    }

    /// Says whether there are too many files for a simple request.
    fn for_size(&mut self, footprint: &Footprint, settings: &TriageSettings) -> bool {
        let (all, code) = (footprint.paths().count(), footprint.code().count());
        // A project's own limit is on all files.
        let is_past_limit = settings.simple_max_files.map(|it| all > it as usize);
        match is_past_limit {
            Some(true) => self.add(2 + reached(all, [9, 21, 21]), count(all, "file")),
            Some(false) => {}
            None => self.add(reached(code, [3, 6, 9, 9, 21, 21]), count(code, "file")),
        }
        let new = footprint.code().filter(|it| footprint.new.contains(*it));
        let new = new.count();
        self.add(usize::from(new > 1), count(new, "new file"));

        let (kilobytes, lines) = (footprint.bytes / 1000, footprint.changed_lines);
        let for_reading = reached(kilobytes, [100, 400]);
        self.add(for_reading, format!("{kilobytes} kB to read"));
        let for_lines = reached(lines, [200, 500, 500, 1500, 1500]);
        self.add(for_lines, format!("large diff: {lines} lines"));

        let layers = BTreeSet::from_iter(footprint.code().filter_map(|it| kinds::layer(it)));
        let for_layers = layers.len().saturating_sub(1);
        self.add(for_layers, format!("layers: {}", listing(&layers)));
        is_past_limit.unwrap_or(footprint.is_large())
    }

    /// Says whether there are any. A path weighs less where words have named a risk already.
    fn for_risky_paths(&mut self, footprint: &Footprint, has_risk_words: bool) -> bool {
        let mut risky_paths = BTreeMap::new();
        for path in footprint.code() {
            if let Some(risk) = kinds::risk(path) {
                risky_paths.entry(risk).or_insert(path);
            }
        }
        for (risk, path) in &risky_paths {
            let points = match kinds::is_upkeep(risk) {
                true => 1,
                false => 3 - usize::from(has_risk_words),
            };
            self.add(points, format!("{risk}: {path}"));
        }
        !risky_paths.is_empty()
    }
}

pub fn assess(text: &str, footprint: &Footprint, settings: &TriageSettings) -> Assessment {
    let (intent, mut points) = (Intent::of(text), Points::default());
    let has_no_code = footprint.is_known() && footprint.code().next().is_none();
    let is_slight =
        has_no_code || (intent.is_cosmetic() && footprint.changed_code <= COSMETIC_LINES);
    if !is_slight {
        points.for_intent(&intent, footprint);
    }
    let has_too_many = points.for_size(footprint, settings);

    // A project's own words count wherever they stand.
    let risk_words: Vec<&str> = match &settings.risk_keywords {
        Some(own) => {
            let (all, own) = (Intent::literal(text), own.iter().map(String::as_str));
            own.filter(|word| all.mentions(word)).collect()
        }
        None if is_slight => Vec::new(),
        None => {
            let mut found = Vec::from_iter(RISK_WORDS.split(' ').filter(|it| intent.mentions(it)));
            // A refactoring is only as risky as what it is about.
            found.extend((!found.is_empty() && intent.mentions("refactor")).then_some("refactor"));
            found
        }
    };
    let has_words = !risk_words.is_empty();
    let for_words = 3 * risk_words.len().min(4);
    points.add(for_words, format!("risk words: {}", listing(&risk_words)));
    let has_paths = !is_slight && points.for_risky_paths(footprint, has_words);

    let Points { sum, mut signals } = points;
    let is_reached = |step: &u8| usize::from(*step) <= 1 + sum;
    let score = SCALE.into_iter().rfind(is_reached).unwrap_or(1);
    if signals.is_empty() {
        signals.push("a small change to text (+0)".into());
    }
    let complex_from = match has_words && settings.risk_keywords.is_some() {
        true => SMART_FROM,
        false => COMPLEX_FROM,
    };
    Assessment {
        score,
        complex: has_too_many || score >= complex_from,
        risky: has_words || has_paths,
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
        if self.score >= SMART_FROM {
            Tier::Smart
        } else {
            Tier::Cheap
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use serde_json::json;

    use super::*;
    use crate::text::name;

    /// Each case is a request, then `|` and its files, of which those with a `+` are new.
    fn table(settings: serde_json::Value, cases: &str) -> String {
        let settings = serde_json::from_value(settings).unwrap();
        let row = |case: &str| {
            let case = case.split(" => ").next().unwrap();
            let (text, files) = case.split_once(" |").unwrap();
            let mut footprint = Footprint::default();
            for file in files.split_whitespace() {
                let (name, times) = file.split_once('*').unwrap_or((file, "1"));
                let names = (0..times.parse().unwrap()).map(|it: u8| match it {
                    0 => name.trim_start_matches('+').to_owned(),
                    _ => format!("{it}/{}", name.trim_start_matches('+')),
                });
                match name.starts_with('+') {
                    true => footprint.new.extend(names),
                    false => footprint.existing.extend(names),
                }
            }
            let it = assess(text, &footprint, &settings);
            let planned = if it.complex { " planned" } else { "" };
            let risky = if it.risky { " risky" } else { "" };
            let tier = name(it.suggested_tier());
            format!("{case} => {} {tier}{risky}{planned}\n", it.score)
        };
        let cases = cases.lines().map(str::trim).filter(|it| !it.is_empty());
        cases.map(row).collect()
    }

    #[test]
    fn ceremony_is_in_proportion() {
        let cases = expect![[r#"
            Add subtract | src/math.js test/math.test.js CHANGELOG.md docs/api.rst => 2 cheap
            Fix the parser | src/core.py tests/test_core.py*30 CHANGES => 2 cheap
            Add three helpers | a.js b.js c.js => 3 cheap
            Show the author of a post | src/author.js => 2 cheap
            refactor: simplify the loop | src/url.ts => 2 cheap
            Fix a typo in the auth error message | src/auth/login.js => 1 cheap
            Fix typos in the auth and database modules. Change nothing else. | db/schema.sql => 1 cheap
            Update the comment on the security check | src/auth.js => 1 cheap
            Rewrite the guide to deploying | docs/deploy.md => 1 cheap
            Add a test for auth | tests/auth.test.js => 1 cheap
            It crashes at /srv/auth/database.py, in `schema`. Mend that. | app.py => 2 cheap
            Bump the linter | package.json package-lock.json => 3 cheap risky
            Test on a newer Node | .github/workflows/test.yml => 3 cheap risky
            Fix the token's expiry | src/auth.js => 5 smart risky
            Add a column | +db/migrations/2.sql => 5 smart risky
            Fix the auth bypass and update the changelog | src/auth.js CHANGES.md => 5 smart risky
            Fix a typo, and add OAuth | src/app.js => 5 smart risky
            Add auth to the comment endpoint | src/app.js => 5 smart risky
            Require auth to post a comment | src/auth/login.js => 5 smart risky
            Strip whitespace from passwords before the auth check | src/auth.js => 5 smart risky
            Migrate the database so that names allow whitespace | +db/migrations/2.sql => 8 smart risky planned
            Rewrite the auth system, keeping the error wording | => 8 smart risky planned
            Improve the wording of the auth error | src/auth.js => 1 cheap
            Rewrite the loop | src/url.ts => 5 smart
            Refactor the parser | => 5 smart
            Rewrite the parser | => 8 smart planned
            Refactor the auth module | src/app.js => 8 smart risky planned
            Migrate the database | => 8 smart risky planned
            Add OAuth sign-in | +src/auth.js src/app.js src/user.js => 8 smart risky planned
            Add exports | +src/format.js*6 src/ui/menu.js api/routes.js db/rows.js => 8 smart planned
            Rename the logger | src/file.js*21 => 8 smart planned
            Migrate the auth database | db/schema.sql api/auth.js ui/login.tsx => 13 smart risky planned
        "#]];
        cases.assert_eq(&table(json!({}), cases.data()));
    }

    #[test]
    fn a_projects_own_limit_and_words_hold() {
        let cases = expect![[r#"
            Add subtract | src/math.js test/math.test.js => 2 cheap
            Add subtract | src/math.js test/math.test.js CHANGELOG.md => 3 cheap planned
            Round the sum of an invoice | src/math.js => 5 smart risky planned
            Fix a typo in invoice.js | src/math.js => 3 cheap risky
            Migrate the database | src/math.js => 2 cheap
        "#]];
        let settings = json!({ "simple_max_files": 2, "risk_keywords": ["invoice"] });
        cases.assert_eq(&table(settings, cases.data()));
    }

    #[test]
    fn a_long_diff_is_no_typo() {
        let is_risky = |added| {
            let change = FileChange {
                path: "src/auth.js".into(),
                before: None,
                after: None,
                added,
                removed: 0,
            };
            let footprint = Footprint::of_changes([&change].into_iter());
            assess("Fix a typo", &footprint, &TriageSettings::default()).risky
        };
        assert_eq!([2, 40].map(is_risky), [false, true]);
    }
}
