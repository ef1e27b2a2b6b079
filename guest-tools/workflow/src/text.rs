//! Small helpers for the sentences that models and people read.

use serde::Serialize;

/// At most `limit` characters, with an ellipsis where it was cut.
pub fn clip(text: &str, limit: usize) -> String {
    let mut clipped: String = text.chars().take(limit).collect();
    if clipped.len() < text.len() {
        clipped.push('…');
    }
    clipped
}

pub fn first_line(text: &str, limit: usize) -> String {
    clip(text.trim().lines().next().unwrap_or_default(), limit)
}

/// Errs high: common tokenizers take three to four bytes of code for a token.
pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(3)
}

/// `a, b, c and 4 more`
pub fn listing<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 20;
    let mut items = items.into_iter();
    let shown: Vec<String> = items
        .by_ref()
        .take(SHOWN)
        .map(|item| item.as_ref().to_owned())
        .collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 file`, `2 files`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// An enum's case as JSON spells it.
pub fn name(value: impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|value| value.as_str().map(str::to_owned))
        .unwrap_or_default()
}

/// The line, from 1, that holds this byte.
pub fn line_at(text: &str, offset: usize) -> u32 {
    text.bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count() as u32
        + 1
}

/// A markdown block that nothing in `text` can close.
pub fn fenced(text: &str) -> String {
    let longest = text
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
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
        spaced.extend(character.to_lowercase());
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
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
    }
}
