//! Gathers what the gate needs in order to verify a branch, and to give its commits receipts.

use anyhow::{Context, Result, bail, ensure};
use workflow::calls::{Audit, Branch, NextCommit, Version};
use workflow::ids::{CommitId, TreeId};
use workflow::model::Phase;
use workflow::paths::CONFIG_FILE;
use workflow::text::listing;
use workflow::views::{BranchView, ReceiptOffer, Rewording};

use super::app::App;

const SHALLOW: &str = "This clone is shallow, and lacks commits that Pawl must see. Run `git fetch --unshallow`. In CI, clone with `fetch-depth: 0` or `GIT_DEPTH: 0`.";

impl App {
    fn named(&self, name: &str) -> Result<CommitId> {
        let git = &self.project().git;
        match git.commit_named(name)? {
            Some(commit) => Ok(commit),
            None if git.is_shallow()? => {
                bail!("\"{name}\" names no commit here. {SHALLOW} Fetch that ref too.")
            }
            None if git.commit_named(&format!("origin/{name}"))?.is_some() => {
                bail!("\"{name}\" names no commit here. Did you mean origin/{name}?")
            }
            None if let Some(remote) = name.strip_suffix("/HEAD") => {
                bail!("\"{name}\" names no commit here. Run `git remote set-head {remote} --auto`.")
            }
            None => bail!("\"{name}\" names no commit here. Fetch it, or name another."),
        }
    }

    fn branch(&self, name: &str, tip_name: &str, allow_waived: bool) -> Result<Branch> {
        let git = &self.project().git;
        let (base, tip) = (self.named(name)?, self.named(tip_name)?);
        let (forks, mut commits) = (
            git.last_shared([&base, &tip])?,
            git.commits(Some(&base), &tip)?,
        );
        // Where the history is cut off, a commit seems to have no parent.
        let has_root = commits.iter().any(|it| it.parents.is_empty());
        ensure!(!(has_root && git.is_shallow()?), SHALLOW);
        let fork = forks
            .first()
            .with_context(|| format!("{name} and {tip_name} have no commit in common."))?;
        git.add_patches(&mut commits)?;
        let is_elsewhere = tip_name != "HEAD" && git.commit_named("HEAD")?.as_ref() != Some(&tip);
        let working = git.snapshot()?;
        let tree = |commit: &CommitId| git.tree_of(Some(commit)).map(TreeId);
        let tip = self.version(tree(&tip)?, &working);
        let tip = tip.with_context(|| format!("In {tip_name}"))?;
        // The branch may be what mends the base's file.
        let (base, unreadable) = match self.version(tree(&base)?, &working) {
            Ok(version) => (version, None),
            Err(error) => (
                Self::unconfigured(tree(&base)?)?,
                Some(format!("{error:#}")),
            ),
        };
        if base.config.is_none() && tip.config.is_none() {
            self.require_no_project_below()?;
        }
        let fork = match tree(fork)? {
            tree if tree == base.tree => base.clone(),
            // Where only the fork's can't be read, the base's stands for it.
            tree => self.version(tree.clone(), &working).unwrap_or(Version {
                tree,
                ..base.clone()
            }),
        };
        Ok(Branch {
            name: name.into(),
            tip_name: is_elsewhere.then(|| tip_name.into()),
            base,
            fork,
            has_other_forks: forks.len() > 1,
            tip,
            commits,
            working,
            unreadable,
            allow_waived,
        })
    }

    /// Git runs a hook at the repository's top, wherever the project is.
    fn require_no_project_below(&self) -> Result<()> {
        let (files, name) = (self.project().git.files()?, format!("/{CONFIG_FILE}"));
        let folders = listing(files.iter().filter_map(|it| it.strip_suffix(&name)));
        ensure!(
            folders.is_empty(),
            "There is no {CONFIG_FILE} here. Run this in the folder that holds it: {folders}."
        );
        Ok(())
    }

    pub fn verify_branch(&self, base: &str, tip: &str, allow_waived: bool) -> Result<BranchView> {
        self.audit(Audit::Branch(self.branch(base, tip, allow_waived)?))
    }

    /// For the commits from this one to HEAD.
    pub fn receipt_offer(&self, since: &CommitId) -> Result<ReceiptOffer> {
        let (git, branch) = (&self.project().git, self.branch(since, "HEAD", false)?);
        let range = branch
            .commits
            .last()
            .map(|tip| [since.clone(), tip.id.clone()]);
        let mut next = None;
        if !branch.is_checked_out() {
            let plan = self.commit_plan()?;
            if !plan.files.is_empty() {
                next = Some(NextCommit {
                    patch: git.whole_patch_id(&plan.onto, &plan.grounds.tree)?,
                    version: self.version(plan.grounds.tree, &git.snapshot()?)?,
                });
            }
        }
        let offer: ReceiptOffer = self.audit(Audit::Receipts(branch, next))?;
        let mut is_pushed = false;
        for Rewording { commit, .. } in &offer.commits {
            if !git.is_pushed(commit)? {
                continue;
            }
            if let Some(main) = git.main_line_with(commit)? {
                bail!(
                    "{} is on {main} already, so Pawl leaves its message alone. Run `/pawl review {main}` in the chat of OpenCode or of `pawl claude`.",
                    commit.short()
                );
            }
            is_pushed = true;
        }
        Ok(ReceiptOffer {
            range,
            is_pushed,
            ..offer
        })
    }

    /// Of the latest finished review that took in commits of this branch.
    pub fn latest_receipt_offer(&self) -> Result<ReceiptOffer> {
        for run in self
            .latest_runs()?
            .iter()
            .filter(|it| it.phase() == Phase::Done)
        {
            if let Some(since) = run.reviews_since()
                && self.project().git.fork_points(since)?.contains(since)
            {
                return self.receipt_offer(since);
            }
        }
        bail!(
            "No finished review covers this branch. Run `/pawl review REF` in the chat of OpenCode or of `pawl claude`."
        )
    }

    pub fn add_receipts(&self, offer: &ReceiptOffer) -> Result<()> {
        let git = &self.project().git;
        let [since, tip] = offer
            .range
            .as_ref()
            .context("There is no commit to reword")?;
        let commits = git.commits(Some(since), tip)?;
        git.reword(&commits, &offer.commits, "pawl: add receipts")
    }
}
