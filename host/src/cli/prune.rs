//! `pawl prune`.

use anyhow::Result;
use serde_json::json;
use workflow::rules::watched;
use workflow::views::RunView;

use super::context::open;
use crate::capabilities::clock::now;
use crate::capabilities::copies;
use crate::capabilities::terminal::say_either;

const DEFAULT_DAYS: u32 = 30;

#[derive(clap::Args)]
pub struct Options {
    /// Only runs that began this long ago. 30, unless --keep is given.
    #[arg(long, value_name = "DAYS")]
    older_than: Option<u32>,
    /// Keep this many of the latest runs.
    #[arg(long, value_name = "RUNS")]
    keep: Option<usize>,
    /// Drop runs whose work never reached your files, and that work with them.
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
    let before = now().saturating_sub(u64::from(days) * 86_400_000);
    let (all, open) = (app.store().runs(u32::MAX)?, app.store().open_runs()?);
    let (mut pruned, mut kept) = (Vec::new(), Vec::new());
    for id in all.into_iter().skip(options.keep.unwrap_or(0)) {
        let run = RunView::of(&*app.run(&id)?);
        let is_unlanded = run.unlanded.is_some() || run.tasks.iter().any(|task| task.set_aside);
        match open.contains(&id) || (is_unlanded && !options.unlanded) {
            _ if run.started_at > before => {}
            true => kept.push(id.0),
            false => pruned.push(id.0),
        }
    }
    for id in pruned.iter().filter(|_| !options.dry_run) {
        app.clear_worktrees(id)?;
        app.project().git.forget(id)?;
        copies::forget(app.project(), id)?;
        std::fs::remove_dir_all(app.project().state("scratch").join(id)).ok();
        app.store().delete_run(id)?;
    }
    if !options.dry_run && app.unreviewed_edits()?.is_empty() {
        app.project().git.forget(watched::NAME)?;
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
