//! Text from outside: read from a file, masked for the store, made harmless for a terminal.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use sha2::{Digest, Sha256};
use workflow::paths::kinds;
use workflow::text::one_line;

pub fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("Can't read {}", path.display()))?;
    Ok(decode(&bytes))
}

/// With `\n` for line ends.
pub fn read_lines(path: &Path) -> Result<String> {
    Ok(read(path)?.replace("\r\n", "\n"))
}

/// The first numbers in it.
pub fn version_in<const PARTS: usize>(text: &str) -> Option<[u32; PARTS]> {
    let numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|part| part.parse().ok());
    Vec::from_iter(numbers.take(PARTS)).try_into().ok()
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub fn redact(text: &str) -> String {
    secrets::redact(text).into_owned()
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// A file's text, even with a stray NUL or in UTF-16. Or else what kind of file it is.
pub fn legible(path: &str, bytes: &[u8]) -> Result<String, &'static str> {
    let text = decode(bytes);
    if !text.contains('\0') {
        return Ok(text);
    }
    let (length, nuls) = (text.chars().count(), text.matches('\0').count());
    let is_noise = |c: char| c == '\u{fffd}' || (c.is_control() && c != '\0' && !c.is_whitespace());
    let is_noisy = text.matches(is_noise).count() * 10 > length - nuls;
    let kind = infer::get(bytes).filter(|it| it.matcher_type() != infer::MatcherType::Text);
    match kind {
        Some(kind) if !kinds::is_source(path) && (is_noisy || nuls * 4 > length) => {
            Err(kind.mime_type())
        }
        None if !kinds::is_source(path) && (is_noisy || nuls == length) => Err("binary data"),
        // UTF-16 without its mark.
        _ if nuls * 3 > length => Ok(text.replace('\0', "")),
        _ => Ok(text.replace('\0', "␀")),
    }
}

/// A markdown file's YAML, which may be empty, and the rest.
pub fn front_matter(source: &str) -> (&str, &str) {
    source
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"))
        .unwrap_or(("", source))
}

pub fn each_string(value: &mut Value, change: &impl Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, change)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| each_string(field, change)),
        _ => {}
    }
}

pub fn steers_terminal(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out the characters that would steer a terminal, and keeps lines and tabs.
pub fn printable(text: &str) -> String {
    let spell = |c: char| steers_terminal(c).then(|| c.escape_default().to_string());
    escaped(&text.replace("\r\n", "\n"), spell)
}

/// Replaces each character for which `escape` has another spelling.
pub fn escaped(text: &str, escape: impl Fn(char) -> Option<String>) -> String {
    text.chars()
        .map(|c| escape(c).unwrap_or_else(|| c.into()))
        .collect()
}

/// One printable line of at most `width` characters.
pub fn line(text: &str, width: usize) -> String {
    let line = printable(&one_line(text));
    if line.chars().count() <= width {
        line
    } else {
        line.chars().take(width - 1).chain(['…']).collect()
    }
}
