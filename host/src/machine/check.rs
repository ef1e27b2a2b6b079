//! Running the checks outside any run, and recording what they come to.

use anyhow::{Context, Result, bail, ensure};
use workflow::config::Check;
use workflow::ids::{Blob, FilePath, TreeId};
use workflow::model::{CheckJob, CheckResult, FileChange, Site};
use workflow::paths::kinds;
use workflow::rules::{own_files, recorded};
use workflow::text::{distinct, listing};

use super::app::App;
use super::verify::config_in;
use crate::capabilities::channel::{Channel, CommandLine};
use crate::capabilities::clock::now;
use crate::capabilities::effects::checks;

/// How often the checks run again on what they have written.
const ROUNDS: usize = 3;
const COPY: Site = Site::Copy {
    of: None,
    without: Vec::new(),
};

/// A tree that the checks leave as it is, and their results on it.
pub struct Settled {
    pub tree: TreeId,
    pub results: Vec<CheckResult>,
    /// The files that changed on the way.
    pub written: Vec<FilePath>,
    pub put_back: Vec<FilePath>,
}

impl App {
    /// The project's checks, on the person's files or on their index.
    pub fn check_files(&self, is_staged: bool, channel: &dyn Channel) -> Result<Settled> {
        let (project, git) = (self.project(), &self.project().git);
        let working = git.snapshot()?;
        let tree = match is_staged {
            true => git.staged()?,
            false => working.clone(),
        };
        let config =
            config_in(project, &tree, &working)?.or(config_in(project, &working, &working)?);
        let config = config
            .filter(|it| !it.checks.is_empty())
            .context("There are no checks to run. Add one under \"checks\" in pawl.json.")?;
        self.check(&tree, &working, &config.checks, channel)
    }

    /// In the person's files where they are this tree, so that the results may be for a later one.
    fn check(
        &self,
        tree: &TreeId,
        working: &TreeId,
        checks: &[Check],
        channel: &dyn Channel,
    ) -> Result<Settled> {
        // A copy has each submodule as the person's files do.
        let changes = self.project().git.changes(tree, working)?;
        let stale = changes
            .iter()
            .filter(|it| it.before.iter().any(Blob::is_opaque));
        let stale = listing(stale.map(|it| &it.path));
        ensure!(
            stale.is_empty(),
            "The checks can't run, as your files have another version of the submodule {stale} than the tree to check. Commit or stash any edits inside it, and run `git submodule update`."
        );
        let site = if tree == working { Site::Project } else { COPY };
        self.check_at(site, tree, checks, channel)
    }

    /// With results for this very tree, whatever the checks write.
    pub fn check_exactly(&self, tree: &TreeId, checks: &[Check]) -> Result<Settled> {
        let channel = &CommandLine::default();
        let settled = self.check(tree, &self.project().git.snapshot()?, checks, channel)?;
        if settled.tree == *tree {
            return Ok(settled);
        }
        let Settled { tree, results, .. } = self.check_at(COPY, tree, checks, channel)?;
        Ok(Settled {
            tree,
            results,
            ..settled
        })
    }

    fn check_at(
        &self,
        site: Site,
        tree: &TreeId,
        checks: &[Check],
        channel: &dyn Channel,
    ) -> Result<Settled> {
        let settled = until_settled(self, site, tree.clone(), checks, channel)?;
        let record = |(check, result)| recorded::of_check_by_hand(&settled.tree, check, result);
        let records = Vec::from_iter(checks.iter().zip(&settled.results).flat_map(record));
        self.store().remember(&records)?;
        Ok(settled)
    }
}

fn until_settled(
    app: &App,
    site: Site,
    mut tree: TreeId,
    checks: &[Check],
    channel: &dyn Channel,
) -> Result<Settled> {
    let (git, mut written) = (&app.project().git, Vec::new());
    ensure!(
        !app.open_runs()?.iter().any(|run| {
            !run.in_worktrees()
                && run
                    .jobs
                    .iter()
                    .any(|job| app.held_leases().contains(&job.by))
        }),
        "A run is checking this tree just now. Try again when it has finished."
    );
    for _ in 0..ROUNDS {
        let job = CheckJob {
            site: site.clone(),
            tree: tree.clone(),
            checks: checks.into(),
            tolerated: checks.iter().map(|it| it.name.clone()).collect(),
            seconds: None,
            since: now(),
        };
        let run = |job: &CheckJob| {
            let report = checks::run(app.project(), app.store(), job, channel)?;
            ensure!(!channel.is_cancelled(), "The checks were cancelled.");
            Ok(report)
        };
        let report = run(&job)?;
        let (mut files, mut unwanted) = (Vec::new(), Vec::new());
        if site == Site::Project {
            files = git.changes(&tree, &report.after)?;
            let uncommitted = git.changes(&git.head_tree()?, &tree)?;
            let is_edited =
                |it: &FileChange| it.is_among(&uncommitted) && !kinds::is_lock_file(&it.path);
            // What the checks do to a copy too is no save of the person's.
            let mut on_copy = Vec::new();
            if files.iter().any(is_edited) {
                on_copy = git.changes(&tree, &run(&CheckJob { site: COPY, ..job })?.after)?;
            }
            // A formatter's rewrite of Pawl's own files would count as an edit of them.
            unwanted.extend(files.extract_if(.., |it| {
                own_files::is_installed(&it.path) || (is_edited(it) && on_copy.contains(it))
            }));
            tree = TreeId(git.without(&report.after, &unwanted)?);
        }
        if !unwanted.is_empty() {
            git.check_out(&report.after, &tree, &|_| None)?;
        }
        if files.is_empty() {
            return Ok(Settled {
                tree,
                results: report.results,
                written: distinct(written).collect(),
                put_back: unwanted.into_iter().map(|it| it.path).collect(),
            });
        }
        written.extend(files.into_iter().map(|it| it.path));
    }
    bail!(
        "The files were different after each of {ROUNDS} runs of the checks, in {}. Have git ignore what a check writes anew each time.",
        listing(distinct(written))
    )
}
