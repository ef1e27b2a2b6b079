//! The person's rules on files. Claude Code holds its own tools to them in the project; Pawl does
//! the same for its briefs and tools, and has them hold in worktrees.

use std::path::{Path, PathBuf};

use glob::Pattern;
use workflow::text::distinct;

use super::settings::{Source, home};
use crate::capabilities::reading::Rules;
use crate::capabilities::spelling::{physical, slashed};

/// One that keeps a tool from some files, or has the person asked first.
pub struct FileRule {
    /// `deny` or `ask`.
    pub effect: &'static str,
    tool: &'static str,
    folder: PathBuf,
    /// From there, as in a `.gitignore`.
    pattern: String,
}

/// An exception, which starts with `!`, is left out, so Pawl is the stricter of the two.
pub fn file_rules(sources: &[Source], directory: &Path) -> Vec<FileRule> {
    let mut all = Vec::new();
    for (source, effect) in sources.iter().flat_map(|it| [(it, "deny"), (it, "ask")]) {
        let rules = source.settings["permissions"][effect].as_array();
        let rules = rules.into_iter().flatten().filter_map(|it| it.as_str());
        for (rule, tool) in rules.flat_map(|it| [(it.trim(), "Read"), (it.trim(), "Edit")]) {
            let path = match rule.strip_prefix(tool) {
                Some("") => Some("**"),
                rest => rest.and_then(|it| it.strip_prefix('(')?.strip_suffix(')')),
            };
            if let Some(path) = path.filter(|it| !it.starts_with('!')) {
                let places = anchored(path, &source.base, directory).into_iter();
                let places = distinct(places.flat_map(|it| [through_links(&it), it]));
                all.extend(places.map(|(folder, pattern)| FileRule {
                    effect,
                    tool,
                    folder,
                    pattern,
                }));
            }
        }
    }
    all
}

/// A relative one counts from where Claude Code was started, and here from its project too.
fn anchored(path: &str, base: &Path, directory: &Path) -> Vec<(PathBuf, String)> {
    let starts = [("//", "/".into()), ("~/", home()), ("/", base.into())];
    let anchor = |(start, folder)| Some((vec![folder], path.strip_prefix(start)?));
    let (folders, pattern) = starts.into_iter().find_map(anchor).unwrap_or_else(|| {
        let above = [directory, base]
            .into_iter()
            .filter(|it| directory.starts_with(it));
        (
            above.map(PathBuf::from).collect(),
            path.trim_start_matches("./"),
        )
    });
    let name = pattern.trim_end_matches("/**").trim_end_matches('/');
    let at_any_depth = !path.starts_with(['/', '~']) && !name.contains('/') && name != "**";
    let pattern = format!("{}{name}", if at_any_depth { "**/" } else { "" });
    folders
        .into_iter()
        .map(|it| (it, pattern.clone()))
        .collect()
}

/// The same files, by where the pattern's plain start really leads.
fn through_links((folder, pattern): &(PathBuf, String)) -> (PathBuf, String) {
    let parts = Vec::from_iter(pattern.split('/'));
    let plain = parts
        .iter()
        .take_while(|it| !it.contains(['*', '?', '[']))
        .count();
    let (start, rest) = parts.split_at(plain);
    (physical(&folder.join(start.join("/"))), rest.join("/"))
}

/// A rule whose leading slash stands for `folder`, with that spelt out.
pub fn fixed_to(folder: &Path, rule: &str) -> Option<String> {
    let (tool, rest) = rule.split_once("(/")?;
    let is_it = ["Read", "Edit"].contains(&tool) && !rest.starts_with('/');
    is_it.then(|| format!("{tool}(/{}/{rest}", loosely(&physical(folder))))
}

/// A pattern that fits this path, whatever odd characters it has.
fn loosely(path: &Path) -> String {
    slashed(path).replace(|c| "*?[]()\\".contains(c), "?")
}

/// What is left of a pattern to fit below a folder, in each way that it can fit that.
fn below(pattern: &[String], folder: &[String]) -> Vec<String> {
    match (pattern, folder) {
        ([], _) => vec!["**".into()],
        (_, []) => vec![pattern.join("/")],
        ([any, rest @ ..], [_, deeper @ ..]) if any == "**" => {
            [below(pattern, deeper), below(rest, folder)].concat()
        }
        ([part, rest @ ..], [name, deeper @ ..])
            if part == name || Pattern::new(part).is_ok_and(|it| it.matches(name)) =>
        {
            below(rest, deeper)
        }
        _ => Vec::new(),
    }
}

/// The rules of a `--disallowedTools`, which commas or spaces part.
pub fn split(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = list.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && ", ".contains(c)
    });
    parts.filter(|it| !it.is_empty()).collect()
}

pub fn reading(rules: &[FileRule], directory: &Path) -> Rules {
    let reads = rules.iter().filter(|it| it.tool == "Read");
    Rules::denying(directory, reads.map(|it| (&*it.folder, &*it.pattern)))
}

impl FileRule {
    /// The same for every worktree and copy of the repository `top`, as far as it is about that.
    pub fn twins(&self, top: &Path, worktrees: &Path) -> Vec<String> {
        let parts =
            |path: &Path| Vec::from_iter(path.iter().map(|it| it.to_string_lossy().into_owned()));
        let inside = below(&parts(&self.folder.join(&self.pattern)), &parts(top));
        let copies =
            loosely(worktrees) + "/**/" + &loosely(top.file_name().unwrap_or_default().as_ref());
        distinct(inside)
            .map(|it| format!("{}(/{copies}/{it})", self.tool))
            .collect()
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::capabilities::git::Git;
    use crate::capabilities::reading::Reader;

    fn rules() -> Vec<FileRule> {
        let deny = "Read(./.env),Read(secrets/**) Read(/top/*.key) Read(//no/such/abs/) Read(a b/c) Edit(src/x) Bash(cat *) Read(!open) Read(//no/*/wild/**)";
        let settings = json!({ "permissions": { "deny": split(deny), "ask": ["Read(**/*.pem)"] } });
        let base = PathBuf::from("/no/such");
        file_rules(&[Source { base, settings }], "/no/such".as_ref())
    }

    #[test]
    fn each_spelling_of_a_rule_keeps_its_files_from_pawls_own_reading() {
        let git = Git::new("/no/such".as_ref(), "/no/such".as_ref());
        reading(&rules(), "/no/such".as_ref()).hold_for(&git, "pawl");
        for path in [
            ".env",
            "a/.env",
            "secrets/a/b",
            "x/secrets/a",
            "top/a.key",
            "abs/a",
            "a b/c",
            "a/b.pem",
            "wild/a",
        ] {
            assert!(!Reader::current().may_read(path), "{path}");
            assert!(!Reader::reviewer().may_read(path), "{path}");
        }
        for path in [".envrc", "top/deep/a.key", "x/top/a.key", "src/x", "open"] {
            assert!(Reader::current().may_read(path), "{path}");
        }
    }

    #[test]
    fn a_rule_has_a_twin_in_the_worktrees() {
        let twin = |it: &FileRule| it.twins("/no/such".as_ref(), "/trees".as_ref());
        let twins = Vec::from_iter(rules().iter().flat_map(twin));
        for expected in [
            "Read(//trees/**/such/top/*.key)",
            "Edit(//trees/**/such/src/x)",
            "Read(//trees/**/such/wild)",
        ] {
            assert!(twins.iter().any(|it| it == expected), "{twins:?}");
        }
    }
}
