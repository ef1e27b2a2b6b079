//! Scopes: the files, folders and globs that a task may write.

pub mod kinds;

use crate::text::before;

const GLOB_STARTS: [char; 4] = ['*', '?', '[', '{'];

/// Brings a pattern to its one spelling, or says why no task may have it. The whole project is `.`.
pub fn normalize(pattern: &str, root: &str) -> Result<String, String> {
    let slashed = pattern.trim().replace('\\', "/");
    let root = root.replace('\\', "/");
    let relative = match slashed.strip_prefix(root.as_str()) {
        Some(rest) if !root.is_empty() && (rest.is_empty() || rest.starts_with('/')) => rest,
        _ if slashed.is_empty() => return Err("is empty".into()),
        _ if is_absolute(&slashed) => return Err("is outside the project".into()),
        _ => &slashed,
    };
    let mut parts = Vec::new();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or("is outside the project")?),
            _ => parts.push(part),
        }
    }
    if parts.is_empty() {
        return Ok(".".into());
    }
    Ok(parts.join("/"))
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with("~/") || path.get(1..3) == Some(":/")
}

pub fn is_outside(path: &str) -> bool {
    is_absolute(path) || is_within(path, "..")
}

pub const CONFIG_FILE: &str = "pawl.json";
pub const SCHEMA_FILE: &str = ".opencode/pawl.schema.json";
/// The project's own roles and saved plans.
pub const TEAM_FOLDER: &str = ".opencode/pawl";
/// Where agents keep throw-away files.
pub const SCRATCH: &str = ".pawl/scratch";

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Pawl's own files and git's, which no agent may write.
pub fn is_protected(path: &str) -> bool {
    let path = path.to_lowercase();
    let files = [
        CONFIG_FILE,
        SCHEMA_FILE,
        ".opencode/commands/pawl.md",
        ".opencode/agents/pawl.md",
        ".opencode/plugins/pawl.js",
    ];
    files.contains(&&*path)
        || is_within(&path, ".pawl")
        || is_within(&path, TEAM_FOLDER)
        || path.split('/').any(|part| part == ".git")
        || path.starts_with(".opencode/agents/pawl-")
}

pub fn is_glob(pattern: &str) -> bool {
    pattern.contains(GLOB_STARTS)
}

/// A leading `!` would turn the glob into everything else.
fn is_usable_glob(pattern: &str) -> bool {
    is_glob(pattern) && !pattern.starts_with('!')
}

/// What every path that matches it starts with.
pub fn stem(pattern: &str) -> &str {
    before(pattern, GLOB_STARTS)
}

fn ending(pattern: &str) -> &str {
    pattern.rsplit(['*', '?', ']', '}']).next().unwrap_or("")
}

/// A pattern is first taken literally, since `app/[id]/page.tsx` is a real file name.
pub fn matches(pattern: &str, path: &str) -> bool {
    let expands = || is_usable_glob(pattern) && fits_glob(pattern, path);
    is_within(path, pattern) || (!is_outside(path) && (pattern == "." || expands()))
}

/// So are its first folders, as in `{{name}}/**`, and its brackets, as in `app/**/[id]/*`.
fn fits_glob(pattern: &str, path: &str) -> bool {
    let with_plain_brackets = || pattern.replace('[', r"\[").replace(']', r"\]");
    let below = || match (pattern.split_once('/'), path.split_once('/')) {
        (Some((first, glob)), Some((folder, rest))) => first == folder && fits_glob(glob, rest),
        _ => false,
    };
    fast_glob::glob_match(pattern, path)
        || (pattern.contains('[') && fast_glob::glob_match(with_plain_brackets(), path))
        || (pattern.contains(['[', '{']) && below())
}

/// For a name that is no path, where `*` goes past a slash.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    let flat = |text: &str| text.replace('/', "\u{1}");
    pattern == name || (is_usable_glob(pattern) && fast_glob::glob_match(flat(pattern), flat(name)))
}

pub fn any_matches(patterns: &[String], path: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, path))
}

/// Whether some file could match both. It may say yes for two globs that share none.
pub fn overlap(first: &str, second: &str) -> bool {
    if first == "." || second == "." || is_within(first, second) || is_within(second, first) {
        return true;
    }
    let reaches = |glob: &str, plain: &str| {
        let could_be_folder = !file_name(plain).trim_start_matches('.').contains('.');
        matches(glob, plain)
            || is_within(stem(glob), plain)
            || (could_be_folder && format!("{plain}/").starts_with(stem(glob)))
    };
    match (is_glob(first), is_glob(second)) {
        (false, false) => false,
        (true, false) => reaches(first, second),
        (false, true) => reaches(second, first),
        (true, true) => {
            let (a, b, x, y) = (stem(first), stem(second), ending(first), ending(second));
            let is_bracketed = first.contains('[') || second.contains('[');
            (a.starts_with(b) || b.starts_with(a))
                && (x.ends_with(y) || y.ends_with(x) || is_bracketed)
        }
    }
}

pub fn scopes_overlap(first: &[String], second: &[String]) -> bool {
    first.iter().any(|a| second.iter().any(|b| overlap(a, b)))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').unwrap_or_default().1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_have_one_spelling() {
        for (given, normal) in [
            ("./src//a.js", "src/a.js"),
            ("src/", "src"),
            ("/p/src/../b", "b"),
            ("/p", "."),
            ("src\\a", "src/a"),
        ] {
            assert_eq!(normalize(given, "/p").as_deref(), Ok(normal));
        }
        for outside in [
            "../a",
            "a/../../b",
            "/etc/passwd",
            "/project/a",
            "~/a",
            "C:\\a",
            " ",
        ] {
            assert!(normalize(outside, "/p").is_err(), "{outside}");
        }
    }

    #[test]
    fn matching() {
        for (pattern, path, expected) in [
            ("src", "src/a/b.js", true),
            ("src", "src2/b.js", false),
            ("src/*.js", "src/a/b.js", false),
            ("src/**/*.{js,ts}", "src/b.ts", true),
            ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
            ("app/[id]/**", "app/[id]/edit/page.tsx", true),
            ("app/[id]/**", "app/[slug]/page.tsx", false),
            (
                "app/**/[[...all]]/*.tsx",
                "app/(shop)/[[...all]]/a.tsx",
                true,
            ),
            ("app/[id]/[ab].ts", "app/[id]/a.ts", true),
            ("{{name}}/*.py", "{{name}}/setup.py", true),
            ("!*.md", "a.js", false),
            (".", "../sibling/a", false),
            ("**", "../sibling/a", false),
        ] {
            assert_eq!(matches(pattern, path), expected, "{pattern} {path}");
        }
    }

    #[test]
    fn overlapping() {
        for (first, second, expected) in [
            ("src", "src/a.js", true),
            ("src/a.js", "src/b.js", false),
            ("src/*.js", "src/a.js", true),
            ("src/*.js", "src/a.css", false),
            ("**/*.js", "lib", true),
            ("src/**/*.js", "src/**/*.css", false),
            ("src/**", "docs/**", false),
            ("src/a/*.js", "src", true),
        ] {
            assert_eq!(
                (overlap(first, second), overlap(second, first)),
                (expected, expected),
                "{first} {second}"
            );
        }
    }
}
