//! `pawl check`.

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use workflow::config::Check;
use workflow::ids::{FilePath, TreeId};
use workflow::model::{CheckJob, CheckResult, CheckStatus, Site};
use workflow::paths;
use workflow::rules::recorded;
use workflow::text::{distinct, listing};

use super::context::open_to_write;
use super::verify::config_in;
use crate::capabilities::channel::CommandLine;
use crate::capabilities::clock::now;
use crate::capabilities::effects::checks;
use crate::capabilities::terminal::say_either;
use crate::machine::App;

/// How often the checks run again on what they have written.
const ROUNDS: usize = 3;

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
    let site = match tree == working {
        true => Site::Project,
        false => Site::Copy {
            of: None,
            without: Vec::new(),
        },
    };
    let (tree, results, written) = until_settled(&app, site, tree, checks)?;
    let mut records = Vec::new();
    for (check, result) in checks.iter().zip(&results) {
        records.push(recorded::of_result(&Site::Project, &tree, check, result));
        records.extend(
            (result.status != CheckStatus::TimedOut).then(|| recorded::of_latest(check, result)),
        );
    }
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
    lines.extend((!written.is_empty()).then(|| {
        format!(
            "Changed while they ran, and checked again: {}.",
            listing(&written)
        )
    }));
    let passed = results.iter().all(CheckResult::passed);
    let fields = json!({ "passed": passed, "tree": tree, "checks": results, "written": written });
    say_either(json, &fields, &lines.join("\n"));
    Ok(passed)
}

/// The tree that the checks leave as it is, their results on it, and the files that changed on the way.
fn until_settled(
    app: &App,
    site: Site,
    mut tree: TreeId,
    checks: &[Check],
) -> Result<(TreeId, Vec<CheckResult>, Vec<FilePath>)> {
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
        let report = checks::run(app.project(), app.store(), &job, &CommandLine::default())?;
        if site != Site::Project {
            return Ok((tree, report.results, written));
        }
        // A formatter's rewrite of Pawl's own files would count as an edit of them.
        let mut files = git.changes(&tree, &report.after)?;
        let own = Vec::from_iter(files.extract_if(.., |it| {
            paths::is_within(&it.path, ".opencode") && paths::is_protected(&it.path)
        }));
        tree = TreeId(git.without(&report.after, &own)?);
        if !own.is_empty() {
            git.check_out(&report.after, &tree, &|_| None)?;
        }
        if files.is_empty() {
            return Ok((tree, report.results, distinct(written).collect()));
        }
        written.extend(files.into_iter().map(|it| it.path));
    }
    bail!(
        "The files were different after each of {ROUNDS} runs of the checks, in {}. Have git ignore what a check writes anew each time.",
        listing(distinct(written))
    )
}
