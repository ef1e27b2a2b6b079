//! `pawl check`.

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use workflow::config::Check;
use workflow::ids::{FilePath, TreeId};
use workflow::model::{CheckJob, CheckResult, FileChange, Site};
use workflow::paths::kinds;
use workflow::rules::{own_files, recorded};
use workflow::text::{distinct, listing};

use super::context::open_to_write;
use crate::capabilities::channel::CommandLine;
use crate::capabilities::clock::now;
use crate::capabilities::effects::checks;
use crate::capabilities::terminal::say_either;
use crate::machine::{App, config_in};

/// How often the checks run again on what they have written.
const ROUNDS: usize = 3;
const COPY: Site = Site::Copy {
    of: None,
    without: Vec::new(),
};

/// A tree that the checks leave as it is, and their results on it.
struct Settled {
    tree: TreeId,
    results: Vec<CheckResult>,
    /// The files that changed on the way.
    written: Vec<FilePath>,
    put_back: Vec<FilePath>,
}

/// Whether every check passed.
pub fn check(is_staged: bool, json: bool) -> Result<bool> {
    let app = open_to_write()?;
    let (project, git) = (app.project(), &app.project().git);
    let working = git.snapshot()?;
    let tree = if is_staged {
        git.staged()?
    } else {
        working.clone()
    };
    let config = config_in(project, &tree, &working)?.or(config_in(project, &working, &working)?);
    let config = config.filter(|it| !it.checks.is_empty());
    let checks = &config
        .context("There are no checks to run. Add one under \"checks\" in pawl.json.")?
        .checks;
    let site = if tree == working { Site::Project } else { COPY };
    let Settled {
        tree,
        results,
        written,
        put_back,
    } = until_settled(&app, site, tree, checks)?;
    let record = |(check, result)| recorded::of_check_by_hand(&tree, check, result);
    let records = Vec::from_iter(checks.iter().zip(&results).flat_map(record));
    app.store().remember(&records)?;

    let tell = |it: &CheckResult| match (it.passed(), it.tests.is_some()) {
        (true, _) => format!("{}: passed ({})", it.name, it.basis()),
        (_, true) => format!("{}\n{}", it.headline(), it.output),
        _ => format!(
            "{} It gave no results by test.\n{}",
            it.headline(),
            it.output
        ),
    };
    let mut lines = Vec::from_iter(results.iter().map(|it| tell(it).trim_end().to_owned()));
    for (what, files) in [
        ("Changed while they ran, and checked again", &written),
        ("Rewritten by a check, and put back", &put_back),
    ] {
        lines.extend((!files.is_empty()).then(|| format!("{what}: {}.", listing(files))));
    }
    let passed = results.iter().all(CheckResult::passed);
    let fields = json!({ "passed": passed, "tree": tree, "checks": results, "written": written, "put_back": put_back });
    say_either(json, &fields, &lines.join("\n"));
    Ok(passed)
}

fn until_settled(app: &App, site: Site, mut tree: TreeId, checks: &[Check]) -> Result<Settled> {
    let (git, mut written) = (&app.project().git, Vec::new());
    ensure!(
        !app.runs(&app.store().open_runs()?)?.iter().any(|run| {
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
        let run =
            |job: &CheckJob| checks::run(app.project(), app.store(), job, &CommandLine::default());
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
