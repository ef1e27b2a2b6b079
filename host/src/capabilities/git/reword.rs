//! Giving commits of the person's other messages. Their trees, authors and dates stay.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use workflow::ids::CommitId;
use workflow::model::LoggedCommit;
use workflow::views::Rewording;

use super::Git;

impl Git {
    /// `commits` end with HEAD's, each after its parents. Nothing changes unless all goes well.
    pub fn reword(&self, commits: &[LoggedCommit], all: &[Rewording], why: &str) -> Result<()> {
        self.require_no_operation()?;
        let messages = HashMap::<_, _>::from_iter(all.iter().map(|it| (&it.commit, &it.message)));
        let mut moved = HashMap::<&CommitId, CommitId>::new();
        for commit in commits {
            let parents = Vec::from_iter(
                commit
                    .parents
                    .iter()
                    .map(|it| moved.get(it).unwrap_or(it).clone()),
            );
            let message = messages.get(&commit.id).copied();
            if message.is_some() || parents != commit.parents {
                let message = message.unwrap_or(&commit.message);
                moved.insert(&commit.id, self.commit_again(commit, &parents, message)?);
            }
        }
        let old = &commits.last().context("There is no commit to reword")?.id;
        let new = moved.get(old).unwrap_or(old);
        let update = self.call("update-ref -m").args([why, "HEAD", new, old]);
        update
            .run()
            .context("HEAD has moved, so no message was rewritten")?;
        let pairs = String::from_iter(moved.iter().map(|(old, new)| format!("{old} {new}\n")));
        let notes = self.call("notes copy --for-rewrite=rebase").input(pairs);
        notes
            .run()
            .context("The messages are rewritten, but git's notes stay on the old commits")
    }

    pub fn require_no_operation(&self) -> Result<()> {
        match self.operation()? {
            Some(it) => bail!("Git has stopped in {}. Finish that first.", it.what),
            None => Ok(()),
        }
    }

    /// The person is its committer, as after a rebase.
    fn commit_again(
        &self,
        commit: &LoggedCommit,
        parents: &[CommitId],
        message: &str,
    ) -> Result<CommitId> {
        let about = self.call(
            "rev-list -1 --no-commit-header --encoding=UTF-8 --date=raw --format=%an%n%ae%n@%ad",
        );
        let author = about.args([&commit.id, "--"]).text()?;
        let mut again = self.call_with(&["i18n.commitEncoding=UTF-8".into()], "commit-tree");
        let names = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"];
        again.command.envs(names.into_iter().zip(author.lines()));
        let again = again.args(self.should_sign(&commit.id)?.then_some("--gpg-sign"));
        let again = again
            .args(parents.iter().flat_map(|it| ["-p", it]))
            .arg(&*commit.tree);
        Ok(CommitId(
            again.input(format!("{}\n", message.trim_end())).line()?,
        ))
    }

    fn should_sign(&self, commit: &str) -> Result<bool> {
        let always = self
            .call("config --type=bool commit.gpgSign")
            .line_if_any()?;
        let has_key = self.call("config user.signingKey").line_if_any()?.is_some();
        let raw = self.call("cat-file commit").arg(commit).text()?;
        let mut header = raw.lines().take_while(|it| !it.is_empty());
        let was_signed = header.any(|it| it.starts_with("gpgsig"));
        Ok(always.is_some_and(|it| it == "true") || (was_signed && has_key))
    }
}
