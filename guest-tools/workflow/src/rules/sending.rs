//! What a command that commits or sends takes, as far as its words tell.

use crate::paths;
use crate::text::lists::{contains_any, listed};
use crate::text::words;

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
#[derive(Clone, Copy, PartialEq)]
pub enum Judged {
    Uncommitted,
    Staged,
    /// The files, since the last commit that others have.
    Unsent,
    /// The same for HEAD.
    UnsentCommits,
}

/// What the repository holds beside HEAD and the files that it tracks.
#[derive(Default)]
pub struct Beside {
    /// The branches and tags with commits that HEAD lacks.
    pub refs: Vec<String>,
    pub untracked: Vec<String>,
}

/// A shell command, or the name of a tool.
pub struct Sending<'a>(pub &'a str);

impl Sending<'_> {
    fn says(&self, any: &str) -> bool {
        words(self.0).iter().any(|it| listed(any, it))
    }

    fn arguments(&self) -> impl Iterator<Item = &str> {
        let all = self
            .0
            .split(|it: char| it.is_whitespace() || ";&|:+".contains(it));
        all.filter(|it| !it.is_empty())
    }

    pub fn judged(&self) -> Judged {
        match (self.says("push pr mr request"), self.says("commit")) {
            (true, true) => Judged::Unsent,
            (true, false) => Judged::UnsentCommits,
            (false, _) => Judged::Uncommitted,
        }
    }

    /// What it takes from elsewhere than the files and HEAD.
    pub fn unjudged(&self, beside: &Beside) -> Vec<String> {
        let line = format!(" {} ", Vec::from_iter(self.arguments()).join(" "));
        let takes_all = self.says("push") && contains_any(&line, "--all --mirror --tags");
        let is_named = |name: &&String| takes_all || line.contains(&format!(" {name} "));
        let refs = beside.refs.iter().filter(is_named).cloned();
        let bringing = BRINGING
            .iter()
            .filter(|it| line.contains(&format!(" {it} ")));
        let tool = (!self.0.contains(' ')).then(|| "what the tool is given".into());
        let bringing = bringing.map(|it| format!("what `{it}` takes"));
        refs.chain(bringing).chain(tool).collect()
    }

    /// The new files that its commit would lack.
    pub fn left_out<'a>(&self, beside: &'a Beside) -> Vec<&'a String> {
        let added = self.arguments().skip_while(|it| !listed("add stage", it));
        let added = added.take_while(|it| *it != "commit").map(|it| match it {
            "-A" | "--all" => ".",
            path => path.trim_matches(['"', '\'']).trim_start_matches("./"),
        });
        let added = Vec::from_iter(added.map(|it| it.trim_end_matches('/').to_owned()));
        let is_left = |path: &&String| self.says("commit") && !paths::any_matches(&added, path);
        beside.untracked.iter().filter(is_left).collect()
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
            git commit -am 'Add feat' => [] [src/new.js, b c.md]
            git add -A && git commit -m x => [] []
            git add . ; git commit -m x => [] []
            git add src/ && git commit -m x => [] [b c.md]
            git push origin main => [] []
            git push origin feat:main => [feat] []
            git push --all => [feat, fix/a] []
            git add -A && git commit -m x && git merge fix/a && git push => [fix/a, what `git merge` takes] []
            git stash pop && git add -A && git commit -m x => [what `stash pop` takes] []
            github_push_files => [what the tool is given] []
        "#]];
        let beside = Beside {
            refs: vec!["feat".into(), "fix/a".into()],
            untracked: vec!["src/new.js".into(), "b c.md".into()],
        };
        let row = |case: &str| {
            let it = Sending(case.split(" => ").next().unwrap());
            let (takes, leaves) = (listing(it.unjudged(&beside)), listing(it.left_out(&beside)));
            format!("{} => [{takes}] [{leaves}]\n", it.0)
        };
        let lines = cases
            .data()
            .lines()
            .map(str::trim)
            .filter(|it| !it.is_empty());
        cases.assert_eq(&String::from_iter(lines.map(row)));
    }
}
