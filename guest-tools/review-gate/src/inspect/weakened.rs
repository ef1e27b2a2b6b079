//! Tests that a change deletes, skips, empties or shuts out. One that was renamed or moved is none of these.

use std::collections::BTreeSet;

use workflow::*;

use super::suite::{self, Test};
use super::{Edit, Offence};

/// The share of its pairs of tokens that a renamed test keeps.
const LIKENESS_PERCENT: usize = 75;

pub fn find(edits: &[Edit]) -> Result<Vec<Offence>, String> {
    let mut offences = Vec::new();
    let mut report =
        |file: &str, line, issue| offences.push(Offence::new(Fault::Weakened, file, line, issue));
    let suites = edits.iter().map(|it| {
        Ok((
            it,
            suite::read(&it.path, &it.before)?,
            suite::read(&it.path, &it.after)?,
        ))
    });
    let suites: Vec<_> = suites.collect::<Result<_, String>>()?;
    let was_focused: Vec<&String> = suites
        .iter()
        .flat_map(|(_, before, _)| &before.focused)
        .map(|(name, _)| name)
        .collect();
    for (edit, before, after) in &suites {
        for (name, line) in after
            .focused
            .iter()
            .filter(|(name, _)| !was_focused.contains(&name))
        {
            report(
                &edit.path,
                *line,
                format!(
                    "\"{}\" is marked to run alone, which shuts out the other tests",
                    title(name)
                ),
            );
        }
        let has_moved = || {
            suites
                .iter()
                .any(|(other, _, after)| other.is_new && after.asserts)
        };
        let is_script = before.tests.is_empty()
            && paths::file_name(&edit.path).contains("test")
            && !edit.path.ends_with(".rs");
        if is_script && before.asserts && !after.asserts && !has_moved() {
            report(
                &edit.path,
                1,
                "this test script is left without assertions".into(),
            );
        }
    }

    let old: Vec<&Test> = suites
        .iter()
        .flat_map(|(_, before, _)| &before.tests)
        .filter(|it| it.skipped_at.is_none())
        .collect();
    for (old, new) in paired(
        old,
        suites.iter().flat_map(|(.., after)| &after.tests).collect(),
    ) {
        let name = title(&old.name);
        match new {
            None => report(
                &old.file,
                old.line,
                format!("the test \"{name}\" is deleted"),
            ),
            Some(Test {
                file,
                skipped_at: Some(line),
                ..
            }) => report(file, *line, format!("the test \"{name}\" is skipped")),
            Some(new) if old.asserts && !new.asserts => {
                report(
                    &new.file,
                    new.line,
                    format!("the test \"{name}\" is left without assertions"),
                );
            }
            Some(_) => {}
        }
    }
    Ok(offences)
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
            *partner = new
                .iter()
                .position(|new| is_same(old, new))
                .map(|position| new.remove(position));
        }
    }
    pairs
}

fn is_alike(old: &str, new: &str) -> bool {
    fn pairs(code: &str) -> BTreeSet<(&str, &str)> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let pieces = code.split_inclusive(|c| !is_word(c)).flat_map(|it| {
            <[&str; 2]>::from(it.split_at(it.trim_end_matches(|c| !is_word(c)).len()))
        });
        let tokens: Vec<&str> = pieces
            .filter(|token| token.contains(|c: char| !c.is_whitespace() && !"{};\"'".contains(c)))
            .collect();
        tokens
            .iter()
            .copied()
            .zip(tokens.iter().copied().skip(1))
            .collect()
    }
    if old.len() > 4 * new.len() || new.len() > 4 * old.len() {
        return false;
    }
    let (old, new) = (pairs(old), pairs(new));
    !old.is_empty() && old.intersection(&new).count() * 100 >= old.len() * LIKENESS_PERCENT
}
