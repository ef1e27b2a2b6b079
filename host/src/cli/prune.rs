//! `pawl prune`.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use workflow::ids::LeaseId;
use workflow::model::{Phase, Run};
use workflow::paths::SCRATCH;
use workflow::rules::watched;
use workflow::views::RunView;

use super::context::open;
use crate::capabilities::clock::now;
use crate::capabilities::terminal::say_either;
use crate::capabilities::{attachments, copies};
use crate::machine::App;

const DEFAULT_DAYS: u32 = 30;
const DAY_MILLIS: u64 = 86_400_000;

#[derive(clap::Args)]
pub struct Options {
    /// Only runs this old: 30 days, unless --keep is given.
    #[arg(long, value_name = "DAYS")]
    older_than: Option<u32>,
    /// Keep this many of the latest runs.
    #[arg(long, value_name = "RUNS")]
    keep: Option<usize>,
    /// Also delete work that never reached your files.
    #[arg(long)]
    unlanded: bool,
    /// Only say what would go.
    #[arg(long)]
    dry_run: bool,
}

pub fn prune(options: &Options, json: bool) -> Result<()> {
    let app = open()?;
    let days = match (options.older_than, options.keep) {
        (Some(days), _) => days,
        (None, Some(_)) => 0,
        (None, None) => DEFAULT_DAYS,
    };
    let before = now().saturating_sub(u64::from(days) * DAY_MILLIS);
    let (all, open) = (app.store().runs(u32::MAX)?, app.store().open_runs()?);
    let (mut pruned, mut kept, held) = (Vec::new(), Vec::new(), app.held_leases());
    for id in all.into_iter().skip(options.keep.unwrap_or(0)) {
        let whole = app.run(&id)?;
        let run = RunView::of(&whole);
        let is_unlanded = run.unlanded.is_some() || run.tasks.iter().any(|task| task.set_aside);
        match (open.contains(&id) && !is_only_triaged(&whole, &held))
            || (is_unlanded && !options.unlanded)
        {
            _ if run.started_at > before => {}
            true => kept.push(id.0),
            false => pruned.push(id.0),
        }
    }
    for id in pruned.iter().filter(|_| !options.dry_run) {
        app.clear_worktrees(id, false)?;
        app.project().git.forget(id)?;
        copies::forget(app.project(), id)?;
        std::fs::remove_dir_all(app.project().root.join(SCRATCH).join(id)).ok();
        app.store().delete_run(id)?;
    }
    if !options.dry_run {
        clear_rest(&app, days)?;
    }
    let heading = match options.dry_run {
        true => "Runs that would go",
        false => "Runs dropped",
    };
    let words = format!("{heading}: {}. {}", pruned.len(), pruned.join(" "));
    let mut words = words.trim_end().to_owned();
    if !kept.is_empty() {
        words += "\nKept, as they are unfinished or hold unreviewed or unlanded work: ";
        words += &kept.join(" ");
    }
    let result = json!({ "pruned": pruned, "kept": kept, "dry_run": options.dry_run });
    say_either(json, &result, &words);
    Ok(())
}

/// It holds no work, and nobody is about to go on with it. A service may live for weeks.
fn is_only_triaged(run: &Run, held: &[LeaseId]) -> bool {
    let is_left = !run.is_tended(held) || run.started_at + DAY_MILLIS < now();
    run.phase() == Phase::Triaged && is_left
}

/// What belongs to no run.
fn clear_rest(app: &App, days: u32) -> Result<()> {
    if app.unreviewed_edits()?.is_empty() {
        app.project().git.forget(watched::NAME)?;
    }
    let open = app.open_runs()?;
    let messages = open.iter().flat_map(|run| &run.request.messages);
    let spared = Vec::from_iter(messages.map(|it| it.number));
    let age = Duration::from_millis(u64::from(days) * DAY_MILLIS);
    attachments::prune(app.project(), age, &spared)?;
    app.drain_pool()
}
