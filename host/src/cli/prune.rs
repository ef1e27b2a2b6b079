//! `pawl prune`.

use anyhow::Result;
use serde_json::json;

use super::{open, say, say_json};
use crate::effects::worktrees;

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
    let days = options.older_than.unwrap_or(if options.keep.is_some() {
        0
    } else {
        DEFAULT_DAYS
    });
    let (open, before) = (
        app.store().open_runs()?,
        crate::now().saturating_sub(u64::from(days) * 86_400_000),
    );
    let (mut pruned, mut kept) = (Vec::new(), Vec::new());
    for id in app
        .store()
        .runs(u32::MAX)?
        .into_iter()
        .skip(options.keep.unwrap_or(0))
    {
        let run = app.describe(&id)?;
        let is_set_aside = crate::views::items(&run, "tasks")
            .iter()
            .any(|task| task["set_aside"] == true);
        match run["started_at"].as_u64().is_some_and(|at| at <= before) {
            false => {}
            true if open.contains(&id)
                || ((is_set_aside || run["unlanded"].is_string()) && !options.unlanded) =>
            {
                kept.push(id)
            }
            true => pruned.push(id),
        }
    }
    for id in pruned.iter().filter(|_| !options.dry_run) {
        worktrees::clear(app.project(), id)?.map(std::thread::JoinHandle::join);
        app.project().git.forget(id)?;
        std::fs::remove_dir_all(app.project().state("scratch").join(id)).ok();
        app.store().delete_run(id)?;
    }
    if json {
        say_json(&json!({ "pruned": pruned, "kept": kept, "dry_run": options.dry_run }));
    } else {
        say(format!(
            "{}: {}. {}",
            if options.dry_run {
                "Runs that would go"
            } else {
                "Runs dropped"
            },
            pruned.len(),
            pruned.join(" ")
        )
        .trim_end());
        if !kept.is_empty() {
            say(&format!(
                "Kept, as they are unfinished or hold unreviewed or unlanded work: {}",
                kept.join(" ")
            ));
        }
    }
    Ok(())
}
