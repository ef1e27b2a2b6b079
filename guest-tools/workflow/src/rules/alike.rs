//! Whether a check's failure holds anything that an earlier one did not.

use std::collections::BTreeMap;

use crate::calls::{Flow, Trees};
use crate::model::{CheckResult, Detail, TestResult};
use crate::rules::recorded;

/// Past this many lines that differ, two outputs are not the same failure.
const MOST_UNMATCHED: usize = 2000;
/// Stands in an output for the part that was too long to keep.
pub const LEFT_OUT: &str = "[… output left out]";

/// A line's words and signs. One that varies from run to run is none.
type Template<'a> = Vec<Option<&'a str>>;

/// Each side is one run of the check, or two runs on the same tree.
pub fn adds_nothing(git: &dyn Trees, now: &[&CheckResult], earlier: &[&CheckResult]) -> Flow<bool> {
    let ending = |runs: &[&CheckResult]| runs.first().map(|it| (it.status, it.exit_code));
    if ending(now) != ending(earlier) {
        return Ok(false);
    }
    let details = |runs: &[&CheckResult]| -> Flow<Vec<Detail>> {
        let each = runs.iter().map(|it| recorded::detail(git, it).transpose());
        each.flatten().collect()
    };
    let (now, earlier) = (details(now)?, details(earlier)?);
    Ok(match (now.first(), earlier.first()) {
        (Some(Detail::Tests(now)), Some(Detail::Tests(earlier))) => {
            has_no_new_failure(now, earlier)
        }
        (Some(Detail::Output(_)), Some(Detail::Output(_))) => {
            has_no_new_line(&outputs(&now), &outputs(&earlier))
        }
        _ => false,
    })
}

/// Each name with how many tests of that name came before it.
fn failed(tests: &[TestResult]) -> Vec<(&str, usize)> {
    let namesakes = tests.chunk_by(|a, b| a.name == b.name);
    let all = namesakes.flat_map(|it| it.iter().enumerate());
    let red = all.filter(|(_, it)| it.outcome.is_red());
    red.map(|(nth, it)| (it.name.as_str(), nth)).collect()
}

/// A test that has moved to another file or group is still the same one.
fn has_no_new_failure(now: &[TestResult], earlier: &[TestResult]) -> bool {
    let is_in = |tests: &[TestResult], name: &str| tests.iter().any(|it| it.name == name);
    let (new, mut moved) = (without(failed(now), failed(earlier)), failed(earlier));
    moved.retain(|(name, _)| !is_in(now, name));
    let [came, went] = [&new, &moved].map(|all| all.iter().map(|(name, _)| own_name(name)));
    new.iter().all(|(name, _)| !is_in(earlier, name)) && without(came, went).is_empty()
}

/// A test's name without its file and its groups.
pub fn own_name(name: &str) -> &str {
    let name = name.rsplit("::").next().unwrap_or(name);
    name.rsplit(" > ").next().unwrap_or(name)
}

fn outputs(details: &[Detail]) -> Vec<&str> {
    let texts = details.iter().filter_map(|detail| match detail {
        Detail::Output(text) => Some(text.as_str()),
        Detail::Tests(_) => None,
    });
    texts.collect()
}

/// The items that are left once each of `others` has taken away one that equals it.
pub fn without<T: Ord>(
    items: impl IntoIterator<Item = T>,
    others: impl IntoIterator<Item = T>,
) -> Vec<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    others
        .into_iter()
        .for_each(|it| *counts.entry(it).or_default() += 1);
    let is_left = |item: &T| match counts.get_mut(item) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    items.into_iter().filter(is_left).collect()
}

fn has_no_new_line(now: &[&str], earlier: &[&str]) -> bool {
    let (Some(new), Some(old)) = (templates(now), templates(earlier)) else {
        return false;
    };
    let (added, mut unused) = (without(&new, &old), without(&old, &new));
    if new.is_empty() != old.is_empty() || added.len() > MOST_UNMATCHED {
        return false;
    }
    let fits = |one: &Template, other: &Template| {
        let is_same = |(a, b): (&Option<&str>, &Option<&str>)| a.is_none() || b.is_none() || a == b;
        one.len() == other.len() && one.iter().zip(other).all(is_same)
    };
    added.into_iter().all(|line| {
        let position = unused.iter().position(|it| fits(line, it));
        position.map(|it| unused.remove(it)).is_some()
    })
}

/// The first run's lines, less what the second has otherwise. None where some are missing.
fn templates<'a>(runs: &[&'a str]) -> Option<Vec<Template<'a>>> {
    let lines = |text: &'a str| text.lines().map(template).filter(|it| !it.is_empty());
    let first = runs.first().filter(|it| !it.contains(LEFT_OUT))?;
    let second = runs.last()?;
    let varying = without(lines(first), lines(second));
    let mut partners = without(lines(second), lines(first));
    if varying.len() > MOST_UNMATCHED {
        return None;
    }
    let mut all = without(lines(first), varying.iter().cloned());
    for line in varying {
        let shared = |other: &Template| match other.len() == line.len() {
            true => line.iter().zip(other).filter(|(a, b)| a == b).count(),
            false => 0,
        };
        let likeness = partners.iter().map(shared).enumerate().rev();
        match likeness.max_by_key(|(_, shared)| *shared) {
            Some((position, shared)) if shared * 2 >= line.len() || line.len() == 1 => {
                let pairs = line.into_iter().zip(partners.remove(position));
                all.push(pairs.map(|(a, b)| a.filter(|_| a == b)).collect());
            }
            _ => all.push(line),
        }
    }
    Some(all)
}

/// A duration always varies, though two runs may happen to take the same time.
fn template(line: &str) -> Template<'_> {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut words = Vec::new();
    let mut rest = line.trim();
    while let Some(first) = rest.chars().next() {
        let is_part = |c: char| c.is_alphanumeric() || (c == '.' && is_digit(first));
        let length = match rest.len() - rest.trim_start_matches(is_part).len() {
            0 => first.len_utf8(),
            length => length,
        };
        let (word, after) = rest.split_at(length);
        rest = after.trim_start();
        let attached = word.trim_start_matches(|c| is_digit(c) || c == '.');
        let unit = match attached {
            "" => rest
                .split(|c: char| !c.is_alphabetic())
                .next()
                .unwrap_or(""),
            _ => attached,
        };
        let is_seconds = matches!(unit, "s" | "sec" | "secs" | "seconds") && word.contains('.');
        let is_duration = is_digit(first) && (is_seconds || matches!(unit, "ms" | "µs" | "ns"));
        words.push((!is_duration).then_some(word));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::{has_no_new_failure, has_no_new_line};
    use crate::model::{TestOutcome, TestResult};

    #[test]
    fn a_failing_test_is_told_from_its_namesake_and_followed_to_another_file() {
        let tests = |names: &str| {
            let test = |name: &str| TestResult {
                name: name.trim_end_matches('!').into(),
                outcome: if name.ends_with('!') {
                    TestOutcome::Failed
                } else {
                    TestOutcome::Passed
                },
            };
            Vec::from_iter(names.split(' ').map(test))
        };
        for (now, earlier, expected) in [
            ("works! works", "works! works", true),
            ("works works!", "works! works", false),
            ("b::old!", "a::old!", true),
            ("a::old! b::old!", "a::old!", false),
            ("b::old!", "a::old! b::old", false),
            ("b::new!", "a::old!", false),
        ] {
            assert_eq!(
                has_no_new_failure(&tests(now), &tests(earlier)),
                expected,
                "{now}"
            );
        }
    }

    #[test]
    fn what_varies_from_run_to_run_tells_no_two_failures_apart() {
        for (now, earlier) in [
            (
                &["FAIL adds (7 ms)\nin 0.31s"][..],
                &["FAIL adds (12 ms)\nin 1.02s"][..],
            ),
            (
                &["FAIL in /tmp/tmp.aXb\npid 12"],
                &["FAIL in /tmp/tmp.Qrs\npid 7", "FAIL in /tmp/tmp.Zzz\npid 9"],
            ),
            (
                &["at 10:00:09 no", "at 10:01:11 no"],
                &["at 10:01:15 no", "at 10:01:16 no"],
            ),
            (&["FAIL b"], &["FAIL a\nFAIL b"]),
            (&[""], &[""]),
        ] {
            assert!(has_no_new_line(now, earlier), "{now:?}");
        }
    }

    #[test]
    fn any_other_line_is_a_new_failure() {
        for (now, earlier) in [
            (
                &["error in src/a.js\nerror in src/b.js"][..],
                &["error in src/b.js"][..],
            ),
            (&["FAIL case 1"], &["FAIL case 2", "FAIL case 2"]),
            (&["FAIL\nFAIL"], &["FAIL"]),
            (
                &["FAIL totals #3", "FAIL totals #4"],
                &["FAIL uploads #1", "FAIL uploads #2"],
            ),
            (&["FAIL adds"], &["Cannot find module left-pad"]),
            (&[""], &["Cannot find module left-pad"]),
            (&["a\n[… output left out]"], &["a\n[… output left out]"]),
        ] {
            assert!(!has_no_new_line(now, earlier), "{now:?}");
        }
    }
}
