//! The person's own rules on what each agent may read. Pawl's tools and briefs read for an agent,
//! so they keep to them too.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glob::{MatchOptions, Pattern};
use serde::Deserialize;
use workflow::model::Role;

use super::git::Git;
use super::spelling::{physical, slashed};

/// As the assistant has them.
#[derive(Deserialize)]
pub struct Rules {
    /// What their paths are relative to.
    base: PathBuf,
    /// For each agent, patterns with whether they let it read without asking. The last that fits holds.
    agents: HashMap<String, Vec<(String, bool)>>,
    /// Absolute globs for what no agent may read.
    #[serde(skip)]
    denied: Vec<Pattern>,
}

/// One agent's. With none, it may read everything.
#[derive(Default)]
pub struct Reader {
    /// The project as Pawl sees it, and as the rules do.
    views: Option<[Git; 2]>,
    rules: Vec<(Pattern, bool)>,
    denied: Vec<Pattern>,
}

thread_local! {
    /// Whom the current request reads for, and the reviewer. Components run on its thread.
    static CURRENT: RefCell<[Arc<Reader>; 2]> = RefCell::default();
}

/// In these patterns `*` and `?` stand for anything, a slash too, and nothing else is special.
fn compile(pattern: &str) -> Option<Pattern> {
    let mut glob = String::new();
    for character in pattern.replace('\\', "/").chars() {
        match character {
            '*' if glob.ends_with('*') => {}
            '*' | '?' => glob.push(character),
            _ => glob += &Pattern::escape(&character.to_string()),
        }
    }
    Pattern::new(&glob).ok()
}

/// Here `*` stops at a slash, and `**` does not. A part that is no glob is taken as a name.
fn compile_below(folder: &Path, pattern: &str) -> Option<Pattern> {
    let part = |part: &str| match part.replace("**", "*") {
        _ if part == "**" => part.into(),
        glob if Pattern::new(&glob).is_ok() => glob,
        _ => Pattern::escape(part),
    };
    let folder = Pattern::escape(slashed(folder).trim_end_matches('/'));
    let parts = pattern.split_terminator('/').map(part);
    Pattern::new(&Vec::from_iter([folder].into_iter().chain(parts)).join("/")).ok()
}

impl Rules {
    /// The same for every agent: these globs, each from its folder, and all that is below them.
    pub fn denying<'a>(base: &Path, globs: impl Iterator<Item = (&'a Path, &'a str)>) -> Self {
        Self {
            base: base.into(),
            agents: HashMap::new(),
            denied: Vec::from_iter(globs.filter_map(|(folder, it)| compile_below(folder, it))),
        }
    }

    fn reader(&self, git: &Git, agent: &str) -> Arc<Reader> {
        let rules = self.agents.get(agent).into_iter().flatten();
        Arc::new(Reader {
            views: Some([git.clone(), Git::new(&git.top, &physical(&self.base))]),
            rules: rules
                .filter_map(|(pattern, allows)| Some((compile(pattern)?, *allows)))
                .collect(),
            denied: self.denied.clone(),
        })
    }

    /// They hold for the rest of this thread's life, which is one request.
    pub fn hold_for(&self, git: &Git, agent: &str) {
        CURRENT.set([agent, Role::REVIEWER].map(|it| self.reader(git, it)));
    }
}

impl Reader {
    pub fn current() -> Arc<Self> {
        CURRENT.with_borrow(|[own, _]| own.clone())
    }

    pub fn reviewer() -> Arc<Self> {
        CURRENT.with_borrow(|[_, reviewer]| reviewer.clone())
    }

    pub fn may_read(&self, path: &str) -> bool {
        let Some([project, assistant]) = &self.views else {
            return true;
        };
        let path = project.to_repository(path);
        let (whole, path) = (project.top.join(&path), assistant.to_project(&path));
        let options = MatchOptions {
            case_sensitive: !cfg!(windows),
            ..MatchOptions::new()
        };
        let by_parts = MatchOptions {
            require_literal_separator: true,
            ..options
        };
        let is_denied = |it: &Pattern| {
            whole
                .ancestors()
                .any(|path| it.matches_path_with(path, by_parts))
        };
        let last = self
            .rules
            .iter()
            .rfind(|(pattern, _)| pattern.matches_with(&path, options));
        last.is_none_or(|(_, allows)| *allows) && !self.denied.iter().any(is_denied)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_last_rule_that_fits_holds_from_where_the_assistant_counts() {
        let own = [
            ("*", true),
            ("app/private/**", false),
            ("*.env", false),
            ("*/[id].env", true),
        ];
        let rules = json!({ "base": "/no/such", "agents": { "pawl": own } });
        let git = Git::new("/no/such".as_ref(), "/no/such/app".as_ref());
        serde_json::from_value::<Rules>(rules)
            .unwrap()
            .hold_for(&git, "pawl");
        for (path, expected) in [
            ("private/a/b.js", false),
            ("open/private/b.js", true),
            ("a/.env", false),
            ("[id].env", true),
            ("i.env", false),
        ] {
            assert_eq!(Reader::current().may_read(path), expected, "{path}");
            assert!(Reader::reviewer().may_read(path));
        }
    }
}
