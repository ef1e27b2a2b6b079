//! Where the person's HEAD is, and what they have done to it.

use anyhow::{Result, ensure};
use workflow::ids::CommitId;
use workflow::model::Head;
use workflow::rules::sending::Beside;

use super::Git;
use super::call::Call;

const MAIN_LINES: [&str; 3] = ["origin/HEAD", "origin/main", "origin/master"];

impl Git {
    pub fn head(&self) -> Result<Head> {
        Ok(Head {
            branch: self.call("symbolic-ref -q --short HEAD").line_if_any()?,
            commit: self.resolve("HEAD")?.map(CommitId),
            operation: self.operation()?,
        })
    }

    /// The object that a name stands for, if there is one.
    pub(super) fn resolve(&self, name: &str) -> Result<Option<String>> {
        self.call("rev-parse -q --verify").arg(name).line_if_any()
    }

    /// The project's files in the latest commits, newest first. The first commit, which adds
    /// everything, is left out.
    pub fn recent_files(&self) -> Result<Vec<String>> {
        let log = self.call("log -z -n30 --min-parents=1 --name-only --no-renames --format=");
        // A partial clone may lack their trees, and then it has none to give.
        let log = log.args(["--ignore-missing", "HEAD", "--"]).offline();
        let paths = String::from_utf8_lossy(&log.output()?.stdout).into_owned();
        let latest = paths.split_terminator('\0').take(500);
        Ok(latest.map(|path| self.to_project(path)).collect())
    }

    pub fn tree_of(&self, commit: Option<&str>) -> Result<String> {
        match commit {
            Some(id) => Ok(self
                .call("rev-parse")
                .about(&[id], "^{tree}")?
                .trim_end()
                .into()),
            None => self.empty_tree(),
        }
    }

    pub fn head_tree(&self) -> Result<String> {
        self.tree_of(self.resolve("HEAD")?.as_deref())
    }

    /// Of the last commit that HEAD shares with the remote's main line. With no remote, of the
    /// commit that added this file, or else of HEAD.
    pub fn last_shared_tree(&self, file: &str) -> Result<String> {
        for branch in MAIN_LINES.into_iter().chain(["@{upstream}"]) {
            // Git takes a branch that has no upstream for an error.
            let named = self.call("rev-parse -q --verify").arg(branch);
            if named.output()?.status.success()
                && let Some(fork) = self.fork_points(branch)?.first()
            {
                return self.tree_of(Some(fork));
            }
        }
        let log = self.call("log -1 --diff-filter=A --format=%T --ignore-missing HEAD --");
        match log.arg(self.to_repository(file)).line()? {
            tree if tree.is_empty() => self.head_tree(),
            tree => Ok(tree),
        }
    }

    /// The main line of a remote that has this commit.
    pub fn main_line_with(&self, commit: &CommitId) -> Result<Option<String>> {
        let lines = MAIN_LINES.iter().chain(&["*/HEAD"]);
        let having = self.call("for-each-ref --count=1 --format=%(refname:lstrip=2) --contains");
        let having = having
            .arg(&**commit)
            .args(lines.map(|it| format!("refs/remotes/{it}")));
        Ok(Some(having.line()?).filter(|it| !it.is_empty()))
    }

    pub fn beside(&self) -> Result<Beside> {
        let untracked = Call::new(&self.root(), "ls-files -z --others --exclude-standard");
        let refs = self.call("for-each-ref --format=%(refname:short) --no-merged=HEAD");
        let refs = match self.resolve("HEAD")? {
            Some(_) => refs.arg("refs/heads").arg("refs/tags").line()?,
            None => String::new(),
        };
        Ok(Beside {
            refs: refs.lines().map(String::from).collect(),
            untracked: untracked.records()?,
            unstaged: Call::new(&self.root(), "ls-files -z --modified").records()?,
        })
    }

    /// `git gc` removes a tree that no ref keeps.
    pub fn has_tree(&self, tree: &str) -> Result<bool> {
        Ok(self.resolve(&format!("{tree}^{{tree}}"))?.is_some())
    }

    pub fn commit_named(&self, revision: &str) -> Result<Option<CommitId>> {
        let named = self.call("rev-parse -q --verify --end-of-options");
        Ok(named
            .arg(format!("{revision}^{{commit}}"))
            .line_if_any()?
            .map(CommitId))
    }

    /// There are several where each has merged a part of the other.
    pub fn last_shared(&self, both: [&str; 2]) -> Result<Vec<CommitId>> {
        let (_, shared) = self.call("merge-base --all").args(both).answer()?;
        Ok(shared.lines().map(CommitId::from).collect())
    }

    pub fn fork_points(&self, revision: &str) -> Result<Vec<CommitId>> {
        match (self.commit_named(revision)?, self.resolve("HEAD")?) {
            (Some(commit), Some(head)) => self.last_shared([&commit, &head]),
            _ => Ok(Vec::new()),
        }
    }

    /// The last commit that HEAD shares with this revision. A diff from one of several would not be what a merge brings.
    pub fn fork_point(&self, revision: &str) -> Result<Option<CommitId>> {
        let mut forks = self.fork_points(revision)?;
        ensure!(
            forks.len() < 2,
            "{revision} and this branch have each merged a part of the other, so a review has no one commit to start from. The person must run `git merge {revision}` first."
        );
        Ok(forks.pop())
    }

    pub fn moved_since(&self, old: &Head) -> Result<Option<String>> {
        let new = self.head()?;
        match (&old.operation, &new.operation) {
            (Some(old), Some(new)) if (&old.what, &old.id) == (&new.what, &new.id) => {}
            (_, Some(begun)) => return Ok(Some(format!("{} is under way", begun.what))),
            (Some(ended), None) if new.commit == old.commit => {
                return Ok(Some(format!("{} was given up", ended.what)));
            }
            _ => {}
        }
        if new.branch != old.branch {
            let [from, to] = [old, &new].map(|head| match &head.branch {
                Some(name) => format!("branch {name}"),
                None => "a detached HEAD".into(),
            });
            return Ok(Some(format!("git switched from {from} to {to}")));
        }
        if new.commit == old.commit {
            return Ok(None);
        }
        let rewritten = "git rewrote the branch".to_owned();
        if new.commit.is_none() {
            return Ok(Some(rewritten));
        }
        // The branch's own log leaves out visits to other branches.
        let name = new
            .branch
            .map_or("HEAD".into(), |branch| format!("refs/heads/{branch}"));
        let log = self.call("reflog show -n500");
        let log = log.args(["--format=%H %gs", &name, "--"]).line()?;
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        let mut since = entries.take_while(|(commit, _)| Some(*commit) != old.commit.as_deref());
        let commits = ["commit:", "commit (amend)", "commit (initial)"];
        let concludes = |what: &str| old.operation.is_some() && what.starts_with("commit (");
        let is_commit =
            |what: &str| commits.iter().any(|it| what.starts_with(it)) || concludes(what);
        if let Some((_, what)) = since.find(|(_, what)| !is_commit(what)) {
            return Ok(Some(format!("git moved the branch ({what})")));
        }
        let Some(old) = old.commit.as_deref().filter(|_| log.is_empty()) else {
            return Ok(None);
        };
        // After a rewrite, `git gc` may have removed the old commit.
        let is_ancestor = self.call("merge-base --is-ancestor").args([old, "HEAD"]);
        let is_ahead = self.commit_named(old)?.is_some() && is_ancestor.line_if_any()?.is_some();
        Ok((!is_ahead).then_some(rewritten))
    }
}
