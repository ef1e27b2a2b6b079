//! What a command that commits or sends takes, as far as its words tell.

use crate::paths;
use crate::text::before;
use crate::text::lists::{contains_any, listed};

/// These put content into a commit that is in no file now.
const BRINGING: [&str; 10] = [
    "git merge",
    "git rebase",
    "git pull",
    "git cherry-pick",
    "git revert",
    "git am",
    "git reset",
    "stash pop",
    "stash apply",
    "gh api",
];

/// What `verify` is asked to judge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judged {
    Uncommitted,
    Staged,
    /// HEAD, since the last commit that others have.
    Unsent,
}

/// What the repository holds beside HEAD and the index.
#[derive(Default)]
pub struct Beside {
    /// The branches and tags with commits that HEAD lacks.
    pub refs: Vec<String>,
    pub untracked: Vec<String>,
    pub unstaged: Vec<String>,
}

/// A shell command, or the name of a tool.
pub struct Sending<'a>(pub &'a str);

impl Sending<'_> {
    fn is_tool(&self) -> bool {
        !self.0.contains(' ')
    }

    fn arguments(&self) -> impl Iterator<Item = &str> {
        let all = self
            .0
            .split(|it: char| it.is_whitespace() || ";&|:+()".contains(it));
        all.filter(|it| !it.is_empty())
    }

    /// The words from git's subcommand on, each time that it runs one of these.
    fn runs(&self, any: &str) -> Vec<Vec<&str>> {
        let all = Vec::from_iter(self.arguments().map(|it| it.trim_matches(['"', '\''])));
        let mut found = Vec::new();
        for mut rest in all.split(|it| paths::file_name(it) == "git").skip(1) {
            while let Some(flag) = rest.first().filter(|it| it.starts_with('-')) {
                rest = rest
                    .get(1 + usize::from(listed("-C -c", flag))..)
                    .unwrap_or_default();
            }
            found.extend(
                rest.first()
                    .is_some_and(|it| listed(any, it))
                    .then(|| rest.to_vec()),
            );
        }
        found
    }

    fn commits(&self) -> bool {
        !self.runs("commit").is_empty()
    }

    pub fn runs_pawl_commit(&self) -> bool {
        let words = self.arguments().map(|it| it.trim_matches(['"', '\'']));
        let words = Vec::from_iter(words.filter(|it| !it.starts_with('-')));
        let is_pawl = |it: &str| {
            listed(
                "pawl opencode-pawl",
                before(paths::file_name(it), ['@', '.']),
            )
        };
        let mut pairs = words.iter().zip(words.iter().skip(1));
        pairs.any(|(program, action)| is_pawl(program) && *action == "commit")
    }

    /// All that it could commit or send, but for what a `pawl commit` in it does.
    pub fn judged(&self) -> &'static [Judged] {
        let is_forge = self.arguments().any(|it| listed("gh glab hub gt", it));
        match (self.is_tool(), is_forge || !self.runs("push").is_empty()) {
            (false, false) if self.runs_pawl_commit() && !self.commits() => &[],
            (false, false) => &[Judged::Uncommitted],
            (false, true) if !self.commits() => &[Judged::Unsent],
            _ => &[Judged::Unsent, Judged::Uncommitted],
        }
    }

    /// What it takes from elsewhere than the files and HEAD.
    pub fn unjudged(&self, beside: &Beside) -> Vec<String> {
        let line = format!(" {} ", Vec::from_iter(self.arguments()).join(" "));
        let takes_all =
            !self.runs("push").is_empty() && contains_any(&line, "--all --mirror --tags");
        let is_named = |name: &&String| takes_all || line.contains(&format!(" {name} "));
        let refs = beside.refs.iter().filter(is_named).cloned();
        let bringing = BRINGING
            .iter()
            .filter(|it| line.contains(&format!(" {it} ")));
        let tool = self.is_tool().then(|| "what the tool is given".into());
        let bringing = bringing.map(|it| format!("what `{it}` takes"));
        refs.chain(bringing).chain(tool).collect()
    }

    /// The changed files that its commit would lack.
    pub fn left_out<'a>(&self, beside: &'a Beside) -> Vec<&'a String> {
        let (adds, commits) = (
            self.runs("add stage").concat(),
            self.runs("commit").concat(),
        );
        let pattern = |word: &&str| match *word {
            "-A" | "--all" => ".".to_owned(),
            path => path.trim_start_matches("./").trim_end_matches('/').into(),
        };
        let added = Vec::from_iter(adds.iter().map(pattern));
        let is_all = |it: &&str| {
            *it == "--all" || (it.starts_with('-') && !it.starts_with("--") && it.contains('a'))
        };
        let takes_tracked = commits.iter().any(is_all) || adds.contains(&"-u");
        let unstaged = beside.unstaged.iter().filter(|_| !takes_tracked);
        let is_taken =
            |path: &String| paths::any_matches(&added, path) || commits.contains(&&**path);
        let all = beside.untracked.iter().chain(unstaged);
        all.filter(|it| !commits.is_empty() && !is_taken(it))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::text::listing;

    #[test]
    fn what_a_command_takes_and_leaves() {
        let cases = expect![[r#"
            git commit -am 'Add feat' => [Uncommitted] [] [src/new.js, b c.md]
            git add -A && git commit -m x => [Uncommitted] [] []
            git add . ; git commit -m x => [Uncommitted] [] []
            git add src/ && git commit -m x => [Uncommitted] [] [b c.md, old.js]
            git -C . commit -m 'Push a request' => [Uncommitted] [] [src/new.js, b c.md, old.js]
            git stash push => [Uncommitted] [] []
            gh pr create => [Unsent] [] []
            git push origin main => [Unsent] [] []
            git push origin feat:main => [Unsent] [feat] []
            git push --all => [Unsent] [feat, fix/a] []
            git add -A && git commit -m x && git merge fix/a && git push => [Unsent, Uncommitted] [fix/a, what `git merge` takes] []
            git stash pop && git add -A && git commit -m x => [Uncommitted] [what `stash pop` takes] []
            pawl commit -m x => [] [] []
            npx -y opencode-pawl@latest commit && git push => [Unsent] [] []
            pawl commit && git commit -am x => [Uncommitted] [] [src/new.js, b c.md]
            github_push_files => [Unsent, Uncommitted] [what the tool is given] []
        "#]];
        let beside = Beside {
            refs: vec!["feat".into(), "fix/a".into()],
            untracked: vec!["src/new.js".into(), "b c.md".into()],
            unstaged: vec!["old.js".into()],
        };
        let row = |case: &str| {
            let it = Sending(case.split(" => ").next().unwrap());
            let (takes, leaves) = (listing(it.unjudged(&beside)), listing(it.left_out(&beside)));
            format!("{} => {:?} [{takes}] [{leaves}]\n", it.0, it.judged())
        };
        let lines = cases
            .data()
            .lines()
            .map(str::trim)
            .filter(|it| !it.is_empty());
        cases.assert_eq(&String::from_iter(lines.map(row)));
    }
}
