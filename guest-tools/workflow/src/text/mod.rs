//! Small helpers for the sentences that models and people read.

pub mod excerpt;
pub mod json;
pub mod lines;
pub mod lists;
pub mod terms;

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::Serialize;
use sha2::{Digest, Sha256};

/// At most `limit` characters, with an ellipsis where it was cut.
pub fn clip(text: &str, limit: usize) -> String {
    let mut clipped: String = text.chars().take(limit).collect();
    if clipped.len() < text.len() {
        clipped.push('…');
    }
    clipped
}

/// The same, for a text whose end matters as much as its start.
pub fn clip_middle(text: &str, limit: usize) -> String {
    match text.chars().count().checked_sub(limit) {
        None | Some(0) => text.into(),
        Some(excess) => {
            let end = text.chars().skip(limit / 2 + excess);
            clip(text, limit / 2) + &String::from_iter(end)
        }
    }
}

pub fn first_line(text: &str, limit: usize) -> String {
    clip(text.trim().lines().next().unwrap_or_default(), limit)
}

pub fn one_line(text: &str) -> String {
    joined(text.split_whitespace(), " ")
}

/// What comes before the first of these characters, or else all of it.
pub fn before<const N: usize>(text: &str, stops: [char; N]) -> &str {
    text.split(stops).next().unwrap_or(text)
}

pub fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

/// Each item once, where it first stands.
pub fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = BTreeSet::new();
    items.into_iter().filter(move |it| seen.insert(it.clone()))
}

/// Errs high: common tokenizers take three to four bytes of code for a token.
pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(3)
}

/// `a, b, c and 4 more`
pub fn listing<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 20;
    let mut items = items.into_iter();
    let shown = joined(items.by_ref().take(SHOWN), ", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `1 file`, `2 files`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn duration(millis: u64) -> String {
    match millis / 1000 {
        0..60 => format!("{:.1} s", (millis as f64 / 100.0).round() / 10.0),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// An enum's case as JSON spells it.
pub fn name(value: impl Serialize) -> String {
    let json = serde_json::to_value(value).unwrap_or_default();
    json.as_str().unwrap_or_default().to_owned()
}

/// The line, from 1, that holds this byte.
pub fn line_at(text: &str, offset: usize) -> u32 {
    let earlier = text.bytes().take(offset);
    earlier.filter(|byte| *byte == b'\n').count() as u32 + 1
}

/// A markdown block that nothing in `text` can close.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

/// The lower-case words of a sentence or a path, with `camelCase` taken apart.
pub fn words(text: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(text.len());
    let mut after_lower = false;
    for character in text.chars() {
        if after_lower && character.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = character.is_lowercase();
        let lower = character.to_lowercase();
        spaced.extend(lower.map(|c| if c.is_alphanumeric() { c } else { ' ' }));
    }
    spaced.split_whitespace().map(String::from).collect()
}

pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    format!("{:.32x}", hasher.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_outlasts_its_content() {
        assert_eq!(fenced("a\n```\nb\n"), "````\na\n```\nb\n````");
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("éééé", 2), "éé…");
        assert_eq!(clip("éé", 2), "éé");
        assert_eq!(clip_middle("ébcdeé", 4), "éb…eé");
    }
}
