//! Tests that a change deletes, skips, empties or shuts out. One that was renamed or moved is none
//! of these.

use std::collections::BTreeSet;
use std::iter::zip;

use workflow::model::Fault;
use workflow::{paths, text};

use crate::inspect::edit::{Edit, Offence};
use crate::inspect::suite::{self, Test};

/// The share of its pairs of tokens that a renamed test keeps.
const LIKENESS_PERCENT: usize = 75;

pub struct Compared {
    pub offences: Vec<Offence>,
    /// Each old test's name, with that of the test which it has become.
    pub successors: Vec<(String, String)>,
    pub adds_tests: bool,
}

pub fn compare(edits: &[Edit]) -> Result<Compared, String> {
    let (mut offences, mut successors) = (Vec::new(), Vec::new());
    let weakening =
        |file: &str, line: u32, issue: &str| Offence::new(Fault::Weakened, file, line, issue);
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for edit in edits {
        before.push(suite::read(&edit.path, &edit.before)?);
        after.push(suite::read(&edit.path, &edit.after)?);
    }
    let old_focused = before.iter().flat_map(|suite| &suite.focused);
    let was_focused: Vec<&String> = old_focused.map(|(name, _)| name).collect();
    let has_new_assertions = zip(edits, &after).any(|(edit, suite)| edit.is_new && suite.asserts);
    for (Edit { path, .. }, (before, after)) in zip(edits, zip(&before, &after)) {
        for (name, line) in &after.focused {
            if !was_focused.contains(&name) {
                let what = "is marked to run alone, which shuts out the other tests";
                offences.push(weakening(
                    path,
                    *line,
                    &format!("\"{}\" {what}", title(name)),
                ));
            }
        }
        let is_named_test = paths::file_name(path).contains("test") && !path.ends_with(".rs");
        let is_script = before.tests.is_empty() && is_named_test;
        if is_script && before.asserts && !after.asserts && !has_new_assertions {
            offences.push(weakening(
                path,
                1,
                "this test script is left without assertions",
            ));
        }
    }

    let old = before.iter().flat_map(|suite| &suite.tests);
    let running = old.filter(|test| test.skipped_at.is_none()).collect();
    let new = Vec::from_iter(after.iter().flat_map(|it| &it.tests));
    let (count, pairs) = (new.len(), paired(running, new));
    let kept = pairs.iter().filter(|(_, new)| new.is_some()).count();
    for (old, new) in pairs {
        successors.extend(new.map(|new| (old.name.clone(), new.name.clone())));
        let (test, line, what) = match (new, new.and_then(|new| new.skipped_at)) {
            (None, _) => (old, old.line, "deleted"),
            (Some(new), Some(line)) => (new, line, "skipped"),
            (Some(new), None) if new.swallows && !old.swallows => {
                (new, new.line, "made to swallow its failure")
            }
            (Some(new), None) if !old.asserts || new.asserts => continue,
            (Some(new), None) => (new, new.line, "left without assertions"),
        };
        let name = title(&old.name);
        let mut offence = weakening(&test.file, line, &format!("the test \"{name}\" is {what}"));
        offence.test = Some(old.name.clone());
        offence.finding.is_removed = new.is_none();
        offences.push(offence);
    }
    let adds_tests = count > kept || has_new_assertions;
    Ok(Compared {
        offences,
        successors,
        adds_tests,
    })
}

fn title(name: &str) -> String {
    text::first_line(&secrets::redact(name), 100)
}

/// Each old test with what became of it. The surest matches are made first.
fn paired<'a>(old: Vec<&'a Test>, mut new: Vec<&'a Test>) -> Vec<(&'a Test, Option<&'a Test>)> {
    let rounds: [fn(&Test, &Test) -> bool; 5] = [
        |old, new| (&old.file, &old.name, &old.body) == (&new.file, &new.name, &new.body),
        |old, new| (&old.file, &old.name) == (&new.file, &new.name),
        |old, new| old.body == new.body,
        |old, new| old.name == new.name,
        |old, new| is_alike(&old.body, &new.body),
    ];
    let mut pairs: Vec<(&Test, Option<&Test>)> = old.into_iter().map(|old| (old, None)).collect();
    for is_same in rounds {
        for (old, partner) in pairs.iter_mut().filter(|(_, partner)| partner.is_none()) {
            let position = new.iter().position(|new| is_same(old, new));
            *partner = position.map(|position| new.remove(position));
        }
    }
    pairs
}

fn is_alike(old: &str, new: &str) -> bool {
    fn pairs(code: &str) -> BTreeSet<(&str, &str)> {
        let is_sign = |c: char| !c.is_alphanumeric() && c != '_';
        let tells = |c: char| !c.is_whitespace() && !"{};\"'".contains(c);
        let pieces = code.split_inclusive(is_sign);
        let parts = pieces.map(|it| it.split_at(it.trim_end_matches(is_sign).len()));
        let tokens = parts
            .flat_map(<[_; 2]>::from)
            .filter(|it| it.contains(tells));
        zip(tokens.clone(), tokens.skip(1)).collect()
    }
    if old.len() > 4 * new.len() || new.len() > 4 * old.len() {
        return false;
    }
    let (old, new) = (pairs(old), pairs(new));
    !old.is_empty() && old.intersection(&new).count() * 100 >= old.len() * LIKENESS_PERCENT
}
