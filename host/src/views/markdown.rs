//! Markdown in which text from people and agents stays text.

use crate::capabilities::text::{escaped, line};

const LIST_LIMIT: usize = 30;

/// One line in which nothing is markup, a link or a mention. It never starts a line of the report.
pub fn plain(text: &str, width: usize) -> String {
    let escaped = escaped(&line(text, width), |c| match c {
        '<' => Some("&lt;".into()),
        '>' => Some("&gt;".into()),
        '&' => Some("&amp;".into()),
        '@' | '#' => Some(format!("\\{c}&#8288;")),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => Some(format!("\\{c}")),
        _ => None,
    });
    // What GitHub would make a link or an emoji of is broken by a character that can't be seen.
    let (lower, mut broken) = (escaped.to_ascii_lowercase(), String::new());
    for (at, c) in escaped.char_indices() {
        let ends = |word| lower.split_at(at).0.ends_with(word);
        if (ends(":") && (c == '/' || c.is_ascii_alphabetic())) || ends("www.") || ends("gh-") {
            broken += "&#8288;";
        }
        broken.push(c);
    }
    broken
}

pub fn field(text: &str) -> String {
    plain(text, 400)
}

pub fn aside(text: Option<&String>, width: usize) -> String {
    text.map_or(String::new(), |text| format!(" ({})", plain(text, width)))
}

pub fn list<T>(lines: &mut Vec<String>, all: &[T], one: impl Fn(&T) -> String) {
    lines.extend(all.iter().take(LIST_LIMIT).map(one));
    if all.len() > LIST_LIMIT {
        lines.push(format!("- and {} more", all.len() - LIST_LIMIT));
    }
}
