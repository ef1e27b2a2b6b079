//! `pawl status`.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use serde_json::json;

use super::{await_event, open, say, say_json};
use crate::app::App;
use crate::views::items;
use crate::views::status::{headline, render};

const SCREEN_LINES: usize = 22;
const OTHER_RUNS_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    /// Every run and every task, not only the latest run and those that are unfinished.
    #[arg(long)]
    all: bool,
    /// Show it again whenever it changes.
    #[arg(long)]
    watch: bool,
}

pub fn show(options: &Options, json: bool) -> Result<()> {
    let mut app = open()?;
    crate::config::load(&app.project().root)?;
    loop {
        let seen = app.store().last_event(None)?;
        if options.watch && !json && std::io::stdout().is_terminal() {
            write!(std::io::stdout(), "\x1b[H\x1b[2J")?;
        }
        show_once(&app, options.all, json)?;
        if !options.watch {
            return Ok(());
        }
        app = await_event(app, seen)?;
    }
}

fn show_once(app: &App, all: bool, json: bool) -> Result<()> {
    let mut ids = app.store().runs(u32::MAX)?;
    if !json && !all {
        let (latest, open) = (ids.first().cloned(), app.store().open_runs()?);
        ids.retain(|id| Some(id) == latest.as_ref() || open.contains(id));
    }
    let mut runs = ids
        .iter()
        .map(|id| app.describe(id))
        .collect::<Result<Vec<_>>>()?;
    if json {
        say_json(&json!({ "runs": runs }));
    } else if runs.is_empty() {
        say("No runs yet. Open OpenCode, pick the pawl agent and ask for a change.");
    } else {
        let has_rivals = app.store().open_runs()?.len() > 1;
        if !all {
            runs.sort_by_key(|run| items(run, "waiting").is_empty());
        }
        let is_crowded = runs
            .iter()
            .take(2)
            .map(|run| render(run, false, false).len())
            .sum::<usize>()
            > SCREEN_LINES;
        let rest = runs.split_off(if all {
            runs.len()
        } else {
            runs.len().min(if is_crowded { 1 } else { 2 })
        });
        let mut parts: Vec<String> = runs
            .iter()
            .map(|run| render(run, all, has_rivals).join("\n"))
            .collect();
        if !rest.is_empty() {
            let shown: Vec<String> = rest.iter().take(OTHER_RUNS_SHOWN).map(headline).collect();
            parts.push(format!(
                "Other runs: {} (pawl status --all):\n{}",
                rest.len(),
                shown.join("\n")
            ));
        }
        say(&parts.join("\n\n"));
    }
    Ok(())
}
