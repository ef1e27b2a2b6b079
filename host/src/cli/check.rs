//! `pawl check`.

use anyhow::Result;
use serde_json::json;
use workflow::model::{CheckResult, CheckStanding};
use workflow::text::listing;
use workflow::views::TipCheck;

use super::context::open_to_write;
use crate::capabilities::channel::CommandLine;
use crate::capabilities::terminal::say_either;
use crate::machine::Settled;

#[derive(clap::Args)]
pub struct Options {
    /// Check what is staged.
    #[arg(long)]
    staged: bool,
    /// Check the last commit, with REF's checks and its own.
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    base: Option<String>,
    /// Check this commit instead.
    #[arg(long, value_name = "REF", requires = "base")]
    tip: Option<String>,
    /// Accept a failure that the branch's receipts waive.
    #[arg(long, requires = "base")]
    allow_waived: bool,
}

/// Whether every check passed.
pub fn check(options: &Options, json: bool) -> Result<bool> {
    let app = open_to_write()?;
    let Some(base) = &options.base else {
        return Ok(tell(
            &app.check_files(options.staged, &CommandLine::default())?,
            json,
        ));
    };
    let branch = || app.verify_branch(base, options.tip.as_deref().unwrap_or("HEAD"), true);
    let view = branch()?;
    let checks = Vec::from_iter(view.checks.iter().map(|it| it.check.clone()));
    let mut settled = app.check_exactly(&view.tree, &checks)?;
    for (result, it) in settled.results.iter_mut().zip(&view.checks) {
        result.name = it.label();
    }
    let passed = tell(&settled, json);
    let is_excused =
        |it: &TipCheck| matches!(it.status, CheckStanding::Passed | CheckStanding::Waived);
    Ok(passed || (options.allow_waived && branch()?.checks.iter().all(is_excused)))
}

fn tell(settled: &Settled, json: bool) -> bool {
    let Settled {
        tree,
        results,
        written,
        put_back,
    } = settled;
    let passed = results.iter().all(CheckResult::passed);
    let fields = json!({ "passed": passed, "tree": tree, "checks": results, "written": written, "put_back": put_back });
    say_either(json, &fields, &words(settled).join("\n"));
    passed
}

pub fn words(settled: &Settled) -> Vec<String> {
    let tell = |it: &CheckResult| match (it.passed(), it.tests.is_some()) {
        (true, _) => format!("{}: passed ({})", it.name, it.basis()),
        (_, true) => format!("{}\n{}", it.headline(), it.output),
        _ => format!(
            "{} It gave no results by test.\n{}",
            it.headline(),
            it.output
        ),
    };
    let mut lines = Vec::from_iter(
        settled
            .results
            .iter()
            .map(|it| tell(it).trim_end().to_owned()),
    );
    lines.extend(
        lines
            .is_empty()
            .then(|| "No check applies to these commits, by its \"paths\".".into()),
    );
    for (what, files) in [
        (
            "Changed while they ran, and checked again",
            &settled.written,
        ),
        ("Rewritten by a check, and put back", &settled.put_back),
    ] {
        lines.extend((!files.is_empty()).then(|| format!("{what}: {}.", listing(files))));
    }
    lines
}
