//! Commits what the gate says is finished, with its receipt.

use std::fs;

use anyhow::{Context, Result};
use workflow::calls::Audit;
use workflow::ids::{CommitId, FilePath, TreeId};
use workflow::model::{CommitReceipt, Head, LoggedCommit};
use workflow::rules::sending::Judged;
use workflow::rules::{together, trailers};
use workflow::views::{CommitPlan, Rewording};
use workflow::wording::Style;

use super::app::App;
use crate::capabilities::text::{self, redact};

/// What the person says of the commit.
pub struct Wanted<'a> {
    pub message: Option<String>,
    pub branch: Option<&'a str>,
}

pub struct Committed {
    pub commit: LoggedCommit,
    /// The files that a hook has made other than they were reviewed, in the commit.
    pub rewritten: Vec<FilePath>,
    /// Those that had to stay in the index as the person staged them.
    pub still_staged: Vec<FilePath>,
    /// How many commits were reviewed together with it, and have no receipt yet.
    pub lacking: usize,
}

impl App {
    pub fn commit_plan(&self) -> Result<CommitPlan> {
        self.audit(Audit::Commit(self.inquiry(Judged::Uncommitted, true)?))
    }

    fn has_commitlint(&self) -> Result<bool> {
        for entry in fs::read_dir(&self.project().git.top)? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.contains("commitlint")
                || (name == "package.json" && text::read(&path)?.contains("@commitlint/"))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn draft(&self, plan: &CommitPlan) -> Result<String> {
        let subjects = self.project().git.subjects()?;
        let requests = Vec::from_iter(plan.requests.iter().map(|it| redact(it)));
        Ok(Style::of(&subjects, self.has_commitlint()?).draft(&requests, &plan.files))
    }

    /// Those that were reviewed as one change with the plan's, and count only with it.
    fn reviewed_with(&self, plan: &CommitPlan) -> Result<Vec<LoggedCommit>> {
        let (git, Some(since)) = (&self.project().git, &plan.since) else {
            return Ok(Vec::new());
        };
        let mut commits = git.commits(Some(since), "HEAD")?;
        git.add_patches(&mut commits)?;
        commits.retain(|it| it.patch.is_some());
        let stands_alone = |it: &LoggedCommit| it.receipt().is_some_and(|it| it.needs.is_empty());
        Ok(together::commits(
            commits,
            stands_alone,
            |it| &it.files,
            &plan.files,
        ))
    }

    /// `head` is as it was before the plan was made.
    pub fn commit(&self, head: &Head, plan: &CommitPlan, wanted: Wanted) -> Result<Committed> {
        let (git, tree, others) = (
            &self.project().git,
            &plan.grounds.tree,
            self.reviewed_with(plan)?,
        );
        let receipt = CommitReceipt {
            patch: git.whole_patch_id(&plan.onto, tree)?,
            needs: Vec::from_iter(
                others
                    .iter()
                    .filter_map(|it| Some(it.patch.as_ref()?.short())),
            ),
            grounds: plan.grounds.clone(),
        };
        git.require_room_in_index(&plan.onto, &plan.files)?;
        let message = wanted.message.map_or_else(|| self.draft(plan), Ok)?;
        git.commit_tree(
            head,
            tree,
            &trailers::with_receipt(&message, &receipt),
            wanted.branch,
        )?;

        let now = TreeId(git.head_tree()?);
        let still_staged = git.advance_index([&plan.onto, &now], &plan.earlier).context(
            "The commit is made, but the index still holds its files as they were. `git reset -- FILE` brings each up to date",
        )?;
        Ok(Committed {
            commit: self.made_since(head.commit.as_ref())?,
            rewritten: Vec::from_iter(git.changes(tree, &now)?.into_iter().map(|it| it.path)),
            still_staged,
            lacking: others.iter().filter(|it| it.receipt().is_none()).count(),
        })
    }

    /// The new commit. A receipt that a hook has made untrue is taken out of it.
    fn made_since(&self, parent: Option<&CommitId>) -> Result<LoggedCommit> {
        let git = &self.project().git;
        let made = || {
            let mut commits = git.commits(parent, "HEAD")?;
            git.add_patches(&mut commits)?;
            let first = commits
                .first()
                .cloned()
                .context("A hook has taken the commit back")?;
            anyhow::Ok((first, commits))
        };
        let (first, commits) = made()?;
        let message = trailers::without_receipts(&first.message);
        if first.receipt().is_some() || message == first.message {
            return Ok(first);
        }
        let rewording = Rewording {
            commit: first.id,
            message,
        };
        git.reword(
            &commits,
            &[rewording],
            "commit (amend): without Pawl's receipt",
        )?;
        Ok(made()?.0)
    }
}
