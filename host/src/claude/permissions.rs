//! The person's rules on files. Claude Code holds its own tools to them in the project; Pawl does
//! the same for its briefs and tools, and has them hold in worktrees.

use std::path::{Path, PathBuf};

use super::settings::{Source, home};
use crate::capabilities::reading::Rules;
use crate::capabilities::spelling::slashed;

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
                let (folder, pattern) = anchored(path, &source.base, directory);
                all.push(FileRule {
                    effect,
                    tool,
                    folder,
                    pattern,
                });
            }
        }
    }
    all
}

fn anchored(path: &str, base: &Path, directory: &Path) -> (PathBuf, String) {
    let starts = [("//", "/".into()), ("~/", home()), ("/", base.into())];
    let anchor = |(start, folder)| Some((folder, path.strip_prefix(start)?));
    let (folder, pattern) = starts
        .into_iter()
        .find_map(anchor)
        .unwrap_or_else(|| (directory.into(), path.trim_start_matches("./")));
    let name = pattern.trim_end_matches("/**").trim_end_matches('/');
    let at_any_depth = !path.starts_with(['/', '~']) && !name.contains('/') && name != "**";
    (
        folder,
        format!("{}{name}", if at_any_depth { "**/" } else { "" }),
    )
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
    /// The same for every worktree and copy of the repository `top`, where it is about a part of that.
    pub fn twin(&self, top: &Path, worktrees: &Path) -> Option<String> {
        let whole = self.folder.join(&self.pattern);
        let inside = slashed(whole.strip_prefix(top).ok()?);
        let (worktrees, name) = (slashed(worktrees), top.file_name()?.to_string_lossy());
        let name = name.replace(|c| "*?[]()\\".contains(c), "*");
        Some(format!("{}(/{worktrees}/**/{name}/{inside})", self.tool))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::capabilities::git::Git;
    use crate::capabilities::reading::Reader;

    fn rules() -> Vec<FileRule> {
        let deny = "Read(./.env),Read(secrets/**) Read(/top/*.key) Read(//no/such/abs/) Read(a b/c) Edit(src/x) Bash(cat *) Read(!open)";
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
        let twin = |it: &FileRule| it.twin("/no/such".as_ref(), "/trees".as_ref());
        let twins = Vec::from_iter(rules().iter().filter_map(twin));
        for expected in [
            "Read(//trees/**/such/top/*.key)",
            "Edit(//trees/**/such/src/x)",
        ] {
            assert!(twins.iter().any(|it| it == expected), "{twins:?}");
        }
    }
}
